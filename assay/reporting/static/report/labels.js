// Turns names into Plotly's labels, which it would otherwise read as markup and let run off the chart.

import { inOrder } from "assay/dom.js";

export const FONT = { family: 'system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif', size: 12 };

export const LINE = 16;
const MOST_LINES = 8;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `${FONT.size}px ${FONT.family}`;

export const widthOf = (text) => ruler.measureText(text).width;
export const widest = (texts) => Math.ceil(Math.max(0, ...[...new Set(texts)].map(widthOf)));

export function escaped(text) {
  return inOrder(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

// Lines that are not text are left out, so that one can be conditional.
export function hover(...lines) {
  const texts = lines.flat().filter((line) => typeof line === "string");
  return texts
    .flatMap((line) => wrapped(line, 300).slice(0, 5))
    .map(escaped)
    .join("<br>");
}

// A line may end at a space, after a Chinese character, and after the signs that part a model's name.
export const words = (text) => text.replace(/\s+/g, " ").match(/\p{sc=Han}|[^ \p{sc=Han}/_-]+[/_-]* ?|./gu) ?? [];

// Breaks within a word only if it is wider than a line.
export function wrapped(text, width) {
  const lines = [""];
  for (const word of words(text).flatMap((one) => (widthOf(one.trim()) > width ? [...one] : one))) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trim()) > width) lines.push(word);
    else lines[lines.length - 1] += word;
  }
  return lines.map((line) => line.trim());
}

// Names as labels of at most that width, and the size of the largest. Only a name as long as a paragraph is cut.
export function labelled(names, width) {
  const cut = (lines) => (lines.length > MOST_LINES ? [...lines.slice(0, MOST_LINES - 1), "…"] : lines);
  const labels = names.map((name) => cut(wrapped(name, width)));
  return {
    ticks: labels.map((lines) => lines.map(escaped).join("<br>")),
    width: widest(labels.flat()),
    height: LINE * Math.max(1, ...labels.map((lines) => lines.length)),
  };
}

// Labels for the left of a chart, the margin that they need, and the least height of a row.
export function rowLabels(rows, chartWidth) {
  const { ticks, width, height } = labelled(rows.map(({ label }) => label), Math.min(270, chartWidth * 0.42));
  return { ticks, margin: width + 12, step: height + 6 };
}
