// Stores decisions in the order in which they were made. One that fails stays on screen, in any view, until it is
// stored, replaced or given up.

import { fill, h } from "assay/dom.js";
import { t } from "assay/words.js";

const tray = h("aside", { class: "unsaved", role: "alert" });
const failed = new Map();
let line = Promise.resolve();
let waiting = 0;

export const saved = () => line;

// A later decision with the same `id` takes the place of a failed one.
export function save(decision) {
  const { id, store, onfail } = decision;
  waiting += 1;
  line = line.then(async () => {
    try {
      await store();
      failed.delete(id);
    } catch (error) {
      failed.set(id, { decision, error });
      onfail();
    }
    waiting -= 1;
    draw();
  });
}

function draw() {
  const row = ({ decision, error }) => {
    const drop = () => {
      failed.delete(decision.id);
      draw();
    };
    // One of those still waiting may be a later decision on the same answer.
    const retry = async () => {
      await saved();
      if (failed.get(decision.id)?.decision === decision) save(decision);
    };
    return h(
      "p",
      { class: "notice problem" },
      h("b", {}, t("Not saved: ")),
      `${decision.summary} — ${error.message} `,
      h("button", { onclick: retry }, t("Try again")),
      " ",
      h("button", { onclick: drop }, t("Give up")),
    );
  };
  if (failed.size) document.body.prepend(fill(tray, [...failed.values()].map(row)));
  else tray.remove();
}

// Each view replaces the whole body.
new MutationObserver(() => failed.size && !tray.isConnected && draw()).observe(document.body, { childList: true });
addEventListener("beforeunload", (event) => (waiting || failed.size) && event.preventDefault());
