// Buttons that give a table as Markdown or LaTeX.

import { h } from "assay/dom.js";

export function exportButtons(dossier, tableName) {
  return h("div", { class: "controls exports", "data-table": tableName });
}
