// Each model's accuracy and rank.

import { h, numeric, table } from "assay/dom.js";
import { note } from "assay/notes.js";
import { intervalChart, SHARES } from "assay/report/intervals.js";
import { chapter, link, rankText, reading, scoreLines, span, undrawn, within } from "assay/report/parts.js";
import { samplingPanel } from "assay/report/sampling.js";
import { byModel, SHOWN_AT_FIRST } from "assay/report/scene.js";
import { coverage, interval, NONE, percent, score, t } from "assay/words.js";

const rankRange = ({ rank_range: range }) => (range.length ? span(...range) : NONE);

// The axis spans only the intervals, which in a large run would otherwise be narrower than their points.
function extent(models) {
  const bounds = models.flatMap((one) => [...one.interval, ...(one.corrected?.interval ?? [])]);
  if (!bounds.length) return SHARES.range;
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  const near = models.flatMap(({ chance }) => (chance != null && chance > low - (high - low) ? [chance] : []));
  return [Math.min(low, ...near) - 0.02, Math.max(high, ...near) + 0.02];
}

function chart(scene, models) {
  const range = extent(models);
  const href = ({ model }) => scene.answers({ model });
  const accuracy = (one) => ({
    value: one.accuracy,
    range: one.provisional ? one.accuracy_range : null,
    interval: one.interval,
    lines: [...scoreLines(one), t("Rank range ", "名次范围 ") + rankRange(one)],
    href: href(one),
  });
  const point = (one, value, bounds) =>
    value == null ? null : { value, interval: bounds, text: percent(value) + within(bounds), href: href(one) };
  const corrected = (one) => point(one, one.corrected?.accuracy, one.corrected?.interval);
  const series = [
    { name: t("Accuracy", "准确率"), points: models.map((one) => (one.total ? accuracy(one) : null)) },
    { name: t("Corrected", "校正后"), points: models.map(corrected) },
    {
      name: t("Chance", "随机猜测"),
      points: models.map((one) => (one.chance >= range[0] ? point(one, one.chance) : null)),
      reference: true,
    },
  ];
  return intervalChart(scene, {
    title: t("Leaderboard", "排行榜"),
    rows: byModel(models),
    series,
    scale: { ...SHARES, range },
  });
}

function correctedText({ corrected }) {
  if (corrected?.accuracy != null) return percent(corrected.accuracy) + within(corrected.interval);
  return corrected?.reason ? h("span", { title: note(corrected.reason) }, t("withheld", "暂不给出")) : NONE;
}

// The range has a line of its own, so that the table still fits beside the chart.
function accuracyText(one) {
  const [figure, range] = score(one).split(" ");
  return [h("strong", {}, figure), range && h("div", { class: "faint" }, range)];
}

function standings(scene) {
  const { models, ranks_provisional: provisional } = scene.report;
  const name = ({ model, simulated }) => [
    link(model, scene.answers({ model })),
    simulated && h("span", { class: "faint", title: t("simulated", "模拟") }, "\u00a0†"),
  ];
  const columns = [
    [numeric("#"), (one) => rankText(one.rank, provisional)],
    [t("Model", "模型"), name],
    [numeric(t("Accuracy", "准确率")), accuracyText],
    [numeric(t("95% interval", "95% 区间")), (one) => interval(one.interval)],
    [numeric(t("Ranks", "名次范围")), rankRange],
    [numeric(t("Coverage", "覆盖率")), coverage],
    models.some((one) => one.chance != null) && [numeric(t("Chance", "随机猜测")), (one) => percent(one.chance)],
    models.some((one) => one.corrected) && [numeric(t("Corrected", "校正后")), correctedText],
  ].filter(Boolean);
  const rows = models.map((one) => columns.map(([, cell]) => cell(one)));
  const all =
    models.length > SHOWN_AT_FIRST &&
    reading(`The table has all ${models.length} models.`, `表中列出全部 ${models.length} 个模型。`);
  return h(
    "div",
    { class: "standings" },
    table(
      columns.map(([head]) => head),
      rows,
    ),
    all,
  );
}

export function leaderboardSection(scene) {
  const { models, ranks_provisional: provisional } = scene.report;
  const reasons = models.map(({ corrected }) => corrected?.reason).filter(Boolean);
  const labelled = models.some(({ corrected }) => corrected);
  return chapter(
    scene,
    "leaderboard",
    t("Leaderboard", "排行榜"),
    reading(
      "Lines are 95% intervals. “Ranks” gives the places that a model could hold, going by tests paired by item.",
      "横线是准确率的 95% 区间；名次范围是按题目配对检验后仍有可能的名次。",
    ),
    provisional &&
      reading(
        "Ranks are provisional (?): unsettled answers may change them, and a model ranks by the least it can score. " +
          "Below 95% coverage a score is a range, drawn as a thick bar.",
        "名次为暂定（?）：尚无定论的回答可能改变名次，各模型按其可能的最低得分排名。覆盖率低于 95% 时，得分以范围给出（图中粗条）。",
      ),
    labelled &&
      reading(
        "A corrected score allows for the judge's errors, as labels on a random sample show them.",
        "校正后得分依据随机样本的标注，校正了评判器的误差。",
      ),
    h(
      "div",
      { class: labelled ? "board wide" : "board" },
      scene.following("shown", (shown) => chart(scene, shown)),
      standings(scene),
    ),
    reasons.length > 0 && undrawn(t("Some corrected scores are withheld", "部分校正后得分暂不给出"), reasons),
    samplingPanel(scene),
  );
}
