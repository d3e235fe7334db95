// The form that puts a person's verdict in place of the judge's, and tells what that did to the score.

import { call } from "assay/api.js";
import { controls, fill, h, notice, showProblem } from "assay/dom.js";
import { authorField } from "assay/texts/author.js";
import { metIn, ticks } from "assay/texts/checks.js";
import { outcomeBadge } from "assay/texts/outcome.js";
import { count, outcomeName, percent, score, t } from "assay/words.js";

const OUTCOMES = ["correct", "incorrect", "not_attempted"];
const [POLL_MS, POLLS] = [2000, 150];

// The counts show a change that one answer in thousands cannot make in the percentage.
async function standing({ run, grading, model }, sampled, signal) {
  const [own] = (await call("GetAccuracy", { run, grading, models: [model] }, signal)).models;
  if (sampled) return t("{own} (weighted)", { own: score(own) });
  const [right, settled] = [own.outcomes.correct, own.settled].map(count);
  return t("{own} ({right} of {settled})", { own: score(own), right, settled });
}

async function hasLanded(name, known, signal) {
  for (let poll = 0; poll < POLLS; poll++) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const { revisions } = await call("ListRevisions", { answer: name }, signal);
    if (revisions.some(({ revision, verdict }) => revision > known && verdict.decided_by === "person")) return true;
  }
  return false;
}

// `revision()` gives the one on the page, and `redraw()` shows the answer as it now is.
export function overrideForm(name, { answer, criteria, sampled, revision, redraw }, signal) {
  let numbers = metIn(answer);
  const author = authorField();
  const result = h("div", { class: "result", role: "status" });
  const button = h("button", {}, t("Override"));

  async function override({ outcome, reason }) {
    const [known, before] = [revision(), await standing(name, sampled, signal)];
    // Without the signal: leaving the page must not leave it open whether the override was made.
    const decision = outcome ? { outcome } : { met: { numbers } };
    const done = await call("OverrideVerdict", { answer: name, ...decision, reason, author: author.value() });
    form.elements.reason.value = "";
    if (done.pending) {
      fill(result, notice(t(
        "The override is stored, but no scorer has taken it up. The score changes when one does.",
      )));
      if (!(await hasLanded(name, known, signal))) return;
    }
    const [after] = await Promise.all([standing(name, sampled, signal), redraw()]);
    const [from, to] = [done.replaced_outcome, done.outcome].map(outcomeName);
    const share = percent(done.score);
    if (criteria.length) return fill(result, notice(t("The answer now scores {share}.", { share })));
    const told = t("Changed from {from} to {to}. The model's score: ", { from, to });
    fill(result, notice(told, h("b", {}, before, " → ", after)));
  }

  async function onsubmit() {
    button.disabled = true;
    fill(result, t("Saving…"));
    await override(Object.fromEntries(new FormData(form))).catch(showProblem(result, signal));
    button.disabled = false;
  }

  const choice = (value) =>
    h("label", {}, h("input", { type: "radio", name: "outcome", value, required: true }), " ", outcomeBadge(value));
  const asTicked = h("input", { type: "radio", name: "outcome", value: "", checked: true });
  const onticked = (met) => {
    numbers = met;
    asTicked.checked = true;
  };
  const choices = criteria.length
    ? [ticks(criteria, numbers, onticked), h("label", {}, asTicked, " ", t("Score as ticked")), choice("not_attempted")]
    : OUTCOMES.map(choice);
  const why = h("input", { name: "reason", required: true, maxlength: 2000, autocomplete: "off" });
  const form = h(
    "form",
    { class: "override", onsubmit },
    h("fieldset", {}, h("legend", {}, t("Override the verdict")), choices),
    controls(h("label", { class: "why" }, t("Reason"), why), author.element, button),
    result,
  );
  return form;
}
