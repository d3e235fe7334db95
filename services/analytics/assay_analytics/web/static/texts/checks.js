// A reply's instructions, criteria or tests, and its score.

import { faintText, h } from "assay/dom.js";
import { note } from "assay/notes.js";
import { count, percent, t } from "assay/words.js";

const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const isFault = (check) => check.points < 0;
const isMet = (check) => check.passed !== isFault(check);

function named({ name, points }, type) {
  if (type === "code") return h("pre", { tabindex: 0 }, name);
  const worth = points != null && h("b", {}, `${points < 0 ? "−" : "+"}${figure(Math.abs(points))} `);
  return h("div", { class: "text" }, worth, type === "instructions" ? h("code", {}, name) : name);
}

function result(check) {
  const { passed, points } = check;
  const [kept, missed] = isFault(check)
    ? [t("fault absent"), t("fault present")]
    : points == null
      ? [t("passed"), t("failed")]
      : [t("met"), t("not met")];
  const sign = h("span", { "aria-hidden": "true" }, passed ? "✓ " : "✗ ");
  return h("span", { class: `outcome ${passed ? "good" : "bad"}` }, sign, passed ? kept : missed);
}

const remark = (text) => (text ? h("div", { class: "text faint" }, text) : null);
const list = (entries, kind = "") => entries.length > 0 && h("ol", { class: `checks ${kind}` }, entries);

// Those on which the verdict `other` differs stand out.
export function checkList({ checks = [] }, type, other) {
  const entry = (check, place) => {
    const differs = other?.checks.length === checks.length && other.checks[place].passed !== check.passed;
    const loosely = !check.passed && check.passed_loosely && t("Passed on the loose reading.");
    const flag = differs && [" ", h("small", { class: "remark" }, t("differs"))];
    const said = h("div", {}, named(check, type), remark(loosely), remark(note(check.reason)));
    return h("li", { class: differs && "differs" }, h("div", {}, h("div", {}, result(check), flag), said));
  };
  return list(checks.map(entry), "marked");
}

// On one line, for a table. A tick beside a fault would read as if the reply had it.
export function briefCheck(check) {
  const sign = isFault(check) ? result(check) : check.passed ? "✓" : "✗";
  return h("div", { class: "check", title: check.name }, sign, " ", check.name);
}

// What an item asks for, in the place of a reference.
export function expectations(checks, type) {
  const title = { rubric: t("Rubric"), instructions: t("Instructions"), code: t("Tests") }[type];
  const entries = checks.map((check) => h("li", {}, named(check, type), remark(check.reason)));
  return checks.length > 0 && h("div", { class: "expected" }, h("b", {}, title), list(entries));
}

// Nothing where the outcome says it all.
export function scoreText({ score, points, checks = [] }) {
  const weighted = points != null && points !== 1;
  if (score == null || !(weighted || checks.length || score % 1)) return null;
  const share = t("score {share}", { share: percent(score) });
  if (!weighted) return share;
  return [share, " · ", t("{earned} of {points} points", { earned: figure(score * points), points: figure(points) })];
}

export function passedText({ checks }) {
  const [passed, all] = [checks.filter((check) => check.passed).length, checks.length].map(count);
  return checks.length > 0 && t("{passed} of {all} passed", { passed, all });
}

// The numbers of the criteria that a verdict finds met.
export const metIn = (verdict) => (verdict?.checks ?? []).flatMap((check, place) => (isMet(check) ? [place + 1] : []));

// A box for each criterion. `onchange` gets the numbers of those that are ticked.
export function ticks(criteria, met, onchange) {
  const boxes = criteria.map((_, place) => h("input", { type: "checkbox", checked: met.includes(place + 1) }));
  const entries = criteria.map((one, place) => h("li", {}, h("label", {}, boxes[place], named(one, "rubric"))));
  const changed = () => onchange(boxes.flatMap((box, place) => (box.checked ? [place + 1] : [])));
  const faults = criteria.some(isFault) && faintText(" ", t("Tick a fault if the reply has it."));
  return h("div", { class: "ticks", onchange: changed }, h("b", {}, t("Tick what is met")), faults, list(entries));
}
