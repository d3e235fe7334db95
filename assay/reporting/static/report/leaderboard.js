// Each model's score and rank.

import { h } from "assay/dom.js";
import { estimate, intervalChart, SHARES } from "assay/report/intervals.js";
import { chapter, panel, reading, reportTable, scoreLines, span, undrawn } from "assay/report/parts.js";
import { byModel } from "assay/report/scene.js";
import { accuracyOf, headline, NONE, scored, t } from "assay/words.js";

const rankRange = ({ rank_range: range }) => (range.length ? span(...range) : NONE);

// The axis spans only the intervals, which in a large run would otherwise be narrower than their points.
function extent(models) {
  const bounds = models.flatMap((one) => [...headline(one).interval, ...one.interval, ...(one.corrected?.interval ?? [])]);
  if (!bounds.length) return SHARES.range;
  const [low, high] = [Math.min(...bounds), Math.max(...bounds)];
  const near = models.flatMap(({ chance }) => (chance != null && chance > low - (high - low) ? [chance] : []));
  return [Math.min(low, ...near) - 0.02, Math.max(high, ...near) + 0.02];
}

function chart(scene, models) {
  const range = extent(models);
  const href = ({ model }) => scene.answers({ model });
  const point = (one, { value, range, interval }) => ({
    value,
    range: one.provisional ? range : null,
    interval,
    lines: [...scoreLines(one), t("Rank range ") + rankRange(one)],
    href: href(one),
  });
  const corrected = (one) => estimate(one.corrected?.accuracy, one.corrected?.interval, href(one));
  const chance = (one) => (one.chance >= range[0] ? estimate(one.chance, undefined, href(one)) : null);
  const figure = (name, read) => ({ name, points: models.map((one) => (one.total ? point(one, read(one)) : null)) });
  const apart = scene.report.models.some(scored);
  const series = [
    ...(apart ? [figure(t("Score"), headline)] : []),
    figure(t("Accuracy"), accuracyOf),
    { name: apart ? t("Corrected accuracy") : t("Corrected"), points: models.map(corrected) },
    { name: t("Chance"), points: models.map(chance), reference: true },
  ];
  return intervalChart(scene, {
    title: t("Leaderboard"),
    rows: byModel(models),
    series,
    scale: { ...SHARES, range },
  });
}

export function leaderboardSection(scene) {
  const { models, ranks_provisional: provisional } = scene.report;
  const reasons = models.map(({ corrected }) => corrected?.reason).filter(Boolean);
  const sampling = reportTable(scene, "sampling");
  return chapter(
    scene,
    "leaderboard",
    t("Leaderboard"),
    t("Lines are 95% intervals. The table has every model."),
    provisional &&
      reading(t("A score that is under 95% settled is a range, drawn as a thick bar.")),
    h(
      "div",
      { class: models.some((one) => one.corrected || scored(one)) ? "board wide" : "board" },
      scene.following("shown", (shown) => chart(scene, shown)),
      h("div", { class: "standings" }, reportTable(scene, "leaderboard")),
    ),
    reasons.length > 0 && undrawn(t("Some corrected scores are withheld"), reasons),
    sampling && panel(t("Sampling"), null, h("div", { class: "standings" }, sampling)),
  );
}
