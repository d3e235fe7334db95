// An answer's verdict, with its revisions and the other gradings'.

import { changed } from "assay/address.js";
import { faintText, h } from "assay/dom.js";
import { note } from "assay/notes.js";
import { checkList, scoreText } from "assay/texts/checks.js";
import { decidedBy, outcomeBadge } from "assay/texts/outcome.js";
import { language, t } from "assay/words.js";

export function verdictLine(verdict) {
  const score = scoreText(verdict);
  const badge = outcomeBadge(verdict.outcome, verdict.cut_by_provider);
  return [badge, score && [" · ", score], " ", faintText(decidedBy(verdict))];
}

// A person's words are never translated.
export function reason({ reason, author }) {
  return h("div", { class: "text reason" }, author ? reason : note(reason));
}

export function otherGradings(others, type, answer) {
  const entry = ({ grading, verdict }) => {
    const checks = type === "rubric" && checkList(verdict, type, answer);
    const name = h("a", { href: changed({ grading }) }, grading);
    return h("li", {}, name, " ", verdictLine(verdict), reason(verdict), checks);
  };
  return others.length > 0 && [h("h3", {}, t("Other gradings")), h("ul", {}, others.map(entry))];
}

export function revisionList(revisions) {
  const entry = ({ revision, time, verdict }) => {
    const when = h("time", { class: "faint", datetime: time }, new Date(time).toLocaleString(language()));
    const cause = verdict.revised_by && [" · ", t("After a change by {author}", { author: verdict.revised_by })];
    return h("li", { value: revision }, verdictLine(verdict), " · ", when, cause, reason(verdict));
  };
  if (revisions.length < 2) return null;
  return [h("h3", {}, t("Revisions")), h("ol", { class: "revisions" }, revisions.map(entry))];
}
