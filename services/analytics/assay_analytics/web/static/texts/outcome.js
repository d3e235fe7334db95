// An outcome, told by a sign and a word as well as by colour.

import { h } from "assay/dom.js";
import { deciderName, outcomeName, t } from "assay/words.js";

const SIGNS = new Map([
  ["correct", ["✓", "good"]],
  ["incorrect", ["✗", "bad"]],
  ["not_attempted", ["∅", "bad"]],
  ["truncated", ["…", "bad"]],
  ["refused", ["⊘", "bad"]],
]);

export function decidedBy({ decided_by: decider, author }) {
  if (!decider) return null;
  return author ? t("by {author}", { author }) : t("by {decider}", { decider: deciderName(decider) });
}

export function outcomeBadge(outcome, cutByProvider = false) {
  const [sign, kind] = (!cutByProvider && SIGNS.get(outcome)) || ["?", "doubt"];
  const name = cutByProvider ? t("cut by provider") : outcomeName(outcome);
  const mark = h("span", { "aria-hidden": "true" }, `${sign} `);
  return h("span", { class: `outcome ${kind}` }, mark, name);
}
