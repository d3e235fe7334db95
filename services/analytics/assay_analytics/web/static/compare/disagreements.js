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
    const total = h("p", { class: "faint total" }, t(`In all: ${count(page.total)}.`, `共 ${count(page.total)} 条。`));
    const rows = await Promise.all(page.disagreements.map(row));
    return { rows: rows.length ? [total, ...rows] : [], token: page.next_page_token };
  }
  return paged(load, t("There are none.", "没有这样的回答。"), signal);
}

export async function disagreementsSection(sides, kind, signal) {
  const list = h("div", {}, await listing(sides, kind, signal));
  async function choose(chosen) {
    remember({ kind: (kind = chosen) });
    const made = await listing(sides, chosen, signal);
    if (kind === chosen) fill(list, made);
  }
  const kinds = [
    ["", t("Both settled, and one says correct", "双方均有定论，仅一方判对")],
    ["false_pass", t(`Correct only to “${sides.grading}”`, `仅“${sides.grading}”判为正确`)],
    ["false_fail", t(`Correct only to “${sides.against}”`, `仅“${sides.against}”判为正确`)],
    ["attempt", t("Incorrect against not attempted", "错误与未作答之别")],
    ["unsettled", t("Unsettled on one side", "一方尚无定论")],
  ];
  const review = h("a", { href: href("review", { ...sides, queue: "disagreements" }) }, t("Review queues", "复核队列"));
  return section(
    "differences",
    t("Where they differ", "分歧之处"),
    h(
      "div",
      { class: "controls" },
      select(t("Kind", "类别"), kinds, kind, choose),
      sides.against !== "labels" && review,
    ),
    list,
  );
}
