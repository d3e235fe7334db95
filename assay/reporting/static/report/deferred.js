// Fetches what a large run's outline lacks, when the reader nears its place or prints the page.

import { call, callAndWait } from "assay/api.js";
import { fill, h, problem } from "assay/dom.js";
import { t } from "assay/words.js";

// The history's entry keeps these, as the place that a reader returns to may lie within one of the parts.
const nameOf = ({ models, ...request }) => JSON.stringify(request);
const seen = () => history.state?.seen ?? [];

export class Deferred {
  #waiting = new Map();
  #nearing = new IntersectionObserver((entries) => this.#approach(entries), { rootMargin: "600px 0px" });
  #about;
  #signal;

  // It must be made before the charts, so that it hears of printing first.
  constructor({ run, grading }, signal) {
    [this.#about, this.#signal] = [{ run, grading }, signal];
    addEventListener("beforeprint", () => this.#waiting.forEach((_, place) => this.#loadNow(place)), { signal });
    signal.addEventListener("abort", () => this.#nearing.disconnect());
  }

  // `request` is that of `report_parts`, in assay_analytics/web/calls.py.
  fetch(request) {
    return call("report_parts", { ...this.#about, ...request }, this.#signal);
  }

  // An element that will hold `draw(parts)`. Until then it is as high as the one it `replaces`, so nothing below moves.
  add(request, draw, replaces = null) {
    const style = { minHeight: replaces?.offsetHeight ? `${replaces.offsetHeight}px` : "" };
    const place = h("div", { class: "deferred", "aria-busy": "true", style }, "…");
    this.#waiting.set(place, { request, draw });
    this.#nearing.observe(place);
    return place;
  }

  // Forgets the places that have left the page.
  sweep() {
    this.#waiting.forEach((_, place) => place.isConnected || this.#drop(place));
  }

  // Fills the places that the reader had reached before the view was left, reloaded or drawn again.
  restore() {
    const reached = [...this.#waiting].filter(([, { request }]) => seen().includes(nameOf(request)));
    return Promise.all(reached.map(([place]) => this.#load(place)));
  }

  #approach(entries) {
    for (const { target, isIntersecting } of entries) {
      if (!isIntersecting || !this.#waiting.has(target)) continue;
      const name = nameOf(this.#waiting.get(target).request);
      if (!seen().includes(name)) history.replaceState({ ...history.state, seen: [...seen(), name] }, "");
      this.#load(target);
    }
  }

  #load(place) {
    const part = this.#waiting.get(place);
    this.#nearing.unobserve(place);
    return (part.loading ??= this.fetch(part.request).then(
      (parts) => this.#show(place, parts),
      (error) => this.#fail(place, error),
    ));
  }

  #loadNow(place) {
    try {
      this.#show(place, callAndWait("report_parts", { ...this.#about, ...this.#waiting.get(place).request }));
    } catch (error) {
      this.#fail(place, error);
    }
  }

  #show(place, parts) {
    if (!this.#waiting.has(place) || this.#signal.aborted) return;
    fill(place, this.#waiting.get(place).draw(parts)).removeAttribute("aria-busy");
    place.removeAttribute("style");
    this.#drop(place);
  }

  // The place goes on waiting, so that printing asks again too.
  #fail(place, error) {
    if (!this.#waiting.has(place) || this.#signal.aborted) return;
    this.#waiting.get(place).loading = null;
    const again = h("button", { onclick: () => this.#load(place) }, t("Try again"));
    fill(place, problem(error), again).removeAttribute("aria-busy");
  }

  #drop(place) {
    this.#nearing.unobserve(place);
    this.#waiting.delete(place);
  }
}
