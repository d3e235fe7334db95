// Turns names into Plotly's labels, which it would otherwise read as markup and let run off the chart.

import { inOrder } from "assay/dom.js";

export const FONT = { family: 'system-ui, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif', size: 12 };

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

// Breaks at spaces and between Chinese characters, and within a word only if it is over 40 characters long.
export function wrapped(text, width) {
  const lines = [""];
  for (const word of text.replace(/\s+/g, " ").match(/\p{sc=Han}|[^ \p{sc=Han}]{1,40} ?| /gu) ?? []) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trim()) > width) lines.push(word);
    else lines[lines.length - 1] += word;
  }
  return lines.map((line) => line.trim());
}

function clipped(text, width, join) {
  if (widthOf(text) <= width) return text;
  const characters = [...text];
  let kept = Math.min(characters.length - 1, Math.ceil(width / 3));
  while (kept > 2 && widthOf(join(characters, kept)) > width) kept--;
  return join(characters, kept);
}

// Never cuts within a number, as "70B" would read as "0B".
function ends(all, kept) {
  const inNumber = (at) => /^[\d.]{2}$/.test(all[at - 1] + all[at]);
  let tail = all.length - Math.ceil(kept / 2);
  while (inNumber(tail) && all.length - tail < kept) tail--;
  let head = kept - (all.length - tail);
  while (inNumber(head)) head--;
  return `${all.slice(0, head).join("")}…${all.slice(tail).join("")}`;
}

// A simulated model keeps its dagger.
const start = (all, kept) => `${all.slice(0, kept).join("")}…${all.at(-1) === "†" ? " †" : ""}`;

// The name from the word in which it first differs from its look-alikes.
function distinctPart(name, alike) {
  const [own, others] = [[...name], alike.map((other) => [...other])];
  const differs = own.findIndex((character, at) => others.some((other) => other[at] !== character));
  const shared = own.slice(0, differs < 0 ? own.length : differs).join("");
  const skipped = shared.replace(/[\w.]{0,8}$/, "").length;
  return skipped ? `…${name.slice(skipped)}` : name;
}

// Shortens names to a width, and keeps them distinct: by the part that differs, or failing that by a number.
export function fitted(names, width) {
  const whole = names.map((name) => name.replace(/\s+/g, " "));
  const alike = (labels, at) => whole.filter((_, other) => labels[other] === labels[at]);
  // Of "maker/model", the maker says least.
  const trimmed = (name) => (widthOf(name) > width ? name.replace(/^[\w.-]+\/(?=.{8})/, "…/") : name);
  const short = whole.map((name) => clipped(trimmed(name), width, ends));
  const distinct = short.map((label, at) => {
    const group = alike(short, at);
    return group.length > 1 && label !== whole[at] ? clipped(distinctPart(whole[at], group), width, start) : label;
  });
  return distinct.map((label, at) =>
    alike(distinct, at).length > 1 ? `${clipped(label, width - 30, ends)} (${at + 1})` : label,
  );
}

// Labels for the left of a chart, and the margin that they need.
export function rowLabels(rows, chartWidth) {
  const labels = fitted(rows.map(({ label }) => label), Math.min(270, chartWidth * 0.42));
  return { ticks: labels.map(escaped), margin: widest(labels) + 12 };
}
