// A heat map with its figures in the cells.

import { h } from "assay/dom.js";
import { escaped, fitted, hover, rowLabels, widest, widthOf, wrapped } from "assay/report/labels.js";
import { asTable, pair, pieces, scoreLines } from "assay/report/parts.js";
import { COLOURS, namedAxis } from "assay/report/plotly.js";
import { fixed, headline, t } from "assay/words.js";

export const THIN = 10;
// A map with no more than these needs only half the page.
export const FEW_COLUMNS = 6;

// Lightness only falls, so the order survives in grey. Zero is tinted, so it differs from an empty cell.
// It stops short of the middle tones, on which neither dark nor white figures read well. To skip them and go on in
// white would draw an edge between two scores that hardly differ.
const SCALE = [
  [0, "#f4f7fb"],
  [0.3, "#dbe9f7"],
  [0.65, "#a3c9ee"],
  [1, "#569de3"],
];
export const MOST_ROWS = 32;
const ROW = 26;
const SLANT = Math.SQRT1_2;

export const thinned = (text, answers) => (answers < THIN ? `(${text})` : text);

// A provisional score is shaded by the low end of its range, by which it also ranks.
export function scoreCell(one, href) {
  if (!one?.total) return null;
  const whole = (share) => fixed(share * 100, 0);
  const own = headline(one);
  const text = one.provisional ? own.range.map(whole).join("–") : whole(own.value);
  const value = one.provisional ? own.range[0] : own.value;
  return { value, text: thinned(text, one.total), lines: scoreLines(one), href };
}

// Level if every name fits its column in three lines, and otherwise slanted.
function columnLabels(names, width) {
  const lines = names.map((name) => wrapped(name, width - 6));
  if (lines.every((one) => one.length <= 3 && widest(one) <= width - 4)) {
    const top = 12 + 16 * Math.max(...lines.map((one) => one.length));
    return { ticks: lines.map((one) => one.map(escaped).join("<br>")), angle: 0, top, right: 0 };
  }
  const labels = fitted(names, 160);
  const overhang = labels.map((label, at) => widthOf(label) * SLANT + 10 - (labels.length - at - 0.5) * width);
  return { ticks: labels.map(escaped), angle: -45, top: widest(labels) * SLANT + 24, right: Math.max(0, ...overhang) };
}

// `part` holds the indexes of the rows to draw.
function figure({ rows: allRows, columns, most = 1 }, allCells, part, available) {
  const [rows, cells] = [allRows, allCells].map((all) => part.map((at) => all[at]));
  const side = rowLabels(allRows, available);
  const narrowest = Math.max(30, widest(allCells.flat().map((cell) => cell?.text ?? "")) + 6);
  const fit = (spare) => Math.max(narrowest, Math.min(170, (available - side.margin - spare) / columns.length));
  const names = columns.map(({ label }) => label);
  const head = columnLabels(names, fit(0));
  const right = head.angle ? columnLabels(names, narrowest).right : 0;
  const each = (read) => cells.map((row, y) => row.map((cell, x) => read(cell, rows[y], columns[x])));
  const nothing = t("No score here");
  const heat = {
    type: "heatmap",
    z: each((cell) => cell?.value ?? null),
    hoverinfo: "text",
    hovertext: each((cell, row, column) => hover(row.title, column.title, cell?.lines ?? nothing)),
    customdata: each((cell) => cell?.href ?? null),
    zmin: 0,
    zmax: most,
    colorscale: SCALE,
    showscale: false,
    xgap: 2,
    ygap: 2,
  };
  // A heat map's own text turns grey or white, and leaves an empty cell blank.
  const ink = (cell) => (cell ? "#0b1220" : COLOURS.faint);
  const figures = {
    mode: "text",
    x: cells.flatMap((row) => [...row.keys()]),
    y: cells.flatMap((row, y) => row.map(() => y)),
    text: cells.flat().map((cell) => cell?.text ?? "·"),
    textfont: { color: cells.flat().map(ink) },
    hoverinfo: "skip",
  };
  const layout = {
    width: Math.floor(side.margin + fit(right) * columns.length + right),
    height: Math.ceil(head.top) + rows.length * ROW + 2,
    margin: { l: side.margin, t: Math.ceil(head.top), r: right, b: 2 },
    xaxis: namedAxis(head.ticks, { side: "top", tickangle: head.angle, range: [-0.5, columns.length - 0.5] }),
    yaxis: namedAxis(
      part.map((at) => side.ticks[at]),
      { range: [rows.length - 0.5, -0.5] },
    ),
  };
  return { data: [heat, figures], layout };
}

// Rows and columns are {key, label, title}. `cell(rowKey, columnKey)` gives {value, text, lines, href}, or null.
// Many columns would scroll sideways, so such a map is turned.
export function heatMap(scene, map) {
  const { title, rows, columns, cell } = map;
  if (columns.length > Math.max(24, rows.length)) {
    return heatMap(scene, { ...map, rows: columns, columns: rows, cell: (column, row) => cell(row, column) });
  }
  const cells = rows.map((row) => columns.map((column) => cell(row.key, column.key)));
  const entry = (one) => one && { ...one, text: h("span", { title: one.lines.join("\n") }, one.text) };
  const chart = (part) => scene.charts.add(title, part.length * ROW + 46, (width) => figure(map, cells, part, width));
  const charts = pieces([...rows.keys()], MOST_ROWS).map(chart);
  return [
    charts.length > 1 && columns.length <= FEW_COLUMNS ? pair(charts) : charts,
    asTable(rows, columns, (y, x) => entry(cells[y][x])),
  ];
}
