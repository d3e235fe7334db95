// The queue of suspected wrong keys, and the way back from a decision on a key.

import { href, redraw } from "assay/address.js";
import { call } from "assay/api.js";
import { controls, faint, fill, h, link, notice, numeric, showProblem, table } from "assay/dom.js";
import { isAbout, note, notesList } from "assay/notes.js";
import { half } from "assay/review/answer.js";
import { Conflict } from "assay/review/conflict.js";
import { leavable } from "assay/review/keyboard.js";
import { save, saved } from "assay/review/saving.js";
import { authorField } from "assay/texts/author.js";
import { question } from "assay/texts/question.js";
import { count, inContext, percent, t, typeName } from "assay/words.js";

function evidence({ reference, suspected_key: vote }) {
  const row = (answer, models, share) => [answer, `${count(models)} / ${count(vote.voting_models)}`, percent(share)];
  const heads = [t("Answer"), numeric(inContext("count", "Models")), numeric(t("Weighted vote"))];
  return table(heads, [
    row(t("{reference} (the key)", { reference }), vote.key_models, vote.key_share),
    row(t("{favoured} (favoured)", { favoured: vote.favoured }), vote.favoured_models, vote.favoured_share),
  ]);
}

const caution = () =>
  t(
    "This is weak evidence. Stronger models weigh more in the vote, but they often share a mistake, and many " +
      "suspected keys are right. Work the item out before you change it.",
  );

const remedy = () =>
  t("A corrected key holds in every grading of this run. For other runs, correct it in the items' file too.");

function effect(key, { to_correct, to_incorrect, confirmed, unread, lapsed, notices }) {
  const [up, down, same] = [to_correct, to_incorrect, confirmed].map(count);
  return [
    h("b", {}, key ? t("With the key {key}: ", { key }) : t("The key stands: ")),
    t("{up} become correct, {down} become incorrect, {same} unchanged.", { up, down, same }),
    unread > 0 && t(" Undecided, as no choice was read: {unread}.", { unread: count(unread) }),
    lapsed > 0 && t(" Labels and overrides that no longer count: {lapsed}.", { lapsed: count(lapsed) }),
    notices.map((text) => [" ", note(text)]),
  ];
}

// Gives a ReviewKeyResponse back, unless somebody else decided first.
function unopposed(done) {
  if (!done.conflict) return done;
  const said = t("the key is {reference}", { reference: done.reference });
  throw new Conflict({ said, ...done.key_review, seen: done.conflict.seen });
}

// On an answer's page. `item` is an Item that has a `key_review`.
export function keyUndo({ run, grading }, { id: item_id, key_review: review }, signal) {
  const request = { run, grading, item_id, undo: true };
  const summary = t("Undo the decision on the key");
  const proposal = h("div");
  async function propose() {
    await saved();
    const effects = await call("ReviewKey", { ...request, dry_run: true }, signal).catch((error) => {
      showProblem(proposal, signal)(error);
    });
    if (!effects) return;
    // What is undone must be what the page shows.
    if (JSON.stringify(effects.key_review) !== JSON.stringify(review)) return redraw();
    const author = authorField().value();
    async function store(overruled) {
      unopposed(await call("ReviewKey", { ...request, author, seen: overruled?.theirs.seen ?? effects.seen }));
      if (!signal.aborted) redraw();
    }
    const onkeep = () => signal.aborted || redraw();
    const onclick = () => save({ id: JSON.stringify(request), summary: `${summary} · ${item_id}`, store, onkeep });
    fill(proposal, notice(effect(review.original.join(" | "), effects), " ", h("button", { onclick }, t("Confirm"))));
  }
  return h("div", { class: "key-undo" }, h("button", { onclick: propose }, summary), proposal);
}

export function keysQueue({ run, grading, readOnly, signal }) {
  const notes = h("div");
  const request = (item, fields) => ({ run, grading, item_id: item.item_id, ...fields });
  let other;
  let checked = 0;
  async function send(item, fields, overruled) {
    const done = await call("ReviewKey", request(item, { ...fields, seen: overruled?.theirs.seen ?? item.seen }));
    item.now = { reference: done.reference, key_review: done.key_review };
    item.seen = unopposed(done).seen;
  }
  return {
    scope: [run, "keys"],
    about: t("Items on which the strong models agree on an answer other than the key."),
    get empty() {
      return checked
        ? t("No suspected key is left. Keys that could be checked: {checked}.", { checked: count(checked) })
        : t("No key could be checked.");
    },
    below: () => [faint(remedy()), notes],
    async page(paging) {
      const page = await call("ListItemHealth", { run, grading, unreviewed: true, ...paging }, signal);
      checked = page.keys_checked;
      fill(notes, notesList(page.notes.filter(isAbout("keys"))));
      return page;
    },
    entriesIn: ({ items }) => items.map((item) => ({ ...item, id: item.item_id })),
    async card(item, chooseTyped) {
      // A decision on this key may be under way.
      await saved();
      const about = `${typeName(item.type)} · ${item.theme} · ${item.item_id}`;
      const typed = [item.reference, item.suspected_key.favoured].includes(item.value) ? "" : item.value;
      other = leavable(
        h("input", { name: "key", size: 8, maxlength: 200, value: typed }),
        (event) => other.value.trim() && chooseTyped(event),
      );
      const replies = h("p", {}, link(t("Read the replies"), href("answers", { run, grading, item: item.item_id })));
      const how = item.options?.length ? t("Another key: letters, then Enter") : t("Another key: its text, then Enter");
      const another = item.type === "choice" && !readOnly && controls(h("label", {}, how, other));
      return [
        half(t("Question"), about, await question({ ...item, ...item.now }, signal)),
        half(t("Evidence"), null, evidence(item), h("p", {}, caution()), replies, another),
      ];
    },
    choices: ({ type, reference, suspected_key: { favoured } }) => [
      { value: reference, text: t("{reference} is right", { reference }) },
      { value: favoured, text: t("It should be {favoured}", { favoured }) },
      ...(type === "choice" ? [{ text: t("Another key"), act: () => other.focus() }] : []),
    ],
    async preview(item, key) {
      const effects = await call("ReviewKey", request(item, { key, dry_run: true }), signal);
      return effect(key === effects.reference ? "" : key, effects);
    },
    store: (item, key, grounds, overruled) => send(item, { key, ...grounds }, overruled),
    undo: (item, { author }, overruled) => send(item, { undo: true, author }, overruled),
  };
}
