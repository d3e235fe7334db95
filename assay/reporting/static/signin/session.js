// The visitor's token. It travels only in a header that this page adds, so no other site can have it sent.

// Two servers can share an origin, under different paths of a proxy.
const KEY = `assay.session:${location.pathname}`;

// For a browser that forbids storage.
let unstored = null;

// {secret, team, name}, or null.
export function session() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY)) ?? unstored;
  } catch {
    return unstored;
  }
}

export function begin(signedIn, lasting) {
  end();
  try {
    (lasting ? localStorage : sessionStorage).setItem(KEY, JSON.stringify(signedIn));
  } catch {
    unstored = signedIn;
  }
}

export function end() {
  unstored = null;
  try {
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
  } catch {
    // Then nothing was stored.
  }
}

export function whenChangedInAnotherTab(react) {
  addEventListener("storage", (event) => event.key === KEY && react());
}
