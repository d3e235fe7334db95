// The items on which two models differ, with both replies.

import { href, remember } from "assay/address.js";
import { call } from "assay/api.js";
import { paged, verdictLine, withOptions } from "assay/compare/parts.js";
import { fill, h, section, select } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { rich } from "assay/texts/rich.js";
import { count, inContext, modelName, percent, t } from "assay/words.js";

const PAGE_SIZE = 10;
const MISSES = ["incorrect", "not_attempted", "truncated", "refused"];

// Of each item's repeats, the first with one of the outcomes.
async function examples(about, model, item_ids, outcomes, signal) {
  const found = new Map();
  let page_token = "";
  do {
    const page = await call(
      "ListAnswers",
      { ...about, filter: { models: [model], item_ids, outcomes }, page_token, with_translatable: true },
      signal,
    );
    for (const answer of page.answers) if (!found.has(answer.item_id)) found.set(answer.item_id, answer);
    page_token = page.next_page_token;
  } while (page_token && found.size < item_ids.length);
  return found;
}

async function reply(about, side, answer, share, signal) {
  if (!answer) return h("p", { class: "faint" }, t("This verdict has just changed."));
  const address = href("answer", { ...about, model: answer.model, item: answer.item_id, repeat: answer.repeat });
  return h(
    "div",
    {},
    h("h4", {}, t("Model {side}: ", { side }), h("a", { href: address }, modelName(answer))),
    share > 0 &&
      share < 1 &&
      h(
        "p",
        { class: "faint" },
        t("Right in {share} of its repeats.", { share: percent(share) }),
      ),
    h("div", { class: "reply", tabindex: 0 }, await rich(answer.reply, { extracted: answer.extracted, signal })),
    verdictLine(null, answer),
  );
}

function listing(about, pair, ahead, signal) {
  const [winner, loser] = ahead === "a" ? [pair.model, pair.other_model] : [pair.other_model, pair.model];
  const total = ahead === "a" ? pair.wins : pair.losses;
  const before = new Map([["", 0]]);
  async function load(page_token) {
    // A model's losses are listed before its wins.
    const request = { ...about, pair: { model: loser, other_model: winner }, page_size: PAGE_SIZE, page_token };
    const page = await call("ListFlips", request, signal);
    const flips = page.flips.filter((flip) => flip.score < flip.other_score);
    if (!flips.length) return { rows: [] };
    const ids = flips.map((flip) => flip.item_id);
    const [won, lost] = await Promise.all([
      examples(about, winner, ids, ["correct"], signal),
      examples(about, loser, ids, MISSES, signal),
    ]);
    async function row(flip) {
      const sides = [
        [won.get(flip.item_id), flip.other_score],
        [lost.get(flip.item_id), flip.score],
      ];
      if (ahead === "b") sides.reverse();
      const scored = sides[0][0] ?? sides[1][0];
      const [asked, ...replies] = await Promise.all([
        question(scored ? await withOptions(about, scored, signal) : flip, signal),
        ...sides.map(([answer, share], side) => reply(about, "AB"[side], answer, share, signal)),
      ]);
      return h(
        "article",
        {},
        h("h3", {}, `${flip.item_id} · ${flip.theme}`),
        asked,
        h("div", { class: "beside" }, replies),
      );
    }
    const seen = before.get(page_token) + flips.length;
    before.set(page.next_page_token, seen);
    return { rows: await Promise.all(flips.map(row)), token: seen < total ? page.next_page_token : "" };
  }
  return paged(load, inContext("items", "There are none."), signal);
}

export async function flipsSection(about, pair, asked, signal) {
  let ahead = ["a", "b"].includes(asked) ? asked : pair.wins ? "a" : "b";
  const list = h("div", {}, await listing(about, pair, ahead, signal));
  async function choose(side) {
    remember({ ahead: (ahead = side) });
    const made = await listing(about, pair, side, signal);
    if (ahead === side) fill(list, made);
  }
  const choice = (side, some) => [
    side.toLowerCase(),
    t("{side} did better ({some})", { side, some: count(some) }),
  ];
  const choices = [choice("A", pair.wins), choice("B", pair.losses)];
  return section(
    "differences",
    t("Where they differ"),
    h("div", { class: "controls" }, select(t("Items on which"), choices, ahead, choose)),
    list,
  );
}
