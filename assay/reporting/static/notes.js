// The server writes notes, reasons and errors in English, and sends each one's translation along with it.

import { language } from "assay/words.js";

const chinese = new Map();

export function keepTranslations({ translations = [] }) {
  for (const [english, text] of translations) chinese.set(english, text);
}

export const note = (text) => (language() === "zh" && chinese.get(text)) || text;
