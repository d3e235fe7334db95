// A reply as every view shows it: rendered, with its reasoning folded, and as written at one press.

import { faint, folded, h } from "assay/dom.js";
import { inUnits, placesWithin } from "assay/texts/places.js";
import { rich } from "assay/texts/rich.js";
import { count, t } from "assay/words.js";

const THOUGHT_END = "</think>";
const GRADED_AS_WRITTEN = ["instructions", "tool_call", "code"];

// `places` are a verdict's.
export async function reply({ reply: text, reasoning, type, places }, signal) {
  // A model may run on into another turn, and think again after its answer.
  const end = text.lastIndexOf(THOUGHT_END, inUnits(text, places)[0]?.start);
  const cut = end >= 0 && text.slice(end + THOUGHT_END.length).trim() ? end + THOUGHT_END.length : 0;
  const start = cut + text.slice(cut).match(/^(\s*\n)?/)[0].length;
  const said = text.slice(start).trimEnd();
  const shown = (part, places) => rich(part, { places, type, markdown: true, signal });

  const length = count((reasoning?.length ?? 0) + cut);
  const thought = () => shown(text.slice(0, cut));
  const thoughts = () => Promise.all([reasoning ? shown(reasoning) : null, cut > 0 && thought()]);
  const checked = GRADED_AS_WRITTEN.includes(type);
  const onchange = ({ target }) => element.classList.toggle("raw", target.checked);
  const element = h(
    "div",
    { class: checked ? "reply raw" : "reply", "data-type": type, tabindex: 0 },
    reasoning || cut ? folded(t("Reasoning ({length} characters)", { length }), thoughts) : null,
    said ? await shown(said, placesWithin(text, places, start)) : faint(t("The reply has no text.")),
  );
  // Where both forms are the same, there is nothing to switch.
  if (element.querySelector(".source, details, .unfold")) {
    const box = h("input", { type: "checkbox", checked, onchange });
    element.prepend(h("label", { class: "as-written" }, box, t(" Raw text")));
  }
  return element;
}
