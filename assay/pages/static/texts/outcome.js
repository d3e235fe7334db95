// An outcome, told by a sign and a word as well as by colour.

import { h } from "assay/dom.js";
import { outcomeName } from "assay/words.js";

const SIGNS = new Map([
  ["correct", ["✓", "good"]],
  ["incorrect", ["✗", "bad"]],
  ["not_attempted", ["∅", "bad"]],
  ["truncated", ["…", "bad"]],
  ["refused", ["⊘", "bad"]],
]);

export function outcomeBadge(outcome) {
  const [sign, kind] = SIGNS.get(outcome) ?? ["?", "doubt"];
  return h("span", { class: `outcome ${kind}` }, h("span", { "aria-hidden": "true" }, `${sign} `), outcomeName(outcome));
}
