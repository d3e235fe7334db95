// The queues of answers that a judge left open, or on which two judges differ.

import { answerHref } from "assay/address.js";
import { call } from "assay/api.js";
import { bothVerdicts, verdictLine } from "assay/compare/parts.js";
import { code, link } from "assay/dom.js";
import { answerCard, decision, outcomeChoices, pendingRemark } from "assay/review/answer.js";
import { conflictOver } from "assay/review/conflict.js";
import { sentTo, toolsOffered } from "assay/texts/conversation.js";
import { modelName, t } from "assay/words.js";

const entryOf = (answer) => ({ ...answer, id: JSON.stringify([answer.model, answer.item_id, answer.repeat]) });

function card({ run, grading, signal }, answer, places, below, sent) {
  const about = [modelName(answer), " · ", link(answer.item_id, answerHref({ run, grading }, answer))];
  return answerCard(answer, { places, about, below, sent, signal });
}

function overriding({ run, grading }) {
  async function send(entry, fields, overruled) {
    const { model, item_id, repeat, revision } = entry;
    const seen = overruled?.theirs.seen ?? { revision };
    const answer = { run, grading, model, item_id, repeat };
    const response = await call("OverrideVerdict", { answer, seen, ...fields });
    if (response.conflict) throw conflictOver(response.conflict);
    entry.revision = response.revision;
    return pendingRemark(response);
  }
  return {
    scope: [run, grading],
    choices: outcomeChoices,
    store(entry, value, { reason, author }, overruled) {
      reason ||= t("Decided in the review queue.");
      return send(entry, { ...decision(entry, value, "outcome"), reason, author }, overruled);
    },
    undo: (entry, { author }, overruled) => send(entry, { undo: true, author }, overruled),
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

export function disagreementsQueue(context) {
  const { run, grading, against, signal } = context;
  return {
    ...overriding(context),
    about: t("Answers that just one of two judges calls correct, or on whose criteria they differ."),
    empty: against
      ? t("No disagreement with “{against}” is left.", { against })
      : [t("The run has one grading. Add another: "), code("assay rejudge RUN --judge JUDGE --shadow")],
    page: async (paging) =>
      against ? call("ListDisagreements", { run, grading, against, unreviewed: true, ...paging }, signal) : {},
    entriesIn: ({ disagreements = [] }) => disagreements.map(entryOf),
    card: (answer) =>
      card(context, answer, answer.verdict.places, bothVerdicts(context, answer), toolsOffered(answer.tools)),
  };
}
