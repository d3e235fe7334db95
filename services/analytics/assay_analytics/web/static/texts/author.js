// The name that a person's verdicts go under, which the browser remembers.

import { h } from "assay/dom.js";
import { t } from "assay/words.js";

const KEY = "assay.author";

// A browser may be set to refuse storage.
function storage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function authorField() {
  const input = h("input", {
    name: "author",
    required: true,
    autocomplete: "name",
    value: storage((kept) => kept.getItem(KEY)),
    oninput: () => storage((kept) => kept.setItem(KEY, input.value)),
  });
  return { element: h("label", {}, t("Your name"), input), value: () => input.value.trim() };
}
