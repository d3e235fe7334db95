// Leads to the answers before and after this one in the list that it was opened from, and back to that list.

import { answerHref, answerKey, changed, parse } from "assay/address.js";
import { faintText, fill, h, showProblem } from "assay/dom.js";
import { listen } from "assay/review/keyboard.js";
import { count, t } from "assay/words.js";

// Each has `listPage(parameters, signal)`, which gives `answers` as [{run, grading}, answer] pairs, the `page`
// parameter of the pages `before` and `after` if there are any, and if known how many it `skipped` of the `total`.
const LISTS = ["answers", "failures", "compare"];

async function neighbours(list, key, openedAt, signal) {
  const { listPage } = await import(`assay/${parse(list).view}/view.js`);
  async function read(address) {
    const page = await listPage(parse(address).parameters, signal);
    return { ...page, address, at: page.answers.findIndex(([{ run }, answer]) => answerKey(run, answer) === key) };
  }
  const turn = (from, side) => from[side] && read(changed({ page: from[side] }, from.address));
  let page = await read(list);
  // Answers come and go, which may have moved this one over the page's edge.
  const beside = page.at < 0 ? await Promise.all([turn(page, "before"), turn(page, "after")]) : [];
  page = beside.find((one) => one?.at >= 0) ?? page;
  async function entry(at) {
    const on = at < 0 ? await turn(page, "before") : at >= page.answers.length ? await turn(page, "after") : page;
    if (!on?.answers?.length) return null;
    const place = on === page ? at : at < 0 ? on.answers.length - 1 : 0;
    const [about, answer] = on.answers[place];
    return { about: { ...about, list: on.address, at: place }, answer };
  }
  // If it has left the list, as after an override, the next one has taken its place.
  const at = page.at < 0 ? Math.min(openedAt, page.answers.length) : page.at;
  const [previous, next] = await Promise.all([entry(at - 1), entry(page.at < 0 ? at : at + 1)]);
  return { page, previous, next };
}

function position({ at, skipped, total }) {
  if (at < 0) return t("No longer in the list");
  return total != null && `${count(skipped + at + 1)} / ${count(total)}`;
}

// The answer does not wait for it.
export function stepper(name, parameters, signal) {
  const list = parameters.get("list") ?? "";
  if (!LISTS.includes(parse(list).view)) return null;
  const key = answerKey(name.run, name);
  const back = (address) => {
    const href = changed({ row: key, lang: parameters.get("lang") }, address);
    return h("a", { href, rel: "up" }, t("Back to the list"), " ", h("kbd", {}, "L"));
  };
  function step(to, rel, ...text) {
    if (!to) return faintText(text);
    // Raw text may have been switched on since.
    const href = () => answerHref({ ...to.about, raw: parse(location.hash).parameters.get("raw") }, to.answer);
    return h("a", { href: href(), rel, onclick: (event) => event.currentTarget.setAttribute("href", href()) }, text);
  }
  const [up, steps] = [h("span", {}, back(list)), h("span", { class: "steps" })];
  const bar = h("nav", { class: "stepper", "aria-label": t("The list") }, up, steps);
  const show = ({ page, previous, next }) => {
    fill(up, back(page.address));
    fill(
      steps,
      step(previous, "prev", h("kbd", {}, "←"), " ", t("Previous answer")),
      h("span", {}, position(page)),
      step(next, "next", t("Next answer"), " ", h("kbd", {}, "→")),
    );
  };
  const openedAt = Math.max(parseInt(parameters.get("at")) || 0, 0);
  const ready = neighbours(list, key, openedAt, signal).then(show, showProblem(steps, signal));
  // The keys of the review queues, where the arrows stand for B and S.
  const rels = new Map(Object.entries({ B: "prev", S: "next", L: "up" }));
  const press = (rel) => signal.aborted || bar.querySelector(`[rel=${rel}]`)?.click();
  listen((pressed) => rels.has(pressed) && ready.then(() => press(rels.get(pressed))), signal);
  return bar;
}
