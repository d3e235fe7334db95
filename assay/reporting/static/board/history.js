// Models' scores over time, by label or date.

import { remember } from "assay/address.js";
import { call, offline } from "assay/api.js";
import { fullText, marksOf, reportHref, standing, when } from "assay/board/figures.js";
import { controls, fill, h, section, select, showProblem } from "assay/dom.js";
import { notesList } from "assay/notes.js";
import { escaped, labelled, LINE } from "assay/report/labels.js";
import { asTable, reading, undrawn } from "assay/report/parts.js";
import { axis, COLOURS, lineTrace, namedAxis, pointTrace } from "assay/report/plotly.js";
import { own } from "assay/report/scene.js";
import { modelName, t } from "assay/words.js";

const [HEIGHT, AT_FIRST, DROP] = [340, 5, "#a8321f"];
// Each has a shape as well as a colour, for print and for readers who see few colours.
const STYLES = [
  [COLOURS.accent, "circle", "●"],
  [COLOURS.second, "square", "■"],
  ["#176b45", "diamond", "◆"],
  ["#7b4ba8", "triangle-up", "▲"],
  [COLOURS.ink, "star", "★"],
  ["#0d7f91", "cross", "✚"],
  ["#b0427f", "x", "✖"],
].map(([color, symbol, sign]) => ({ color, symbol, sign }));
const DATE = "date";
const axisOf = (history) => history.by || DATE;
const styleAt = (at) => STYLES[at % STYLES.length];

// A model's points for one suite, or for the whole board.
function line({ name, points }, suite) {
  return points.flatMap((point) => {
    const { label, time } = point;
    const one = suite ? own(point.suites, suite) : point;
    if (standing(one) == null) return [];
    const cells = suite ? [one] : Object.values(point.suites);
    const dropped = suite ? point.dropped_suites.includes(suite) : point.dropped;
    const fell = !suite && cells.length > 1 && point.dropped_suites.length > 0;
    const remarks = [
      ...new Set(cells.flatMap(marksOf)),
      dropped && (cells.length > 1 ? t("significant drop overall") : t("significant drop")),
      fell && t("significant drop in {suites}", { suites: point.dropped_suites.join(t(", ")) }),
    ];
    const text = [fullText(one), ...remarks.filter(Boolean)].join(" · ");
    const href = cells.length === 1 ? reportHref(cells[0].run) : null;
    const lines = [name, `${label} · ${when(time)}`, text];
    const place = { label, time: Date.parse(time), y: standing(one), interval: one.interval };
    return { ...place, name, dropped, fell, text, href, lines };
  });
}

// Each model's own order is kept. Where that leaves a choice, the earlier comes first.
function stepsOf(lines) {
  const steps = [];
  for (const points of lines) {
    const placeOf = (point) => steps.findIndex(({ label }) => label === point.label);
    let from = 0;
    for (const [at, point] of points.entries()) {
      if (placeOf(point) < 0) {
        const ahead = new Set(points.slice(at).map(({ label }) => label));
        while (from < steps.length && !ahead.has(steps[from].label) && steps[from].time <= point.time) from++;
        steps.splice(from, 0, point);
      }
      from = placeOf(point) + 1;
    }
  }
  return steps;
}

function figure(lines, steps, title, width) {
  const places = new Map(steps.map(({ label }, at) => [label, at]));
  const data = lines.flatMap((points, at) => {
    const { color, symbol } = styleAt(at);
    // Side by side, so that intervals do not hide one another.
    const shift = (at - (lines.length - 1) / 2) * Math.min(0.04, 0.4 / lines.length);
    const placed = points.map((point) => ({ ...point, x: places.get(point.label) + shift }));
    const ring = (some, symbol) =>
      pointTrace(some, { mode: "markers", marker: { symbol, size: 20, color: DROP, line: { width: 2 } } });
    return [
      { ...lineTrace(placed.map(({ x, interval }) => interval.map((y) => [x, y])), color), opacity: 0.45 },
      pointTrace(placed, { mode: "lines+markers", line: { color, width: 2 }, marker: { color, symbol, size: 8 } }),
      ring(placed.filter((point) => point.dropped), "circle-open"),
      ring(placed.filter((point) => point.fell && !point.dropped), "diamond-open"),
    ];
  });
  const labels = labelled(steps.map(({ label }) => label), 130);
  const every = Math.ceil(((labels.width + 14) * steps.length) / (width - 70));
  const tickvals = [...steps.keys()].filter((at) => at % every === 0);
  const ticks = tickvals.map((at) => labels.ticks[at]);
  const layout = {
    height: HEIGHT,
    margin: { l: 56, r: 14, t: 10, b: 44 + labels.height - LINE },
    xaxis: namedAxis(ticks, { tickvals, tickangle: 0, range: [-0.5, steps.length - 0.5], title: escaped(title) }),
    yaxis: axis({ tickformat: ".1~%", title: t("Score") }),
  };
  return { data, layout };
}

