// The two languages, and how figures are written. Each text stands beside its translation, where it is used.

import { current } from "assay/address.js";

export function language() {
  return (current().parameters.get("lang") || document.documentElement.dataset.lang || navigator.language).startsWith("zh")
    ? "zh"
    : "en";
}

export const t = (english, chinese) => (language() === "zh" ? chinese : english);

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

// Unsettled answers could go either way, so a score comes with its range, and below 95% coverage is only that.
export function score(one) {
  if (!one?.total) return NONE;
  if (one.settled === one.total) return percent(one.accuracy);
  const range = `${points(one.accuracy_range[0])}–${percent(one.accuracy_range[1])}`;
  return one.provisional ? range : `${percent(one.accuracy)} (${range})`;
}

export const counted = (number, noun, chinese) =>
  t(`${count(number)} ${noun}${number === 1 ? "" : "s"}`, `${count(number)} ${chinese}`);

export const modelName = ({ model, simulated }) => (simulated ? t(`${model} (simulated)`, `${model}（模拟）`) : model);
export const orNone = (name) => name || t("(none)", "（无）");

// A value that is not listed stands as it is.
const named = (names) => (value) => (Object.hasOwn(names, value) ? t(...names[value]) : value);

export const outcomeName = named({
  correct: ["correct", "正确"],
  incorrect: ["incorrect", "错误"],
  not_attempted: ["not attempted", "未作答"],
  truncated: ["truncated", "被截断"],
  refused: ["refused", "被拦截"],
  undecided: ["undecided", "无法判定"],
  generation_failed: ["model call failed", "模型调用失败"],
  judge_failed: ["judge call failed", "评判器调用失败"],
  pending: ["pending", "等待中"],
});

export const typeName = named({
  choice: ["choice", "选择题"],
  true_false: ["true/false", "判断题"],
  fill_blank: ["fill in the blank", "填空题"],
  short_answer: ["short answer", "简答题"],
  reasoning: ["reasoning", "推理题"],
  tool_call: ["tool call", "工具调用"],
});

export const deciderName = named({
  rule: ["rule", "规则"],
  symbolic: ["symbolic check", "符号验证"],
  lexical: ["word overlap", "词汇重合"],
  semantic: ["similarity", "语义相似"],
  llm: ["LLM", "大模型"],
  label: ["label", "标注"],
  person: ["person", "人工"],
  none: ["nobody", "无"],
});
