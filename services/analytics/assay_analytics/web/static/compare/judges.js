// A grading against another, or against labels.

import { changed, go, href } from "assay/address.js";
import { call } from "assay/api.js";
import { disagreementsSection } from "assay/compare/disagreements.js";
import { agreementTable, notesList, signed } from "assay/compare/parts.js";
import { h, notice, section, select } from "assay/dom.js";
import { note } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { count, fixed, interval, percent, t } from "assay/words.js";

const LABELS = "labels";
const IMPORTED = "imported";

function sentence({ grading, against, overall }) {
  if (overall.agreement == null) return t("No answer is settled on both sides.", "没有双方均有定论的回答。");
  const [share, compared] = [percent(overall.agreement), count(overall.compared)];
  const kappa = overall.kappa == null ? "" : `κ = ${fixed(overall.kappa)} ${interval(overall.kappa_interval, fixed)}`;
  return t(
    `“${grading}” and “${against}” agree on ${share} of the ${compared} answers that both settled` +
      (kappa ? `: ${kappa}.` : "."),
    `在双方均有定论的 ${compared} 条回答中，“${grading}”与“${against}”的一致率为 ${share}${kappa && `，${kappa}`}。`,
  );
}

const leftOut = ({ unsettled }) =>
  unsettled > 0 &&
  t(` Left out as unsettled: ${count(unsettled)}.`, `另有 ${count(unsettled)} 条尚无定论，未计入。`);

function favour(group, { finding, difference, interval: bounds, reason }) {
  if (!finding)
    return h(
      "li",
      {},
      h("b", {}, group),
      t(": not measured, as ", "：未测量，"),
      h("span", { class: "faint" }, note(reason)),
    );
  const found =
    { favours: t("favoured", "受到偏袒"), disfavours: t("disfavoured", "受到苛待") }[finding] ??
    t("no bias found", "未发现偏差");
  const [gap, within] = [signed(difference), interval(bounds, signed)];
  return h(
    "li",
    {},
    h("b", {}, group),
    t(
      `: ${found}. Their pass rate differs by ${gap} points ${within} from that of equally good replies.`,
      `：${found}。其通过率与同等质量的其他回答相差 ${gap} 个百分点 ${within}。`,
    ),
  );
}

function nothingToCompare(about) {
  return notice(
    t("There is nothing to compare with yet. Add a second judge with ", "还没有可对照的对象。可用 "),
    h("code", {}, "assay rejudge RUN --judge JUDGE --shadow"),
    t(", or ", " 添加第二个评判器，或"),
    h("a", { href: href("review", { ...about, queue: "sample" }) }, t("label a random sample", "标注一份随机样本")),
    t(".", "。"),
  );
}

export async function compareJudges(add, { run, grading }, parameters, signal) {
  const { gradings } = (await call("GetRun", { run }, signal)).run;
  grading ||= gradings.find(({ primary }) => primary).name;
  const names = gradings.map(({ name }) => name);
  const others = names.filter((name) => name !== grading && name !== LABELS);
  const against = parameters.get("against") || others.at(-1) || LABELS;
  const sides = { run, grading, against };
  const pair = (name) => [name, name];
  const pick = (name) => go(changed({ grading: name, against: name === against ? grading : against }));
  let audit, tables;
  try {
    ({ audit, tables } = await call("GetAudit", sides, signal));
  } catch (error) {
    if (against !== LABELS || error.code !== "INVALID_ARGUMENT") throw error;
  }
  // Without people's labels, the audit takes the verdicts that another tool gave.
  const imported = audit?.against === IMPORTED && !names.includes(IMPORTED);
  const given = imported ? t("imported verdicts", "导入的判定") : t("people's labels", "人工标注");
  const yardsticks = [...others.map(pair), [imported ? against : LABELS, given]];
  add(
    h(
      "div",
      { class: "controls" },
      select(t("Grading", "评判方案"), names.map(pair), grading, pick),
      select(t("Against", "对照"), yardsticks, against, (name) => go(changed({ against: name }))),
    ),
  );
  if (!audit) return add(nothingToCompare({ run, grading }));
  const biases = [
    favour(t("Long replies", "较长的回答"), audit.long_replies),
    favour(t("The judge's own model", "评判器自身模型的回答"), audit.own_model),
  ];
  add(
    h("p", { class: "conclusion" }, sentence(audit), leftOut(audit.overall)),
    notesList(audit.notes),
    section("agreement", t("Agreement", "一致性"), agreementTable({ audit, tables })),
    section("confusion", t("Confusion", "混淆矩阵"), drawTable(tables.confusion, audit)),
    section("ranks", t("Ranks", "名次变化"), drawTable(tables.ranks, audit)),
    section("bias", t("Bias", "偏差"), h("ul", {}, biases)),
  );
  const { false_passes, false_fails, unsettled } = audit.overall;
  const kind = parameters.get("kind") ?? (unsettled && !false_passes && !false_fails ? "unsettled" : "");
  add(await disagreementsSection(sides, kind, signal));
}
