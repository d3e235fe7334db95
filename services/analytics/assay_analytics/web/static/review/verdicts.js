// The queues of answers that a judge left open, or on which two judges differ.

import { answerHref, changed, go } from "assay/address.js";
import { call } from "assay/api.js";
import { bothVerdicts, verdictLine } from "assay/compare/parts.js";
import { code, controls, link, select } from "assay/dom.js";
import { answerCard, decision, outcomeChoices, pendingRemark } from "assay/review/answer.js";
import { sentTo } from "assay/texts/conversation.js";
import { modelName, t } from "assay/words.js";

const entryOf = (answer) => ({ ...answer, id: JSON.stringify([answer.model, answer.item_id, answer.repeat]) });

function card({ run, grading, signal }, answer, places, below, sent) {
  const about = [modelName(answer), " · ", link(answer.item_id, answerHref({ run, grading }, answer))];
  return answerCard(answer, { places, about, below, sent, signal });
}

function overriding({ run, grading }) {
  return {
    scope: [run, grading],
    choices: outcomeChoices,
    async store(entry, value, { reason, author }) {
      const { model, item_id, repeat } = entry;
      const answer = { run, grading, model, item_id, repeat };
      reason ||= t("Decided in the review queue.");
      const request = { answer, ...decision(entry, value, "outcome"), reason, author };
      return pendingRemark(await call("OverrideVerdict", request));
    },
  };
}

export function undecidedQueue(context) {
  const { run, grading, signal } = context;
  const filter = { outcomes: ["undecided", "judge_failed"] };
  return {
    ...overriding(context),
    about: t("Answers that the judge could not decide, or on which it failed."),
    empty: t("No answer is undecided."),
    page: (paging) => call("ListAnswers", { run, grading, filter, with_translatable: true, ...paging }, signal),
    entriesIn: ({ answers }) => answers.map(entryOf),
    async card(answer) {
      const { model, item_id, repeat } = answer;
      const whole = await call("GetAnswer", { answer: { run, grading, model, item_id, repeat } }, signal);
      answer.item_checks = whole.item_checks;
      const sent = await sentTo(whole.item, whole.answer, signal);
      return card(context, answer, answer.places, verdictLine(grading, answer), sent);
    },
  };
}

export async function disagreementsQueue(context) {
  const { run, grading, against, signal } = context;
  const { gradings } = (await call("GetRun", { run }, signal)).run;
  const others = gradings.filter(({ name }) => name !== grading).map(({ name }) => [name, name]);
  const choose = (name) => go(changed({ against: name }));
  return {
    ...overriding(context),
    about: t("Answers that just one of two judges calls correct, or on whose criteria they differ."),
    above: others.length > 1 && controls(select(t("Against"), others, against, choose)),
    empty: against
      ? t("No disagreement with “{against}” is left.", { against })
      : [t("The run has one grading. Add another: "), code("assay rejudge RUN --judge JUDGE --shadow")],
    page: async (paging) =>
      against ? call("ListDisagreements", { run, grading, against, unreviewed: true, ...paging }, signal) : {},
    entriesIn: ({ disagreements = [] }) => disagreements.map(entryOf),
    card: (answer) => card(context, answer, answer.verdict.places, bothVerdicts(context, answer)),
  };
}
