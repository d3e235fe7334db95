// Pieces that the comparisons and the review queues share.

import { call } from "assay/api.js";
import { fill, h, numeric, problem } from "assay/dom.js";
import { note } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { outcomeBadge } from "assay/texts/outcome.js";
import { deciderName, points, t } from "assay/words.js";

export const figures = (...texts) => texts.map(numeric);
export const signed = (share) => (share > 0 ? `+${points(share)}` : points(share));

export const notesList = (notes) =>
  notes.length > 0 &&
  h(
    "ul",
    { class: "faint" },
    notes.map((text) => h("li", {}, note(text))),
  );

// A scored answer comes without its item's options.
export async function withOptions(about, scored, signal) {
  if (scored.type !== "choice") return scored;
  const answer = { ...about, model: scored.model, item_id: scored.item_id, repeat: scored.repeat };
  return { ...scored, options: (await call("GetAnswer", { answer }, signal)).item.options };
}

export function verdictLine(name, { outcome, decided_by, author, reason }) {
  const who = [decided_by && deciderName(decided_by), author].filter(Boolean).join(" · ");
  return h(
    "div",
    { class: "verdict-line" },
    h(
      "div",
      {},
      name && [h("b", {}, name), " "],
      outcomeBadge(outcome),
      who && h("span", { class: "faint" }, ` ${who}`),
    ),
    reason && h("div", { class: "text faint" }, author ? reason : note(reason)),
  );
}

// Takes the response of GetAudit, with its tables.
export function agreementTable({ audit, tables }) {
  const { reason } = audit.overall;
  return h("div", { class: "agreement" }, drawTable(tables.agreement, audit), reason && notesList([reason]));
}

// One page at a time. `load(token)` gives {rows, token}.
export async function paged(load, empty, signal) {
  const element = h("div", { class: "paged" });
  async function turn(tokens) {
    element.inert = true;
    let page = { rows: [] };
    try {
      page = await load(tokens.at(-1));
    } catch (error) {
      if (signal.aborted) return;
      page.rows = [problem(error)];
    }
    const step = (text, to, disabled) => h("button", { disabled, onclick: () => turn(to).then(arrive) }, text);
    const steps = [
      step(t("Previous"), tokens.slice(0, -1), tokens.length === 1),
      h("span", {}, t("Page {tokens}", { tokens: tokens.length })),
      step(t("Next"), [...tokens, page.token], !page.token),
    ];
    fill(
      element,
      page.rows.length ? page.rows : h("p", { class: "faint" }, empty),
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
