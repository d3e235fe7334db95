// The list that ends a comparison: a menu of the kinds of difference, and the chosen kind a page at a time.

import { remember } from "assay/address.js";
import { controls, faint, fill, h, problem, section, select } from "assay/dom.js";
import { rich } from "assay/texts/rich.js";
import { t } from "assay/words.js";

export const PAGE_SIZE = 10;

export async function replyBox(text, places, signal, type) {
  return h("div", { class: "reply", tabindex: 0 }, await rich(text, { places, type, signal }));
}

// `load(kind, token)` gives a page as {rows, token}. The address keeps the chosen kind as `parameter`.
export async function differencesSection({ label, parameter, kinds, chosen, load, empty, beside }, signal) {
  const listing = (kind) => paged((token) => load(kind, token), empty, signal);
  const list = h("div", {}, await listing(chosen));
  async function choose(kind) {
    remember({ [parameter]: (chosen = kind) });
    const made = await listing(kind);
    if (kind === chosen) fill(list, made);
  }
  return section("differences", t("Where they differ"), controls(select(label, kinds, chosen, choose), beside), list);
}

async function paged(load, empty, signal) {
  const element = h("div", { class: "paged" });
  async function turn(tokens) {
    element.inert = true;
    const page = await load(tokens.at(-1)).catch((error) => ({ rows: [problem(error)] }));
    if (signal.aborted) return;
    const step = (text, to, disabled) => h("button", { disabled, onclick: () => turn(to).then(arrive) }, text);
    const steps = [
      step(t("Previous"), tokens.slice(0, -1), tokens.length === 1),
      h("span", {}, t("Page {tokens}", { tokens: tokens.length })),
      step(t("Next"), [...tokens, page.token], !page.token),
    ];
    fill(
      element,
      page.rows.length ? page.rows : faint(empty),
      (tokens.length > 1 || Boolean(page.token)) && h("div", { class: "controls steps" }, steps),
    );
    element.inert = false;
  }
  function arrive() {
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }
  await turn([""]);
  return element;
}
