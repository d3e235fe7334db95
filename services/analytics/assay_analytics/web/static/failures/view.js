// The wrong answers behind a board's cells, a page at a time.

import { changed, go } from "assay/address.js";
import { listing, numberedPage, pager, PAGE_SIZE, pageNumber, pageRequest, row } from "assay/answers/listing.js";
import { call } from "assay/api.js";
import { controls, faint, fill, h, notice, select } from "assay/dom.js";
import { count, orNone, plural, t } from "assay/words.js";

const filters = () => ({ model: t("Model"), suite: t("Suite"), theme: t("Theme") });

// An empty theme is a value too, so a choice is known by its place.
function filter(name, label, counts, chosen) {
  const names = [...new Set([...counts.map((one) => one.name), ...chosen])];
  const text = (value, at) => {
    const { failures, settled } = counts[at] ?? {};
    const share = { name: orNone(value), failures: count(failures), settled: count(settled) };
    return settled ? t("{name} ({failures} of {settled})", share) : orNone(value);
  };
  const choices = [[-1, t("All")], ...names.map((value, at) => [at, text(value, at)])];
  const choose = (at) => go(changed({ [name]: names[at] ?? null, page: null }));
  return h("div", { class: "slot" }, select(label, choices, names.indexOf(chosen[0]), choose));
}

const aboutOf = ({ run, grading }) => ({ run, grading });
const chosenIn = (parameters, name) => parameters.getAll(name).slice(0, 1);

function listFailures(parameters, more, signal) {
  const wanted = Object.fromEntries(Object.keys(filters()).map((name) => [`${name}s`, chosenIn(parameters, name)]));
  return call("ListFailures", { board: parameters.get("board"), brief: true, ...wanted, ...more }, signal);
}

export async function listPage(parameters, signal) {
  const { failures, total } = await listFailures(parameters, pageRequest(parameters), signal);
  return numberedPage(parameters, failures.map(({ answer }) => [aboutOf(answer), answer]), total);
}

export async function render(root, parameters, signal) {
  const number = pageNumber(parameters);
  const chosen = (name) => chosenIn(parameters, name);
  const ask = (more) => listFailures(parameters, more, signal);
  const choices = (counts) =>
    Object.entries(filters()).map(([name, label], at) => filter(name, label, counts[at] ?? [], chosen(name)));
  // It is laid out as a run's answers are. The filters come first, so that one that the server refuses can be removed.
  root.classList.add("answers");
  const bar = controls(choices([]));
  fill(root, h("h1", {}, t("Failures")), bar);
  const page = await ask(pageRequest(parameters));
  // A filter offers what the other filters leave, or it would offer only what is chosen.
  const countsOf = async (name) =>
    (chosen(name).length ? await ask({ [`${name}s`]: [], page_size: 1 }) : page)[`by_${name}`];
  fill(bar, choices(await Promise.all(Object.keys(filters()).map(countsOf))));
  const failure = ({ suite, answer }, at) =>
    row(answer, { ...aboutOf(answer), list: location.hash, at }, false, signal, `${suite} · ${orNone(answer.theme)}`);
  const rows = await Promise.all(page.failures.map(failure));
  const pages = Math.ceil(page.total / PAGE_SIZE);
  const paged = () => (pages > 1 || number > 1) && pager(number, pages);
  const unsettled = count(page.unsettled);
  const summary = h(
    "p",
    {},
    plural("{count:,} failure", "{count:,} failures", page.total),
    page.unsettled > 0 && [" · ", t("unsettled answers, which are not listed: {unsettled}", { unsettled })],
  );
  root.append(
    h(
      "div",
      {},
      h("div", { class: "summary" }, summary, paged()),
      page.sampled && notice(t("Some runs are sampled, so these counts give no score.")),
      rows.length ? listing(rows, false) : page.total > 0 && faint(t("This page has no answers.")),
      rows.length > 10 && paged(),
    ),
  );
}
