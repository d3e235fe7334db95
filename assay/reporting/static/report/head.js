// The report's title, and what a reader must know before any figure.

import { href } from "assay/address.js";
import { offline } from "assay/api.js";
import { controls, h, link, notice } from "assay/dom.js";
import { note } from "assay/notes.js";
import { factsLine } from "assay/report/parts.js";
import { isSampled } from "assay/report/scene.js";
import { gradingChoice } from "assay/runs/grading.js";
import { isActive, progressStrip, spending } from "assay/runs/progress.js";
import { count, labelsOf, plural, t } from "assay/words.js";

const STATES = new Map([
  ["queued", () => t("is queued")],
  ["running", () => t("is still going")],
  ["incomplete", () => t("is incomplete")],
  ["cancelling", () => t("is being cancelled")],
  ["cancelled", () => t("was cancelled")],
  ["interrupted", () => t("was interrupted")],
]);

function facts({ report, hidden_models: hidden }) {
  const [some, all] = [report.models.length, report.models.length + hidden];
  const simulated = report.models.filter((one) => one.simulated).length;
  const copied = report.models.reduce((sum, one) => sum + one.reused, 0);
  const strong = (text) => h("strong", {}, text);
  return [
    some < all
      ? strong(t("{some} of the run's {all} models", { some, all }))
      : plural("{count:,} model", "{count:,} models", some),
    plural("{count:,} item", "{count:,} items", report.items),
    plural("{count:,} theme", "{count:,} themes", report.themes.length),
    t("judged by {judge}", { judge: report.judge }),
    (offline || !isActive(report.progress)) && spending(report.progress),
    isSampled(report) && strong(t("sampled, so scores are estimates")),
    report.models.some((one) => one.unreached > 0) &&
      strong(t("unfinished, so scores are estimates")),
    copied > 0 && strong(t("{copied} of the replies copied from other runs", { copied: count(copied) })),
    simulated > 0 && strong("†\u00a0" + t("{simulated} simulated by a program", { simulated })),
  ];
}

function origin({ name, team, suite, meta, benchmark: from }) {
  const board = offline ? null : href("board", { board: name.startsWith(`${team}/`) ? `${team}/${suite}` : suite });
  const revision = from?.revision.replace(/^([\da-f]{7})[\da-f]{33}$/, "$1");
  return [
    suite && t("suite {suite}", { suite: link(suite, board) }),
    from && t("benchmark {name}", { name: [from.name, from.split].filter(Boolean).join("/") }),
    [from?.source, revision].filter(Boolean).join("@"),
    from?.licence,
    ...labelsOf({ meta }),
  ];
}

function unfinished({ state, scored, failed, total, problems }) {
  if (!STATES.has(state)) return null;
  const [done, all, lost] = [scored - failed, total, failed].map(count);
  const [is, failures] = [STATES.get(state)(), failed ? t(", and {lost} failed", { lost }) : ""];
  return notice(
    t("The run {is}: {done} of {all} answers are judged{failures}. Figures may change.", { is, done, all, failures }),
    problems.slice(0, 3).map((problem) => [h("br"), note(problem)]),
  );
}

const underWay = (progress, signal) => [
  progressStrip(progress, signal),
  notice(t("The figures below follow the run at intervals, and may change until it ends.")),
];

export function head(viewModel, signal) {
  const { run, report } = viewModel;
  const grading = !offline && gradingChoice(run, report.grading);
  const state = !offline && isActive(report.progress) ? underWay(report.progress, signal) : unfinished(report.progress);
  const title = h("div", {}, h("h1", {}, report.run), factsLine(facts(viewModel)), factsLine(origin(run)));
  return [h("div", { class: "head" }, title, grading && controls(grading)), state];
}
