// One answer: its item, reply and verdict, beside the other replies to the item.

import { href, redraw as drawAfresh, remember } from "assay/address.js";
import { otherAnswers } from "assay/answer/others.js";
import { overrideForm } from "assay/answer/override.js";
import { facts, marks, usage } from "assay/answer/reply.js";
import { stepper } from "assay/answer/stepping.js";
import { otherGradings, reason, revisionList, verdictLine } from "assay/answer/verdicts.js";
import { call } from "assay/api.js";
import { faintText, fill, folded, h, notice } from "assay/dom.js";
import { keyUndo } from "assay/review/keys.js";
import { checkList } from "assay/texts/checks.js";
import { sentTo } from "assay/texts/conversation.js";
import { modelLabel } from "assay/texts/model.js";
import { question } from "assay/texts/question.js";
import { gradedAsWritten, reply } from "assay/texts/reply.js";
import { readOnly } from "assay/texts/read_only.js";
import { rich } from "assay/texts/rich.js";
import { t, typeName } from "assay/words.js";

export async function render(root, parameters, signal) {
  const [run, grading, model, item_id] = ["run", "grading", "model", "item"].map((name) => parameters.get(name));
  const asked = { run, grading, model, item_id, repeat: parameters.get("repeat") ?? 0 };
  const found = await call("GetAnswer", { answer: asked }, signal);
  const { item, item_checks, answer, sampled } = found;
  // The grading is named, so that an override goes to the one on the page even if the primary changes.
  const name = { ...asked, grading: found.grading, repeat: +asked.repeat };

  const steps = stepper(name, parameters, signal);
  const [verdict, past] = [h("div", { class: "verdict" }), h("div", { class: "past" })];
  let [shown, form] = [answer, null];
  async function draw({ answer, others }) {
    const [now, { revisions }] = await Promise.all([
      verdictOf(answer, found.grading, sampled, signal),
      answer ? call("ListRevisions", { answer: name }, signal) : { revisions: [] },
    ]);
    shown = answer;
    form?.update();
    fill(verdict, answer && checkList(answer, item.type), now);
    fill(past, revisionList(revisions), otherGradings(others, item.type, answer));
  }
  async function redraw() {
    const now = await call("GetAnswer", { answer: name }, signal);
    if (referenceOf(now.item) === referenceOf(item)) await draw(now);
    else drawAfresh();
  }

  // A verdict's checks name them all.
  const unchecked = answer?.checks.length && item.type !== "instructions" ? [] : item_checks;
  const [posed, sent, said, others, barred] = await Promise.all([
    question({ ...item, item_checks: unchecked, reference: referenceOf(item), chosen: answer?.extracted }, signal),
    sentTo(item, answer, signal),
    answer && reply(answer, signal, { ownSwitch: false }),
    otherAnswers(name, grading, signal),
    readOnly(run, signal),
    draw(found),
  ]);
  const solution = () => rich(item.solution, { type: item.type, signal });
  const overridable = answer && answer.outcome !== "generation_failed";
  const title = h("h2", {}, modelLabel({ ...name, simulated: answer?.simulated }));
  const criteria = item.type === "rubric" ? item_checks : [];
  if (overridable && !barred) form = overrideForm(name, { criteria, sampled, shown: () => shown, redraw }, signal);
  root.classList.toggle("raw", parameters.has("raw") ? parameters.get("raw") !== "0" : gradedAsWritten(item.type));
  fill(
    root,
    steps,
    h("div", { class: "title" }, h("h1", {}, t("Item "), item.id), rawSwitch(root, item.type)),
    traits(item, { run, grading }),
    posed,
    item.key_review && !barred && keyUndo(name, item, signal),
    !item_checks.length && Object.keys(item.data).length > 0 && facts(Object.entries(item.data)),
    item.type === "code" && folded(t("Tests"), () => rich(item.data.test, { type: "code", signal })),
    item.marking_notes ? facts([[t("Marking notes"), item.marking_notes]]) : null,
    item.solution ? folded(t("Worked solution"), solution) : null,
    h("div", { class: "sides" }, h("article", {}, title, sent, said, verdict, barred ?? form?.element, past), others),
  );
}

function referenceOf({ references, blanks }) {
  return (blanks.length ? blanks : [{ references }]).map((blank) => blank.references.join(" | ")).join(" ; ");
}

function rawSwitch(root, type) {
  const onchange = ({ target }) => {
    const raw = root.classList.toggle("raw", target.checked);
    remember({ raw: raw === gradedAsWritten(type) ? null : String(+raw) });
  };
  const box = h("input", { type: "checkbox", checked: root.classList.contains("raw"), onchange });
  return h("label", {}, box, t(" Raw text"));
}

function traits(item, about) {
  const link = (name, value, text = value) => h("a", { href: href("answers", { ...about, [name]: value }) }, text);
  const tags = ["subtheme", "domain", "capability", "source"].filter((tag) => item[tag]);
  const links = [link("type", item.type, typeName(item.type)), item.theme && link("theme", item.theme)];
  return h("p", { class: "traits" }, links, tags.map((tag) => link(`tag.${tag}`, item[tag])));
}

async function verdictOf(answer, grading, sampled, signal) {
  if (!answer) return notice(t('This answer has no verdict yet in "{grading}".', { grading }));
  const none = faintText(t("none that rules can read"));
  const extracted = answer.extracted != null && (await rich(answer.extracted, { type: answer.type, signal }));
  return facts([
    [t("Extracted answer"), extracted || (!answer.checks.length && none)],
    [t("Outcome"), verdictLine(answer)],
    [t("Reason"), answer.reason && reason(answer)],
    ...marks(answer),
    [t("Grading"), grading],
    ...usage(answer, sampled),
  ]);
}
