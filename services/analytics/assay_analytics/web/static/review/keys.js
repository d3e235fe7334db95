// The queue of suspected wrong keys.

import { href } from "assay/address.js";
import { call } from "assay/api.js";
import { controls, faint, fill, h, link, numeric, table } from "assay/dom.js";
import { isAbout, notesList } from "assay/notes.js";
import { half, pendingRemark } from "assay/review/answer.js";
import { leavable } from "assay/review/keyboard.js";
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
  t(
    "Overrides mend only the answers that this grading has now. To mend the item, correct its key in the items' " +
      "file (by the option's text, if the run shuffles them) and repeat the command that made the run: the replies " +
      "are judged again, and no model is asked again.",
  );

function effect(key, { to_correct, to_incorrect, confirmed, kept, unread }) {
  const [up, down, same] = [to_correct, to_incorrect, confirmed].map(count);
  return [
    h("b", {}, key ? t("With the key {key}: ", { key }) : t("The key stands: ")),
    t("{up} become correct, {down} become incorrect, {same} unchanged.", { up, down, same }),
    kept > 0 && t(" Left as a person decided: {kept}.", { kept: count(kept) }),
    unread > 0 && t(" Left, as no choice was read: {unread}.", { unread: count(unread) }),
  ];
}

export function keysQueue({ run, grading, signal }) {
  const notes = h("div");
  const request = (item, key) => ({ run, grading, item_id: item.item_id, key });
  let other;
  let checked = 0;
  return {
    scope: [run, grading, "keys"],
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
      const about = `${typeName(item.type)} · ${item.theme} · ${item.item_id}`;
      const typed = item.value === item.suspected_key.favoured ? "" : item.value;
      other = leavable(
        h("input", { name: "key", size: 8, maxlength: 200, value: typed }),
        (event) => other.value.trim() && chooseTyped(event),
      );
      const replies = h("p", {}, link(t("Read the replies"), href("answers", { run, grading, item: item.item_id })));
      const how = item.options?.length ? t("Another key: letters, then Enter") : t("Another key: its text, then Enter");
      const another = item.type === "choice" && controls(h("label", {}, how, other));
      return [
        half(t("Question"), about, await question(item, signal)),
        half(t("Evidence"), null, evidence(item), h("p", {}, caution()), replies, another),
      ];
    },
    choices: ({ type, reference, suspected_key: { favoured } }) => [
      { value: "", text: t("{reference} is right", { reference }) },
      { value: favoured, text: t("It should be {favoured}", { favoured }) },
      ...(type === "choice" ? [{ text: t("Another key"), act: () => other.focus() }] : []),
    ],
    preview: async (item, key) =>
      effect(key, await call("ReviewKey", { ...request(item, key), dry_run: true }, signal)),
    async store(item, key, grounds) {
      const remark = pendingRemark(await call("ReviewKey", { ...request(item, key), ...grounds }));
      return (
        remark ?? (key ? t("Correct {item_id} in the file too.", { item_id: item.item_id }) : null)
      );
    },
  };
}
