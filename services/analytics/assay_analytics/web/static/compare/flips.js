// The items on which two models differ, with both replies.

import { answerHref, answerKey, href } from "assay/address.js";
import { call } from "assay/api.js";
import { differencesSection, PAGE_SIZE, tokenPage } from "assay/compare/differences.js";
import { verdictLine } from "assay/compare/parts.js";
import { faint, h, link } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { reply } from "assay/texts/reply.js";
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

async function sideOf(about, side, answer, share, signal) {
  if (!answer) return faint(t("This verdict has just changed."));
  return h(
    "div",
    { "data-key": answerKey(about.run, answer) },
    h("h4", {}, t("Model {side}: ", { side }), link(modelName(answer), answerHref(about, answer))),
    share > 0 && share < 1 && faint(t("Its mean score on this item is {share}.", { share: percent(share) })),
    await reply(answer, signal),
    verdictLine(null, answer),
  );
}

// A page of the items on which the side `ahead` did better, each with an answer and the mean score of A and of B.
async function listFlips(about, { a, b, ahead }, tokens, signal) {
  const [winner, loser] = ahead === "a" ? [a, b] : [b, a];
  // A model's losses are listed before its wins.
  const pair = { model: loser, other_model: winner };
  const page = await call("ListFlips", { ...about, pair, page_size: PAGE_SIZE, page_token: tokens.at(-1) }, signal);
  const flips = page.flips.filter((flip) => flip.score < flip.other_score);
  if (!flips.length) return { flips };
  const ids = flips.map((flip) => flip.item_id);
  const [won, lost] = await Promise.all([
    examples(about, winner, ids, 1, signal),
    examples(about, loser, ids, -1, signal),
  ]);
  function withSides(flip) {
    const sides = [
      [won.get(flip.item_id), flip.other_score],
      [lost.get(flip.item_id), flip.score],
    ];
    return { flip, sides: ahead === "a" ? sides : sides.reverse() };
  }
  return { flips: flips.map(withSides), token: flips.length === page.flips.length && page.next_page_token };
}

export async function flipsPage(parameters, signal) {
  const { run, grading, ...pair } = Object.fromEntries(parameters);
  const [about, tokens] = [{ run, grading }, parameters.getAll("page")];
  const { flips, token } = await listFlips(about, pair, tokens, signal);
  const answers = flips.flatMap(({ sides }) => sides.map(([answer]) => answer)).filter(Boolean);
  return tokenPage(tokens, answers.map((answer) => [about, answer]), token);
}

export function flipsSection(about, pair, asked, signal) {
  async function load(ahead, tokens) {
    const compared = { a: pair.model, b: pair.other_model, ahead };
    const { flips, token } = await listFlips(about, compared, tokens, signal);
    const list = href("compare", { ...about, ...compared, page: tokens });
    async function row({ flip, sides }, at) {
      const said = ([answer, share], side) =>
        sideOf({ ...about, list, at: 2 * at + side }, "AB"[side], answer, share, signal);
      const scored = sides[0][0] ?? sides[1][0];
      const [posed, ...replies] = await Promise.all([question(scored ?? flip, signal), ...sides.map(said)]);
      const title = h("h3", {}, `${flip.item_id} · ${flip.theme}`);
      return h("article", { "data-key": flip.item_id }, title, posed, h("div", { class: "beside" }, replies));
    }
    const more = tokens.length * PAGE_SIZE + flips.length < (ahead === "a" ? pair.wins : pair.losses);
    return { rows: await Promise.all(flips.map(row)), token: more && token };
  }
  const kind = (side, some) => [side.toLowerCase(), t("{side} did better ({some})", { side, some: count(some) })];
  const kinds = [kind("A", pair.wins), kind("B", pair.losses)];
  const chosen = ["a", "b"].includes(asked) ? asked : pair.wins ? "a" : "b";
  const empty = inContext("items", "There are none.");
  return differencesSection({ label: t("Items on which"), parameter: "ahead", kinds, chosen, load, empty }, signal);
}
