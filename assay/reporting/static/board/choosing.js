// What helps to choose a model: how firm its rank is, and what it costs.

import { call, offline } from "assay/api.js";
import { h, numeric, section, table } from "assay/dom.js";
import { costChart } from "assay/report/cost.js";
import { asTable, reading, undrawn } from "assay/report/parts.js";
import { byModel } from "assay/report/scene.js";
import { stabilityChart } from "assay/report/stability.js";
import { fixed, headline, modelName, money, NONE, score, t } from "assay/words.js";

function stabilitySection(scene) {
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
      t(
        "A point is the rank, and its line the ranks reached as each suite in turn takes half the weight " +
          "(mean spread {mean}).",
        { mean: fixed(profile.mean_rank_amplitude, 1) },
      ),
    ),
    scene.following("shown", (shown) => stabilityChart(scene, title, shown)),
    asTable(byModel(models), columns.map(([, title]) => ({ title })), cell, t("Model")),
    profile.ranks_provisional && undrawn(t("These ranks are provisional: unsettled answers may change them")),
  );
}

function bandName(band) {
  const [lower, upper] = [band.lower, band.upper].map(money);
  if (band.upper === 0) return t("free");
  if (band.upper == null) return t("{lower} or more", { lower });
  return band.lower ? t("{lower} to under {upper}", { lower, upper }) : t("under {upper}", { upper });
}

function bands({ price_bands: all, models }) {
  const named = new Map(models.map((one) => [one.model, one]));
  const lead = ({ lead, runner_up: other }) =>
    !lead ? NONE : lead.real ? t("clear of {other}", { other }) : t("not clear; next is {other}", { other });
  const pick = (best) => {
    const one = named.get(best?.model);
    return one ? [modelName(one), score(best.score), money(one.price), lead(best)] : Array(4).fill(NONE);
  };
  const row = (band) => [bandName(band), String(band.models.length), ...pick(band.best)];
  const picked = [t("Best model"), numeric(t("Score")), numeric(t("Price")), t("Its lead")];
  const heads = [t("Price band"), numeric(t("Models")), ...picked];
  return h("div", { class: "standings" }, table(heads, all.map(row)));
}

function priceSection(scene) {
  const { portfolio, board } = scene.viewModel;
  const priced = scene.entries(portfolio).filter(({ price }) => price != null);
  const models = priced.filter((one) => one.score && headline(one.score).value != null);
  if (!models.length) return null;
  const title = t("Price bands");
  const missing = board.models.length - models.length;
  const columns = [t("Price"), t("Score"), t("Frontier")].map((title) => ({ title }));
  const onFrontier = ({ model }) => (portfolio.frontier.includes(model) ? t("yes") : t("no"));
  const texts = (one) => [money(one.price), score(one.score), onFrontier(one)];
  return section(
    "prices",
    title,
    reading(t("Prices are per 1,000 answers. A model is on the frontier if no other scores more for less.")),
    bands(portfolio),
    costChart(scene, title, models),
    asTable(byModel(models), columns, (y, x) => ({ text: texts(models[y])[x] }), t("Model")),
    models.some((one) => one.score.provisional) &&
      undrawn(t("A triangle is the low end of a score that is under 95% settled")),
    missing > 0 && undrawn(t("Models left out for want of a price or a score: {missing}", { missing })),
  );
}

export async function choosingSections(scene, signal) {
  const { viewModel } = scene;
  if (!viewModel.board.models.some((one) => one.rank)) return [];
  if (!offline) Object.assign(viewModel, await call("stability_and_prices", { board: viewModel.board.name }, signal));
  return [stabilitySection(scene), priceSection(scene)];
}
