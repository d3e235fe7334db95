// Where the data comes from: the server, or the page's own file.

import { keepTranslations, note } from "assay/notes.js";
import { session } from "assay/signin/session.js";
import { t } from "assay/words.js";

const packed = document.getElementById("view_model");

// In a file there are no answers to lead to, and `call` cannot be used.
export const offline = packed !== null;

// Requests and responses are the RPC's messages, with the fields named as in the .proto files. A failure throws an
// error whose `code` is gRPC's. If it is `unanswered`, the call may have been carried out all the same.
export async function call(name, request = {}, signal = undefined) {
  const visitor = session();
  try {
    return await send(name, request, visitor?.secret, signal);
  } catch (error) {
    if (error.token && error.code === "UNAUTHENTICATED" && visitor?.secret === session()?.secret) {
      dispatchEvent(new Event("assay-needs-token"));
    }
    throw error;
  }
}

const headersWith = (secret) => ({
  "Content-Type": "application/json",
  "Assay-Errors": "in-body",
  ...(secret && { Authorization: `Bearer ${secret}` }),
});

export async function send(name, request, secret, signal = undefined) {
  const options = { method: "POST", headers: headersWith(secret), body: JSON.stringify(request), signal };
  let response, body;
  try {
    response = await fetch(`api/${name}`, options);
    body = await response.json();
  } catch (error) {
    if (signal?.aborted) throw error;
  }
  return checked(response, body);
}

// Holds up the page. It is for printing, which waits for no promise.
export function callAndWait(name, request) {
  const sent = new XMLHttpRequest();
  sent.open("POST", `api/${name}`, false);
  for (const header of Object.entries(headersWith(session()?.secret))) sent.setRequestHeader(...header);
  let body;
  try {
    sent.send(JSON.stringify(request));
    body = JSON.parse(sent.responseText);
  } catch {
    // `checked` words it.
  }
  return checked(sent.status && { ok: sent.status === 200, status: sent.status }, body);
}

function checked(response, body) {
  if (body) keepTranslations(body);
  if (body?.error?.code) throw Object.assign(new Error(), body.error, { message: note(body.error.message) });
  if (!body || !response.ok) {
    // A status that is not ours is a proxy's.
    const status = response && !response.ok ? ` (HTTP ${response.status})` : "";
    const message = t("The server cannot be reached{status}.", { status });
    throw Object.assign(new Error(message), { code: "UNAVAILABLE", unanswered: true });
  }
  return body;
}

export async function viewModel(name, request, signal) {
  if (!offline) return call(name, request, signal);
  const bytes = Uint8Array.from(atob(packed.textContent), (character) => character.charCodeAt(0));
  const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  keepTranslations(data);
  return data;
}
