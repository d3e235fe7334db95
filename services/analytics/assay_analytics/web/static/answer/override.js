// The form that puts a person's verdict in place of the judge's or takes it back, and tells what that did to the score.

import { call } from "assay/api.js";
import { controls, fill, h, notice, showProblem } from "assay/dom.js";
import { conflictOver } from "assay/review/conflict.js";
import { save } from "assay/review/saving.js";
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
    if (revisions.some(({ revision }) => revision > known)) return true;
  }
  return false;
}

// `shown()` gives the answer on the page, and `redraw()` shows it as it now is, which calls `update()`.
export function overrideForm(name, { criteria, sampled, shown, redraw }, signal) {
  let numbers = metIn(shown());
  const author = authorField();
  const result = h("div", { class: "result", role: "status" });
  const button = h("button", {}, t("Override"));
  const onclick = () => decide({ undo: true }, t("Undo the override"));
  const undo = h("button", { type: "button", onclick }, t("Undo the override"));
  const update = () => (undo.hidden = shown()?.decided_by !== "person");
  const busy = (is) => (button.disabled = undo.disabled = is);

  async function tell(done, { before, known }) {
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
    if (done.unchanged) return fill(result, notice(t("Saved as {to}. The model's score: ", { to }), h("b", {}, after)));
    const told = t("Changed from {from} to {to}. The model's score: ", { from, to });
    fill(result, notice(told, h("b", {}, before, " → ", after)));
  }

  function decide(fields, summary) {
    const { revision } = shown();
    const request = { answer: name, ...fields, author: author.value() };
    busy(true);
    fill(result, t("Saving…"));
    const finish = (shows) => shows.catch(showProblem(result, signal)).finally(() => busy(false));
    save({
      id: JSON.stringify(name),
      summary: `${summary} · ${name.model} · ${name.item_id}`,
      // Without the signal, as the decision outlasts the view.
      async store(overruled) {
        const before = await standing(name, sampled);
        const seen = overruled?.theirs.seen ?? { revision };
        const done = await call("OverrideVerdict", { ...request, seen });
        if (done.conflict) throw conflictOver(done.conflict);
        why.value = "";
        finish(tell(done, { before, known: seen.revision }));
      },
      // Somebody else's decision may stand by now, or this one, though it was not confirmed.
      onfail() {
        fill(result);
        finish(redraw());
      },
    });
  }

  function onsubmit() {
    const { outcome, reason } = Object.fromEntries(new FormData(form));
    if (outcome) decide({ outcome, reason }, outcomeName(outcome));
    else decide({ met: { numbers }, reason }, t("Score as ticked"));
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
    controls(h("label", { class: "why" }, t("Reason"), why), author.element, button, undo),
    result,
  );
  update();
  return { element: form, update };
}
