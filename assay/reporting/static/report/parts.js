// The pieces that each part of the report is laid out with.

import { folded, h, link, numeric, table } from "assay/dom.js";
import { note } from "assay/notes.js";
import { jumpTo } from "assay/place.js";
import { exportButtons } from "assay/report/exports.js";
import { drawTable } from "assay/table.js";
import { accuracyOf, count, headline, interval, NONE, score, scored, t } from "assay/words.js";

export const reading = (text) => h("p", { class: "reading" }, text);
export const pair = (...children) => h("div", { class: "pair" }, children);
export const span = (low, high) => (low === high ? `${low}` : `${low}–${high}`);
export const within = (pair, write) => (pair?.length ? ` ${interval(pair, write)}` : "");

const heading = (tag, title, control) => h("div", { class: "heading" }, h(tag, {}, title), control);

// A section whose table has the same name. `guide` says how to read it.
export function chapter(scene, id, title, guide, ...children) {
  return h("section", { id }, heading("h2", title, exportButtons(scene, id)), reading(guide), children);
}

// A titled chart or two. `control` exports their table, or chooses their model.
export function panel(title, control, ...children) {
  return h("div", { class: "panel" }, heading("h3", title, control), children);
}

// Buttons, as the address's fragment belongs to the router.
export function contents(sections, signal) {
  const entry = (one) => {
    const heading = one.querySelector("h2");
    const onclick = () => {
      heading.tabIndex = -1;
      heading.focus({ preventScroll: true });
      jumpTo(one, signal);
    };
    return h("button", { onclick }, heading.textContent);
  };
  return h("nav", { class: "contents", "aria-label": t("Contents") }, sections.map(entry));
}

export const factsLine = (facts) =>
  h("p", { class: "facts" }, facts.filter(Boolean).map((fact, at) => [at > 0 && " · ", h("span", {}, fact)]));

// A long list in even pieces, so that each piece has its axis near and fits a sheet of paper.
export function pieces(all, longest) {
  const number = Math.ceil(all.length / longest);
  const size = Math.ceil(all.length / number);
  return Array.from({ length: Math.ceil(all.length / size) }, (_, at) => all.slice(at * size, (at + 1) * size));
}

// Paper cannot be clicked. Only the tables that repeat a chart, and the choice of models, stay as they are.
export function unfoldInPrint(root, signal) {
  let opened = [];
  const before = () => {
    opened = [...opened, ...root.querySelectorAll("details:not([open], .figures, .choice)")];
    for (const fold of opened) fold.open = true;
  };
  addEventListener("beforeprint", before, { signal });
  addEventListener("afterprint", () => opened.splice(0).forEach((fold) => (fold.open = false)), { signal });
}

// Stands in for a chart. `reasons` are the server's.
export function undrawn(sentence, reasons = []) {
  const why = [...new Set(reasons.map(note).filter(Boolean))].slice(0, 3).join(t("; "));
  return h("p", { class: "undrawn" }, sentence, why && t(" ({why})", { why }), t("."));
}

// A chart's figures and links for the keyboard and the screen reader. They may be many, so they wait until opened.
const figures = (draw, summary = t("As a table")) => folded(summary, draw, { class: "figures" });

// Rows and columns have a `title`. `cell(y, x)` gives {text, href}, or null.
export function asTable(rows, columns, cell, corner = "") {
  const entry = (one) => (one ? link(one.text, one.href) : NONE);
  const row = ({ title }, y) => [title, ...columns.map((_, x) => entry(cell(y, x)))];
  return figures(() => table([corner, ...columns.map(({ title }) => numeric(title))], rows.map(row)));
}

const tableIn = (scene, name) => (parts) => drawTable(parts.page_tables[name], scene.report);
const isDeferred = (scene, name) => scene.viewModel.page_tables[name] === null;

export function reportTable(scene, name) {
  const draw = tableIn(scene, name);
  return isDeferred(scene, name) ? scene.deferred.add({ table: name }, draw) : draw(scene.viewModel);
}

export function foldedTable(scene, name, summary = undefined) {
  const draw = tableIn(scene, name);
  const content = () => (isDeferred(scene, name) ? scene.deferred.fetch({ table: name }).then(draw) : draw(scene.viewModel));
  return name in scene.viewModel.page_tables && figures(content, summary);
}

export function scoreLines(one) {
  const [settled, total] = [count(one.settled), count(one.total)];
  return [
    ...(scored(one) ? [`${t("Score")} ${score(one)}${within(headline(one).interval)}`] : []),
    ...(one.accuracy_range.length ? [t("Accuracy ") + score(one, accuracyOf) + within(one.interval)] : []),
    t("{settled} of {total} answers settled", { settled, total }),
  ];
}
