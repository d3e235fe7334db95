// How far a run has come.

import { details, faint, fill, h } from "assay/dom.js";
import { note } from "assay/notes.js";
import { count, money, t } from "assay/words.js";

const STATES = {
  queued: ["○", () => t("queued")],
  running: ["▶", () => t("running")],
  complete: ["✓", () => t("complete")],
  incomplete: ["!", () => t("incomplete")],
  cancelling: ["◐", () => t("cancelling")],
  cancelled: ["■", () => t("cancelled")],
  interrupted: ["!", () => t("interrupted")],
};
const PROBLEMS_SHOWN = 3;

export const isActive = (progress) => ["queued", "running", "cancelling"].includes(progress?.state);

function state({ state: name }) {
  const [mark, word] = STATES[name] ?? ["?", () => name];
  return h("strong", { class: `state ${name}` }, h("span", { "aria-hidden": "true" }, `${mark} `), word());
}

// The server's `scored` includes the failures.
const scored = (progress) => Math.max(0, progress.scored - progress.failed);

export function spending({ spent, budget }) {
  if (budget == null) return spent != null && t("spent {spent}", { spent: money(spent) });
  const [used, most] = [money(spent ?? 0), money(budget)];
  return t("spent {used} of a budget of {most}", { used, most });
}

function figures(progress) {
  const { total, replied, failed, reused, round } = progress;
  const [done, all] = [count(scored(progress)), count(total)];
  return [
    total > 0 && t("{done} of {all} scored", { done, all }),
    replied > progress.scored && t("{replied} replied", { replied: count(replied) }),
    failed > 0 && h("strong", { class: "failed" }, t("{failed} failed", { failed: count(failed) })),
    reused > 0 && t("{reused} reused", { reused: count(reused) }),
    round > 0 && t("sampled, up to round {round}", { round }),
    spending(progress),
  ].filter(Boolean);
}

// The line of figures changes every second. The messages are redrawn only when they change, so they can be selected.
export function progressPanel() {
  const [line, messages] = [h("div", { class: "figures" }), h("div", {})];
  let shown = "";
  function show(progress) {
    const label = t("Answers scored");
    const bar = h("progress", { max: progress.total || 1, value: scored(progress), "aria-label": label });
    fill(line, state(progress), bar, figures(progress).map((one) => h("span", {}, one)));
    const said = JSON.stringify([progress.problems, progress.notices]);
    if (said === shown) return;
    shown = said;
    const all = [
      ...progress.problems.map((text) => h("p", { class: "notice problem" }, t("Problem: "), note(text))),
      ...progress.notices.map((text) => faint(note(text))),
    ];
    const rest = all.splice(PROBLEMS_SHOWN);
    fill(messages, all, rest.length > 0 && details(t("{rest} more", { rest: rest.length }), rest));
  }
  return { element: h("div", { class: "run-progress" }, line, messages), show };
}

const polls = new EventTarget();

export const announce = (progress) => polls.dispatchEvent(new CustomEvent("progress", { detail: progress }));

// Shows `progress`, and then whatever is announced.
export function progressStrip(progress, signal) {
  const panel = progressPanel();
  panel.show(progress);
  polls.addEventListener("progress", ({ detail }) => panel.show(detail), { signal });
  return h("div", { class: "progress-strip" }, panel.element);
}
