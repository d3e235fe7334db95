// A board, live or in its own file.

import { href } from "assay/address.js";
import { offline, viewModel } from "assay/api.js";
import { choosingSections } from "assay/board/choosing.js";
import { fullText, marksOf, rankRange, rankText, reportHref, standing, unsettledText, when } from "assay/board/figures.js";
import { historySection } from "assay/board/history.js";
import { standings } from "assay/board/standings.js";
import { fill, h, link, numeric, section, table } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { modelChoice } from "assay/report/choice.js";
import { intervalChart, SHARES } from "assay/report/intervals.js";
import { contents, factsLine, reading, undrawn } from "assay/report/parts.js";
import { byModel, Scene } from "assay/report/scene.js";
import { count, NONE, percent, plural, t } from "assay/words.js";

class BoardScene extends Scene {
  answers(filter) {
    return offline ? null : href("failures", { board: this.report.name, ...filter });
  }
}

function head({ board, written }) {
  const simulated = board.models.filter((one) => one.simulated).length;
  const facts = factsLine([
    plural("{count:,} model", "{count:,} models", board.models.length),
    plural("{count:,} suite", "{count:,} suites", board.suites.length),
    written && t("as of {time}", { time: when(written) }),
    board.left_out.length > 0 && plural("{count:,} run left out", "{count:,} runs left out", board.left_out.length),
    simulated > 0 && h("strong", {}, "†\u00a0" + t("{simulated} simulated by a program", { simulated })),
  ]);
  return h("div", { class: "head" }, h("div", {}, h("h1", {}, board.name), facts));
}

function rankingChart(scene, shown) {
  const models = shown.filter((one) => standing(one) != null);
  if (!models.length) return undrawn(t("None of the models shown has a score in every suite"));
  const point = (one) => ({
    value: one.score,
    range: one.provisional ? one.score_range : null,
    interval: one.interval,
    href: scene.answers({ model: one.model }),
    lines: [fullText(one), ...marksOf(one), `${t("Rank")} ${rankText(scene.report, one)} ${rankRange(one)}`],
  });
  const ends = models.flatMap((one) => [standing(one), ...one.interval, ...one.score_range]);
  return intervalChart(scene, {
    title: t("Ranking"),
    rows: byModel(models),
    series: [{ name: t("Score"), points: models.map(point) }],
    scale: { ...SHARES, range: [Math.min(...ends) - 0.02, Math.max(...ends) + 0.02] },
  });
}

function rankingSection(scene, parameters, signal) {
  const { board } = scene.viewModel;
  const cells = board.models.flatMap((row) => Object.values(row.suites));
  const marked = (mark) => cells.some((cell) => cell[mark]);
  const guide = [
    t("Brackets hold a score's 95% interval, and the best and worst rank that the data allow."),
    board.models.some((row) => row.missing.length) && t("A model with a missing suite has no score and no rank."),
    marked("provisional") && t("Provisional: too many answers are unsettled, so the score is a range."),
    cells.some(unsettledText) && t("Parentheses hold the range that unsettled answers allow."),
    marked("sampled") && t("Sampled: estimated from some of the items."),
    board.ranks_provisional && t("?: unsettled answers may change the ranks."),
  ];
  return section(
    "ranking",
    t("Ranking"),
    reading(guide.filter(Boolean).join(" ")),
    standings(board, parameters, signal),
    modelChoice(scene),
    scene.following("shown", (shown) => rankingChart(scene, shown)),
  );
}

function suitesSection({ groups, suites }) {
  const named = new Map(suites.map((suite) => [suite.name, suite]));
  const rows = groups.flatMap((group) =>
    group.suites.map((name, at) => {
      const { items, judge, benchmark } = named.get(name) ?? {};
      const about = groups.length > 1 ? (at ? ["", ""] : [group.name, percent(group.weight)]) : [];
      return [...about, name, count(items || null), judge || NONE, benchmark || NONE];
    }),
  );
  const about = groups.length > 1 ? [t("Group"), numeric(t("Weight"))] : [];
  const heads = [...about, t("Suite"), numeric(t("Items")), t("Judge"), t("Benchmark")];
  return section(
    "suites",
    t("Suites"),
    groups.length > 1 &&
      reading(t("The score is the weighted mean of the groups. Within a group, suites count equally.")),
    h("div", { class: "standings" }, table(heads, rows)),
  );
}

function leftOutSection({ left_out: runs }) {
  const row = (one) => [link(one.run, reportHref(one.run)), one.suite, one.models.join(t(", ")), note(one.reason)];
  const listing = table([t("Run"), t("Suite"), t("Models"), t("Reason")], runs.map(row));
  return runs.length > 0 && section("left-out", t("Runs left out"), h("div", { class: "standings" }, listing));
}

export async function render(root, parameters, signal) {
  const data = await viewModel("board_view_model", { board: parameters.get("board") }, signal);
  if (signal.aborted) return;
  const { board } = data;
  const scene = new BoardScene({ ...data, report: board }, parameters, signal);
  const filled = board.models.length > 0;
  const [top, later] = [h("div"), h("div")];
  const listSections = () => fill(top, contents([...root.querySelectorAll("section")], signal));
  // It is laid out as a report is.
  root.classList.add("report");
  fill(
    root,
    head(data),
    filled
      ? [top, rankingSection(scene, parameters, signal), await historySection(scene, parameters, signal), later]
      : undrawn(t("No suite of this board has a complete run yet")),
    suitesSection(board),
    leftOutSection(board),
    board.notes.length > 0 && section("notes", t("Notes"), notesList(board.notes, null)),
  );
  if (!filled) return;
  listSections();
  await scene.charts.start();
  // These read every answer, so the table does not wait for them.
  later.replaceWith(...(await choosingSections(scene, signal)).filter(Boolean));
  listSections();
}
