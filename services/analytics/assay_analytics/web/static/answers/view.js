// The answers that match the address's filters, a page at a time.

import { answerHref, changed } from "assay/address.js";
import { chips, filterName, filterOf } from "assay/answers/filters.js";
import { picker } from "assay/answers/picker.js";
import { call } from "assay/api.js";
import { faint, faintText, fill, h, notice } from "assay/dom.js";
import { briefCheck, passedText, scoreText } from "assay/texts/checks.js";
import { modelLabel } from "assay/texts/model.js";
import { decidedBy, outcomeBadge } from "assay/texts/outcome.js";
import { rich } from "assay/texts/rich.js";
import { count, fixed, inContext, NONE, percent, plural, t } from "assay/words.js";

const [PAGE_SIZE, MOST_CHECKS] = [50, 6];

export async function render(root, parameters, signal) {
  const about = { run: parameters.get("run"), grading: parameters.get("grading") };
  const number = /^[1-9]\d{0,11}$/.test(parameters.get("page")) ? +parameters.get("page") : 1;
  const { run } = await call("GetRun", { run: about.run }, signal);
  // These come first, so that a filter that the server refuses can be removed.
  fill(root, h("h1", {}, inContext("page", "Answers")), picker(run, parameters, signal), chips(parameters));
  const place = { page_size: PAGE_SIZE, skip: (number - 1) * PAGE_SIZE, brief: true };
  const page = await call("ListAnswers", { ...about, ...place, filter: filterOf(parameters) }, signal);
  const rows = await Promise.all(page.answers.map((answer) => row(answer, about, page.sampled, signal)));
  const pages = Math.ceil(page.total / PAGE_SIZE);
  const paged = () => (pages > 1 || number > 1) && pager(number, pages);
  const nothing = page.total ? t("This page has no answers.") : t("No answer with a verdict matches.");
  const list = rows.length ? listing(rows, page.sampled) : faint(nothing);
  const top = h("div", { class: "summary" }, summary(page), paged());
  root.append(h("div", {}, top, weights(page), list, rows.length > 10 && paged()));
}

function summary({ total, items, pending, outside_sample: outside }) {
  const counted = total - outside;
  return h(
    "p",
    {},
    h("b", { class: "total" }, count(counted)),
    plural(" answer", " answers", counted),
    outside > 0 && t(", and {outside} outside the sample,", { outside: count(outside) }),
    t(" to "),
    h("b", { class: "items" }, count(items)),
    plural(" item.", " items.", items),
    pending > 0 &&
      t(" Not listed, as they have no verdict yet: {pending} of these models and items.", { pending: count(pending) }),
  );
}

function weights({ sampled }) {
  return sampled && notice(t(
    "This run is sampled. Each answer stands for as many as its weight, so counting rows gives no score.",
  ));
}

function pager(number, pages) {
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

function listing(rows, sampled) {
  const head = ([name, text]) => h("th", { scope: "col", class: `of-${name}` }, text);
  return h("table", {}, h("thead", {}, h("tr", {}, Object.entries(heads(sampled)).map(head))), h("tbody", {}, rows));
}

async function row(answer, about, sampled, signal) {
  const texts = [answer.question.replace(/\s+/g, " "), answer.extracted ?? NONE, answer.reference];
  const [question, extracted, reference] = await Promise.all(texts.map((text) => rich(text, { signal })));
  const stated = answer.confidence != null && `${filterName("confidence")} ${percent(answer.confidence)}`;
  const decider = answer.decided_by && decidedBy(answer);
  const small = (text) => text && h("small", { class: "faint" }, text);
  const checks = [answer.checks.slice(0, MOST_CHECKS).map(briefCheck), answer.checks.length > MOST_CHECKS && "…"];
  const cells = {
    model: modelLabel(answer),
    question: h("a", { href: answerHref(about, answer) }, h("span", { class: "id" }, answer.item_id), question),
    extracted: [passedText(answer) || extracted, small(stated)],
    reference: [reference, checks],
    verdict: [outcomeBadge(answer.outcome, answer.cut_by_provider), small(scoreText(answer)), small(decider)],
    weight: fixed(answer.weight),
  };
  const cell = ([name, text]) => h("td", { class: `of-${name}`, "data-label": text }, cells[name]);
  return h("tr", {}, Object.entries(heads(sampled)).map(cell));
}
