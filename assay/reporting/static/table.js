// Draws a table that Python made (assay/reporting/tables). Its figures are already written, in each language.

import { href } from "assay/address.js";
import { offline } from "assay/api.js";
import { h, numeric, table } from "assay/dom.js";
import { language } from "assay/words.js";

// `run` and `grading` are those whose answers the cells link to.
export function drawTable(sent, { run, grading }) {
  if (!sent) return null;
  const { heads, numeric: figures, rows, notes } = sent[language()];
  const cell = ({ text, detail, answers, style }) => [
    answers && !offline
      ? h("a", { href: href("answers", { run, grading, ...answers }) }, text)
      : h("span", { class: style }, text),
    detail && [" ", h("small", { class: "faint" }, detail)],
  ];
  const columns = heads.map((head, at) => (figures[at] ? numeric(head) : head));
  return [
    table(columns, rows.map((row) => row.map(cell))),
    notes.length > 0 && h("p", { class: "faint footnotes" }, notes.join(" ")),
  ];
}
