// The random sample, which is labelled blind, and the figures that rest on it.

import { call } from "assay/api.js";
import { agreementTable } from "assay/compare/parts.js";
import { faint, fill, h, notice, problem, showProblem } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { answerCard, decision, outcomeChoices, pendingRemark } from "assay/review/answer.js";
import { conflictOver } from "assay/review/conflict.js";
import { saved } from "assay/review/saving.js";
import { drawTable } from "assay/table.js";
import { toolsOffered } from "assay/texts/conversation.js";
import { count, t } from "assay/words.js";

const STEP = 100;

function drawing({ run, sample, sample_needed: needed, reopen, signal }) {
  const size = h("input", {
    name: "size",
    type: "number",
    required: true,
    min: sample.size || 1,
    value: sample.size < needed ? needed : sample.size + STEP,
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

// A rubric's answer is correct with full marks.
const labelFor = (answer, { numbers }) =>
  `${numbers.toSorted()}` === `${decision(answer, "correct").met.numbers.toSorted()}` ? "correct" : "incorrect";

export function sampleQueue(context) {
  const { run, grading, sample, notices, signal } = context;
  async function send(answer, said, grounds, overruled) {
    const seen = overruled?.theirs.seen ?? { label: answer.label };
    const labels = [{ sample_id: answer.sample_id, ...said, seen }];
    const put = await call("PutLabels", { run, labels, override: { grading, ...grounds } });
    if (put.outdated > 0) throw new Error(t("Its item was corrected meanwhile. Give up, and it is shown again."));
    if (put.conflicts.length) throw conflictOver(put.conflicts[0]);
    answer.label = said.label ?? labelFor(answer, said.met);
    return put;
  }
  return {
    // A label is the run's, whichever grading it overrides.
    scope: [run],
    blind: true,
    about: t(
      "Label these without seeing the model or the verdict. Only they feed κ and corrected scores, and a skipped " +
        "answer holds back its model's later labels until it has one.",
    ),
    empty: sample.size
      ? t("The whole sample is labelled.")
      : t("No sample is drawn yet."),
    above: notices.map((text) => notice(note(text))),
    below: (desk) => [!context.readOnly && drawing(context), sample.size > 0 && figuresOnRequest(context, desk)],
    page: (paging) => call("ListSample", { run, unlabelled: true, ...paging }, signal),
    entriesIn: ({ answers }) => answers.map((one) => ({ ...one, id: one.sample_id })),
    card: (answer) => answerCard(answer, { sent: toolsOffered(answer.tools), signal }),
    choices: outcomeChoices,
    async store(answer, value, { reason, author }, overruled) {
      reason ||= t("Labelled in the random sample.");
      const put = await send(answer, decision(answer, value, "label"), { reason, author }, overruled);
      if (put.overridden) return pendingRemark(put);
      return put.notices.length ? note(put.notices[0]) : null;
    },
    undo: async (answer, { author }, overruled) =>
      pendingRemark(await send(answer, { label: "" }, { reason: t("Undo"), author }, overruled)),
  };
}
