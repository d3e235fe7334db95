// The server writes its notes and reasons in English. This gives them in the page's language, where they are known.
//
// A pattern is a pair of texts. In the English, these stand for what varies, and the Chinese has them as {0}, {1}…:
//   {}  any text, kept as it is     {n}  a number     {m}  some models or domains     {t}  a text that has a pattern
// A "|" matches nothing. It marks where the server joins two strings, so that a test can find each in the source.

import { ANALYTICS } from "assay/notes/analytics.js";
import { AUDITS } from "assay/notes/audits.js";
import { PROGRESS } from "assay/notes/progress.js";
import { VERDICTS } from "assay/notes/verdicts.js";
import { language } from "assay/words.js";

export const PATTERNS = [...ANALYTICS, ...AUDITS, ...PROGRESS, ...VERDICTS];
const DEEPEST = 4;

const compiled = PATTERNS.map(([english, chinese]) => {
  const pieces = english.replaceAll("|", "").split(/\{([nmt]?)\}/);
  return { fixed: pieces.filter((_, at) => at % 2 === 0), kinds: pieces.filter((_, at) => at % 2), chinese };
});

// Each fixed part is taken where it first occurs. Nothing is tried twice, so the time is linear in the text.
function between(text, fixed) {
  if (fixed.length === 1) return text === fixed[0] ? [] : null;
  if (!text.startsWith(fixed[0]) || !text.endsWith(fixed.at(-1))) return null;
  const values = [];
  let from = fixed[0].length;
  for (const part of fixed.slice(1, -1)) {
    const at = text.indexOf(part, from);
    if (at < 0) return null;
    values.push(text.slice(from, at));
    from = at + part.length;
  }
  const end = text.length - fixed.at(-1).length;
  return from <= end ? [...values, text.slice(from, end)] : null;
}

const READERS = {
  "": (text) => text,
  n: (text) => (/^[\d,.e+-]+$/.test(text) ? text : null),
  m: (text) =>
    text
      .replace(/^any model$/, "所有模型")
      .replace(/^(\d{1,9}) models$/, "$1 个模型")
      .replace(/ and ([\d,]{1,12}) more$/, " 及另外 $1 个")
      .replaceAll(" (simulated)", "（模拟）"),
  t: (text, depth) => (depth < DEEPEST ? translated(text, depth + 1) : null),
};

function translated(text, depth) {
  for (const { fixed, kinds, chinese } of compiled) {
    const values = between(text, fixed)?.map((value, at) => READERS[kinds[at]](value, depth));
    if (values && !values.includes(null)) return chinese.replace(/\{(\d)\}/g, (_, at) => values[at]);
  }
  return null;
}

export function note(text) {
  return (text && language() === "zh" && translated(text, 0)) || text;
}
