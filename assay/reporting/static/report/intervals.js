// A row for each name, with a point and its interval for each series.

import { escaped, rowLabels, widthOf } from "assay/report/labels.js";
import { asTable, pieces, within } from "assay/report/parts.js";
import { axis, COLOURS, LAYOUT, lineTrace, namedAxis, PAPER, pointTrace } from "assay/report/plotly.js";
import { percent } from "assay/words.js";

const STYLES = [
  { symbol: "circle", color: COLOURS.accent },
  { symbol: "diamond-open", color: COLOURS.second },
  { symbol: "square", color: COLOURS.ink },
];
const REFERENCE = { symbol: "line-ns-open", color: COLOURS.faint, size: 12 };
export const SHARES = { range: [-0.02, 1.02], tickformat: ".1~%" };

// A point for a value that may be missing. A share's bounds are written without the percent sign.
export function estimate(value, interval, href, write = percent) {
  const bounds = within(interval, write === percent ? undefined : write);
  return value == null ? null : { value, interval, href, text: write(value) + bounds };
}

function traces(series, style, offset, rows) {
  const placed = series.points.flatMap((point, row) => {
    if (!point) return [];
    const { value, range, text, lines = `${series.name} ${text}` } = point;
    return { ...point, x: range ? (range[0] + range[1]) / 2 : value, y: row + offset, lines: [rows[row].title, lines] };
  });
  const opacity = placed.map(({ range }) => (range ? 0 : 1));
  const marker = { size: 8, line: { width: 1.5, color: style.color }, ...style };
  const marks = { mode: "markers", marker: { ...marker, opacity }, cliponaxis: false, showlegend: false };
  // A legend copies its series' first point, which may be a range.
  const key = { mode: "markers", name: escaped(series.name), x: [null], y: [null], marker };
  const bars = (ends, width) => {
    const paths = placed.filter((point) => point[ends]?.length).map((point) => point[ends].map((x) => [x, point.y]));
    return lineTrace(paths, style.color, { width });
  };
  return [bars("interval", 1.5), bars("range", 7), pointTrace(placed, marks), key];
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
  const spacing = 0.56 / Math.max(2, measured.length);
  const margin = { t: showlegend ? 32 : 6, b: scale.title ? 42 : 24, r: 16 };
  const heightOf = (count, each) => Math.round(count * each) + margin.t + margin.b;
  // `part` holds the indexes of the rows to draw.
  const figure = (part, labels, width) => {
    const pick = (values) => part.map((at) => values[at]);
    const height = heightOf(part.length, Math.max(step, labels.step));
    const data = series.flatMap((one) => {
      const offset = one.reference ? 0 : (measured.indexOf(one) - (measured.length - 1) / 2) * spacing;
      const style = one.reference ? REFERENCE : STYLES[all.indexOf(one)];
      return traces({ ...one, points: pick(one.points) }, style, offset, pick(rows));
    });
    const roomy = series.reduce((sum, { name }) => sum + widthOf(name) + 50, 0) < width - labels.margin - margin.r;
    const layout = {
      height,
      margin: { ...margin, l: labels.margin },
      showlegend,
      legend: { ...LAYOUT.legend, x: roomy ? 0 : -labels.margin / (width - labels.margin - margin.r) },
      xaxis: axis({
        ...(width - labels.margin < 260 && { nticks: 5 }),
        tickangle: 0,
        zerolinecolor: COLOURS.faint,
        ...scale,
        range: scale.range ?? rangeFromZero(series),
      }),
      yaxis: namedAxis(pick(labels.ticks), { range: [part.length - 0.5, -0.5], showgrid: true, griddash: "dot" }),
    };
    return { data, layout };
  };
  return scene.charts.add(title, heightOf(rows.length, step), (width, onPaper) => {
    const labels = rowLabels(rows, width);
    const most = onPaper ? Math.floor((PAPER.height - heightOf(0, 0)) / Math.max(step, labels.step)) : rows.length;
    return pieces([...rows.keys()], most).map((part) => figure(part, labels, width));
  });
}

export function intervalChartWithTable(scene, chart) {
  const series = chart.series.filter(({ points }) => points.some(Boolean));
  const columns = series.map(({ name }) => ({ title: name }));
  return [intervalChart(scene, chart), asTable(chart.rows, columns, (y, x) => series[x].points[y])];
}
