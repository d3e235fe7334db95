// The report's title, and what a reader must know before any figure.

import { changed, go, redraw } from "assay/address.js";
import { offline } from "assay/api.js";
import { h, notice, select } from "assay/dom.js";
import { note } from "assay/notes.js";
import { isSampled } from "assay/report/scene.js";
import { isActive, progressStrip, spending } from "assay/runs/progress.js";
import { count, counted, t } from "assay/words.js";

const STATES = new Map([
  ["queued", ["is queued", "正在排队"]],
  ["running", ["is still going", "仍在进行"]],
  ["incomplete", ["is incomplete", "未完成"]],
  ["cancelling", ["is being cancelled", "正在取消"]],
  ["cancelled", ["was cancelled", "已取消"]],
  ["interrupted", ["was interrupted", "已中断"]],
]);

function facts({ report, hidden_models: hidden }) {
  const [some, all] = [report.models.length, report.models.length + hidden];
  const simulated = report.models.filter((one) => one.simulated).length;
  const copied = report.models.reduce((sum, one) => sum + one.reused, 0);
  const strong = (text) => h("strong", {}, text);
  return [
    some < all
      ? strong(t(`${some} of the run's ${all} models`, `${all} 个模型中的 ${some} 个`))
      : counted(some, "model", "个模型"),
    counted(report.items, "item", "道题"),
    counted(report.themes.length, "theme", "个主题"),
    t(`judged by ${report.judge}`, `评判器：${report.judge}`),
    (offline || !isActive(report.progress)) && spending(report.progress),
    isSampled(report) && strong(t("sampled, so scores are estimates", "抽样运行，得分为估计值")),
    report.models.some((one) => one.unreached > 0) &&
      strong(t("unfinished, so scores are estimates", "尚未完成，得分为估计值")),
    copied > 0 && strong(t(`${count(copied)} of the replies copied from other runs`, `${count(copied)} 条回复复制自其他运行`)),
    simulated > 0 && strong(t(`†\u00a0${simulated} simulated by a program`, `†\u00a0${simulated} 个模型由程序模拟`)),
  ].filter(Boolean);
}

function unfinished({ state, scored, failed, total, problems }) {
  if (!STATES.has(state)) return null;
  const [english, chinese] = STATES.get(state);
  const [done, all, lost] = [scored - failed, total, failed].map(count);
  return notice(
    t(
      `The run ${english}: ${done} of ${all} answers are judged${failed ? `, and ${lost} failed` : ""}. Figures may change.`,
      `运行${chinese}：${all} 条回答中已评判 ${done} 条${failed ? `，失败 ${lost} 条` : ""}。数值可能变化。`,
    ),
    problems.slice(0, 3).map((problem) => [h("br"), note(problem)]),
  );
}

let scrolled = 0;

function refresh() {
  scrolled = scrollY;
  redraw();
}

// A redraw empties the page, which sends the reader to its top.
export function restoreScroll() {
  if (scrolled) scrollTo(0, scrolled);
  scrolled = 0;
}

function underWay({ run, progress }, signal) {
  const text = t(
    "The figures below are from when this page loaded, and will update when the run ends. ",
    "以下数值截至本页加载时，运行结束后会自动更新。",
  );
  const button = h("button", { onclick: refresh }, t("Refresh now", "立即刷新"));
  return [progressStrip(run, signal, refresh, progress), notice(text, button)];
}

export function head(viewModel, signal) {
  const { run, report } = viewModel;
  const choices = run.gradings.map(({ name, primary }) => [name, primary ? name + t(" (primary)", "（主）") : name]);
  const gradings =
    !offline &&
    choices.length > 1 &&
    h(
      "div",
      { class: "controls" },
      select(t("Grading", "评判方案"), choices, report.grading, (grading) => go(changed({ grading }))),
    );
  const line = h(
    "p",
    { class: "facts" },
    facts(viewModel).map((fact, at) => [at > 0 && " · ", h("span", {}, fact)]),
  );
  const state = !offline && isActive(report.progress) ? underWay(report, signal) : unfinished(report.progress);
  return [h("div", { class: "head" }, h("div", {}, h("h1", {}, report.run), line), gradings), state];
}
