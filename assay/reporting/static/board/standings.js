// The table of models by suites, which can be searched and sorted.

import { remember } from "assay/address.js";
import * as f from "assay/board/figures.js";
import { controls, faint, fill, h, link } from "assay/dom.js";
import { pieces } from "assay/report/parts.js";
import { own } from "assay/report/scene.js";
import { count, labelsOf, modelName, percent, plural, t } from "assay/words.js";

const COLUMNS_ON_PAPER = 6;

const small = (text, style = "faint") => text && h("small", { class: style }, text);
const missing = (text = t("missing")) => h("span", { class: "missing" }, text);
const bounds = (one) => [small(f.boundsText(one)), small(f.unsettledText(one), "doubt")];
const marks = (one) => f.marksOf(one).map((mark) => small(mark, "doubt"));

function suiteCell(cell) {
  if (!cell) return missing();
  const title = [cell.run, f.when(cell.time), ...labelsOf(cell)].join("\n");
  return [h("span", { title }, link(f.scoreText(cell), f.reportHref(cell.run))), bounds(cell), marks(cell)];
}

function overallCell(row) {
  const lacks = row.missing.length;
  if (lacks) return missing(plural("{count:,} suite missing", "{count:,} suites missing", lacks));
  const sampled = Object.values(row.suites).some((cell) => cell.sampled);
  return [h("b", {}, f.scoreText(row)), bounds(row), marks({ ...row, sampled })];
}

function groupCell(row, { name, suites }) {
  if (suites.some((suite) => row.missing.includes(suite))) return missing();
  const any = (mark) => suites.some((suite) => own(row.suites, suite)?.[mark]);
  const mean = h("b", {}, percent(own(row.groups, name)));
  return [mean, marks({ provisional: any("provisional"), sampled: any("sampled") })];
}

// A column is {key, title, cell(row), value(row)}, and sorts with the highest value first.
function leadingColumns(board) {
  const rank = (row) => [f.rankText(board, row), small(f.rankRange(row))];
  return [
    { key: "model", title: t("Model"), cell: modelName, value: (row) => row.model },
    { key: "rank", title: t("Rank"), cell: rank, value: (row) => (row.rank ? -row.rank : null) },
    ...(board.suites.length > 1 ? [{ key: "score", title: t("Score"), cell: overallCell, value: f.standing }] : []),
  ];
}

function groupColumns(board, group) {
  const suites = group.suites.map((name) => {
    const of = (row) => own(row.suites, name);
    const value = (row) => f.standing(of(row));
    const part = board.suites.find((suite) => suite.name === name)?.part ?? "";
    const title = name.endsWith(part) ? name : `${name} (${part})`;
    return { key: `suite:${name}`, title, cell: (row) => suiteCell(of(row)), value };
  });
  const value = (row) => own(row.groups, group.name);
  const mean = { key: `group:${group.name}`, title: t("Mean"), cell: (row) => groupCell(row, group), value };
  return [...(board.groups.length > 1 && suites.length > 1 ? [mean] : []), ...suites].map((one) => ({ ...one, group }));
}

// A row without a value comes last in either direction.
function sorted(rows, { value }, reversed) {
  const order = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : b - a);
  const known = rows.filter((row) => value(row) != null);
  known.sort((a, b) => order(value(a), value(b)) * (reversed ? -1 : 1));
  return [...known, ...rows.filter((row) => value(row) == null)];
}

const opensGroup = (columns, at) => columns[at].group !== columns[at - 1]?.group;
const style = (columns, at) => (at === 0 ? "name" : opensGroup(columns, at) ? "number opens" : "number");

function drawRow(columns, row) {
  const cell = (one, at) => h(at ? "td" : "th", { class: style(columns, at), scope: !at && "row" }, one.cell(row));
  return h("tr", {}, columns.map(cell));
}

function drawHeads(columns, label = ({ title }) => title) {
  return columns.map((one, at) => h("th", { scope: "col", class: style(columns, at) }, label(one)));
}

function drawTable(board, columns, heads, body) {
  const groupHead = ({ group }, at) => {
    if (!group) return h("td", { class: style(columns, at) });
    const colspan = columns.filter((one) => one.group === group).length;
    const title = h("div", {}, group.name, small(t("weight {share}", { share: percent(group.weight) })));
    return opensGroup(columns, at) && h("th", { scope: "colgroup", colspan, class: "opens" }, title);
  };
  const groups = board.groups.length > 1 && h("tr", {}, columns.map(groupHead));
  return h("table", {}, h("thead", {}, groups, h("tr", {}, heads)), body);
}

export function standings(board, parameters, signal) {
  const [leading, others] = [leadingColumns(board), board.groups.flatMap((group) => groupColumns(board, group))];
  const columns = [...leading, ...others];
  const drawn = new Map(board.models.map((row) => [row, drawRow(columns, row)]));
  const [body, paper] = [h("tbody"), h("div", { class: "paper" })];
  const found = h("span", { role: "status", class: "faint" });
  const search = h("input", { type: "search", value: parameters.get("find"), oninput: change });
  let by = columns.find(({ key }) => key === parameters.get("sort")) ?? leading[1];
  let reversed = parameters.has("reverse");

  function listed() {
    const sought = search.value.trim().toLowerCase();
    return sorted(board.models.filter(({ model }) => model.toLowerCase().includes(sought)), by, reversed);
  }
  function show() {
    const [rows, all] = [listed(), board.models.length];
    fill(body, rows.map((row) => drawn.get(row)));
    fill(found, rows.length < all && t("{some} of {all} models", { some: count(rows.length), all: count(all) }));
    const rising = ["model", "rank"].includes(by.key) !== reversed;
    heads.forEach((head, at) => (head.ariaSort = columns[at] !== by ? null : rising ? "ascending" : "descending"));
  }
  function change() {
    remember({ find: search.value || null, sort: by === leading[1] ? null : by.key, reverse: reversed ? 1 : null });
    show();
  }
  function sortBy(column) {
    [by, reversed] = [column, column === by && !reversed];
    change();
  }
  // Paper does not scroll sideways, so it gets a table for every few columns.
  function print() {
    const rows = (some) => h("tbody", {}, listed().map((row) => drawRow(some, row)));
    const part = (some) => drawTable(board, some, drawHeads(some), rows(some));
    fill(paper, faint(found.textContent), pieces(others, COLUMNS_ON_PAPER).map((some) => part([...leading, ...some])));
  }

  const heads = drawHeads(columns, (column) => h("button", { onclick: () => sortBy(column) }, column.title));
  addEventListener("beforeprint", print, { signal });
  addEventListener("afterprint", () => fill(paper), { signal });
  show();
  return h(
    "div",
    { class: "matrix" },
    (board.models.length > 5 || search.value !== "") && controls(h("label", {}, t("Find a model"), search), found),
    h("div", { class: "scrolls", tabindex: 0 }, drawTable(board, columns, heads, body)),
    paper,
  );
}
