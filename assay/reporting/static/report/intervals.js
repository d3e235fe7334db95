// A row for each name, with a point and its interval for each series.

import { numeric } from "assay/dom.js";
import { asTable, link } from "assay/report/parts.js";
import { escaped, hover, rowLabels, widthOf } from "assay/report/labels.js";
import { axis, COLOURS, namedAxis } from "assay/report/plotly.js";
import { NONE } from "assay/words.js";

const STYLES = [
  { symbol: "circle", color: COLOURS.accent },
  { symbol: "diamond-open", color: COLOURS.second },
  { symbol: "square", color: COLOURS.ink },
];
const REFERENCE = { symbol: "line-ns-open", color: COLOURS.faint, size: 12 };
export const SHARES = { range: [-0.02, 1.02], tickformat: ".1~%" };

function strokes(points, ends, line) {
  const drawn = points.filter((point) => point[ends]?.length);
  const x = drawn.flatMap((point) => [...point[ends], null]);
  const y = drawn.flatMap((point) => [point.y, point.y, null]);
  return { mode: "lines", x, y, line, hoverinfo: "skip", showlegend: false };
}

function traces(series, style, offset, rows) {
  const points = series.points.flatMap((point, row) => (point ? [{ ...point, row, y: row + offset }] : []));
  const place = ({ value, range }) => (range ? (range[0] + range[1]) / 2 : value);
  const opacity = points.map(({ range }) => (range ? 0 : 1));
  const marks = {
    mode: "markers",
    name: escaped(series.name),
    x: points.map(place),
    y: points.map(({ y }) => y),
    marker: { size: 8, line: { width: 1.5, color: style.color }, ...style, opacity },
    hoverinfo: "text",
    hovertext: points.map(({ row, text, lines }) => hover(rows[row].title, lines ?? `${series.name} ${text}`)),
    customdata: points.map(({ href }) => href),
    cliponaxis: false,
  };
  // A legend copies its series' first point, which may be a range.
  const key = { mode: "markers", name: marks.name, x: [null], y: [null], marker: { ...marks.marker, opacity: 1 } };
  const line = { color: style.color, width: 1.5 };
  const bars = [strokes(points, "interval", line), strokes(points, "range", { ...line, width: 7 })];
  return [...bars, { ...marks, showlegend: false }, key];
}

function rangeFromZero(series) {
  const values = series.flatMap(({ points }) => points.filter(Boolean).flatMap((one) => [one.value, ...one.interval]));
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const pad = (high - low || 1) * 0.04;
  return [low - pad, high + pad];
}

// Rows are {label, title}. A series is {name, points, reference}, with a point or null for each row. A point is
// {value, interval, text, href}, with `lines` for a fuller hover, and `range` for a bar in place of the value.
export function intervalChart(scene, { title, rows, series: all, scale }) {
  const series = all.filter(({ points }) => points.some(Boolean));
  const measured = series.filter(({ reference }) => !reference);
  const showlegend = all.length > 1;
  const step = Math.max(26, 17 * measured.length, Math.min(32, 200 / rows.length));
  const margin = { t: showlegend ? 32 : 6, b: scale.title ? 42 : 24, r: 16 };
  const height = Math.round(rows.length * step) + margin.t + margin.b;
  return scene.charts.add(title, height, (width) => {
    const labels = rowLabels(
      rows.map(({ label }) => label),
      width,
    );
    const data = series.flatMap((one) => {
      const offset = one.reference ? 0 : (measured.indexOf(one) - (measured.length - 1) / 2) * (0.56 / Math.max(2, measured.length));
      return traces(one, one.reference ? REFERENCE : STYLES[all.indexOf(one)], offset, rows);
    });
    const roomy = series.reduce((sum, { name }) => sum + widthOf(name) + 50, 0) < width - labels.margin - margin.r;
    const legend = { orientation: "h", y: 1, yanchor: "bottom", itemclick: false, itemdoubleclick: false };
    const layout = {
      height,
      margin: { ...margin, l: labels.margin },
      showlegend,
      legend: { ...legend, x: roomy ? 0 : -labels.margin / (width - labels.margin - margin.r) },
      xaxis: axis({
        ...(width - labels.margin < 260 && { nticks: 5 }),
        tickangle: 0,
        zerolinecolor: COLOURS.faint,
        ...scale,
        range: scale.range ?? rangeFromZero(series),
      }),
      yaxis: namedAxis(labels.ticks, { range: [rows.length - 0.5, -0.5], showgrid: true, griddash: "dot" }),
    };
    return { data, layout };
  });
}

export function intervalChartWithTable(scene, chart) {
  const series = chart.series.filter(({ points }) => points.some(Boolean));
  const cell = (point) => (point ? link(point.text, point.href) : NONE);
  const rows = () => chart.rows.map(({ title }, at) => [title, ...series.map(({ points }) => cell(points[at]))]);
  return [intervalChart(scene, chart), asTable(["", ...series.map(({ name }) => numeric(name))], rows)];
}
