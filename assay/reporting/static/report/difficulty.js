// Items by how many models got them right.

import { h, section } from "assay/dom.js";
import { rowLabels } from "assay/report/labels.js";
import { asTable, chapter, pair, panel, pieces, undrawn } from "assay/report/parts.js";
import { axis, COLOURS, lineTrace, namedAxis, PAPER, pointTrace } from "assay/report/plotly.js";
import { byName, own } from "assay/report/scene.js";
import { count, t, typeName } from "assay/words.js";

const ROW = 30;

// A group is {label, title, counts, filter}. Its bars are scaled to `tallest`, which stands for its largest count.
function bars(scene, { title, counts, filter }, tallest = Math.max(...counts)) {
  const [models, most] = [scene.report.models.length, Math.max(...counts)];
  const bar = (items, right) => ({
    x: right,
    y: (tallest * items) / most,
    lines: [title, t("Items that {right} of {models} got right: {items}", { right, models, items: count(items) })],
    href: scene.answers({ ...filter, right }),
  });
  return counts.flatMap((items, right) => (items ? bar(items, right) : []));
}

function barChart(scene, points, { height, left, yaxis }) {
  const models = scene.report.models.length;
  const style = { type: "bar", width: models > 60 ? 1 : 0.86, marker: { color: "#3470b5", line: { width: 0 } } };
  const title = t("Models that got the item right");
  const xaxis = axis({ range: [-0.6, models + 0.6], showgrid: false, title, dtick: models <= 12 ? 1 : undefined });
  const trace = pointTrace(points, { ...style, base: points.map(({ base = 0 }) => base) });
  return { data: [trace], layout: { height, margin: { l: left, r: 12, t: 6, b: 42 }, xaxis, yaxis } };
}

function histogram(scene, group) {
  const yaxis = axis({ title: t("Items"), tickformat: ",d", dtick: Math.max(...group.counts) < 6 ? 1 : undefined });
  return barChart(scene, bars(scene, group), { height: 200, left: 56, yaxis });
}

// One histogram above another, each scaled to its own tallest bar.
function ridges(scene, groups, ticks, left, step) {
  const floors = groups.map((_, row) => groups.length - 1 - row - 0.4);
  const points = groups.flatMap((group, row) => bars(scene, group, 0.8).map((bar) => ({ ...bar, base: floors[row] })));
  const yaxis = namedAxis(ticks.toReversed(), { range: [-0.5, groups.length - 0.5] });
  const { data, layout } = barChart(scene, points, { height: groups.length * step + 48, left, yaxis });
  const paths = floors.map((y) => layout.xaxis.range.map((x) => [x, y]));
  return { data: [...data, lineTrace(paths, COLOURS.grid, { width: 1 })], layout };
}

function figures(scene, groups) {
  const rights = [...groups[0].counts.keys()].filter((right) => groups.some(({ counts }) => counts[right]));
  const cell = ({ counts, filter }, right) => ({
    text: count(counts[right]),
    href: counts[right] && scene.answers({ ...filter, right }),
  });
  const columns = rights.map((right) => ({ title: `${right}` }));
  return asTable(groups, columns, (y, x) => cell(groups[y], rights[x]), t("Models right"));
}

function split(scene, title, names, distributions, parameter) {
  const groups = names
    .map((name) => ({ ...name, counts: own(distributions, name.key)?.counts, filter: { [parameter]: name.key } }))
    .filter(({ counts }) => counts?.some(Boolean));
  if (groups.length < 2) return null;
  const chart = (part) =>
    scene.charts.add(title, part.length * ROW + 48, (width, onPaper) => {
      const labels = rowLabels(groups, width);
      const step = Math.max(ROW, labels.step);
      const tick = (group) => labels.ticks[groups.indexOf(group)];
      const sheets = pieces(part, onPaper ? Math.floor((PAPER.height - 48) / step) : part.length);
      return sheets.map((some) => ridges(scene, some, some.map(tick), labels.margin, step));
    });
  const charts = pieces(groups, 20).map(chart);
  const several = charts.length > 1;
  const drawn = panel(title, null, several ? pair(charts) : charts, figures(scene, groups));
  return h("div", { class: several && "whole" }, drawn);
}

export function difficultySection(scene) {
  const { difficulty, themes, types, models } = scene.report;
  if (models.length + scene.viewModel.hidden_models < 2) return null;
  const title = t("Measured difficulty");
  if (!difficulty?.overall.some(Boolean)) {
    const sentence = difficulty?.reason
      ? t("Cannot be drawn")
      : t("No item has a settled answer from every model");
    return section("difficulty", title, undrawn(sentence, [difficulty?.reason]));
  }
  const whole = { title: t("All items"), counts: difficulty.overall, filter: {} };
  const overall = scene.charts.add(whole.title, 200, () => histogram(scene, whole));
  const byType = split(scene, t("By type"), byName(types, typeName), difficulty.by_type, "type");
  const left = count(difficulty.unsettled + difficulty.unsampled);
  return chapter(
    scene,
    "difficulty",
    title,
    t(
      "Items by how many models got them right, out of {models}, so the hardest are on the left. Each theme and " +
        "type is scaled to its own tallest bar.",
      { models: models.length },
    ),
    pair(
      h("div", {}, panel(whole.title, null, overall, figures(scene, [whole])), byType),
      split(scene, t("By theme"), byName(themes), difficulty.by_theme, "theme"),
    ),
    left !== "0" &&
      undrawn(
        t("Items left out, as some model was not asked or its answer is not settled: {left}", { left }),
      ),
  );
}
