// How far each model's rank moves with the weights of the domains.

import { section } from "assay/dom.js";
import { intervalChart } from "assay/report/intervals.js";
import { chapter, foldedTable, span, undrawn } from "assay/report/parts.js";
import { byModel, isSampled } from "assay/report/scene.js";
import { fixed, t } from "assay/words.js";

export function stabilityChart(scene, title, shown) {
  const { profile } = scene.viewModel;
  const models = scene.entries(profile, shown).filter((one) => one.rank_stability);
  if (!models.length)
    return undrawn(t("None of the models shown is ranked in every domain"));
  const point = ({ model, rank_stability: { rank, best, worst } }) => ({
    value: rank,
    interval: [best, worst],
    text: `${rank}${profile.ranks_provisional ? "?" : ""} [${span(best, worst)}]`,
    href: scene.answers({ model }),
  });
  const last = Math.max(2, ...models.map((one) => one.rank_stability.worst));
  const name = t("Rank");
  const scale = { range: [0.5, last + 0.5], tick0: 1, dtick: Math.ceil(last / 10), title: name };
  return intervalChart(scene, {
    title,
    rows: byModel(models),
    series: [{ name, points: models.map(point) }],
    scale,
  });
}

export function stabilitySection(scene) {
  const { profile, report } = scene.viewModel;
  const title = t("Rank stability");
  if (!scene.entries(profile).some((one) => one.rank_stability)) {
    if (!isSampled(report) || report.models.length < 2) return null;
    return section("stability", title, undrawn(t("Withheld in a sampled run, whose noise would inflate it")));
  }
  const [all, mean] = [report.models.length + scene.viewModel.hidden_models, fixed(profile.mean_rank_amplitude, 1)];
  return chapter(
    scene,
    "stability",
    title,
    t(
      "A point is the rank among the run's {all} models with all domains weighted equally, and its line the " +
        "ranks reached as each domain in turn takes half the weight (mean spread {mean}).",
      { all, mean },
    ),
    scene.following("shown", (shown) => stabilityChart(scene, title, shown)),
    foldedTable(scene, "stability"),
    profile.ranks_provisional &&
      undrawn(
        t("These ranks are provisional: unsettled answers may change them"),
      ),
  );
}
