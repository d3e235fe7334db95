// A question with its options and reference.

import { faint, h } from "assay/dom.js";
import { expectations } from "assay/texts/checks.js";
import { pictured, unplaced } from "assay/texts/pictures.js";
import { rich } from "assay/texts/rich.js";
import { t } from "assay/words.js";

const letterOf = (place) => String.fromCharCode(65 + place);
const names = (letters, label) => /^[A-Z]+( \| [A-Z]+)*$/.test(letters ?? "") && letters.includes(label);
const asList = (options) =>
  Array.isArray(options) ? options : Object.keys(options).sort().map((label) => ({ label, text: options[label] }));

// Who corrected or upheld the key that is now `reference`.
function reviewed({ original, author, reason }, reference) {
  const was = original.join(" | ");
  const what =
    was === reference
      ? t("{author} upheld the key.", { author })
      : t("{author} changed the key from {was} to {reference}.", { author, was, reference });
  return faint(what, reason && [" ", h("q", {}, reason)]);
}

// `options` are texts by letter, or a list of texts or of {label, text}.
// `reference` is one text, as in AnswerScored. Leave it out to hide the key. `chosen` is an extracted answer.
export async function question(item, signal) {
  const { question, type, pictures = [], item_checks = [], reference, chosen } = item;
  const options = asList(item.options ?? []);
  const option = async (one, place) => {
    const { label, text } = typeof one === "string" ? { label: letterOf(place), text: one } : one;
    const isKey = names(reference, label);
    return h(
      "li",
      { class: isKey && "key" },
      h("b", {}, label),
      await pictured(text, pictures, signal),
      isKey && h("span", { class: "flag" }, t("✓ key")),
      names(chosen, label) && h("span", { class: "flag chosen" }, t("◀ chosen")),
    );
  };
  const [asked, listed, expected] = await Promise.all([
    pictured(question, pictures, signal),
    Promise.all(options.map(option)),
    reference ? rich(reference, { signal }) : null,
  ]);
  return h(
    "div",
    { class: "question" },
    unplaced(pictures, [question, ...options.map((one) => one.text ?? one)], signal),
    asked,
    listed.length > 0 && h("ol", { class: "options" }, listed),
    expected && h("div", { class: "reference" }, h("b", {}, t("Reference")), expected),
    reference && item.key_review ? reviewed(item.key_review, reference) : null,
    expectations(item_checks, type),
  );
}
