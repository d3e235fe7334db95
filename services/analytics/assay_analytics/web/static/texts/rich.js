// A question or reply as an element, with its formulas readable and the extracted answer marked.

import { h } from "assay/dom.js";
import { breakable, formula } from "assay/texts/mathml.js";
import { placesWithin } from "assay/texts/places.js";
import { typeset } from "assay/texts/typeset.js";
import { count, t } from "assay/words.js";

// Of a longer text, only the start and the end are laid out at first.
const [LONGEST, HEAD, TAIL, STEP] = [30_000, 2_000, 12_000, 50_000];
const MAY_HAVE_TEX = /[$\\]|[\^_]\{/;

// `places` are a verdict's, and `type` is the item's.
// Inside an element of the class "raw", formulas show as they were written.
export async function rich(text, { places = [], type, signal } = {}) {
  text ??= "";
  if (type === "code" && text.length <= LONGEST) return h("pre", { class: "rich", tabindex: 0 }, text);
  if (text.length <= LONGEST) return h("div", { class: "text rich" }, await nodes({ text, places }, signal));
  const [from, to] = [cutNear(text, HEAD), cutNear(text, text.length - TAIL)];
  const [head, tail] = await Promise.all([
    nodes({ text: text.slice(0, from), places: placesWithin(text, places, 0, from) }, signal),
    nodes({ text: text.slice(to), places: placesWithin(text, places, to) }, signal),
  ]);
  return h("div", { class: "text rich" }, head, middle(text.slice(from, to)), tail);
}

async function nodes(request, signal) {
  if (!request.places.length && !MAY_HAVE_TEX.test(request.text)) return request.text;
  const { pieces } = await typeset(request, signal);
  return pieces.map(({ text, marked, tree }) => {
    const shown = tree ? typesetFormula(text, tree) : text;
    return marked ? h("mark", {}, shown) : shown;
  });
}

function typesetFormula(source, tree) {
  const parts = breakable(tree).map((part) => h("span", { class: "part" }, formula(part)));
  const kind = tree[1].display === "block" ? "formula block" : "formula";
  return [h("span", { class: kind }, parts), h("span", { class: "source" }, source)];
}

// Between paragraphs if possible, where no formula is open, and never within a character.
function cutNear(text, place) {
  const gap = text.slice(place, place + 1000).indexOf("\n\n");
  return gap >= 0 ? place + gap : place + /[\udc00-\udfff]/.test(text[place] ?? "");
}

function middle(rest) {
  const label = () => {
    const left = count(rest.length);
    return t("Show more ({left} characters are folded)", { left });
  };
  const unfold = () => {
    const cut = cutNear(rest, STEP);
    button.before(h("div", {}, rest.slice(0, cut)));
    rest = rest.slice(cut);
    if (rest) button.textContent = label();
    else button.remove();
  };
  const button = h("button", { type: "button", class: "unfold", onclick: unfold }, label());
  return button;
}
