// A portfolio's pick, its leaderboard and its notes.

import { href } from "assay/address.js";
import { faint, faintText, h, notice } from "assay/dom.js";
import { isAbout, note, notesList } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { headline, interval, points, score, t } from "assay/words.js";

function name(portfolio, { model, simulated }) {
  const link = h("a", { href: href("answers", { run: portfolio.run, grading: portfolio.grading, model }) }, model);
  return [link, simulated && faintText(t(" (simulated)"))];
}

function verdict({ real, difference, interval: bounds }) {
  if (real) {
    return t("The lead is real: it beats every model that qualifies, beyond chance.");
  }
  if (points(difference) === "0.0") return t("These items do not tell the two apart.");
  if (bounds[0] > 0) {
    return t("The lead may not be real, as another model may yet be as good.");
  }
  return t("The lead may not be real. That does not mean the two are equal.");
}

function pick(portfolio) {
  const { best, models, max_price: limit } = portfolio;
  if (!best) {
    const none = limit != null && !models.some((model) => model.within_limit);
    return notice(
      none
        ? t("No model is known to be within the price limit.")
        : t("No model can be picked. The notes below say why."),
    );
  }
  const entry = (model) => models.find((one) => one.model === model);
  const chosen = h("strong", {}, name(portfolio, entry(best.model)));
  const figures = `${score(best.score)} ${interval(headline(best.score).interval)}`;
  const within = limit == null ? "" : t(" within the price limit");
  const sentences = [
    t("The pick{within} is {chosen}, at {figures}. ", { within, chosen, figures }),
  ];
  if (best.lead) {
    const [next, gap] = [name(portfolio, entry(best.runner_up)), points(best.lead.difference)];
    const bounds = interval(best.lead.interval);
    sentences.push(
      t("Its gap to {next} is {gap} points {bounds}. ", { next, gap, bounds }),
      verdict(best.lead),
    );
    if (best.lead.real && limit == null && entry(best.model).rank_range[1] > 1) {
      sentences.push(t(" Its rank range is wider, as that is a stricter test."));
    }
  } else sentences.push(t("No other model qualifies, so no lead is tested."));
  return h("p", { class: "pick", role: "status" }, sentences);
}

export function ranking({ portfolio, tables }) {
  const warning = t("Weights chosen after seeing the scores can make any lead look surer than it is.");
  const unfinished = t("The run is not complete, so these figures may change.");
  const weighty = isAbout("scores");
  const footnotes = portfolio.notes.filter((text) => !weighty(text));
  return [
    portfolio.notes.filter(weighty).map((text) => notice(note(text))),
    portfolio.progress.state !== "complete" && notice(unfinished),
    portfolio.models.length > 0 && [pick(portfolio), drawTable(tables.ranking, portfolio)],
    faint(warning),
    notesList(footnotes),
  ];
}
