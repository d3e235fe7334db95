// Typesets a formula with KaTeX, which is fetched when the first one is met.

import { h } from "assay/dom.js";

const OPTIONS = { trust: false, strict: "ignore", maxSize: 10, maxExpand: 1000 };
// KaTeX's own tag is an error in an inline formula, and in a narrow column it lies on top of a displayed one.
const TAG = {
  "\\tag": "\\@ifstar\\tag@bare\\tag@round",
  "\\tag@bare": "\\qquad\\text{#1}",
  "\\tag@round": "\\qquad\\text{(#1)}",
};

const address = (file) => new URL(`katex/${file}`, document.baseURI).href;
let loaded;

async function load() {
  const styled = new Promise((onload, onerror) => {
    document.head.append(h("link", { rel: "stylesheet", href: address("katex.min.css"), onload, onerror }));
  });
  await Promise.all([styled, import(address("katex.min.js")).then(() => import(address("mhchem.min.js")))]);
}

// Null if it cannot be typeset.
export async function formula({ tex, block }) {
  const element = h("span", { class: block ? "formula block" : "formula" });
  try {
    await (loaded ??= load());
    window.katex.render(tex, element, { ...OPTIONS, displayMode: block, macros: { ...TAG } });
    return element;
  } catch {
    return null;
  }
}
