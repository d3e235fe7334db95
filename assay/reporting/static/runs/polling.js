// Asks again and again. A stream would hold one of the browser's six connections, and be cut by proxies.

import { fill, problem } from "assay/dom.js";
import { t } from "assay/words.js";

export const BUSY_MS = 1000;
export const IDLE_MS = 3000;

export const isPassing = (error) => ["UNAVAILABLE", "RESOURCE_EXHAUSTED", "INTERNAL"].includes(error?.code);

// `step` returns the pause before the next, or null to end. A failure shows in `trouble`, and one that can pass is
// tried again. Resolves after the first step.
export async function poll(step, trouble, signal) {
  let pause = null;
  try {
    pause = await step();
    fill(trouble);
  } catch (error) {
    if (signal.aborted) return;
    if (typeof error.code !== "string") throw error;
    if (isPassing(error)) pause = BUSY_MS * 2;
    const stale = t(" What is shown may be out of date. Trying again…");
    const text = error.message + (pause ? stale : "");
    if (trouble.textContent !== text) fill(trouble, problem({ message: text }));
  }
  if (pause === null) return;
  const again = () => {
    if (signal.aborted) return;
    if (document.hidden) document.addEventListener("visibilitychange", again, { once: true, signal });
    else poll(step, trouble, signal);
  };
  setTimeout(again, pause);
}
