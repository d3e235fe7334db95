// Draws a view again when its run or board has changed. While nothing does, that costs one small call per poll.

import { redraw as drawAfresh } from "assay/address.js";
import { call } from "assay/api.js";
import { fill, h, notice } from "assay/dom.js";
import { BUSY_MS, IDLE_MS, poll } from "assay/runs/polling.js";
import { announce, isActive } from "assay/runs/progress.js";
import { t } from "assay/words.js";

// What never stops changing is drawn for at most a tenth of the time, and a run under way only every so often.
const REST_FACTOR = 10;
const UNDER_WAY_MS = 10_000;

async function stateOf({ run, board }, signal) {
  if (board) return call("GetBoardVersion", { board }, signal);
  const { version, run: { progress } } = await call("GetRun", { run }, signal);
  announce(progress);
  return { version, progress };
}

// Drawing again would take away what the reader is typing, choosing, dragging or about to copy.
const IN_USE =
  "main :is(:active, select:open, form :focus, textarea:focus, input:not([type=checkbox], [type=range]):focus)";
const isIdle = () => getSelection().isCollapsed && !document.querySelector(IN_USE);

// `subject` is {run} or {board}. `draw` is the first drawing. `redraw(isWanted)` makes another out of sight, shows it
// if `isWanted()` still holds, and says whether it did.
export async function follow(subject, { draw, redraw }, signal) {
  const [trouble, offer] = [h("div"), h("div", { role: "status" })];
  const lapsed = notice(t("What is shown is out of date. "), h("button", { onclick: drawAfresh }, t("Refresh now")));
  // Asked first, so that a change during the drawing is not missed. A failure is the view's to show.
  let shown = await stateOf(subject, signal).catch(() => null);
  if (signal.aborted) return;
  await draw();
  if (!shown || signal.aborted) return;
  let [drawnAt, rest] = [performance.now(), 0];

  async function step() {
    const now = await stateOf(subject, signal);
    const [active, moved] = [isActive(now.progress), now.progress?.state !== shown.progress?.state];
    const start = performance.now();
    const due = moved || start - drawnAt > Math.max(rest, active ? UNDER_WAY_MS : 0);
    if (moved || now.version !== shown.version) {
      if (due && isIdle() && (await redraw(isIdle))) {
        [shown, drawnAt] = [now, performance.now()];
        rest = REST_FACTOR * (drawnAt - start);
        fill(offer);
      } else if (!lapsed.isConnected && (due || !active)) fill(offer, lapsed);
    }
    return active ? BUSY_MS : IDLE_MS;
  }
  document.body.append(h("div", { class: "following" }, trouble, offer));
  setTimeout(() => signal.aborted || poll(step, trouble, signal), BUSY_MS);
}
