// What helps to choose a model: how firm its rank is, and what it costs.

import { numeric, h, section, table } from "assay/dom.js";
import { costChart } from "assay/report/cost.js";
import { asTable, reading, undrawn } from "assay/report/parts.js";
import { byModel } from "assay/report/scene.js";
import { stabilityChart } from "assay/report/stability.js";
import { fixed, headline, modelName, money, NONE, score, t } from "assay/words.js";

export function stabilitySection(scene) {
  const { profile } = scene.viewModel;
  const models = scene.entries(profile).filter((one) => one.rank_stability);
  if (!models.length) return null;
  const title = t("Rank stability");
  const columns = Object.entries({ rank: t("Rank"), best: t("Best"), worst: t("Worst") });
  const cell = (y, x) => ({ text: models[y].rank_stability[columns[x][0]] + (profile.ranks_provisional ? "?" : "") });
  return section(
    "stability",
    title,
    reading(
      t("A point is the rank, and its line the ranks reached as each suite in turn takes half the weight (mean spread {mean}).", {
        mean: fixed(profile.mean_rank_amplitude, 1),
      }),
    ),
    scene.following("shown", (shown) => stabilityChart(scene, title, shown)),
    asTable(byModel(models), columns.map(([, title]) => ({ title })), cell, t("Model")),
    profile.ranks_provisional && undrawn(t("These ranks are provisional: unsettled answers may change them")),
  );
}

function bandName({ lower, upper }) {
  if (upper === 0) return t("free");
  if (upper == null) return t("{lower} or more", { lower: money(lower) });
  return lower ? t("{lower} to under {upper}", { lower: money(lower), upper: money(upper) }) : t("under {upper}", { upper: money(upper) });
}

function bands({ price_bands: all, models }) {
  const named = new Map(models.map((one) => [one.model, one]));
  const lead = ({ lead, runner_up: other }) =>
    !lead ? NONE : lead.real ? t("clear of {other}", { other }) : t("not clear; next is {other}", { other });
  const pick = (best, one = named.get(best.model)) => [modelName(one), score(best.score), money(one.price), lead(best)];
  const row = (band) => [bandName(band), String(band.models.length), ...(band.best ? pick(band.best) : Array(4).fill(NONE))];
  const heads = [t("Price band"), numeric(t("Models")), t("Best model"), numeric(t("Score")), numeric(t("Price")), t("Its lead")];
  return h("div", { class: "standings" }, table(heads, all.map(row)));
}

export function priceSection(scene) {
  const { portfolio, board } = scene.viewModel;
  const models = scene.entries(portfolio).filter((one) => one.price != null && one.score && headline(one.score).value != null);
  if (!models.length) return null;
  const title = t("Price bands");
  const missing = board.models.length - models.length;
  const columns = [t("Price"), t("Score"), t("Frontier")].map((title) => ({ title }));
  const texts = (one) => [money(one.price), score(one.score), portfolio.frontier.includes(one.model) ? t("yes") : t("no")];
  return section(
    "prices",
    title,
    reading(t("Prices are per 1,000 answers. A model is on the frontier if no other scores more for less.")),
    bands(portfolio),
    costChart(scene, title, models),
    asTable(byModel(models), columns, (y, x) => ({ text: texts(models[y])[x] }), t("Model")),
    models.some((one) => one.score.provisional) && undrawn(t("A triangle is the low end of a score below 95% coverage")),
    missing > 0 && undrawn(t("Models left out for want of a price or a score: {missing}", { missing })),
  );
}
