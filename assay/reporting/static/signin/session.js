// The visitor's token. It travels only in a header that this page adds, so no other site can have it sent.
//
// A loaded page keeps one sign-in for life, whatever other tabs store. Another sign-in takes a reload, so nothing that
// was read or decided under one can be shown or sent under the next.

import { withStorage } from "assay/storage.js";

// Two servers can share an origin, under different paths of a proxy.
const SESSIONS = "assay.session:";
const KEY = SESSIONS + location.pathname;

const stores = withStorage(() => [sessionStorage, localStorage], () => []);
const heldIn = (store) => withStorage(() => JSON.parse(store.getItem(KEY)));
const holder = () => stores.find((store) => heldIn(store)?.secret) ?? stores.find(heldIn);
const stored = () => heldIn(holder());
// The owner has no name, and a new secret at each start of the server.
const personOf = (signedIn) => (signedIn?.name ? `${signedIn.team}/${signedIn.name}` : "");

let own = stored();

// {secret, team, name}, or null. One that had expired when the page was loaded has no secret.
export const session = () => own;

// For what the page remembers of the visitor, under a key that begins with "assay.". It ends with their sign-in.
export const personalStorage = () => (own?.secret && holder()) || localStorage;

function forget(store) {
  const isOurs = (key) => key === KEY || (key.startsWith("assay.") && !key.startsWith(SESSIONS));
  for (const key of Object.keys(store).filter(isOurs)) store.removeItem(key);
}

// Stores a sign-in for the next page that is loaded.
export function keep(signedIn, lasting) {
  withStorage(() => {
    const target = lasting ? localStorage : sessionStorage;
    for (const store of stores) {
      const servesOtherTabs = store === localStorage && !lasting && heldIn(store)?.secret;
      if (!servesOtherTabs && personOf(heldIn(store)) !== personOf(signedIn)) forget(store);
    }
    sessionStorage.removeItem(KEY);
    target.setItem(KEY, JSON.stringify(signedIn));
  });
}

// Only for a page that has nothing of another sign-in.
export function adopt(signedIn) {
  own = signedIn;
}

// The name stays stored, which tells other tabs that nobody signed out.
export function expire() {
  if (own?.secret && stored()?.secret === own.secret) {
    withStorage(() => holder().setItem(KEY, JSON.stringify({ ...own, secret: undefined })));
  }
}

export const end = () => stores.forEach(forget);

// `renewed` is for the same token, and `ended` for a sign-out or another token.
export function whenChangedElsewhere({ renewed, ended }) {
  function compare() {
    const now = stored();
    if (now?.secret && now.secret === own?.secret) return renewed();
    if (!now?.secret && Boolean(now) === Boolean(own) && personOf(now) === personOf(own)) return;
    forget(sessionStorage);
    ended();
  }
  addEventListener("storage", ({ key }) => (key === KEY || key === null) && compare());
  // A page that Back brings out of the browser's cache has heard of nothing.
  addEventListener("pageshow", ({ persisted }) => persisted && stores.length && compare());
}
