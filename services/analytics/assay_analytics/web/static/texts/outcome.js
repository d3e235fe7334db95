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
  return author ? t(`by ${author}`, `由 ${author} 判定`) : t(`by ${deciderName(decider)}`, `${deciderName(decider)}判定`);
}

export function outcomeBadge(outcome, cutByProvider = false) {
  const [sign, kind] = (!cutByProvider && SIGNS.get(outcome)) || ["?", "doubt"];
  const name = cutByProvider ? t("cut by provider", "被服务商截断") : outcomeName(outcome);
  const mark = h("span", { "aria-hidden": "true" }, `${sign} `);
  return h("span", { class: `outcome ${kind}` }, mark, name);
}
