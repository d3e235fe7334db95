// Stores decisions in the order in which they were made. One that fails, or meets somebody else's, stays on screen,
// in any view, until it is stored, replaced or given up.

import { fill, h } from "assay/dom.js";
import { Conflict, conflictNotice } from "assay/review/conflict.js";
import { unsaved } from "assay/signin/account.js";
import { t } from "assay/words.js";

const tray = h("aside", { class: "unsaved", role: "alert" });
const failed = new Map();
const waiting = new Set();
let line = Promise.resolve();

export const saved = () => line;

// A decision is {id, summary, store, onfail, ongiveup, onkeep}, and the last three may be left out. A later one with
// the same `id` takes the place of a failed one.
//
// `store(overruled)` may throw a Conflict. If the visitor then keeps the other person's decision, `onkeep()` is
// called. If they replace it, `store` is called again with that Conflict.
export function save(decision, overruled = null) {
  const attempt = { decision, overruled };
  waiting.add(attempt);
  line = line.then(async () => {
    if (!waiting.has(attempt)) return;
    try {
      // A response may be lost after the decision was stored. Storing it again adds nothing, and finds that out.
      await decision.store(overruled).catch((error) => {
        if (!error.unanswered || !waiting.has(attempt)) throw error;
        return decision.store(overruled);
      });
      failed.delete(decision.id);
    } catch (error) {
      if (!waiting.has(attempt)) return;
      failed.set(decision.id, { ...attempt, error });
      decision.onfail?.();
    }
    waiting.delete(attempt);
    draw();
  });
}

function row(failure) {
  const { decision, error, overruled } = failure;
  // One of those still waiting may be a later decision on the same answer, or this one after a first click.
  const ifLatest = (act) => async () => {
    await saved();
    if (failed.get(decision.id) === failure) act();
  };
  const again = (conflict) => ifLatest(() => save(decision, conflict));
  const drop = (tell) =>
    ifLatest(() => {
      failed.delete(decision.id);
      draw();
      tell?.();
    });
  if (error instanceof Conflict) {
    return conflictNotice(error, decision.summary, { keep: drop(decision.onkeep), replace: again(error) });
  }
  return h(
    "p",
    { class: "notice problem" },
    h("b", {}, error.unanswered ? t("Perhaps not saved: ") : t("Not saved: ")),
    `${decision.summary} — ${error.message} `,
    h("button", { onclick: again(overruled) }, t("Try again")),
    " ",
    h("button", { onclick: drop(decision.ongiveup) }, t("Give up")),
  );
}

// Whoever comes to the sign-in form may be of another team.
const isShown = () => failed.size > 0 && !document.querySelector("main.signin");

function draw() {
  if (isShown()) document.body.prepend(fill(tray, [...failed.values()].map(row)));
  else tray.remove();
}

unsaved.count = () => new Set([...waiting, ...failed.values()].map(({ decision }) => decision.id)).size;
unsaved.drop = () => [waiting, failed].forEach((held) => held.clear());

// Each view replaces the whole body.
new MutationObserver(() => isShown() && !tray.isConnected && draw()).observe(document.body, { childList: true });
addEventListener("beforeunload", (event) => unsaved.count() && event.preventDefault());