function chart(scene, models, { by, suite }) {
  const along = by === DATE ? t("Date") : by;
  const lines = models.map((one) => line(one, suite));
  const steps = stepsOf(lines);
  if (!steps.length) return undrawn(t("The chosen models have no score here. Choose a suite, or other models"));
  const drops = lines.flat().filter((point) => point.dropped || point.fell);
  const listed = ({ name, label, text }) => h("li", {}, name, " · ", label, t(": "), text);
  const cell = (y, x) => lines[x].find(({ label }) => label === steps[y].label);
  const [rows, columns] = [steps.map(({ label }) => ({ title: label })), models.map(({ name }) => ({ title: name }))];
  return [
    scene.charts.add(t("History"), HEIGHT, (width) => figure(lines, steps, along, width)),
    drops.length > 0 && h("ul", { class: "drops" }, drops.map(listed)),
    asTable(rows, columns, cell, along),
  ];
}

export async function historySection(scene, parameters, signal) {
  const { board, histories } = scene.viewModel;
  if (offline && !histories.some(({ models }) => models.length)) return null;
  const suites = board.suites.map(({ name }) => name);
  const known = (name, values) => (values.includes(parameters.get(name)) ? parameters.get(name) : "");
  const keys = histories[0].keys.filter((key) => key !== DATE);
  const chosen = {
    by: known("by", [DATE, ...keys]) || axisOf(histories[0]),
    suite: known("suite", suites),
    follow: parameters.getAll("follow"),
  };
  const body = h("div");
  let turns = 0;

  async function historyBy(by) {
    if (!offline && !histories.some((one) => axisOf(one) === by)) {
      histories.push((await call("history_outline", { board: board.name, by }, signal)).history);
    }
    return histories.find((one) => axisOf(one) === by);
  }
  // On the live page, a model has no points until it is followed.
  async function addPoints(history, names) {
    const lacking = history.models.filter(({ model, points }) => names.includes(model) && !points.length);
    if (!lacking.length) return;
    const request = { board: board.name, by: axisOf(history), models: lacking.map(({ model }) => model) };
    const { models } = (await call("GetBoardHistory", request, signal)).history;
    for (const one of lacking) one.points = models.find(({ model }) => model === one.model).points;
  }
  async function choose(changes, focus) {
    Object.assign(chosen, changes);
    remember({ by: chosen.by, suite: chosen.suite || null, follow: chosen.follow });
    await draw().catch(showProblem(body, signal));
    scene.charts.sweep();
    body.querySelector(`[data-choice=${focus}] select`)?.focus();
  }
  function choice(name, label, choices, changes = (value) => ({ [name]: value })) {
    const onchange = (value) => choose(changes(value), name);
    return choices.length > 1 && h("div", { "data-choice": name }, select(label, choices, chosen[name], onchange));
  }
  async function draw() {
    const turn = ++turns;
    const history = await historyBy(chosen.by);
    const past = new Map(history.models.map((one) => [one.model, one]));
    const all = board.models.filter(({ model }) => past.has(model));
    const followed = chosen.follow.flatMap((name) => all.filter(({ model }) => model === name));
    const shown = followed.length ? followed : all.slice(0, AT_FIRST);
    const names = shown.map(({ model }) => model);
    await addPoints(history, names);
    if (turn !== turns) return;
    const key = (one, at) => {
      const onclick = () => choose({ follow: names.filter((name) => name !== one.model) }, "add");
      const remove = h("button", { onclick, "aria-label": t("Remove {model}", { model: one.model }) }, "✕");
      const { color, sign } = styleAt(at);
      return h("li", {}, h("span", { style: { color } }, sign), modelName(one), shown.length > 1 && remove);
    };
    const addable = all.filter((one) => !shown.includes(one)).map((one) => [one.model, modelName(one)]);
    const twice = (values) => values.map((value) => [value, value]);
    const models = shown.map((one) => ({ name: modelName(one), points: past.get(one.model).points }));
    const choices = [
      choice("by", t("Along"), [[DATE, t("Date")], ...twice(keys)]),
      suites.length > 1 && choice("suite", t("Suite"), [["", t("Whole board")], ...twice(suites)]),
      choice("add", t("Add a model"), [["", "…"], ...addable], (name) => ({ follow: [...names, name] })),
    ];
    fill(
      body,
      (all.length > 0 || axisOf(histories[0]) !== chosen.by) && controls(choices),
      all.length > 0 && [
        reading(
          t(
            "Upright lines are 95% intervals. A red ring marks a significant drop from the point before, and a red " +
              "diamond a drop in only some suites.",
          ),
        ),
        chosen.suite !== "" && h("h3", {}, chosen.suite),
        h("ul", { class: "key" }, shown.map(key)),
        chart(scene, models, chosen),
      ],
      notesList(history.notes),
    );
  }
  await draw();
  return section("history", t("History"), body);
}
