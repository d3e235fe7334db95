// Buttons that give a table as Markdown or LaTeX. assay/reporting/tables/ writes the texts.

import { fill, h } from "assay/dom.js";
import { language, t } from "assay/words.js";

const FORMATS = [
  { format: "markdown", label: "Markdown", suffix: "md" },
  { format: "latex", label: "LaTeX", suffix: "tex" },
];

function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

function panel(text, label, fileName) {
  const source = h("textarea", { readonly: true, rows: 8, wrap: "off", "aria-label": label }, text);
  const status = h("span", { role: "status", class: "faint" });
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      fill(status, t("Copied."));
    } catch {
      // A page served without TLS has no clipboard.
      source.select();
      fill(status, t("Press Ctrl+C or ⌘C to copy."));
    }
  };
  return [
    source,
    h("button", { onclick: copy }, t("Copy")),
    h("button", { onclick: () => download(fileName, text) }, t("Download")),
    status,
  ];
}

// The element is empty where the run has no figure for the table.
export function exportButtons(viewModel, tableName) {
  const texts = viewModel.tables[tableName]?.[language()];
  const opened = h("div", { class: "export" });
  const button = ({ format, label, suffix }) => {
    const toggle = ({ currentTarget }) => {
      const opening = currentTarget.ariaExpanded === "false";
      for (const one of buttons) one.ariaExpanded = String(opening && one === currentTarget);
      fill(opened, opening && panel(texts[format], label, `${viewModel.report.run}-${tableName}.${suffix}`));
    };
    return h("button", { onclick: toggle, "aria-expanded": "false" }, label);
  };
  const buttons = FORMATS.map(button);
  return h("div", { class: "exports", "data-table": tableName }, texts && [buttons, opened]);
}
