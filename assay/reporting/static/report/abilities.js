// Short answers, and how far they are out of step with objective ones.

import { section } from "assay/dom.js";
import { exportButtons } from "assay/report/exports.js";
import { estimate, intervalChart, intervalChartWithTable, SHARES } from "assay/report/intervals.js";
import { foldedTable, pair, panel, reading, undrawn } from "assay/report/parts.js";
import { byModel, byName, own } from "assay/report/scene.js";
import { fixed, t } from "assay/words.js";

const OBJECTIVE = ["choice", "true_false", "fill_blank"];
const SUBJECTIVE = "short_answer";

const thousandths = (value) => fixed(value, 3);

function chart(scene, title, tableName, { rows, series, scale, reasons }) {
  const drawable = series.some((one) => one.points.some(Boolean));
  const gaps = series.some((one) => one.points.includes(null)) && reasons.some(Boolean);
  return panel(
    title,
    tableName && exportButtons(scene, tableName),
    drawable && (tableName ? intervalChart : intervalChartWithTable)(scene, { title, rows, series, scale }),
    foldedTable(scene, tableName),
    !drawable && undrawn(t("Cannot be drawn"), reasons),
    drawable && gaps && undrawn(t("Some figures are missing"), reasons),
  );
}

function acrossModels(scene, models, objective) {
  const rows = byModel(models);
  const fScore = ({ model, short_answer: one }) =>
    estimate(one.f_score, one.f_score_interval, scene.answers({ model, type: SUBJECTIVE }));
  const distance = ({ model, decoupling_summary: one }) => {
    const href = scene.answers({ model, type: [...objective, SUBJECTIVE], theme: Object.keys(one.by_theme) });
    return estimate(one.distance, one.distance_interval, href, thousandths);
  };
  return pair(
    chart(scene, t("Short answers"), "short-answers", {
      rows,
      series: [{ name: t("F-score"), points: models.map(fScore) }],
      scale: { ...SHARES, title: t("F-score") },
      reasons: models.map((one) => one.short_answer.reason),
    }),
    chart(scene, t("Decoupling"), "decoupling", {
      rows,
      series: [{ name: "1 − cos", points: models.map(distance) }],
      scale: { title: t("1 − cos (0 is in step)") },
      reasons: models.map((one) => one.decoupling_summary.reason),
    }),
  );
}

function acrossThemes(scene, one, objective) {
  const { model, decoupling, decoupling_summary: summary } = one;
  const themes = scene.report.themes.filter((theme) => own(summary.by_theme, theme));
  const each = (point) =>
    themes.map((theme) => point(summary.by_theme[theme], (type) => scene.answers({ model, theme, type }), theme));
  const lagging = { objective: t("objective lags"), subjective: t("short answers lag") };
  const diff = ({ diff_interval: interval, lags }, href, theme) => {
    const point = estimate(own(decoupling, theme), interval, href([...objective, SUBJECTIVE]), thousandths);
    return point && { ...point, text: [point.text, lagging[lags]].filter(Boolean).join(" · ") };
  };
  const common = { rows: byName(themes), reasons: [summary.reason] };
  const ability = (name, kind, type) => ({
    name,
    points: each((both, href) => estimate(both[kind], both[`${kind}_interval`], href(type))),
  });
  const series = [
    ability(t("Objective accuracy"), "objective", objective),
    ability(t("Short-answer F"), "subjective", SUBJECTIVE),
  ];
  return pair(
    chart(scene, t("Both abilities"), null, { ...common, series, scale: SHARES }),
    chart(scene, t("Each theme's decoupling"), null, {
      ...common,
      series: [{ name: "Diff", points: each(diff) }],
      scale: { zeroline: true, title: t("Diff (lower is more decoupled)") },
    }),
  );
}

export function abilitiesSection(scene) {
  const { types } = scene.report;
  const title = t("Objective and subjective");
  if (!types.includes(SUBJECTIVE)) return null;
  const objective = OBJECTIVE.filter((type) => types.includes(type));
  const guide = t(
    "A model is decoupled where its objective accuracy and its short-answer F-score do not rise and fall " +
      "together across themes; lines are 95% intervals.",
  );
  const byTheme = () =>
    scene.detailed("focus", { fields: ["decoupling", "decoupling_summary"] }, (one) => acrossThemes(scene, one, objective));
  return section(
    "abilities",
    title,
    reading(guide),
    scene.detailed("shown", { fields: ["short_answer", "decoupling_summary"] }, (shown) =>
      acrossModels(scene, shown, objective),
    ),
    objective.length > 0 && panel(t("One model, by theme"), scene.focusSelector(), byTheme()),
  );
}
