// A question or reply as an element.

import { h } from "assay/dom.js";

export async function rich(text, { extracted, signal } = {}) {
  return h("div", { class: "text rich" }, text);
}
