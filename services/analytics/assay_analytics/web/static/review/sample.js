// The random sample, which is labelled blind, and the figures that rest on it.

import { call } from "assay/api.js";
import { agreementTable } from "assay/compare/parts.js";
import { faint, fill, h, notice, problem, showProblem } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { answerCard, decision, outcomeChoices, pendingRemark } from "assay/review/answer.js";
import { saved } from "assay/review/saving.js";
import { drawTable } from "assay/table.js";
import { count, t } from "assay/words.js";

const STEP = 100;

function drawing({ run, sample, reopen, signal }) {
  const size = h("input", {
    name: "size",
    type: "number",
    required: true,
    min: sample.size || 1,
    value: sample.size + STEP,
  });
  const trouble = h("div");
  const draw = async () => reopen((await call("DrawSample", { run, size: size.valueAsNumber }, signal)).notices);
  const onsubmit = () => draw().catch(showProblem(trouble, signal));
  const verb = sample.size ? t("Extend the sample") : t("Draw the sample");
  const label = sample.size
    ? t("Answers in all (now {size})", { size: count(sample.size) })
    : t("Answers in all");
  return [h("form", { class: "controls", onsubmit }, h("label", {}, label, size), h("button", {}, verb)), trouble];
}

const beyondSample = () =>
  faint(t("A model whose replies are all labelled is corrected by all of those labels. κ rests on the sample alone."));

async function figures({ run, grading, signal }) {
  const [{ audit, tables }, { models, tables: scores }] = await Promise.all([
    call("GetAudit", { run, grading, random_labels: true }, signal),
    call("GetAccuracy", { run, grading }, signal),
  ]);
  if (!audit.audited) return notice(t("No label counts yet."));
  const withheld = [...new Set(models.map((model) => model.corrected?.reason).filter(Boolean))];
  return [
    agreementTable({ audit, tables }),
    drawTable(scores.corrected, audit),
    models.reduce((sum, { corrected }) => sum + Number(corrected?.labels ?? 0), 0) > audit.audited && beyondSample(),
    withheld.map((reason) => faint(t("Withheld: "), note(reason))),
    notesList(audit.notes),
  ];
}

// A change in the figures tells how the last answer was judged, so they never move by themselves, and a label
// cannot be gone back to once they have been seen.
function figuresOnRequest(context, desk) {
  const shown = h("div", { class: "figures" });
  async function onclick() {
    desk.seal();
    await saved();
    const made = await figures(context).catch(problem);
    fill(shown, made);
  }
  return [
    h("h2", {}, t("What the sample shows")),
    faint(
      t(
        "The figures could give away how your last answers were judged, so once you ask for them, Back no longer " +
          "reaches those.",
      ),
    ),
    h("button", { onclick }, t("Show κ and corrected scores")),
    shown,
  ];
}

export function sampleQueue(context) {
  const { run, grading, sample, notices, signal } = context;
  return {
    scope: [run, grading],
    about: t(
      "Label these without seeing the model or the verdict. Only they feed κ and corrected scores, and a skipped " +
        "answer holds back its model's later labels until it has one.",
    ),
    empty: sample.size
      ? t("The whole sample is labelled.")
      : t("No sample is drawn yet."),
    above: notices.map((text) => notice(note(text))),
    below: (desk) => [drawing(context), sample.size > 0 && figuresOnRequest(context, desk)],
    page: (paging) => call("ListSample", { run, unlabelled: true, ...paging }, signal),
    entriesIn: ({ answers }) => answers.map((one) => ({ ...one, id: one.sample_id })),
    card: (answer) => answerCard(answer, { signal }),
    choices: outcomeChoices,
    async store(answer, value, { reason, author }) {
      reason ||= t("Labelled in the random sample.");
      const put = await call("PutLabels", {
        run,
        labels: [{ sample_id: answer.sample_id, ...decision(answer, value, "label") }],
        override: { grading, reason, author },
      });
      if (!put.stored) throw new Error(put.notices[0]);
      if (put.overridden) return pendingRemark(put);
      if (put.notices.length) return note(put.notices[0]);
      return t("The label counts, but there is no verdict to override yet.");
    },
  };
}
