// What a tab remembers of a review, so that leaving it or reloading keeps the place.

import { session } from "assay/signin/session.js";
import { withStorage } from "assay/storage.js";

export function kept(...name) {
  const key = `assay.review.${JSON.stringify([session()?.team, ...name])}`;
  return {
    get: () => withStorage(() => JSON.parse(sessionStorage.getItem(key))) ?? {},
    set: (value) => withStorage(() => sessionStorage.setItem(key, JSON.stringify(value))),
    key,
  };
}
