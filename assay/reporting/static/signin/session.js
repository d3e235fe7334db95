// The visitor's token. It travels only in a header that this page adds, so no other site can have it sent.

import { withStorage } from "assay/storage.js";

// Two servers can share an origin, under different paths of a proxy.
const KEY = `assay.session:${location.pathname}`;

// For a browser that forbids storage.
let unstored = null;

// {secret, team, name}, or null.
export function session() {
  return withStorage(() => JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY))) ?? unstored;
}

export function begin(signedIn, lasting) {
  end();
  const store = () => (lasting ? localStorage : sessionStorage).setItem(KEY, JSON.stringify(signedIn));
  withStorage(store, () => (unstored = signedIn));
}

export function end() {
  unstored = null;
  withStorage(() => [sessionStorage, localStorage].forEach((storage) => storage.removeItem(KEY)));
}

export function whenChangedInAnotherTab(react) {
  addEventListener("storage", (event) => event.key === KEY && react());
}
