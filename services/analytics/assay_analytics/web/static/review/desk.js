// Shows a queue's entries one at a time, and takes a decision on each.
//
// A queue has `page` and `entriesIn` (see entries.js), `card(entry)`, `choices(entry)`, `empty` and
// `store(entry, value, {reason, author})`, which may return a remark. With `preview(entry, value)`, a choice is
// confirmed before it is stored.

import { controls, fill, h, notice, problem } from "assay/dom.js";
import { entriesOf } from "assay/review/entries.js";
import { leavable, listen } from "assay/review/keyboard.js";
import { save, saved } from "assay/review/saving.js";
import { authorField } from "assay/texts/author.js";
import { count, t } from "assay/words.js";

// A key pressed sooner than this after an entry was painted was not meant for it.
const GLANCE_MS = 200;

const glance = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, GLANCE_MS)));

export function desk(queue, { done, reopen, signal }) {
  const entries = entriesOf(queue);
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

  // Nothing can be pressed from the call until what `draw` made has been on screen for a glance.
  async function present(draw) {
    readySince = Infinity;
    element.removeAttribute("data-ready");
    await draw();
    await glance();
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

  function show(next) {
    place = next;
    reason.value = "";
    fill(proposal);
    return present(async () => {
      let entry;
      let readable = true;
      try {
        entry = await entries.at(place);
        const chooseTyped = guarded((event) => choose(entry, event.target.value));
        fill(card, entry ? await queue.card(entry, chooseTyped) : end());
      } catch (error) {
        if (signal.aborted) return;
        readable = false;
        fill(card, problem(error), h("button", { onclick: guarded(() => show(place)) }, t("Try again")));
      }
      offer(entry, readable);
      if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
    });
  }

  function offer(entry, readable) {
    // R is never too soon, or the reason's letters would be taken for keys.
    actions = new Map(entry ? [["R", () => reason.focus()]] : []);
    reason.value ||= entry?.typed ?? "";
    fields.hidden = !entry;
    const choice = ({ text, value, act }, number) => {
      const pressed = value !== undefined && entry.value === value;
      return button(`${number + 1}`, text, act ?? (() => choose(entry, value)), { "aria-pressed": `${pressed}` });
    };
    fill(
      buttons,
      entry && readable && queue.choices(entry).map(choice),
      entry && button("S", t("Skip"), () => show(place + 1)),
      entries.loaded.length > 0 &&
        button("B", t("Back"), () => show(place - 1), { disabled: place <= first }),
    );
  }

  function end() {
    const skipped = entries.loaded.filter((entry) => entry.value === undefined).length;
    if (!entries.loaded.length) return notice(queue.empty);
    if (!skipped) return notice(t("That was the last one."));
    return notice(
      t("That was the last one. Skipped: {skipped}. ", { skipped: count(skipped) }),
      h("button", { onclick: () => reopen().catch(complain) }, t("Go through them")),
    );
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

  function decide(entry, value) {
    const grounds = { reason: reason.value.trim(), author: author.value() };
    const chosen = queue.choices(entry).find((choice) => choice.value === value)?.text ?? value;
    const summary = `${chosen} · ${entry.question.slice(0, 60)}`;
    Object.assign(entry, { value, typed: grounds.reason });
    fill(status, t("Saving…"));
    save({
      id: JSON.stringify([queue.scope, entry.id]),
      summary,
      async store() {
        const remark = await queue.store(entry, value, grounds);
        if (!entry.stored) done();
        entry.stored = true;
        fill(status, t("Saved: "), summary, remark && [" ", h("b", {}, remark)]);
      },
      onfail: () => fill(status),
    });
    show(place + 1);
  }

  listen((key, event) => actions.has(key) && (actions.get(key)(event), true), signal);
  return {
    element,
    begin: () => show(0),
    // Earlier decisions can no longer be reached.
    seal() {
      first = Math.max(place, entries.loaded.findLastIndex((entry) => entry.value !== undefined) + 1);
      return readySince < Infinity && show(first);
    },
  };
}
