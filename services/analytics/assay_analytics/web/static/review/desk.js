// Shows a queue's entries one at a time, and takes a decision on each.
//
// A queue has `page` and `entriesIn` (see entries.js), `card(entry)`, `choices(entry)`, `empty` and
// `store(entry, value, {reason, author}, overruled)`, which may return a remark or throw a Conflict (see saving.js).
// `undo(entry, {author}, overruled)` takes that back. With `preview(entry, value)`, a choice is confirmed before it
// is stored. A `blind` queue's decisions cannot be changed once a verdict may have been seen.

import { controls, fill, h, notice, problem } from "assay/dom.js";
import { Conflict } from "assay/review/conflict.js";
import { entriesOf, isDecided } from "assay/review/entries.js";
import { leavable, listen } from "assay/review/keyboard.js";
import { save, saved } from "assay/review/saving.js";
import { authorField } from "assay/texts/author.js";
import { count, t } from "assay/words.js";

// A key pressed sooner than this after an entry was painted was not meant for it.
const GLANCE_MS = 200;
// A claim lasts a minute, and is renewed this often until the person has been away for IDLE_MS.
const RENEW_MS = 15_000;
const IDLE_MS = 180_000;

const glance = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, GLANCE_MS)));

export function desk(queue, { run, readOnly, memory, recount, reopen, signal }) {
  const entries = entriesOf(queue, { run, memory });
  const { given } = entries;
  const author = authorField();
  const reason = leavable(h("input", { name: "reason", maxlength: 1900 }));
  const card = h("div", { class: "card" });
  const buttons = h("div", { class: "buttons" });
  const proposal = h("div", { class: "proposal" });
  const [warning, status] = [h("p", { class: "warning", role: "alert" }), h("p", { class: "faint", role: "status" })];
  const why = h("label", {}, h("span", {}, h("kbd", {}, "R"), t(" Reason (optional)")), reason);
  const fields = controls(why, leavable(author.element));
  const bar = h("div", { class: "bar" }, warning, proposal, buttons);
  const element = h("div", { class: "desk" }, card, bar, fields, status);
  let [place, first, readySince, actions] = [0, 0, Infinity, new Map()];
  let [shown, showing, active] = [{}, Promise.resolve(), Date.now()];

  function block() {
    readySince = Infinity;
    element.removeAttribute("data-ready");
  }

  // Nothing can be pressed from the call until what `draw` made has been on screen for a glance.
  async function present(draw) {
    block();
    await draw();
    await glance();
    if (signal.aborted) return;
    readySince = performance.now();
    element.setAttribute("data-ready", place);
  }

  const guarded = (act) => (event) => {
    const early = event.timeStamp < readySince;
    fill(warning, early && t("Too soon: that press was not counted. Look, then press again."));
    if (!early) act(event);
  };

  function button(key, text, act, attributes = {}) {
    const press = guarded(act);
    if (!attributes.disabled) actions.set(key.toUpperCase(), press);
    return h("button", { onclick: press, "aria-keyshortcuts": key, ...attributes }, h("kbd", {}, key), " ", text);
  }

  const contested = () => fill(warning, t("Somebody else has this entry open now."));

  function show(next) {
    place = next;
    reason.value = "";
    fill(proposal);
    showing = present(async () => {
      shown = {};
      try {
        shown = await entries.at(place);
        const { entry, held } = shown;
        // Entries that were skipped before a reload may have been put in front of it.
        place = entry ? given.indexOf(entry) : given.length;
        if (shown.contested) contested();
        const chooseTyped = guarded((event) => choose(entry, event.target.value));
        fill(card, entry ? await queue.card(entry, chooseTyped) : end(held));
      } catch (error) {
        if (signal.aborted) return;
        shown.unreadable = true;
        fill(card, problem(error), h("button", { onclick: guarded(() => show(place)) }, t("Try again")));
      }
      offer(shown);
      if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
    });
    return showing;
  }

  // Keeps the claim on the entry, or waits for those that others hold.
  async function stay() {
    if (Date.now() - active > IDLE_MS || readySince === Infinity) return;
    const { entry, held } = shown;
    if (entry && !(await entries.renew(entry)) && shown.entry === entry) contested();
    if (held?.length) await Promise.all([show(place), recount()]);
  }

  function offer({ entry, unreadable }) {
    // R is never too soon, or the reason's letters would be taken for keys.
    actions = new Map(entry ? [["R", () => reason.focus()]] : []);
    reason.value ||= entry?.typed ?? "";
    fields.hidden = !entry || readOnly;
    const choice = ({ text, value, act }, number) => {
      const pressed = value !== undefined && entry.value === value;
      return button(`${number + 1}`, text, act ?? (() => choose(entry, value)), { "aria-pressed": `${pressed}` });
    };
    fill(
      buttons,
      entry && !unreadable && !readOnly && queue.choices(entry).map(choice),
      entry && button("S", t("Skip"), skip),
      given.length > 0 && button("B", t("Back"), () => show(place - 1), { disabled: place <= first }),
      !readOnly && given.length > 0 && button("U", t("Undo"), undo, { disabled: !lastDecided() }),
    );
  }

  function skip() {
    entries.skip(shown.entry);
    show(place + 1);
  }

  function end(held) {
    const skipped = given.filter((entry) => !isDecided(entry)).length;
    const again = () => {
      memory.set({});
      reopen().catch(complain);
    };
    const anyway = () => show(given.push(held[0]) - 1);
    return [
      held.length > 0 &&
        notice(
          t("Open with other people: {held}. One that they leave undecided comes here. ", { held: count(held.length) }),
          h("button", { onclick: guarded(anyway) }, t("Open one anyway")),
        ),
      skipped > 0 &&
        notice(
          t("That was the last one. Skipped: {skipped}. ", { skipped: count(skipped) }),
          h("button", { onclick: again }, t("Go through them")),
        ),
      !held.length && !skipped && notice(given.length ? t("That was the last one.") : queue.empty),
    ];
  }

  const complain = (error) => signal.aborted || fill(warning, error.message);

  function choose(entry, value) {
    if (!author.value()) {
      fill(warning, t("Not counted: give your name first, then Enter."));
      author.element.querySelector("input").focus();
    } else if (queue.preview) {
      present(() => propose(entry, value).catch(complain));
    } else {
      decide(entry, value);
    }
  }

  async function propose(entry, value) {
    fill(proposal);
    actions.delete("ENTER");
    await saved();
    const effect = await queue.preview(entry, value);
    const confirm = button("Enter", t("Confirm"), () => decide(entry, value));
    fill(proposal, notice(effect, " ", confirm));
    confirm.focus();
  }

  const summaryOf = (entry, what) => `${what} · ${entry.question.slice(0, 60)}`;

  function decide(entry, value) {
    const grounds = { reason: reason.value.trim(), author: author.value() };
    const chosen = queue.choices(entry).find((choice) => choice.value === value)?.text ?? value;
    Object.assign(entry, { typed: grounds.reason, decided: performance.now() });
    record(entry, value, summaryOf(entry, chosen), (overruled) => queue.store(entry, value, grounds, overruled));
    show(place + 1);
  }

  const lastDecided = () =>
    given
      .slice(first)
      .filter(({ value }) => value != null)
      .sort((a, b) => b.decided - a.decided)[0];

  function undo() {
    const entry = lastDecided();
    if (!entry) return;
    // A decision that met somebody else's was never stored, and theirs must stay.
    const store = async (overruled) =>
      overruled || !entry.refused ? queue.undo(entry, { author: author.value() }, overruled) : null;
    record(entry, undefined, summaryOf(entry, t("Undo")), store);
    show(given.indexOf(entry));
  }

  // An entry's `value` is undefined while it is undecided, and null if somebody else's decision was kept.
  function record(entry, value, summary, store) {
    entry.value = value;
    entries.decide(entry);
    fill(status, t("Saving…"));
    save({
      id: JSON.stringify([queue.scope, entry.id]),
      summary,
      async store(overruled) {
        const remark = await store(overruled).catch((error) => {
          entry.refused = error instanceof Conflict;
          if (entry.refused && queue.blind) seal();
          throw error;
        });
        Object.assign(entry, { stored: value, refused: false });
        fill(status, t("Saved: "), summary, remark && [" ", h("b", {}, remark)]);
        recount();
      },
      onfail: () => fill(status),
      onkeep() {
        entry.value = entry.stored = null;
        recount();
        refresh();
      },
      ongiveup() {
        entry.value = entry.stored;
        // By now this desk may have made way for another.
        dispatchEvent(new Event("assay-given-up"));
      },
    });
  }

  // Earlier decisions can no longer be reached.
  function seal() {
    first = given.findLastIndex(isDecided) + 1;
    refresh();
  }

  // Two entries must never be drawn at once, so it waits for one that is on its way.
  async function refresh() {
    await showing;
    if (readySince === Infinity) return;
    if (place < first) show(first);
    else offer(shown);
  }

  signal.addEventListener("abort", block);
  listen((key, event) => actions.has(key) && (actions.get(key)(event), true), signal);
  for (const type of ["keydown", "pointermove", "pointerdown", "wheel"]) {
    addEventListener(type, () => (active = Date.now()), { signal, passive: true });
  }
  const timer = setInterval(() => (signal.aborted ? clearInterval(timer) : stay()), RENEW_MS);
  return { element, begin: () => show(entries.start), seal };
}
