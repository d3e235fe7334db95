// What the queues of single answers share.

import { faintText, h } from "assay/dom.js";
import { metIn, ticks } from "assay/texts/checks.js";
import { question } from "assay/texts/question.js";
import { reply } from "assay/texts/reply.js";
import { t, typeName } from "assay/words.js";

const TICKED = "ticked";

const hasCriteria = ({ type }) => type === "rubric";

// A queue may mix kinds, so each key keeps its sense.
export const outcomeChoices = (answer) => [
  { value: "correct", text: hasCriteria(answer) ? t("Full marks") : t("Correct") },
  hasCriteria(answer) ? { value: TICKED, text: t("Score as ticked") } : { value: "incorrect", text: t("Incorrect") },
  { value: "not_attempted", text: t("Not attempted") },
];

// A choice as a request's fields. `field` is the one that takes an outcome.
export function decision(answer, value, field) {
  if (!hasCriteria(answer) || value === "not_attempted") return { [field]: value };
  const full = metIn({ checks: answer.item_checks.map((check) => ({ ...check, passed: true })) });
  return { met: { numbers: value === TICKED ? answer.met : full } };
}

export const pendingRemark = ({ pending }) =>
  pending ? t("It takes effect once a scorer is running.") : null;

// One of a card's two halves.
export const half = (title, about, ...children) =>
  h("section", {}, h("h3", {}, title, about && faintText(" · ", about)), children);

export async function answerCard(answer, { places, about, below, sent, signal }) {
  const { type, item_checks } = answer;
  const boxes = hasCriteria(answer) && ticks(item_checks, (answer.met ??= metIn(answer.verdict)), (met) => {
    answer.met = met;
  });
  const [asked, said] = await Promise.all([
    question(boxes ? { ...answer, item_checks: [] } : answer, signal),
    reply({ reply: answer.reply, type, places }, signal),
  ]);
  return [half(t("Question"), typeName(answer.type), asked, sent, boxes), half(t("Reply"), about, said, below)];
}
