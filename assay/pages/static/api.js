// Where the data comes from: the server, or the report's own file.

const packed = document.getElementById("dossier");

// In a report's file there are no answers to lead to, and `call` cannot be used.
export const offline = packed !== null;

// Requests and responses are the RPC's messages, with the fields named as in the .proto files.
export async function call(name, request = {}, signal = undefined) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(request), signal });
  const body = await response.json();
  if (body.error) throw Object.assign(new Error(body.error.message), { code: body.error.code });
  return body;
}

export async function dossier(run, grading, signal) {
  if (!offline) return call("dossier", { run, grading }, signal);
  const bytes = Uint8Array.from(atob(packed.textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}
