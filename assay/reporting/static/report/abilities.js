// Short answers, and how far they are out of step with objective ones.

import { section } from "assay/dom.js";
import { intervalChart, intervalChartWithTable, SHARES } from "assay/report/intervals.js";
import { focusPanel, foldedTable, pair, panel, reading, undrawn, within } from "assay/report/parts.js";
import { byModel, byName, own } from "assay/report/scene.js";
import { fixed, percent, points, t } from "assay/words.js";

const OBJECTIVE = ["choice", "true_false", "fill_blank"];
const SUBJECTIVE = "short_answer";

const share = (value, interval, href) =>
  value == null ? null : { value, interval, href, text: percent(value) + within(interval, points) };
const thousandths = (value) => fixed(value, 3);
const small = (value, interval, href) =>
  value == null ? null : { value, interval, href, text: thousandths(value) + within(interval, thousandths) };

function chart(scene, title, tableName, { rows, series, scale, reasons }) {
  const drawable = series.some((one) => one.points.some(Boolean));
  const gaps = series.some((one) => one.points.includes(null)) && reasons.some(Boolean);
  return panel(
    scene,
    title,
    tableName,
    drawable && (tableName ? intervalChart : intervalChartWithTable)(scene, { title, rows, series, scale }),
    foldedTable(scene, tableName),
    !drawable && undrawn(t("Cannot be drawn", "无法绘制"), reasons),
    drawable && gaps && undrawn(t("Some figures are missing", "部分数值缺失"), reasons),
  );
}

function acrossModels(scene, models, objective) {
  const rows = byModel(models);
  const fScore = ({ model, short_answer: one }) =>
    share(one.f_score, one.f_score_interval, scene.answers({ model, type: SUBJECTIVE }));
  const distance = ({ model, decoupling_summary: one }) => {
    const href = scene.answers({ model, type: [...objective, SUBJECTIVE], theme: Object.keys(one.by_theme) });
    return small(one.distance, one.distance_interval, href);
  };
  return pair(
    chart(scene, t("Short answers", "简答题"), "short-answers", {
      rows,
      series: [{ name: t("F-score", "F 值"), points: models.map(fScore) }],
      scale: { ...SHARES, title: t("F-score", "F 值") },
      reasons: models.map((one) => one.short_answer.reason),
    }),
    chart(scene, t("Decoupling", "解耦程度"), "decoupling", {
      rows,
      series: [{ name: "1 − cos", points: models.map(distance) }],
      scale: { title: t("1 − cos (0 is in step)", "1 − cos（0 为同步）") },
      reasons: models.map((one) => one.decoupling_summary.reason),
    }),
  );
}

function acrossThemes(scene, one, objective) {
  const { model, decoupling, decoupling_summary: summary } = one;
  const themes = scene.report.themes.filter((theme) => own(summary.by_theme, theme));
  const each = (point) =>
    themes.map((theme) => point(summary.by_theme[theme], (type) => scene.answers({ model, theme, type }), theme));
  const lagging = { objective: t("objective lags", "客观题落后"), subjective: t("short answers lag", "简答题落后") };
  const diff = ({ diff_interval: interval, lags }, href, theme) => {
    const point = small(own(decoupling, theme), interval, href([...objective, SUBJECTIVE]));
    return point && { ...point, text: [point.text, lagging[lags]].filter(Boolean).join(" · ") };
  };
  const common = { rows: byName(themes), reasons: [summary.reason] };
  const series = [
    {
      name: t("Objective accuracy", "客观题准确率"),
      points: each((both, href) => share(both.objective, both.objective_interval, href(objective))),
    },
    {
      name: t("Short-answer F", "简答题 F 值"),
      points: each((both, href) => share(both.subjective, both.subjective_interval, href(SUBJECTIVE))),
    },
  ];
  return pair(
    chart(scene, t("Both abilities", "两类题的得分"), null, { ...common, series, scale: SHARES }),
    chart(scene, t("Each theme's decoupling", "各主题的解耦程度"), null, {
      ...common,
      series: [{ name: "Diff", points: each(diff) }],
      scale: { zeroline: true, title: t("Diff (lower is more decoupled)", "Diff（越低越解耦）") },
    }),
  );
}

export function abilitiesSection(scene) {
  const { types } = scene.report;
  const title = t("Objective and subjective", "客观题与主观题");
  if (!types.includes(SUBJECTIVE)) {
    return section("abilities", title, undrawn(t("The run has no short-answer items", "本次运行没有简答题")));
  }
  const objective = OBJECTIVE.filter((type) => types.includes(type));
  return section(
    "abilities",
    title,
    reading(
      "A model is decoupled where its objective accuracy and its short-answer F-score do not rise and fall together " +
        "across themes; lines are 95% intervals.",
      "若客观题准确率与简答题 F 值在各主题间不同步升降，即为解耦；横线为 95% 区间。",
    ),
    scene.following("shown", (shown) => acrossModels(scene, shown, objective)),
    objective.length > 0 &&
      focusPanel(
        scene,
        t("One model, by theme", "单个模型的各主题"),
        scene.following("focus", (one) => acrossThemes(scene, one, objective)),
      ),
  );
}
