// A portfolio's pick, its leaderboard and its notes.

import { href } from "assay/address.js";
import { h, notice } from "assay/dom.js";
import { note } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { interval, points, score, t } from "assay/words.js";

// How the notes begin that change what every score means.
const ABOVE_THE_TABLE = ["The run is sampled", "The models did not answer the same items"];

function name(portfolio, { model, simulated }) {
  const link = h("a", { href: href("answers", { run: portfolio.run, grading: portfolio.grading, model }) }, model);
  return [link, simulated && h("span", { class: "faint" }, t(" (simulated)", "（模拟）"))];
}

function verdict({ real, difference, interval: bounds }) {
  if (real) {
    return t(
      "The lead is real: it beats every model that qualifies, beyond chance.",
      "领先是显著的：它胜过每个符合条件的模型，且超出随机误差。",
    );
  }
  if (points(difference) === "0.0") return t("These items do not tell the two apart.", "这些题目无法区分两者。");
  if (bounds[0] > 0) {
    return t(
      "The lead may not be real, as another model may yet be as good.",
      "尚不能确认它真正领先，因为还有别的模型可能不逊于它。",
    );
  }
  return t(
    "The lead may not be real. That does not mean the two are equal.",
    "尚不能确认它真正领先。这并不说明两者水平相同。",
  );
}

function pick(portfolio) {
  const { best, models, max_price: limit } = portfolio;
  if (!best) {
    const none = limit != null && !models.some((model) => model.within_limit);
    return notice(
      none
        ? t("No model is known to be within the price limit.", "没有已知价格在上限之内的模型。")
        : t("No model can be picked. The notes below say why.", "无法推荐模型，原因见下方说明。"),
    );
  }
  const entry = (model) => models.find((one) => one.model === model);
  const chosen = h("strong", {}, name(portfolio, entry(best.model)));
  const figures = `${score(best.score)} ${interval(best.score.interval)}`;
  const within = limit == null ? "" : t(" within the price limit", "价格上限之内");
  const sentences = [
    t([`The pick${within} is `, chosen, `, at ${figures}. `], [`${within}推荐 `, chosen, `，得分 ${figures}。`]),
  ];
  if (best.lead) {
    const [next, gap] = [name(portfolio, entry(best.runner_up)), points(best.lead.difference)];
    const bounds = interval(best.lead.interval);
    sentences.push(
      t(["Its gap to ", next, ` is ${gap} points ${bounds}. `], ["与 ", next, ` 的差距为 ${gap} 个百分点 ${bounds}。`]),
      verdict(best.lead),
    );
    if (best.lead.real && limit == null && entry(best.model).rank_range[1] > 1) {
      sentences.push(t(" Its rank range is wider, as that is a stricter test.", "名次范围采用更严格的检验，因此更宽。"));
    }
  } else sentences.push(t("No other model qualifies, so no lead is tested.", "没有其他符合条件的模型，因此未检验领先。"));
  return h("p", { class: "pick", role: "status" }, sentences);
}

export function ranking({ portfolio, tables }) {
  const warning = t(
    "Weights chosen after seeing the scores can make any lead look surer than it is.",
    "看过得分之后再选权重，会使领先显得比实际更可靠。",
  );
  const unfinished = t("The run is not complete, so these figures may change.", "运行尚未完成，这些数字可能改变。");
  const weighty = (text) => ABOVE_THE_TABLE.some((start) => text.startsWith(start));
  // The page shows no groups.
  const footnotes = portfolio.notes.filter((text) => !weighty(text) && !text.startsWith("Groups:"));
  return [
    portfolio.notes.filter(weighty).map((text) => notice(note(text))),
    portfolio.progress.state !== "complete" && notice(unfinished),
    portfolio.models.length > 0 && [pick(portfolio), drawTable(tables.ranking, portfolio)],
    h("p", { class: "faint" }, warning),
    h("ul", { class: "faint" }, footnotes.map((text) => h("li", {}, note(text)))),
  ];
}
