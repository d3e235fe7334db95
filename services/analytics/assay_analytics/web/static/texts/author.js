// The name that a person's verdicts go under, which the browser remembers until they sign out.

import { h } from "assay/dom.js";
import { personalStorage } from "assay/signin/session.js";
import { withStorage } from "assay/storage.js";
import { t } from "assay/words.js";

const KEY = "assay.author";

export function authorField() {
  const input = h("input", {
    name: "author",
    required: true,
    autocomplete: "name",
    value: withStorage(() => personalStorage().getItem(KEY)),
    oninput: () => withStorage(() => personalStorage().setItem(KEY, input.value)),
  });
  return { element: h("label", {}, t("Your name"), input), value: () => input.value.trim() };
}
