// A decision that met somebody else's, and the choice between the two.

import { h } from "assay/dom.js";
import { outcomeBadge } from "assay/texts/outcome.js";
import { t } from "assay/words.js";

// `theirs` is {said, author, reason}, where `said` is a text or an element, such as an outcome's badge.
export class Conflict extends Error {
  constructor(theirs) {
    super();
    this.theirs = theirs;
  }
}

// Takes the message Conflict, of an override or a label.
export function conflictOver({ verdict: { outcome, author, reason, decided_by }, seen, label_stored }) {
  // The key may have been corrected, and a decision by the old one must not be forced through.
  if (decided_by !== "person") {
    return new Error(t("The answer was judged again meanwhile. Give up, and look at it as it is now."));
  }
  return new Conflict({ said: outcomeBadge(outcome), author, reason, seen, label_stored });
}

// `mine` is what the visitor decided.
export function conflictNotice({ theirs: { said, author, reason, label_stored } }, mine, { keep, replace }) {
  return h(
    "p",
    { class: "notice problem conflict" },
    h("b", {}, label_stored ? t("Saved as a label, but not as the verdict: ") : t("Not saved: ")),
    mine,
    h("br"),
    h("b", {}, author ? t("{author} has already decided: ", { author }) : t("Somebody has already decided: ")),
    said,
    reason && [" · ", h("q", {}, reason)],
    " ",
    h("button", { type: "button", onclick: keep }, t("Keep theirs")),
    " ",
    h("button", { type: "button", onclick: replace }, t("Replace it")),
  );
}
