// Buttons that give a table as Markdown or LaTeX. assay/reporting/tables/ writes the texts.

import { faint, fill, h, problem } from "assay/dom.js";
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

// The element is empty where the run has no figure for the table. `by` names the column of a table by a column.
export function exportButtons(scene, tableName, by = undefined) {
  const { tables } = scene.viewModel;
  let texts = tables[tableName];
  const opened = h("div", { class: "export" });
  async function content({ format, label, suffix }) {
    texts ??= (await scene.deferred.fetch({ export: tableName, by })).tables[tableName];
    if (!texts) return faint(t("Cannot be drawn"));
    return panel(texts[language()][format], label, `${scene.report.run}-${tableName}.${suffix}`);
  }
  const button = (kind) => {
    const toggle = async ({ currentTarget: pressed }) => {
      const opening = pressed.ariaExpanded === "false";
      for (const one of buttons) one.ariaExpanded = String(opening && one === pressed);
      fill(opened, opening && faint("…"));
      const made = opening && (await content(kind).catch(problem));
      if (made && pressed.ariaExpanded === "true") fill(opened, made);
    };
    return h("button", { onclick: toggle, "aria-expanded": "false" }, kind.label);
  };
  const buttons = FORMATS.map(button);
  const offered = by !== undefined || tableName in tables;
  return h("div", { class: "exports", "data-table": tableName }, offered && [buttons, opened]);
}
