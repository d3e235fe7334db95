// Builds a formula from the server's tree: [tag, attributes, ...children].

import { inOrder } from "assay/dom.js";

const MATHML = "http://www.w3.org/1998/Math/MathML";

export function formula([tag, attributes, ...children]) {
  const element = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => (typeof child === "string" ? inOrder(child) : formula(child))));
  return element;
}

const BREAKS_AFTER = new Set([..."=,;+≈≤≥⇒→∪"]);
const FEWEST_TO_BREAK = 10;

// A browser never wraps a formula, so a long one becomes several, which end at its outermost operators.
export function breakable([tag, attributes, row]) {
  const terms = row.slice(2);
  const parts = [[]];
  for (const term of terms) {
    parts.at(-1).push(term);
    if (terms.length >= FEWEST_TO_BREAK && term[0] === "mo" && BREAKS_AFTER.has(term[2])) {
      term[1].form = "infix";
      parts.push([]);
    }
  }
  return parts.filter((part) => part.length).map((part) => [tag, attributes, ["mrow", {}, ...part]]);
}
