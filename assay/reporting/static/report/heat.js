// A heat map with its figures in the cells.

import { h } from "assay/dom.js";
import { hover, labelled, LINE, rowLabels, widest, words } from "assay/report/labels.js";
import { asTable, pair, pieces, scoreLines } from "assay/report/parts.js";
import { COLOURS, namedAxis, PAPER } from "assay/report/plotly.js";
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
const SLANTED_WIDTH = 160;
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

// Level if every name fits its column in three lines of whole words, and otherwise slanted.
function columnLabels(names, narrowest, room) {
  const fit = (least, spare) => Math.max(least, Math.min(170, (room - spare) / names.length));
  const width = fit(narrowest, 0);
  const level = labelled(names, width - 6);
  if (level.height <= 3 * LINE && widest(names.flatMap(words).map((word) => word.trim())) <= width - 6) {
    return { ticks: level.ticks, angle: 0, top: 12 + level.height, right: 0, width };
  }
  const { ticks, width: length, height } = labelled(names, SLANTED_WIDTH);
  const least = Math.max(narrowest, height / SLANT);
  const right = Math.max(0, length * SLANT + 10 - least / 2);
  return { ticks, angle: -45, top: Math.ceil((length + height) * SLANT) + 12, right, width: fit(least, right) };
}

// Paper does not scroll, so it gets as many maps as it takes. `part` holds the indexes of the rows to draw.
function figuresOf({ rows, columns, most = 1 }, cells, part, available, onPaper) {
  const narrowest = Math.max(30, widest(cells.flat().map((cell) => cell?.text ?? "")) + 6);
  const labels = (width) => {
    const side = rowLabels(rows, width);
    return [side, columnLabels(columns.map(({ label }) => label), narrowest, available - side.margin)];
  };
  let [side, head] = labels(available);
  // The names of the rows give way before the map is split.
  if (onPaper && side.margin + head.width * columns.length + head.right > available + 1) [side, head] = labels(available / 2);
  const step = Math.max(ROW, side.step);
  const split = (all, room, each) => (onPaper ? pieces(all, Math.max(1, Math.floor(room / each + 0.01))) : [all]);
  const pick = (all, indexes) => indexes.map((at) => all[at]);
  return split([...columns.keys()], available - side.margin - head.right, head.width).flatMap((xs) =>
    split(part, PAPER.height - head.top, step).map((ys) =>
      figure(
        { rows: pick(rows, ys), columns: pick(columns, xs), most },
        pick(cells, ys).map((row) => pick(row, xs)),
        { ...side, step, ticks: pick(side.ticks, ys) },
        { ...head, ticks: pick(head.ticks, xs) },
      ),
    ),
  );
}

function figure({ rows, columns, most }, cells, side, head) {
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
    width: Math.floor(side.margin + head.width * columns.length + head.right),
    height: head.top + rows.length * side.step + 2,
    margin: { l: side.margin, t: head.top, r: head.right, b: 2 },
    xaxis: namedAxis(head.ticks, { side: "top", tickangle: head.angle, range: [-0.5, columns.length - 0.5] }),
    yaxis: namedAxis(side.ticks, { range: [rows.length - 0.5, -0.5] }),
  };
  return { data: [heat, figures], layout };
}

// Rows and columns are {key, label, title}. `cell(rowKey, columnKey)` gives {value, text, lines, href}, or null.
// Many columns would scroll sideways, and sooner if their names wrap, so such a map is turned.
export function heatMap(scene, map) {
  const { title, rows, columns, cell } = map;
  const most = widest(columns.map(({ label }) => label)) > SLANTED_WIDTH ? 10 : 24;
  if (columns.length > Math.max(most, rows.length)) {
    return heatMap(scene, { ...map, rows: columns, columns: rows, cell: (column, row) => cell(row, column) });
  }
  const cells = rows.map((row) => columns.map((column) => cell(row.key, column.key)));
  const entry = (one) => one && { ...one, text: h("span", { title: one.lines.join("\n") }, one.text) };
  const chart = (part) =>
    scene.charts.add(title, part.length * ROW + 46, (width, onPaper) => figuresOf(map, cells, part, width, onPaper));
  const charts = pieces([...rows.keys()], MOST_ROWS).map(chart);
  return [
    charts.length > 1 && columns.length <= FEW_COLUMNS ? pair(charts) : charts,
    asTable(rows, columns, (y, x) => entry(cells[y][x])),
  ];
}
