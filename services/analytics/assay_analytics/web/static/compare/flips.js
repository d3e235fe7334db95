// The items on which two models differ, with both replies.

import { answerHref } from "assay/address.js";
import { call } from "assay/api.js";
import { differencesSection, PAGE_SIZE, replyBox } from "assay/compare/differences.js";
import { verdictLine } from "assay/compare/parts.js";
import { faint, h, link } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { count, inContext, modelName, percent, t } from "assay/words.js";

const SETTLED = ["correct", "incorrect", "not_attempted", "truncated", "refused"];

// Of each item's repeats, the first with the highest score, or the lowest if `sign` is -1.
async function examples(about, model, item_ids, sign, signal) {
  const request = { ...about, filter: { models: [model], item_ids, outcomes: SETTLED }, with_translatable: true };
  const found = new Map();
  let page_token = "";
  do {
    const page = await call("ListAnswers", { ...request, page_token }, signal);
    for (const answer of page.answers) {
      const held = found.get(answer.item_id);
      if (!held || sign * answer.score > sign * held.score) found.set(answer.item_id, answer);
    }
    page_token = page.next_page_token;
  } while (page_token);
  return found;
}

async function reply(about, side, answer, share, signal) {
  if (!answer) return faint(t("This verdict has just changed."));
  return h(
    "div",
    {},
    h("h4", {}, t("Model {side}: ", { side }), link(modelName(answer), answerHref(about, answer))),
    share > 0 && share < 1 && faint(t("Its mean score on this item is {share}.", { share: percent(share) })),
    await replyBox(answer.reply, answer.places, signal, answer.type),
    verdictLine(null, answer),
  );
}

export function flipsSection(about, pair, asked, signal) {
  // How many flips come before a page, by the side that is ahead and the page's token.
  const before = new Map();
  async function load(ahead, page_token) {
    const [winner, loser] = ahead === "a" ? [pair.model, pair.other_model] : [pair.other_model, pair.model];
    // A model's losses are listed before its wins.
    const request = { ...about, pair: { model: loser, other_model: winner }, page_size: PAGE_SIZE, page_token };
    const page = await call("ListFlips", request, signal);
    const flips = page.flips.filter((flip) => flip.score < flip.other_score);
    if (!flips.length) return { rows: [] };
    const ids = flips.map((flip) => flip.item_id);
    const [won, lost] = await Promise.all([
      examples(about, winner, ids, 1, signal),
      examples(about, loser, ids, -1, signal),
    ]);
    async function row(flip) {
      const sides = [
        [won.get(flip.item_id), flip.other_score],
        [lost.get(flip.item_id), flip.score],
      ];
      if (ahead === "b") sides.reverse();
      const scored = sides[0][0] ?? sides[1][0];
      const [posed, ...replies] = await Promise.all([
        question(scored ?? flip, signal),
        ...sides.map(([answer, share], side) => reply(about, "AB"[side], answer, share, signal)),
      ]);
      const title = h("h3", {}, `${flip.item_id} · ${flip.theme}`);
      return h("article", {}, title, posed, h("div", { class: "beside" }, replies));
    }
    const seen = (page_token ? before.get(ahead + page_token) : 0) + flips.length;
    before.set(ahead + page.next_page_token, seen);
    const more = seen < (ahead === "a" ? pair.wins : pair.losses);
    return { rows: await Promise.all(flips.map(row)), token: more ? page.next_page_token : "" };
  }
  const kind = (side, some) => [side.toLowerCase(), t("{side} did better ({some})", { side, some: count(some) })];
  const kinds = [kind("A", pair.wins), kind("B", pair.losses)];
  const chosen = ["a", "b"].includes(asked) ? asked : pair.wins ? "a" : "b";
  const empty = inContext("items", "There are none.");
  return differencesSection({ label: t("Items on which"), parameter: "ahead", kinds, chosen, load, empty }, signal);
}
