// One run in the list. It is updated in place, so that the focus and a half-made choice stay.

import { href } from "assay/address.js";
import { call } from "assay/api.js";
import { faintText, fill, h, problem } from "assay/dom.js";
import { isActive, progressPanel } from "assay/runs/progress.js";
import { language, plural, t } from "assay/words.js";

function outline(run) {
  const simulated = run.simulated_models.length;
  const gradings = run.gradings.map((grading) => grading.name).join(t(", "));
  const models = plural("{count:,} model", "{count:,} models", run.models.length);
  return [
    plural("{count:,} item", "{count:,} items", run.items),
    simulated ? t("{models} ({simulated} simulated)", { models, simulated }) : models,
    t("judged by {gradings}", { gradings }),
    run.read_only === "shared" && t("shared by {team}", { team: run.team }),
    new Date(run.created).toLocaleString(language(), { dateStyle: "medium", timeStyle: "short" }),
  ]
    .filter(Boolean)
    .join(" · ");
}

function cancelControl(name, trouble, signal) {
  const element = h("div", { class: "cancel" });
  const offer = () => fill(element, h("button", { onclick: ask }, t("Cancel run")));
  const offerAgain = () => offer().firstChild.focus();
  function ask() {
    const keep = h("button", { onclick: offerAgain }, t("Keep running"));
    const stop = h("button", { onclick: () => cancel(false) }, t("Stop the run"));
    fill(trouble);
    fill(element, h("span", {}, t("Replies so far are kept.")), stop, keep);
    keep.focus();
  }
  function offerForce() {
    const text = t("Waiting for the calls in flight. Stopping now loses their replies, which may still be billed.");
    const stop = h("button", { onclick: () => cancel(true) }, t("Stop now"));
    return fill(element, h("span", { role: "status" }, text), stop);
  }
  async function cancel(force) {
    fill(element, h("span", { role: "status" }, t("Cancelling…")));
    try {
      await call("CancelRun", { run: name, force }, signal);
    } catch (error) {
      if (signal.aborted) return;
      fill(trouble, problem(error));
      if (force) offerForce();
      else offerAgain();
    }
  }
  return { element, offer, offerForce };
}

export function runEntry(name, signal) {
  const [about, trouble, panel] = [h("p", { class: "faint" }), h("div", {}), progressPanel()];
  const cancel = cancelControl(name, trouble, signal);
  const title = h("h2", {}, h("a", { href: href("report", { run: name }) }, name));
  let [shown, state] = ["", ""];
  function show(run) {
    const described = JSON.stringify(run);
    if (described === shown) return;
    shown = described;
    fill(about, outline(run));
    panel.show(run.progress);
    if (!isActive(run.progress) || run.read_only === "shared") fill(cancel.element);
    else if (run.read_only) fill(cancel.element, faintText(t("Your token may only read, so it cannot cancel.")));
    else if (run.progress.state === "cancelling") state === "cancelling" || cancel.offerForce();
    else if (state === "cancelling" || !cancel.element.firstChild) cancel.offer();
    state = run.progress.state;
  }
  const heading = h("div", { class: "title" }, title, cancel.element);
  return { element: h("li", {}, heading, about, panel.element, trouble), show };
}
