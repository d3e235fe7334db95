// The list that ends a comparison: a menu of the kinds of difference, and the chosen kind a page at a time.

import { current, remember } from "assay/address.js";
import { controls, faint, fill, h, problem, section, select } from "assay/dom.js";
import { t } from "assay/words.js";

export const PAGE_SIZE = 10;

// The address keeps the tokens that led to a page as `page`. This gives the page as `answer/stepping.js` takes it.
export function tokenPage(tokens, answers, next) {
  return { answers, before: tokens.length > 0 && tokens.slice(0, -1), after: Boolean(next) && [...tokens, next] };
}

// `load(kind, tokens)` gives a page as {rows, token}. The address keeps the chosen kind as `parameter`.
export async function differencesSection({ label, parameter, kinds, chosen, load, empty, beside }, signal) {
  const listing = (kind, tokens) => paged((tokens) => load(kind, tokens), tokens, empty, signal);
  const list = h("div", {}, await listing(chosen, current().parameters.getAll("page")));
  async function choose(kind) {
    remember({ [parameter]: (chosen = kind), page: null });
    const made = await listing(kind, []);
    if (kind === chosen) fill(list, made);
  }
  return section("differences", t("Where they differ"), controls(select(label, kinds, chosen, choose), beside), list);
}

async function paged(load, first, empty, signal) {
  const element = h("div", { class: "paged" });
  async function turn(tokens) {
    element.inert = true;
    const page = await load(tokens).catch((error) => ({ rows: [problem(error)] }));
    if (signal.aborted) return;
    const { before, after } = tokenPage(tokens, [], page.token);
    function step(text, to) {
      const onclick = () => {
        remember({ page: to });
        turn(to).then(arrive);
      };
      return h("button", { disabled: !to, onclick }, text);
    }
    const number = h("span", {}, t("Page {tokens}", { tokens: tokens.length + 1 }));
    const steps = [step(t("Previous"), before), number, step(t("Next"), after)];
    fill(
      element,
      page.rows.length ? page.rows : faint(empty),
      (before || after) && h("div", { class: "controls steps" }, steps),
    );
    element.inert = false;
  }
  function arrive() {
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    element.scrollIntoView();
  }
  await turn(first);
  return element;
}
