// The pieces that each part of the report is laid out with.

import { h, table } from "assay/dom.js";
import { note } from "assay/notes.js";
import { exportButtons } from "assay/report/exports.js";
import { count, interval, NONE, score, t } from "assay/words.js";

export const reading = (english, chinese) => h("p", { class: "reading" }, t(english, chinese));
export const pair = (...children) => h("div", { class: "pair" }, children);
export const link = (text, href) => (href ? h("a", { href }, text) : text);
export const numeric = (text) => ({ text, number: true });
export const span = (low, high) => (low === high ? `${low}` : `${low}–${high}`);
export const within = (pair, write) => (pair?.length ? ` ${interval(pair, write)}` : "");

// A titled chart or two, with the export of the table that they draw.
export function panel(scene, title, tableName, ...children) {
  const exports = tableName && exportButtons(scene.dossier, tableName);
  return h("div", { class: "panel" }, h("div", { class: "heading" }, h("h3", {}, title), exports), children);
}

// Stands in for a chart. `reasons` are the server's.
export function undrawn(sentence, reasons = []) {
  const why = [...new Set(reasons.filter(Boolean))].slice(0, 3).map(note).join(t("; ", "；"));
  return h("p", { class: "undrawn" }, sentence, why && t(` (${why})`, `（${why}）`), t(".", "。"));
}

// A chart's figures and links for the keyboard and the screen reader. It may be large, so it is built when opened.
export function asTable(heads, rows) {
  const ontoggle = ({ target }) => target.children.length === 1 && target.append(table(heads, rows()));
  return h("details", { class: "figures", ontoggle }, h("summary", {}, t("As a table", "以表格显示")));
}

export function scoreLines(one) {
  const [settled, total] = [count(one.settled), count(one.total)];
  return [
    t("Accuracy ", "准确率 ") + score(one) + within(one.interval),
    t(`${settled} of ${total} answers settled`, `${total} 条回答，${settled} 条已判定`),
  ];
}

export function rankText(rank, provisional) {
  return rank == null ? NONE : `${rank}${provisional ? "?" : ""}`;
}
