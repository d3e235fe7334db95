// Pieces that the comparisons and the review queues share.

import { faintText, h } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { outcomeBadge } from "assay/texts/outcome.js";
import { deciderName, points } from "assay/words.js";

export const signed = (share) => (share > 0 ? `+${points(share)}` : points(share));

export function verdictLine(name, { outcome, decided_by, author, reason }) {
  const who = [decided_by && deciderName(decided_by), author].filter(Boolean).join(" · ");
  const verdict = [name && [h("b", {}, name), " "], outcomeBadge(outcome), who && faintText(` ${who}`)];
  const why = reason && h("div", { class: "text faint" }, author ? reason : note(reason));
  return h("div", { class: "verdict-line" }, h("div", {}, verdict), why);
}

// Takes the response of GetAudit, with its tables.
export function agreementTable({ audit, tables }) {
  const { reason } = audit.overall;
  return h("div", { class: "agreement" }, drawTable(tables.agreement, audit), reason && notesList([reason]));
}
