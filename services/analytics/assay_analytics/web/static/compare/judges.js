// A grading against another, or against labels.

import { changed, go, href } from "assay/address.js";
import { call } from "assay/api.js";
import { disagreementsSection } from "assay/compare/disagreements.js";
import { agreementTable, signed } from "assay/compare/parts.js";
import { code, controls, faintText, h, notice, section, select } from "assay/dom.js";
import { note, notesList } from "assay/notes.js";
import { drawTable } from "assay/table.js";
import { count, fixed, inContext, interval, percent, t } from "assay/words.js";

const LABELS = "labels";
const IMPORTED = "imported";

const kappaOf = ({ kappa, kappa_interval }) =>
  kappa == null ? "" : t(": κ = {figure}", { figure: `${fixed(kappa)} ${interval(kappa_interval, fixed)}` });

function sentence({ grading, against, overall }) {
  if (overall.agreement == null) return t("No answer is settled on both sides.");
  const [share, compared] = [percent(overall.agreement), count(overall.compared)];
  return t(
    "“{grading}” and “{against}” agree on {share} of the {compared} answers that both settled{kappa}.",
    { grading, against, share, compared, kappa: kappaOf(overall) },
  );
}

function byCriterion({ by_criterion: found }) {
  if (found?.agreement == null) return null;
  const [share, compared] = [percent(found.agreement), count(found.compared)];
  return t(" They agree on {share} of {compared} criteria{kappa}.", { share, compared, kappa: kappaOf(found) });
}

const leftOut = ({ unsettled }) =>
  unsettled > 0 &&
  t(" Left out as unsettled: {unsettled}.", { unsettled: count(unsettled) });

function favour({ finding, difference, interval: bounds, reason }) {
  if (!finding) return [t(": not measured, as "), faintText(note(reason))];
  const found = { favours: t("favoured"), disfavours: t("disfavoured") }[finding] ?? t("no bias found");
  const [gap, within] = [signed(difference), interval(bounds, signed)];
  return t(
    ": {found}. Their pass rate differs by {gap} points {within} from that of equally good replies.",
    { found, gap, within },
  );
}

function nothingToCompare(about) {
  return notice(
    t("There is nothing to compare with yet. Add a second judge with "),
    code("assay rejudge RUN --judge JUDGE --shadow"),
    t(", or "),
    h("a", { href: href("review", { ...about, queue: "sample" }) }, t("label a random sample")),
    t("."),
  );
}

function sidesOf({ tested_grading: tested, reference_grading: reference }, parameters) {
  const [grading, against] = [parameters.get("grading"), parameters.get("against")];
  if (against) return { grading: grading || (against === tested ? reference : tested), against };
  // Unasked, the established judge is never tested against a newer one.
  return { grading: grading && grading !== reference ? grading : tested, against: reference };
}

export async function compareJudges(add, described, parameters, signal) {
  const [run, { gradings }] = [parameters.get("run"), described.run];
  const { grading, against } = sidesOf(described, parameters);
  const names = gradings.map(({ name }) => name);
  const others = gradings.filter(({ name }) => name !== grading && name !== LABELS);
  const sides = { run, grading, against };
  const pair = ({ name, primary }) => [name, primary ? t("{name} (primary)", { name }) : name];
  const choose = (changes) => go(changed({ grading, against, page: null, ...changes }));
  const pick = (name) => choose({ grading: name, against: name === against ? grading : against });
  let audit, tables;
  try {
    ({ audit, tables } = await call("GetAudit", sides, signal));
  } catch (error) {
    if (against !== LABELS || error.code !== "INVALID_ARGUMENT") throw error;
  }
  // Without people's labels, the audit takes the verdicts that another tool gave.
  const imported = audit?.against === IMPORTED && !names.includes(IMPORTED);
  const given = imported ? t("imported verdicts") : t("people's labels");
  const yardsticks = [...others.map(pair), [imported ? against : LABELS, given]];
  add(
    controls(
      select(t("Under test"), gradings.map(pair), grading, pick),
      select(inContext("audit", "Reference"), yardsticks, against, (name) => choose({ against: name })),
    ),
  );
  if (!audit) return add(nothingToCompare({ run, grading }));
  const bias = (group, found) => h("li", {}, h("b", {}, group), favour(found));
  const biases = [bias(t("Long replies"), audit.long_replies), bias(t("The judge's own model"), audit.own_model)];
  const reference = others.some(({ name }) => name === against) ? t("“{against}”", { against }) : given;
  const roles = t(
    "“{grading}” is under test, and the reference is {reference}. A false pass is correct only to “{grading}”, " +
      "and a false fail only to the reference.",
    { grading, reference },
  );
  add(
    h("p", { class: "roles" }, roles),
    h("p", { class: "conclusion" }, sentence(audit), byCriterion(audit), leftOut(audit.overall)),
    notesList(audit.notes),
    section("agreement", t("Agreement"), agreementTable({ audit, tables })),
    section("confusion", t("Confusion"), drawTable(tables.confusion, audit)),
    section("ranks", t("Change of rank"), drawTable(tables.ranks, audit)),
    section("bias", t("Bias"), h("ul", {}, biases)),
  );
  const { false_passes, false_fails, unsettled } = audit.overall;
  const differ = false_passes || false_fails || audit.by_criterion?.agreement < 1;
  const kind = parameters.get("kind") ?? (unsettled && !differ ? "unsettled" : "");
  add(await disagreementsSection(sides, gradings.find((one) => one.primary).name, kind, signal));
}
