// The server writes notes, reasons and errors for the terminal, in English, and sends the page's wording along with
// each. See assay/messages/page.py.

import { h, unfolding } from "assay/dom.js";
import { language, t } from "assay/words.js";

const wordings = new Map();

export function keepTranslations({ translations = [] }) {
  for (const [text, wording] of translations) wordings.set(text, wording);
}

// Empty if it is for the terminal alone.
export const note = (text) => wordings.get(text)?.[language()] ?? text;
export const isAbout = (topic) => (text) => wordings.get(text)?.topic === topic;

// With a button that completes its lists, if one ends in "and 3 more".
export function fullNote(text) {
  const whole = wordings.get(text)?.whole?.[language()];
  return whole ? unfolding([note(text), " "], t("Name all"), whole) : note(text);
}

export function notesList(notes, style = "faint") {
  const shown = notes.filter(note);
  return shown.length > 0 && h("ul", { class: style }, shown.map((text) => h("li", {}, fullNote(text))));
}
