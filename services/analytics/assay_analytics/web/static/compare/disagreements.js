// The answers on which two judges differ, with both reasons.

import { href, remember } from "assay/address.js";
import { call } from "assay/api.js";
import { paged, verdictLine } from "assay/compare/parts.js";
import { fill, h, section, select } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { rich } from "assay/texts/rich.js";
import { count, modelName, t } from "assay/words.js";

const PAGE_SIZE = 10;

function listing({ run, grading, against }, kind, signal) {
  async function row(one) {
    const address = href("answer", { run, grading, model: one.model, item: one.item_id, repeat: one.repeat });
    const [asked, reply] = await Promise.all([
      question(one, signal),
      rich(one.reply, { extracted: one.verdict.extracted, signal }),
    ]);
    return h(
      "article",
      {},
      h("h3", {}, h("a", { href: address }, `${one.item_id} · ${modelName(one)}`)),
      asked,
      h("div", { class: "reply", tabindex: 0 }, reply),
      h("div", { class: "beside" }, verdictLine(grading, one.verdict), verdictLine(against, one.against_verdict)),
    );
  }
  async function load(page_token) {
    const page = await call(
      "ListDisagreements",
      { run, grading, against, kind, page_size: PAGE_SIZE, page_token },
      signal,
    );
    const total = h("p", { class: "faint total" }, t("In all: {total}.", { total: count(page.total) }));
    const rows = await Promise.all(page.disagreements.map(row));
    return { rows: rows.length ? [total, ...rows] : [], token: page.next_page_token };
  }
  return paged(load, t("There are none."), signal);
}

export async function disagreementsSection(sides, kind, signal) {
  const list = h("div", {}, await listing(sides, kind, signal));
  async function choose(chosen) {
    remember({ kind: (kind = chosen) });
    const made = await listing(sides, chosen, signal);
    if (kind === chosen) fill(list, made);
  }
  const kinds = [
    ["", t("Both settled, and one says correct")],
    ["false_pass", t("Correct only to “{grading}”", { grading: sides.grading })],
    ["false_fail", t("Correct only to “{against}”", { against: sides.against })],
    ["attempt", t("Incorrect against not attempted")],
    ["unsettled", t("Unsettled on one side")],
  ];
  const review = h("a", { href: href("review", { ...sides, queue: "disagreements" }) }, t("Review queues"));
  return section(
    "differences",
    t("Where they differ"),
    h(
      "div",
      { class: "controls" },
      select(t("Kind"), kinds, kind, choose),
      sides.against !== "labels" && review,
    ),
    list,
  );
}
