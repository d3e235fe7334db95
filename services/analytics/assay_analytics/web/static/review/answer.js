// What the queues of single answers share.

import { faint, faintText, h } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { rich } from "assay/texts/rich.js";
import { t, typeName } from "assay/words.js";

export const outcomeChoices = () => [
  { value: "correct", text: t("Correct") },
  { value: "incorrect", text: t("Incorrect") },
  { value: "not_attempted", text: t("Not attempted") },
];

export const pendingRemark = ({ pending }) =>
  pending ? t("It takes effect once a scorer is running.") : null;

// One of a card's two halves.
export const half = (title, about, ...children) =>
  h("section", {}, h("h3", {}, title, about && faintText(" · ", about)), children);

export async function answerCard(answer, { extracted, about, below, sent, signal }) {
  const [asked, reply] = await Promise.all([question(answer, signal), rich(answer.reply, { extracted, signal })]);
  const said = answer.reply.trim() ? reply : faint(t("The reply is empty."));
  return [half(t("Question"), typeName(answer.type), asked, sent), half(t("Reply"), about, said, below)];
}
