// A reply as every view shows it: rendered, with its reasoning folded, and as written at one press.

import { faint, folded, h } from "assay/dom.js";
import markers from "assay/markers.js";
import { inUnits, placesWithin } from "assay/texts/places.js";
import { rich } from "assay/texts/rich.js";
import { count, t } from "assay/words.js";

const [OPENING, CLOSING] = [new RegExp(markers.opening, "i"), new RegExp(markers.closing, "gi")];

export const gradedAsWritten = (type) => ["instructions", "tool_call", "code"].includes(type);

// Where the reasoning that starts a reply ends, or 0. A fold must hide nothing that is graded.
function reasoningEnd(text, type, places) {
  const answer = inUnits(text, places)[0]?.start ?? text.trimEnd().length - 1;
  const lead = text.length - text.trimStart().length;
  // What is said before a block opens is graded, and a model may run on into another turn and think again.
  const again = text.slice(lead + 1).search(OPENING);
  const limit = again < 0 ? answer : Math.min(answer, lead + 1 + again);
  const closings = [...text.matchAll(CLOSING)].filter(({ index, 0: marker }) => index + marker.length <= limit);
  // Where the form is graded, a heading is part of it.
  const closing = type === "instructions" ? closings.find(([marker]) => marker[0] !== "#") : closings.at(-1);
  return closing ? closing.index + closing[0].length : 0;
}

// `places` are a verdict's. Without `ownSwitch`, the view has one switch to raw text for all of its texts.
export async function reply({ reply: text, reasoning, type, places }, signal, { ownSwitch = true } = {}) {
  const cut = reasoningEnd(text, type, places);
  const start = cut + text.slice(cut).match(/^(\s*\n)?/)[0].length;
  const said = text.slice(start).trimEnd();
  const shown = (part, places) => rich(part, { places, type, markdown: true, signal });

  const length = count((reasoning?.length ?? 0) + cut);
  const thought = () => shown(text.slice(0, cut));
  const thoughts = () => Promise.all([reasoning ? shown(reasoning) : null, cut > 0 && thought()]);
  const checked = ownSwitch && gradedAsWritten(type);
  const onchange = ({ target }) => element.classList.toggle("raw", target.checked);
  const element = h(
    "div",
    { class: checked ? "reply raw" : "reply", "data-type": type, tabindex: 0 },
    reasoning || cut ? folded(t("Reasoning ({length} characters)", { length }), thoughts) : null,
    said ? await shown(said, placesWithin(text, places, start)) : faint(t("The reply has no text.")),
  );
  // Where both forms are the same, there is nothing to switch.
  if (ownSwitch && element.querySelector(".source, details, .unfold")) {
    const box = h("input", { type: "checkbox", checked, onchange });
    element.prepend(h("label", { class: "as-written" }, box, t(" Raw text")));
  }
  return element;
}
