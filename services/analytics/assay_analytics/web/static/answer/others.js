// The other answers to the item, a page at a time. A reply is fetched when it is opened.

import { answerHref, href } from "assay/address.js";
import { reason } from "assay/answer/verdicts.js";
import { call } from "assay/api.js";
import { controls, faint, fill, folded, h, link, select, showProblem } from "assay/dom.js";
import { checkList, passedText } from "assay/texts/checks.js";
import { modelLabel } from "assay/texts/model.js";
import { outcomeBadge } from "assay/texts/outcome.js";
import { reply } from "assay/texts/reply.js";
import { rich } from "assay/texts/rich.js";
import { count, outcomeName, t } from "assay/words.js";

const [PAGE_SIZE, OPEN_AT_FIRST] = [10, 3];

export async function otherAnswers(name, linkedGrading, signal) {
  const { run, grading, item_id: item } = name;
  const list = h("div", {});
  let latest;

  async function entry(other, place) {
    const { model, repeat } = other;
    const content = async () => {
      const { answer } = await call("GetAnswer", { answer: { ...name, model, repeat } }, signal);
      const address = answerHref({ run, grading: linkedGrading }, other);
      const said = answer && (await reply(answer, signal, { ownSwitch: false }));
      const judged = answer && [said, reason(answer), checkList(answer, answer.type)];
      return [judged, link(t("Open this answer"), address)];
    };
    const extracted = passedText(other) || (other.extracted != null && (await rich(other.extracted, { signal })));
    const badge = outcomeBadge(other.outcome, other.cut_by_provider);
    const summary = [h("b", {}, modelLabel(other)), " ", badge, " ", extracted];
    return folded(summary, content, { open: place < OPEN_AT_FIRST });
  }

  async function show(outcome, skip) {
    const filter = { item_ids: [item], outcomes: outcome ? [outcome] : [] };
    const request = { run, grading, filter, skip, page_size: PAGE_SIZE, brief: true };
    const asked = (latest = call("ListAnswers", request, signal));
    const { answers, total } = await asked;
    const others = answers.filter((other) => other.model !== name.model || other.repeat !== name.repeat);
    const entries = await Promise.all(others.map(entry));
    if (asked !== latest) return;
    const step = (to, text) => h("button", { disabled: to < 0 || to >= total, onclick: () => turn(outcome, to) }, text);
    const pager = total > PAGE_SIZE && [
      step(skip - PAGE_SIZE, t("‹ Previous")),
      h("span", {}, `${skip / PAGE_SIZE + 1} / ${count(Math.ceil(total / PAGE_SIZE))}`),
      step(skip + PAGE_SIZE, t("Next ›")),
    ];
    const none = faint(t("No other answer here."));
    fill(list, pager && h("div", { class: "controls pager" }, pager), entries.length ? entries : none);
  }

  const turn = (outcome, skip) => show(outcome, skip).catch(showProblem(list, signal));
  const outcomes = ["correct", "incorrect", "not_attempted", "undecided"].map((one) => [one, outcomeName(one)]);
  await turn("", 0);
  const filter = select(t("Outcome"), [["", t("any")], ...outcomes], "", (outcome) => turn(outcome, 0));
  const all = link(t("All as a list"), href("answers", { run, grading: linkedGrading, item }));
  return h("aside", {}, h("h2", {}, t("Other replies to this item")), controls(filter, all), list);
}
