// The queues of answers that a judge left open, or on which two judges differ.

import { changed, go, href } from "assay/address.js";
import { call } from "assay/api.js";
import { verdictLine, withOptions } from "assay/compare/parts.js";
import { h, select } from "assay/dom.js";
import { answerCard, outcomeChoices, PAGE_SIZE, pendingRemark } from "assay/review/answer.js";
import { modelName, t } from "assay/words.js";

const entryOf = (answer) => ({ ...answer, id: JSON.stringify([answer.model, answer.item_id, answer.repeat]) });

function overriding({ run, grading, signal }) {
  return {
    scope: [run, grading],
    choices: outcomeChoices,
    cardWith(answer, extracted, below) {
      const address = href("answer", {
        run,
        grading,
        model: answer.model,
        item: answer.item_id,
        repeat: answer.repeat,
      });
      const about = [modelName(answer), " · ", h("a", { href: address }, answer.item_id)];
      return answerCard(answer, { extracted, about, below, signal });
    },
    async store({ model, item_id, repeat }, outcome, { reason, author }) {
      const answer = { run, grading, model, item_id, repeat };
      reason ||= t("Decided in the review queue.");
      return pendingRemark(await call("OverrideVerdict", { answer, outcome, reason, author }));
    },
  };
}

export function undecidedQueue(context) {
  const { run, grading, signal } = context;
  const { cardWith, ...shared } = overriding(context);
  return {
    ...shared,
    about: t("Answers that the judge could not decide, or on which it failed."),
    empty: t("No answer is undecided."),
    async page(page_token) {
      const filter = { outcomes: ["undecided", "judge_failed"] };
      const request = { run, grading, filter, page_size: PAGE_SIZE, page_token, with_translatable: true };
      const page = await call("ListAnswers", request, signal);
      return { entries: page.answers.map(entryOf), token: page.next_page_token };
    },
    card: async (answer) =>
      cardWith(await withOptions({ run, grading }, answer, signal), answer.extracted, verdictLine(grading, answer)),
  };
}

export async function disagreementsQueue(context) {
  const { run, grading, against, signal } = context;
  const { cardWith, ...shared } = overriding(context);
  const { gradings } = (await call("GetRun", { run }, signal)).run;
  const others = gradings.filter(({ name }) => name !== grading).map(({ name }) => [name, name]);
  const choose = (name) => go(changed({ against: name }));
  return {
    ...shared,
    about: t("Answers that just one of two judges calls correct."),
    above: others.length > 1 && h("div", { class: "controls" }, select(t("Against"), others, against, choose)),
    empty: against
      ? t("No disagreement with “{against}” is left.", { against })
      : [
          t("The run has one grading. Add another: "),
          h("code", {}, "assay rejudge RUN --judge JUDGE --shadow"),
        ],
    async page(page_token) {
      if (!against) return { entries: [], token: "" };
      const request = { run, grading, against, unreviewed: true, page_size: PAGE_SIZE, page_token };
      const page = await call("ListDisagreements", request, signal);
      return { entries: page.disagreements.map(entryOf), token: page.next_page_token };
    },
    card: (answer) =>
      cardWith(answer, answer.verdict.extracted, [
        verdictLine(grading, answer.verdict),
        verdictLine(against, answer.against_verdict),
      ]),
  };
}
