// What the queues of single answers share.

import { faint, faintText, h } from "assay/dom.js";
import { metIn, ticks } from "assay/texts/checks.js";
import { question } from "assay/texts/question.js";
import { rich } from "assay/texts/rich.js";
import { t, typeName } from "assay/words.js";

const TICKED = "ticked";

const hasCriteria = ({ type }) => type === "rubric";

export function outcomeChoices(answer) {
  const unattempted = { value: "not_attempted", text: t("Not attempted") };
  if (hasCriteria(answer)) return [{ value: TICKED, text: t("Score as ticked") }, unattempted];
  return [{ value: "correct", text: t("Correct") }, { value: "incorrect", text: t("Incorrect") }, unattempted];
}

// A choice as a request's fields. `field` is the one that takes an outcome.
export const decision = (answer, value, field) =>
  value === TICKED ? { met: { numbers: answer.met } } : { [field]: value };

export const pendingRemark = ({ pending }) =>
  pending ? t("It takes effect once a scorer is running.") : null;

// One of a card's two halves.
export const half = (title, about, ...children) =>
  h("section", {}, h("h3", {}, title, about && faintText(" · ", about)), children);

export async function answerCard(answer, { extracted, about, below, sent, signal }) {
  const { type, item_checks } = answer;
  const boxes = hasCriteria(answer) && ticks(item_checks, (answer.met ??= metIn(answer.verdict)), (met) => {
    answer.met = met;
  });
  const [asked, reply] = await Promise.all([
    question(boxes ? { ...answer, item_checks: [] } : answer, signal),
    rich(answer.reply, { extracted, type, signal }),
  ]);
  const said = answer.reply.trim() ? reply : faint(t("The reply is empty."));
  return [half(t("Question"), typeName(answer.type), asked, sent, boxes), half(t("Reply"), about, said, below)];
}
