// The marks of reasoning items.

import { heatMap, THIN, thinned } from "assay/report/heat.js";
import { estimate, intervalChart } from "assay/report/intervals.js";
import { chapter, foldedTable, pair, panel, undrawn, within } from "assay/report/parts.js";
import { byModel, byName, own } from "assay/report/scene.js";
import { count, fixed, orNone, t } from "assay/words.js";

const names = () => ({
  final: t("Final"),
  process: t("Process"),
  combined: t("Combined"),
});
const written = (marks, kind) => fixed(marks[kind]) + within(marks[`${kind}_interval`], fixed);

const answersTo = (scene, filter) => scene.answers({ ...filter, type: "reasoning" });

function markCell(marks, kinds, mapped, href) {
  if (marks?.[mapped] == null) return null;
  const lines = kinds.map((kind) => `${names()[kind]} ${written(marks, kind)}`);
  lines.push(t("Answers: {total}", { total: count(marks.total) }));
  return { value: marks[mapped], text: thinned(fixed(marks[mapped], 1), marks.total), lines, href };
}

function subthemePanel(scene, models, kinds, mapped) {
  const inTheme = (one, theme) => own(one.marks_by_subtheme, theme)?.by_subtheme ?? {};
  const columns = scene.report.themes.flatMap((theme) =>
    [...new Set(models.flatMap((one) => Object.keys(inTheme(one, theme))))].sort().map((subtheme) => {
      const label = `${theme} · ${orNone(subtheme)}`;
      return { key: { theme, subtheme }, label, title: label };
    }),
  );
  if (!columns.length) return null;
  const cell = (one, { theme, subtheme }) => {
    const href = answersTo(scene, { model: one.model, theme, "tag.subtheme": subtheme });
    return markCell(own(inTheme(one, theme), subtheme), kinds, mapped, href);
  };
  const title = t("{names} mark by subtheme", { names: names()[mapped] });
  return panel(title, null, heatMap(scene, { title, rows: byModel(models), columns, cell, most: 5 }));
}

function charts(scene, models) {
  const kinds = Object.keys(names()).filter((kind) => models.some(({ marks }) => marks?.[kind] != null));
  const reasons = models.map(({ marks }) => marks?.reason).filter(Boolean);
  if (!kinds.length) return undrawn(t("None of the models shown has marks"), reasons);
  const href = (model, theme) => answersTo(scene, { model, theme });
  const point = ({ model, marks }, kind) => estimate(marks?.[kind], marks?.[`${kind}_interval`], href(model), fixed);
  const series = kinds.map((kind) => ({ name: names()[kind], points: models.map((one) => point(one, kind)) }));
  const mapped = kinds.includes("combined") ? "combined" : kinds[0];
  const cell = (one, theme) => markCell(own(one.marks_by_theme, theme), kinds, mapped, href(one.model, theme));
  const rows = byModel(models);
  const columns = byName(scene.report.themes.filter((theme) => models.some((one) => own(one.marks_by_theme, theme))));
  const overall = t("Overall");
  const title = t("{names} mark by theme", { names: names()[mapped] });
  const scale = { range: [-0.1, 5.1], dtick: 1, title: series.length === 1 ? series[0].name : undefined };
  return [
    pair(
      panel(overall, null, intervalChart(scene, { title: overall, rows, series, scale }), foldedTable(scene, "marks")),
      columns.length > 0 && panel(title, null, heatMap(scene, { title, rows, columns, cell, most: 5 })),
    ),
    subthemePanel(scene, models, kinds, mapped),
    reasons.length > 0 && undrawn(t("Some marks are missing"), reasons),
  ];
}

export function marksSection(scene) {
  if (!scene.report.models.some(({ marks }) => marks)) return null;
  return chapter(
    scene,
    "marks",
    t("Reasoning marks"),
    t(
      "Mean marks from 0 to 5, with 95% intervals; parentheses mark fewer than {thin} answers.",
      { thin: THIN },
    ),
    scene.detailed("shown", { fields: ["marks", "marks_by_theme", "marks_by_subtheme"] }, (shown) => charts(scene, shown)),
  );
}
