// A page of answers as a table, and the links to the other pages.

import { answerHref, answerKey, changed } from "assay/address.js";
import { filterName } from "assay/answers/filters.js";
import { faintText, h } from "assay/dom.js";
import { briefCheck, passedText, scoreText } from "assay/texts/checks.js";
import { modelLabel } from "assay/texts/model.js";
import { decidedBy, outcomeBadge } from "assay/texts/outcome.js";
import { rich } from "assay/texts/rich.js";
import { count, fixed, NONE, percent, t } from "assay/words.js";

export const PAGE_SIZE = 50;
const MOST_CHECKS = 6;

export const pageNumber = (parameters) =>
  /^[1-9]\d{0,11}$/.test(parameters.get("page")) ? +parameters.get("page") : 1;

export const pageRequest = (parameters) => ({
  page_size: PAGE_SIZE,
  skip: (pageNumber(parameters) - 1) * PAGE_SIZE,
  brief: true,
});

// A page as `answer/stepping.js` takes it.
export function numberedPage(parameters, answers, total) {
  const number = pageNumber(parameters);
  const [before, after] = [number > 1 && [number - 1], number * PAGE_SIZE < total && [number + 1]];
  return { answers, before, after, skipped: (number - 1) * PAGE_SIZE, total };
}

export function pager(number, pages) {
  const step = (to, text, rel) =>
    to >= 1 && to <= pages && to !== number
      ? h("a", { href: changed({ page: to === 1 ? null : to }), rel }, text)
      : faintText(text);
  return h(
    "nav",
    { class: "pager", "aria-label": t("Pages") },
    step(1, t("First")),
    step(Math.min(number - 1, pages), t("‹ Previous"), "prev"),
    h("span", {}, `${count(number)} / ${count(pages)}`),
    step(number + 1, t("Next ›"), "next"),
    step(pages, t("Last")),
  );
}

const heads = (sampled) => ({
  model: filterName("model"),
  question: filterName("item"),
  extracted: t("Extracted"),
  reference: t("Reference"),
  verdict: filterName("outcome"),
  ...(sampled && { weight: t("Weight") }),
});

export function listing(rows, sampled) {
  const head = ([name, text]) => h("th", { scope: "col", class: `of-${name}` }, text);
  return h("table", {}, h("thead", {}, h("tr", {}, Object.entries(heads(sampled)).map(head))), h("tbody", {}, rows));
}

export async function row(answer, about, sampled, signal, origin = null) {
  const texts = [answer.question.replace(/\s+/g, " "), answer.extracted ?? NONE, answer.reference];
  const [question, extracted, reference] = await Promise.all(texts.map((text) => rich(text, { signal })));
  const stated = answer.confidence != null && `${filterName("confidence")} ${percent(answer.confidence)}`;
  const decider = answer.decided_by && decidedBy(answer);
  const small = (text) => text && h("small", { class: "faint" }, text);
  const checks = [answer.checks.slice(0, MOST_CHECKS).map(briefCheck), answer.checks.length > MOST_CHECKS && "…"];
  const cells = {
    model: [modelLabel(answer), small(origin)],
    question: h("a", { href: answerHref(about, answer) }, h("span", { class: "id" }, answer.item_id), question),
    extracted: [passedText(answer) || extracted, small(stated)],
    reference: [reference, checks],
    verdict: [outcomeBadge(answer.outcome, answer.cut_by_provider), small(scoreText(answer)), small(decider)],
    weight: fixed(answer.weight),
  };
  const cell = ([name, text]) => h("td", { class: `of-${name}`, "data-label": text }, cells[name]);
  return h("tr", { "data-key": answerKey(about.run, answer) }, Object.entries(heads(sampled)).map(cell));
}
