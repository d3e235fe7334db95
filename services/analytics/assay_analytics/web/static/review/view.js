// The four review queues, with their counts.

import { changed, go, href, remember } from "assay/address.js";
import { call } from "assay/api.js";
import { controls, faint, fill, h, select, showProblem, tab } from "assay/dom.js";
import { desk } from "assay/review/desk.js";
import { keysQueue } from "assay/review/keys.js";
import { kept } from "assay/review/place.js";
import { sampleQueue } from "assay/review/sample.js";
import { saved } from "assay/review/saving.js";
import { disagreementsQueue, undecidedQueue } from "assay/review/verdicts.js";
import { gradingChoice } from "assay/runs/grading.js";
import { readOnlyNotice } from "assay/texts/read_only.js";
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

// A bare #review?run=R returns to what this tab last reviewed in that run.
function choiceIn(parameters, { gradings }, last) {
  const known = (name) => (gradings.some((one) => one.name === name) ? name : null);
  const asked = Object.fromEntries(["grading", "against", "queue"].map((name) => [name, parameters.get(name)]));
  if (Object.values(asked).some(Boolean)) return asked;
  return { grading: known(last.grading), against: known(last.against), queue: last.queue };
}

export async function render(root, parameters, signal) {
  const run = parameters.get("run");
  const about = (await call("GetRun", { run }, signal)).run;
  const readOnly = Boolean(about.read_only);
  const last = kept(run);
  const choice = choiceIn(parameters, about, last.get());
  const grading = choice.grading || about.gradings.find((one) => one.primary).name;
  const sides = { grading: choice.grading, against: choice.against === grading ? null : choice.against };
  const others = about.gradings.filter((one) => one.name !== grading).map(({ name }) => [name, name]);
  let [name, sitting] = [choice.queue, new AbortController()];

  async function reopen(notices = []) {
    sitting.abort();
    const until = AbortSignal.any([signal, (sitting = new AbortController()).signal]);
    const counted = () => call("GetBacklog", { run, ...sides }, until);
    // What was decided a moment ago must not be listed again.
    await saved();
    const backlog = await counted();
    const all = queues(backlog);
    if (!all.has(name)) name = [...all.keys()].find((one) => all.get(one).left) ?? "undecided";
    remember({ ...sides, queue: name });
    last.set({ ...sides, queue: name });
    // Only this count follows the decisions. Were the others to, they would tell how a blind answer was judged.
    const left = h("b", {}, count(all.get(name).left));
    const recount = oneAtATime(async () => fill(left, count(queues(await counted()).get(name).left)));
    const tabs = [...all].map(([one, { title, left: number }]) => {
      const text = [title, one === name ? left : h("b", {}, count(number))];
      return tab(text, href("review", { run, ...sides, queue: one }), one === name);
    });
    const queue = await all.get(name).open({ run, readOnly, ...backlog, notices, reopen, signal: until });
    const memory = kept(name, queue.scope, name === "disagreements" && backlog.against);
    const work = desk(queue, { run, readOnly, memory, recount, reopen, signal: until });
    const against = select(t("Against"), others, backlog.against, (one) => go(changed({ against: one })));
    const written = t(" Decisions become overrides in the grading “{grading}”.", { grading: backlog.grading });
    fill(
      root,
      h("h1", {}, t("Review")),
      readOnlyNotice(about),
      others.length > 0 && controls(gradingChoice(about, grading), against),
      h("nav", { class: "tabs queues", "aria-label": t("Queues") }, tabs),
      faint(queue.about, !readOnly && name !== "keys" && written),
      queue.above,
      work.element,
      queue.below?.(work),
    );
    await work.begin();
  }

  addEventListener("assay-given-up", () => reopen().catch(showProblem(root, sitting.signal)), { signal });
  await reopen();
}

// Calls made while `act` is under way become one call after it. A failure leaves the old count.
function oneAtATime(act) {
  let [line, waiting] = [Promise.resolve(), false];
  return () => {
    if (!waiting) line = line.then(() => ((waiting = false), act())).catch(() => {});
    waiting = true;
    return line;
  };
}
