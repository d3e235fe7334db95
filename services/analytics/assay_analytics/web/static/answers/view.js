// The answers that match the address's filters, a page at a time.

import { chips, filterOf } from "assay/answers/filters.js";
import { listing, numberedPage, pager, PAGE_SIZE, pageNumber, pageRequest, row } from "assay/answers/listing.js";
import { picker } from "assay/answers/picker.js";
import { call } from "assay/api.js";
import { faint, fill, h, notice } from "assay/dom.js";
import { count, inContext, plural, t } from "assay/words.js";

const aboutOf = (parameters) => ({ run: parameters.get("run"), grading: parameters.get("grading") });

const listAnswers = (parameters, signal) =>
  call("ListAnswers", { ...aboutOf(parameters), ...pageRequest(parameters), filter: filterOf(parameters) }, signal);

export async function listPage(parameters, signal) {
  const { answers, total } = await listAnswers(parameters, signal);
  return numberedPage(parameters, answers.map((answer) => [aboutOf(parameters), answer]), total);
}

export async function render(root, parameters, signal) {
  const about = aboutOf(parameters);
  const number = pageNumber(parameters);
  const { run } = await call("GetRun", { run: about.run }, signal);
  // These come first, so that a filter that the server refuses can be removed.
  fill(root, h("h1", {}, inContext("page", "Answers")), picker(run, parameters, signal), chips(parameters));
  const page = await listAnswers(parameters, signal);
  const listed = (answer, at) => row(answer, { ...about, list: location.hash, at }, page.sampled, signal);
  const rows = await Promise.all(page.answers.map(listed));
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
