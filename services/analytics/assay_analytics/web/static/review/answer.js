// What the queues of single answers share.

import { h } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { rich } from "assay/texts/rich.js";
import { t, typeName } from "assay/words.js";

export const PAGE_SIZE = 20;

export const outcomeChoices = () => [
  { value: "correct", text: t("Correct") },
  { value: "incorrect", text: t("Incorrect") },
  { value: "not_attempted", text: t("Not attempted") },
];

export const pendingRemark = ({ pending }) =>
  pending ? t("It takes effect once a scorer is running.") : null;

export async function answerCard(answer, { extracted, about, below, signal }) {
  const [asked, reply] = await Promise.all([question(answer, signal), rich(answer.reply, { extracted, signal })]);
  return [
    h(
      "section",
      {},
      h("h3", {}, t("Question"), h("span", { class: "faint" }, ` · ${typeName(answer.type)}`)),
      asked,
    ),
    h(
      "section",
      {},
      h("h3", {}, t("Reply"), about && h("span", { class: "faint" }, " · ", about)),
      answer.reply.trim() ? reply : h("p", { class: "faint" }, t("The reply is empty.")),
      below,
    ),
  ];
}
