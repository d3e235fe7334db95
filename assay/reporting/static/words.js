// The two languages, and how figures are written.

import { current } from "assay/address.js";
import CHINESE from "assay/catalogue.js";

export function language() {
  return (current().parameters.get("lang") || document.documentElement.dataset.lang || navigator.language).startsWith("zh")
    ? "zh"
    : "en";
}

// As in t("Top {count}", { count }). The id must be a literal, so that it can be extracted for assay/messages/zh.po.
// Where a value is an element, the result is a list of children.
export function t(id, values = {}) {
  const template = (language() === "zh" && CHINESE.get(id)) || id;
  const parts = template.split(/\{(\w+)(?::,)?\}/).map((part, at) => (at % 2 ? values[part] : part));
  return parts.flat().some((part) => part instanceof Node) ? parts : parts.join("");
}

// For an English word with several translations. A catalogue keys it by its msgctxt, U+0004 and its id.
export const inContext = (context, id) => (language() === "zh" && CHINESE.get(`${context}\x04${id}`)) || id;

export const plural = (one, many, number, values) => t(number === 1 ? one : many, { count: count(number), ...values });

// An exact tie, such as 6.25, goes to the even digit, as it does in the terminal and in exported tables.
function rounded(value, digits) {
  const isTie = Math.abs(value * 2 ** (digits + 1)) % 2 === 1;
  return (isTie ? (2 * Math.round((value * 10 ** digits) / 2)) / 10 ** digits : value).toFixed(digits);
}

export const NONE = "–";
export const count = (value) => (value == null ? NONE : value.toLocaleString("en"));
export const fixed = (value, digits = 2) => (value == null ? NONE : rounded(value, digits).replace(/^-(?=[0.]*$)/, ""));
export const points = (share) => fixed(share == null ? null : share * 100, 1);
export const percent = (share) => (share == null ? NONE : `${points(share)}%`);
export const interval = (pair, write = points) => (pair?.length ? `[${write(pair[0])}, ${write(pair[1])}]` : NONE);

// As assay/domain/money.py writes it.
export function money(amount) {
  if (amount == null) return NONE;
  const decimals = amount > 0 && amount < 1 ? Math.min(12, 2 - Math.floor(Math.log10(amount))) : 2;
  return Number(rounded(amount, decimals)).toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 12 });
}

export const accuracyOf = (one) => ({ value: one.accuracy, range: one.accuracy_range, interval: one.interval });

// The score, or the accuracy of a message that has only that.
export const headline = (one) =>
  one.score_range?.length ? { value: one.score, range: one.score_range, interval: one.score_interval } : accuracyOf(one);

// Whether points or partial credit set the score apart from the accuracy, as `scored` in tables/figures.py.
export function scored(one) {
  const [own, other] = [headline(one), accuracyOf(one)].map((its) => [its.value ?? 0, ...its.range, ...its.interval]);
  return own.some((number, at) => !(Math.abs(number - other[at]) <= 1e-9));
}

// Unsettled answers could go either way, so a score comes with its range, and below 95% coverage is only that.
export function score(one, read = headline) {
  if (!one?.total) return NONE;
  const { value, range } = read(one);
  if (one.settled === one.total) return percent(value);
  const span = `${points(range[0])}–${percent(range[1])}`;
  return one.provisional ? span : `${percent(value)} (${span})`;
}

export const modelName = ({ model, simulated }) => (simulated ? t("{model} (simulated)", { model }) : model);
export const labelsOf = ({ meta }) => Object.entries(meta).map(([key, value]) => `${key}=${value}`);
export const orNone = (name) => name || t("(none)");

// A value that is not listed stands as it is.
const named = (names) => (value) => (Object.hasOwn(names, value) ? names[value]() : value);

export const outcomeName = named({
  correct: () => t("correct"),
  incorrect: () => t("incorrect"),
  not_attempted: () => t("not attempted"),
  truncated: () => t("truncated"),
  refused: () => t("refused"),
  undecided: () => t("undecided"),
  generation_failed: () => t("model call failed"),
  judge_failed: () => t("judge call failed"),
  pending: () => t("pending"),
});

export const typeName = named({
  choice: () => t("choice"),
  true_false: () => t("true/false"),
  fill_blank: () => t("fill in the blank"),
  short_answer: () => t("short answer"),
  reasoning: () => t("reasoning"),
  tool_call: () => t("tool call"),
  episode: () => t("episode"),
  code: () => t("code"),
  instructions: () => t("instructions"),
  rubric: () => t("rubric"),
});

export const deciderName = named({
  rule: () => t("rule"),
  symbolic: () => t("symbolic check"),
  lexical: () => t("word overlap"),
  semantic: () => t("similarity"),
  llm: () => t("LLM"),
  label: () => t("label"),
  person: () => t("person"),
  none: () => t("nobody"),
});
