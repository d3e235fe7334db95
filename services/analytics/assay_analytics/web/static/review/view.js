// The four review queues, with their counts.

import { href, remember } from "assay/address.js";
import { call } from "assay/api.js";
import { faint, fill, h, tab } from "assay/dom.js";
import { desk } from "assay/review/desk.js";
import { keysQueue } from "assay/review/keys.js";
import { sampleQueue } from "assay/review/sample.js";
import { saved } from "assay/review/saving.js";
import { disagreementsQueue, undecidedQueue } from "assay/review/verdicts.js";
import { count, t } from "assay/words.js";

// A run may have more gradings, and the count says nothing of those.
const disputed = (against) =>
  against ? t("Disagreements with “{against}”", { against }) : t("Judges disagree");

const queues = ({ against, undecided, disagreements, suspected_keys, sample }) =>
  new Map([
    ["undecided", { title: t("Undecided"), left: undecided, open: undecidedQueue }],
    ["disagreements", { title: disputed(against), left: disagreements, open: disagreementsQueue }],
    ["keys", { title: t("Suspected keys"), left: suspected_keys, open: keysQueue }],
    ["sample", { title: t("Random sample"), left: sample.size - sample.labelled, open: sampleQueue }],
  ]);

export async function render(root, parameters, signal) {
  const run = parameters.get("run");
  let sitting = new AbortController();

  async function open(name, notices = []) {
    sitting.abort();
    const until = AbortSignal.any([signal, (sitting = new AbortController()).signal]);
    // What was decided a moment ago must not be listed again.
    await saved();
    const sides = { grading: parameters.get("grading"), against: parameters.get("against") };
    const backlog = await call("GetBacklog", { run, ...sides }, until);
    const all = queues(backlog);
    if (!all.has(name)) {
      name = [...all.keys()].find((one) => all.get(one).left) ?? "undecided";
      remember({ queue: name });
    }
    const chosen = all.get(name);
    // Only this count follows the decisions. Were the others to, they would tell how a blind answer was judged.
    const left = h("b", {}, count(chosen.left));
    const tabs = [...all].map(([one, { title, left: number }]) => {
      const text = [title, one === name ? left : h("b", {}, count(number))];
      return tab(text, href("review", { run, ...sides, queue: one }), one === name);
    });
    const reopen = (news) => open(name, news);
    const queue = await chosen.open({ run, ...backlog, notices, reopen, signal: until });
    const done = () => fill(left, count((chosen.left = Math.max(chosen.left - 1, 0))));
    const work = desk(queue, { done, reopen, signal: until });
    fill(
      root,
      h("h1", {}, t("Review")),
      h("nav", { class: "tabs queues", "aria-label": t("Queues") }, tabs),
      faint(queue.about, t(" Decisions become overrides in the grading “{grading}”.", { grading: backlog.grading })),
      queue.above,
      work.element,
      queue.below?.(work),
    );
    await work.begin();
  }

  await open(parameters.get("queue"));
}
