// Pieces that the comparisons and the review queues share.

import { faintText, h } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { checkList, scoreText } from "assay/texts/checks.js";
import { outcomeBadge } from "assay/texts/outcome.js";
import { deciderName, points } from "assay/words.js";

export const signed = (share) => (share > 0 ? `+${points(share)}` : points(share));

// `other` is a second verdict on the same reply.
export function verdictLine(name, given, type = given.type, other = null) {
  const { outcome, decided_by, author, reason } = given;
  const score = scoreText(given);
  const who = [decided_by && deciderName(decided_by), author].filter(Boolean).join(" · ");
  const verdict = [name && [h("b", {}, name), " "], outcomeBadge(outcome), score && [" · ", score]];
  const why = reason && h("div", { class: "text faint" }, author ? reason : note(reason));
  const line = h("div", {}, verdict, who && faintText(` ${who}`));
  return h("div", { class: "verdict-line" }, line, why, checkList(given, type, other));
}

// Takes a Disagreement.
export const bothVerdicts = ({ grading, against }, { type, verdict, against_verdict }) => [
  verdictLine(grading, verdict, type, against_verdict),
  verdictLine(against, against_verdict, type, verdict),
];

// Takes the response of GetAudit, with its tables.
export function agreementTable({ audit, tables }) {
  const { reason } = audit.overall;
  return h("div", { class: "agreement" }, drawTable(tables.agreement, audit), reason && notesList([reason]));
}
