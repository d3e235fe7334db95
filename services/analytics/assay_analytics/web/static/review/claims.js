// Keeps two people, or two tabs, from being given the same entry.

import { call } from "assay/api.js";
import { withStorage } from "assay/storage.js";

const KEY = "assay.holder";

// The name is in storage only while the page reloads, as a duplicated tab gets a copy of the storage.
const holder = withStorage(() => sessionStorage.getItem(KEY)) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
const unstore = () => withStorage(() => sessionStorage.removeItem(KEY));
unstore();
addEventListener("pageshow", unstore);
addEventListener("pagehide", () => withStorage(() => sessionStorage.setItem(KEY, holder)));

export function claimsIn({ scope }, run) {
  const nameOf = (entry) => JSON.stringify([scope, entry.id]);
  return {
    // The first of the entries that nobody else has. Who cannot claim, such as a reader, may still look.
    async first(entries) {
      const names = entries.map(nameOf);
      const { entry } = await call("ClaimEntry", { run, holder, entries: names }).catch(() => ({ entry: names[0] }));
      return entries[names.indexOf(entry)];
    },
    // The claim lapses by itself if this fails.
    release: (entry) => call("ClaimEntry", { run, holder, release: nameOf(entry) }).catch(() => {}),
  };
}
