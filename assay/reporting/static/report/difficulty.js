// Items by how many models got them right.

import { h, numeric, section } from "assay/dom.js";
import { hover, rowLabels } from "assay/report/labels.js";
import { asTable, chapter, link, pair, panel, pieces, reading, undrawn } from "assay/report/parts.js";
import { axis, COLOURS, namedAxis } from "assay/report/plotly.js";
import { byName, own } from "assay/report/scene.js";
import { count, t, typeName } from "assay/words.js";

const ROW = 30;

// A group is {label, title, counts, filter}.
function bars(scene, groups) {
  const all = groups.flatMap((group, row) => {
    const tallest = Math.max(...group.counts);
    return group.counts.flatMap((items, right) => (items ? [{ group, row, right, items, tallest }] : []));
  });
  const models = scene.report.models.length;
  const said = ({ right, items }) =>
    t("Items that {right} of {models} got right: {items}", { right, models, items: count(items) });
  const trace = {
    type: "bar",
    x: all.map(({ right }) => right),
    width: models > 60 ? 1 : 0.86,
    marker: { color: "#3470b5", line: { width: 0 } },
    hoverinfo: "text",
    hovertext: all.map((bar) => hover(bar.group.title, said(bar))),
    customdata: all.map(({ group, right }) => scene.answers({ ...group.filter, right })),
  };
  const title = t("Models that got the item right");
  const xaxis = axis({ range: [-0.6, models + 0.6], showgrid: false, title, dtick: models <= 12 ? 1 : undefined });
  return { all, trace, xaxis };
}

function histogram(scene, group) {
  const { all, trace, xaxis } = bars(scene, [group]);
  const yaxis = axis({ title: t("Items"), tickformat: ",d", dtick: all[0].tallest < 6 ? 1 : undefined });
  const layout = { height: 200, margin: { l: 56, r: 12, t: 6, b: 42 }, xaxis, yaxis };
  return { data: [{ ...trace, y: all.map(({ items }) => items) }], layout };
}

// One histogram above another, each scaled to its own tallest bar.
function ridges(scene, groups, labels) {
  const { all, trace, xaxis } = bars(scene, groups);
  const floor = (row) => groups.length - 1 - row - 0.4;
  const base = all.map(({ row }) => floor(row));
  const y = all.map(({ items, tallest }) => (0.8 * items) / tallest);
  const floors = {
    mode: "lines",
    x: groups.flatMap(() => [...xaxis.range, null]),
    y: groups.flatMap((_, row) => [floor(row), floor(row), null]),
    line: { color: COLOURS.grid, width: 1 },
    hoverinfo: "skip",
  };
  const yaxis = namedAxis(labels.ticks.reverse(), { range: [-0.5, groups.length - 0.5] });
  const layout = { height: groups.length * ROW + 48, margin: { l: labels.margin, r: 12, t: 6, b: 42 }, xaxis, yaxis };
  return { data: [{ ...trace, base, y }, floors], layout };
}

function figures(scene, groups) {
  const rights = [...groups[0].counts.keys()].filter((right) => groups.some(({ counts }) => counts[right]));
  const cell = ({ counts, filter }, right) =>
    link(count(counts[right]), counts[right] && scene.answers({ ...filter, right }));
  const rows = () => groups.map((group) => [group.title, ...rights.map((right) => cell(group, right))]);
  return asTable([t("Models right"), ...rights.map((right) => numeric(`${right}`))], rows);
}

function split(scene, title, names, distributions, parameter) {
  const groups = names
    .map((name) => ({ ...name, counts: own(distributions, name.key)?.counts, filter: { [parameter]: name.key } }))
    .filter(({ counts }) => counts?.some(Boolean));
  if (groups.length < 2) return null;
  const labelsOf = (width) =>
    rowLabels(
      groups.map(({ label }) => label),
      width,
    );
  const chart = (part) =>
    scene.charts.add(title, part.length * ROW + 48, (width) => {
      const { ticks, margin } = labelsOf(width);
      return ridges(scene, part, { margin, ticks: part.map((group) => ticks[groups.indexOf(group)]) });
    });
  const charts = pieces(groups, 20).map(chart);
  const several = charts.length > 1;
  return h(
    "div",
    { class: several && "whole" },
    panel(scene, title, null, several ? pair(charts) : charts, figures(scene, groups)),
  );
}

export function difficultySection(scene) {
  const { difficulty, themes, types, models } = scene.report;
  const title = t("Difficulty");
  if (!difficulty?.overall.some(Boolean)) {
    const sentence = difficulty?.reason
      ? t("Cannot be drawn")
      : t("No item has a settled answer from every model");
    return section("difficulty", title, undrawn(sentence, [difficulty?.reason]));
  }
  const whole = { title: t("All items"), counts: difficulty.overall, filter: {} };
  const overall = scene.charts.add(whole.title, 200, () => histogram(scene, whole));
  const left = count(difficulty.unsettled + difficulty.unsampled);
  return chapter(
    scene,
    "difficulty",
    title,
    reading(
      t(
        "Items by how many models got them right, out of {models}, so the hardest are on the left. Each theme and " +
          "type is scaled to its own tallest bar.",
        { models: models.length },
      ),
    ),
    pair(
      h(
        "div",
        {},
        panel(scene, whole.title, null, overall, figures(scene, [whole])),
        split(scene, t("By type"), byName(types, typeName), difficulty.by_type, "type"),
      ),
      split(scene, t("By theme"), byName(themes), difficulty.by_theme, "theme"),
    ),
    left !== "0" &&
      undrawn(
        t("Items left out, as some model was not asked or its answer is not settled: {left}", { left }),
      ),
  );
}
