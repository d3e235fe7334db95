// Draws the header, and the view that the address names.

import { changed, current, href } from "assay/address.js";
import { offline } from "assay/api.js";
import { fill, h, problem, tab } from "assay/dom.js";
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

// The run or board that a view is about.
const subjectOf = (view, parameters) =>
  Object.hasOwn(boardTabs(), view) ? parameters.get("board") : OF_RUN.includes(view) && parameters.get("run");

function header(view, parameters) {
  const subject = !offline && subjectOf(view, parameters);
  const [offered, about] = Object.hasOwn(boardTabs(), view)
    ? [boardTabs(), { board: subject }]
    : [tabs(), { run: subject, grading: parameters.get("grading") }];
  const shown = view === "answer" ? "answers" : view;
  const tabTo = ([name, text]) => tab(text, href(name, about), name === shown);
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
async function draw() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { view: asked, parameters } = current();
  const view = offline ? document.documentElement.dataset.view : subjectOf(asked, parameters) ? asked : "runs";
  const root = h("main", { class: view, "aria-busy": "true" });
  document.documentElement.lang = language();
  const title = [subjectOf(view, parameters), tabs()[view] ?? boardTabs()[view], "Assay"];
  if (!offline) document.title = title.filter(Boolean).join(" · ");
  fill(document.body, header(view, parameters), droppedNotice(), root);
  try {
    await (await import(`assay/${view}/view.js`)).render(root, parameters, signal);
  } catch (error) {
    if (signal.aborted) return;
    root.append(problem(error));
    if (typeof error.code !== "string") console.error(error);
  }
  root.removeAttribute("aria-busy");
}

const isAsking = () => document.querySelector("main.signin") !== null;

function askForToken() {
  if (isAsking()) return;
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
