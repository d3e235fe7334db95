// The answers on which two judges differ, with both reasons.

import { answerHref, answerKey, href } from "assay/address.js";
import { call } from "assay/api.js";
import { differencesSection, PAGE_SIZE, tokenPage } from "assay/compare/differences.js";
import { bothVerdicts } from "assay/compare/parts.js";
import { h, link } from "assay/dom.js";
import { question } from "assay/texts/question.js";
import { reply } from "assay/texts/reply.js";
import { count, modelName, t } from "assay/words.js";

const listDisagreements = (sides, kind, tokens, signal) =>
  call("ListDisagreements", { ...sides, kind, page_size: PAGE_SIZE, page_token: tokens.at(-1) }, signal);

export async function disagreementsPage(parameters, signal) {
  const [run, grading, against, kind] = ["run", "grading", "against", "kind"].map((name) => parameters.get(name));
  const tokens = parameters.getAll("page");
  const page = await listDisagreements({ run, grading, against }, kind, tokens, signal);
  return tokenPage(tokens, page.disagreements.map((one) => [{ run, grading }, one]), page.next_page_token);
}

export function disagreementsSection(sides, primary, chosen, signal) {
  const { run, grading, against } = sides;
  async function row(one, listed) {
    const title = h("h3", {}, link(`${one.item_id} · ${modelName(one)}`, answerHref({ run, grading, ...listed }, one)));
    const item = one.verdict.checks.length ? { ...one, item_checks: [] } : one;
    const said = reply({ ...one, places: one.verdict.places }, signal);
    const texts = await Promise.all([question(item, signal), said]);
    const verdicts = h("div", { class: "beside" }, bothVerdicts(sides, one));
    return h("article", { "data-key": answerKey(run, one) }, title, texts, verdicts);
  }
  async function load(kind, tokens) {
    const page = await listDisagreements(sides, kind, tokens, signal);
    const list = href("compare", { ...sides, kind, page: tokens });
    const total = h("p", { class: "faint total" }, t("In all: {total}.", { total: count(page.total) }));
    const rows = await Promise.all(page.disagreements.map((one, at) => row(one, { list, at })));
    return { rows: rows.length ? [total, ...rows] : [], token: page.next_page_token };
  }
  const kinds = [
    ["", t("Both settled, and they differ")],
    ["false_pass", t("Correct only to “{grading}”", { grading })],
    ["false_fail", t("Correct only to “{against}”", { against })],
    ["criteria", t("Incorrect to both, but on different criteria")],
    ["attempt", t("Incorrect against not attempted")],
    ["unsettled", t("Unsettled on one side")],
  ];
  // Decisions there should mend the scores that count, and not those of a judge on trial.
  const reviewed = against === primary ? { run, grading: against, against: grading } : sides;
  const queue = href("review", { ...reviewed, queue: "disagreements" });
  const beside = against !== "labels" && link(t("Review queues"), queue);
  const empty = t("There are none.");
  return differencesSection({ label: t("Kind"), parameter: "kind", kinds, chosen, load, empty, beside }, signal);
}
