// The pieces that each part of the report is laid out with.

import { h, table } from "assay/dom.js";
import { note } from "assay/notes.js";
import { exportButtons } from "assay/report/exports.js";
import { drawTable } from "assay/table.js";
import { count, interval, score, t } from "assay/words.js";

export const reading = (text) => h("p", { class: "reading" }, text);
export const pair = (...children) => h("div", { class: "pair" }, children);
export const link = (text, href) => (href ? h("a", { href }, text) : text);
export const span = (low, high) => (low === high ? `${low}` : `${low}–${high}`);
export const within = (pair, write) => (pair?.length ? ` ${interval(pair, write)}` : "");

// A section whose table has the same name.
export function chapter(scene, id, title, ...children) {
  const heading = h("div", { class: "heading" }, h("h2", {}, title), exportButtons(scene.viewModel, id));
  return h("section", { id }, heading, children);
}

// A titled chart or two, with the export of the table that they draw.
export function panel(scene, title, tableName, ...children) {
  const exports = tableName && exportButtons(scene.viewModel, tableName);
  return h("div", { class: "panel" }, h("div", { class: "heading" }, h("h3", {}, title), exports), children);
}

// Charts of one model, under the control that chooses it.
export function focusPanel(scene, title, ...children) {
  return h(
    "div",
    { class: "panel" },
    h("div", { class: "heading" }, h("h3", {}, title), scene.focusSelector()),
    children,
  );
}

// A long list in even pieces, so that each piece has its axis near and fits a sheet of paper.
export function pieces(all, longest) {
  const number = Math.ceil(all.length / longest);
  const size = Math.ceil(all.length / number);
  return Array.from({ length: Math.ceil(all.length / size) }, (_, at) => all.slice(at * size, (at + 1) * size));
}

// Stands in for a chart. `reasons` are the server's.
export function undrawn(sentence, reasons = []) {
  const why = [...new Set(reasons.filter(Boolean))].slice(0, 3).map(note).join(t("; "));
  return h("p", { class: "undrawn" }, sentence, why && t(" ({why})", { why }), t("."));
}

// A chart's figures and links for the keyboard and the screen reader. They may be many, so `draw` waits until opened.
function folded(summary, draw) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(h("div", {}, draw()));
  return h("details", { class: "figures", ontoggle }, h("summary", {}, summary));
}

export const asTable = (heads, rows) => folded(t("As a table"), () => table(heads, rows()));
export const reportTable = ({ viewModel, report }, name) => drawTable(viewModel.page_tables[name], report);

export function foldedTable(scene, name, summary = t("As a table")) {
  return name in scene.viewModel.page_tables && folded(summary, () => reportTable(scene, name));
}

export function scoreLines(one) {
  const [settled, total] = [count(one.settled), count(one.total)];
  return [
    t("Accuracy ") + score(one) + within(one.interval),
    t("{settled} of {total} answers settled", { settled, total }),
  ];
}
