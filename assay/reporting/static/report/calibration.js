// Stated confidence against accuracy, with a small chart for each model.

import { h } from "assay/dom.js";
import { THIN } from "assay/report/heat.js";
import { chapter, foldedTable, undrawn, within } from "assay/report/parts.js";
import { axis, COLOURS, lineTrace, pointTrace } from "assay/report/plotly.js";
import { modelLabel } from "assay/report/scene.js";
import { count, fixed, language, modelName, percent, t } from "assay/words.js";

const HEIGHT = 180;
const CARD_ON_PAPER = 165;

const binName = ({ lower, upper }) => `${fixed(lower * 100, 0)}–${fixed(upper * 100, 0)}%`;

function curve(scene, { model, calibration }) {
  const bins = calibration.bins.filter((bin) => bin.accuracy != null);
  const address = ({ lower, upper }) =>
    scene.answers({ model, confidence_above: fixed(lower, 1), confidence_up_to: fixed(upper, 1) });
  const diagonal = lineTrace([[[0, 0], [1, 1]]], COLOURS.faint, { width: 1, dash: "dash" });
  const bounds = lineTrace(bins.map((bin) => bin.interval.map((y) => [bin.mean_confidence, y])), "#c9d8ec");
  const lines = (bin) => [
    `${t("Confidence")} ${binName(bin)} · ${t("mean")} ${percent(bin.mean_confidence)}`,
    `${t("Accuracy")} ${percent(bin.accuracy)}${within(bin.interval)}`,
    t("Answers: {count}", { count: count(bin.count) }),
  ];
  const solid = bins.filter((bin) => bin.count >= THIN);
  const joining = lineTrace([solid.map((bin) => [bin.mean_confidence, bin.accuracy])], COLOURS.accent);
  const point = (bin) => ({ x: bin.mean_confidence, y: bin.accuracy, lines: lines(bin), href: address(bin) });
  const color = bins.map((bin) => (bin.count < THIN ? "white" : COLOURS.accent));
  const marker = { size: 7, color, line: { color: COLOURS.accent, width: 1.5 } };
  const marks = pointTrace(bins.map(point), { mode: "markers", marker });
  const scale = (title) => axis({ range: [-0.04, 1.04], dtick: 0.5, tickformat: ".0%", title });
  const axes = { xaxis: scale(t("Confidence")), yaxis: scale() };
  return {
    data: [diagonal, bounds, joining, marks],
    layout: { height: HEIGHT, margin: { l: 40, r: 16, t: 4, b: 38 }, ...axes },
  };
}

// The figures under a curve are the model's row of the calibration table.
function card(scene, one, parts) {
  const { heads, rows } = parts.page_tables.calibration[language()];
  const row = rows.find(([name]) => name.answers.model === one.model);
  const fact = ({ text, detail }, at) => at > 0 && [h("dt", {}, heads[at]), h("dd", { title: detail }, text)];
  const body = one.calibration.bins.length
    ? [
        scene.charts.add(`${t("Calibration")} · ${modelName(one)}`, HEIGHT, () => curve(scene, one), CARD_ON_PAPER),
        h("dl", {}, row.map(fact)),
      ]
    : undrawn(t("No curve"), [one.calibration.reason]);
  return h("figure", {}, h("figcaption", { title: modelName(one) }, modelLabel(one)), body);
}

export function calibrationSection(scene) {
  const title = t("Calibration");
  const drawable = (models) => models.some(({ calibration }) => calibration.ece != null);
  const reasons = (models) => models.map(({ calibration }) => calibration.reason);
  if (!drawable(scene.report.models)) return null; // The notes say why.
  const cards = (models, parts) =>
    drawable(models)
      ? h("div", { class: "cards" }, models.map((one) => card(scene, one, parts)))
      : undrawn(t("None of the models shown has a curve"), reasons(models));
  return chapter(
    scene,
    "calibration",
    title,
    t(
      "Accuracy against stated confidence: a point below the diagonal is overconfident, and a hollow one has " +
        "fewer than {thin} answers.",
      { thin: THIN },
    ),
    scene.detailed("shown", { fields: ["calibration"], table: "calibration" }, cards),
    foldedTable(scene, "calibration"),
    foldedTable(scene, "curves", t("The curves as a table")),
  );
}
