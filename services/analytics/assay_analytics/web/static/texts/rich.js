// A question or reply as an element, with its formulas and Markdown readable and the extracted answer marked.

import { h, problem } from "assay/dom.js";
import { formula } from "assay/texts/formula.js";
import { inUnits, placesWithin } from "assay/texts/places.js";
import { typeset } from "assay/texts/typeset.js";
import { count, t } from "assay/words.js";

// Of a longer text, only the start, the end and the answer are laid out at first.
const [LONGEST, HEAD, TAIL, STEP] = [30_000, 2_000, 12_000, 50_000];
const MAY_HAVE_TEX = /[$\\]|[\^_]\{/;
const MAY_HAVE_MARKDOWN = /[*`#|~]|^[ \t]*(?:[-+]|\d+[.)])/m;

// `places` are a verdict's, and `type` is the item's.
// Inside an element of the class "raw", the text shows as it was written.
export async function rich(text, { places, type, markdown = false, signal } = {}) {
  text ??= "";
  if (type === "code" && !markdown && text.length <= LONGEST) return h("pre", { class: "rich", tabindex: 0 }, text);
  const part = (from, to) =>
    nodes({ text: text.slice(from, to), places: placesWithin(text, places, from, to), markdown }, signal);
  if (text.length <= LONGEST) return h("div", { class: "text rich" }, await part(0, text.length));
  const [from, to] = [cutNear(text, HEAD), cutNear(text, text.length - TAIL)];
  const fold = (start, end) => start < end && middle(text, start, end, part);
  async function between() {
    const place = inUnits(text, places).find(({ start }) => from <= start && start < to);
    if (!place) return fold(from, to);
    const start = Math.max(from, cutNear(text, place.start - HEAD));
    const end = Math.min(to, cutNear(text, place.start + HEAD));
    return [fold(from, start), await part(start, end), fold(end, to)];
  }
  return h("div", { class: "text rich" }, await Promise.all([part(0, from), between(), part(to, text.length)]));
}

async function nodes(request, signal) {
  const { text, places, markdown } = request;
  if (!places.length && !MAY_HAVE_TEX.test(text) && !(markdown && MAY_HAVE_MARKDOWN.test(text))) return text;
  const { nodes, source } = await typeset(request, signal);
  if (!source) return elements(nodes);
  const [rendered, written] = await Promise.all([elements(nodes), elements(source)]);
  return [h("div", { class: "rendered" }, rendered), h("div", { class: "source" }, written)];
}

const elements = (nodes) => Promise.all(nodes.map(element));

async function element(node) {
  if (typeof node === "string") return node;
  const [tag, attributes, ...children] = node;
  return tag === "formula" ? ((await formula(attributes)) ?? children) : h(tag, {}, await elements(children));
}

// Between paragraphs if possible, where no formula is open, and never within a character.
function cutNear(text, place) {
  const gap = text.slice(place, place + 1000).indexOf("\n\n");
  return gap >= 0 ? place + gap : place + /[\udc00-\udfff]/.test(text[place] ?? "");
}

function middle(text, from, to, part) {
  const label = () => {
    const left = count(to - from);
    return t("Show more ({left} characters are folded)", { left });
  };
  async function unfold() {
    const cut = Math.min(cutNear(text, from + STEP), to);
    button.disabled = true;
    try {
      button.before(h("div", {}, await part(from, cut)));
      from = cut;
    } catch (error) {
      button.before(problem(error));
    }
    Object.assign(button, { disabled: false, textContent: label() });
    if (from === to) button.remove();
  }
  const button = h("button", { type: "button", class: "unfold", onclick: unfold }, label());
  return button;
}
