// The server writes notes, reasons and errors in English, and sends each one's translation along with it.

import { h } from "assay/dom.js";
import { language } from "assay/words.js";

const chinese = new Map();

export function keepTranslations({ translations = [] }) {
  for (const [english, text] of translations) chinese.set(english, text);
}

export const note = (text) => (language() === "zh" && chinese.get(text)) || text;

export const notesList = (notes, style = "faint") =>
  notes.length > 0 && h("ul", { class: style }, notes.map((text) => h("li", {}, note(text))));
