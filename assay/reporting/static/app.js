// Draws the header, and the view that the address names.

import { changed, current, href, remember } from "assay/address.js";
import { offline } from "assay/api.js";
import { fill, h, problem, tab } from "assay/dom.js";
import { enter, leave, placeIn, returnTo, showRow } from "assay/place.js";
import { follow } from "assay/runs/following.js";
import { isPassing } from "assay/runs/polling.js";
import { account, droppedNotice, startAfresh } from "assay/signin/account.js";
import { signInForm } from "assay/signin/form.js";
import { signInByLink } from "assay/signin/link.js";
import { expire, whenChangedElsewhere } from "assay/signin/session.js";
import { inContext, language, t } from "assay/words.js";

const tabs = () => ({
  report: t("Report"),
  answers: inContext("page", "Answers"),
  compare: t("Compare"),
  weights: t("Weights"),
  review: t("Review"),
});
const boardTabs = () => ({ board: t("Board"), failures: t("Failures") });
const NAMES = { en: "English", zh: "中文" };
const OF_RUN = ["answer", ...Object.keys(tabs())];
// Their choices of grading neither come from the other views nor go to them.
const OWN_GRADING = ["compare", "review"];
// Not those in which a person decides, where nothing may change under their hands.
const FOLLOWING = ["report", "answers", "compare", "weights", "board", "failures"];

// The run or board that a view is about.
const subjectOf = (view, parameters) =>
  Object.hasOwn(boardTabs(), view) ? parameters.get("board") : OF_RUN.includes(view) && parameters.get("run");

function header(view, parameters) {
  const subject = !offline && subjectOf(view, parameters);
  const grading = (name) => ([name, view].some((one) => OWN_GRADING.includes(one)) ? null : parameters.get("grading"));
  const [offered, about] = Object.hasOwn(boardTabs(), view)
    ? [boardTabs(), () => ({ board: subject })]
    : [tabs(), (name) => ({ run: subject, grading: grading(name) })];
  const shown = view === "answer" ? "answers" : view;
  const tabTo = ([name, text]) => tab(text, href(name, about(name)), name === shown);
  const other = language() === "zh" ? "en" : "zh";
  // The address may have changed since the link was made, as views remember their state in it.
  const translate = (event) => event.currentTarget.setAttribute("href", changed({ lang: other }));
  return h(
    "header",
    {},
    offline ? h("span", { class: "brand" }, "Assay") : h("a", { class: "brand", href: href("runs") }, "Assay"),
    subject && h("span", { class: "run" }, subject),
    h("nav", {}, subject && Object.entries(offered).map(tabTo)),
    !offline && view !== "signin" && account(),
    h("a", { href: changed({ lang: other }), lang: other, onclick: translate }, NAMES[other]),
  );
}

let leaving = new AbortController();

// A view's `render(root, parameters, signal)` fills `root`, and stops whatever it began when `signal` aborts.
// One of `FOLLOWING` must do without `root` being in the document. Gives the failure, if there was one.
async function render(view, root, signal) {
  try {
    const { parameters } = current();
    await (await import(`assay/${view}/view.js`)).render(root, parameters, signal);
  } catch (error) {
    if (signal.aborted) return null;
    root.append(problem(error));
    if (typeof error.code !== "string") console.error(error);
    return error;
  } finally {
    root.removeAttribute("aria-busy");
  }
  return null;
}

const emptyView = (view) => h("main", { class: view, "aria-busy": "true" });

async function draw() {
  leave();
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { view: asked, parameters } = current();
  const view = offline ? document.documentElement.dataset.view : subjectOf(asked, parameters) ? asked : "runs";
  const subject = subjectOf(view, parameters);
  // It is for this arrival alone, and must not get into the view's links.
  const row = parameters.get("row");
  if (row) remember({ row: null });
  let [root, showing] = [emptyView(view), new AbortController()];
  const whileShown = (drawing) => AbortSignal.any([signal, drawing.signal]);
  document.documentElement.lang = language();
  if (!offline) document.title = [subject, tabs()[view] ?? boardTabs()[view], "Assay"].filter(Boolean).join(" · ");
  fill(document.body, header(view, parameters), droppedNotice(), root);
  scrollTo(0, 0);
  const left = enter(root);
  if (left) returnTo(left, root, whileShown(showing));

  async function redraw(isWanted) {
    const [fresh, drawing, address] = [emptyView(view), new AbortController(), location.hash];
    const failure = await render(view, fresh, whileShown(drawing));
    if (isPassing(failure) || signal.aborted || address !== location.hash || !isWanted()) {
      drawing.abort();
      return false;
    }
    const place = placeIn(root);
    showing.abort();
    root.replaceWith(fresh);
    [root, showing] = [fresh, drawing];
    enter(root);
    returnTo(place, root, whileShown(showing));
    return true;
  }
  async function first() {
    await render(view, root, whileShown(showing));
    if (row) showRow(row, root);
  }
  if (offline || !FOLLOWING.includes(view)) await first();
  else await follow({ [Object.hasOwn(boardTabs(), view) ? "board" : "run"]: subject }, { draw: first, redraw }, signal);
}

const isAsking = () => document.querySelector("main.signin") !== null;

function askForToken() {
  if (isAsking()) return;
  leave();
  leaving.abort();
  expire();
  const form = signInForm(draw);
  document.title = "Assay";
  fill(document.body, header("signin", new URLSearchParams()), droppedNotice(), h("main", { class: "signin" }, form));
  form.querySelector("input").focus();
}

function start() {
  addEventListener("hashchange", draw);
  addEventListener("assay-needs-token", askForToken);
  if (!offline) whenChangedElsewhere({ renewed: () => isAsking() && draw(), ended: startAfresh });
  draw();
}

if (offline) start();
else signInByLink().then(start);
