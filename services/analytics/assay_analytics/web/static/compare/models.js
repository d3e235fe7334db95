// Two models: their scores, and whether the difference is real.

import { changed, go, href } from "assay/address.js";
import { call } from "assay/api.js";
import { flipsSection } from "assay/compare/flips.js";
import { signed } from "assay/compare/parts.js";
import { controls, faint, h, notice, numeric, section, select, table } from "assay/dom.js";
import { notesList } from "assay/notes.js";
import { gradingChoice } from "assay/runs/grading.js";
import { drawTable } from "assay/table.js";
import { count, fixed, interval, modelName, NONE, points, score, t } from "assay/words.js";

function sentence(pair) {
  const [a, b, items] = [pair.model, pair.other_model, count(pair.items)];
  if (pair.result === "untested")
    return t("No item is settled for both, so nothing can be said.");
  if (pair.result === "provisional") {
    const [low, high] = pair.difference_range.map(signed);
    return t(
      "Too many answers are unsettled to say. Depending on them, {a} minus {b} is from {low} to {high} points.",
      { a, b, low, high },
    );
  }
  if (pair.result === "tie") {
    const needed = pair.items_needed && count(pair.items_needed);
    return [
      t("These {items} items cannot tell {a} and {b} apart.", { items, a, b }),
      needed
        ? t(" If the gap seen is the true one, about {needed} items would show it.", { needed })
        : null,
    ];
  }
  const [ahead, behind] = pair.result === "better" ? [a, b] : [b, a];
  const gap = points(Math.abs(pair.difference));
  return t(
    "{ahead} is ahead of {behind} by {gap} points, which is more than chance would explain.",
    { ahead, behind, gap },
  );
}

function difference(pair) {
  if (!["better", "worse", "tie"].includes(pair.result)) return null;
  const p = pair.p_value < 0.001 ? "p < 0.001" : `p = ${fixed(pair.p_value, 3)}`;
  const [gap, bounds, items] = [signed(pair.difference), interval(pair.interval, signed), count(pair.items)];
  return [
    h(
      "p",
      { class: "difference" },
      t(
        "A minus B: {gap} points, 95% interval {bounds}, {p}, on the {items} items settled for both.",
        { gap, bounds, p, items },
      ),
    ),
    faint(t("This tests one pair alone. The report corrects for many pairs, so it may leave a close one open.")),
  ];
}

function fourfold(pair, scored) {
  const partly = pair.items - pair.wins - pair.losses - pair.both_right - pair.both_wrong;
  const left = Object.values(pair.left_out).reduce((sum, some) => sum + some, 0);
  return section(
    "items",
    t("Item by item"),
    scored
      ? table(
          [t("A scored higher"), t("B scored higher"), t("Equal scores")].map((head) => numeric(head)),
          [[pair.wins, pair.losses, pair.items - pair.wins - pair.losses].map((some) => count(some))],
        )
      : table(
          ["", numeric(t("B right")), numeric(t("B not right"))],
          [
            [t("A right"), count(pair.both_right), count(pair.wins)],
            [t("A not right"), count(pair.losses), count(pair.both_wrong)],
          ],
        ),
    faint(
      scored
        ? t("Each item counts once here, whatever its points.")
        : t("With repeats, an item goes to the model that got more of them right."),
      !scored &&
        partly > 0 &&
        t(" Both partly right, and equally: {partly}.", { partly: count(partly) }),
      left > 0 &&
        t(" Left out, as unsettled or not asked of both: {left}.", { left: count(left) }),
      pair.sampled && t(" These are counts in the sample, without weights."),
    ),
  );
}

const gradedBy = (grading, primary) =>
  grading === primary
    ? faint(t("By the primary grading, “{grading}”.", { grading }))
    : notice(t("By the grading “{grading}”. The primary one is “{primary}”.", { grading, primary }));

export async function compareModels(add, { run }, parameters, signal) {
  const primary = run.gradings.find((one) => one.primary).name;
  const about = { run: parameters.get("run"), grading: parameters.get("grading") || primary };
  const { leaderboard } = await call("GetLeaderboard", { runs: [about.run], grading: about.grading }, signal);
  const models = leaderboard.entries;
  if (models.length < 2) return add(notice(t("The run has only one model. Run it again with a second.")));
  const best = (but) => models.find(({ model }) => model !== but).model;
  const a = parameters.get("a") ?? best(parameters.get("b"));
  const b = parameters.get("b") ?? best(a);
  const choices = models.map((one) => [one.model, `${one.rank ?? NONE}. ${modelName(one)}`]);
  // Choosing the other side's model swaps the two.
  const pickA = (name) => go(changed({ a: name, b: name === b ? a : b, page: null }));
  const pickB = (name) => go(changed({ a: name === a ? b : a, b: name, page: null }));
  const pickers = [select(t("Model A"), choices, a, pickA), select(t("Model B"), choices, b, pickB)];
  add(controls(pickers, gradingChoice(run, about.grading)), gradedBy(about.grading, primary));

  const [{ comparison }, two] = await Promise.all([
    call("GetComparison", { ...about, pairs: [{ model: a, other_model: b }] }, signal),
    call("GetAccuracy", { ...about, models: [a, b] }, signal),
  ]);
  const [pair] = comparison.pairs;
  const named = (name) => models.find(({ model }) => model === name);
  const row = (one, side) => [
    [h("b", {}, "AB"[side]), " ", h("a", { href: href("answers", { ...about, model: one.model }) }, modelName(one))],
    score(one.score),
    interval(one.score.score_interval),
  ];
  const themes = two.tables.pair && section("themes", t("By theme"), drawTable(two.tables.pair, about));
  const scored = two.sampling ? t("Estimate") : t("Score");
  add(
    h("p", { class: "conclusion" }, sentence(pair)),
    table([t("Model"), numeric(scored), numeric(t("95% interval"))], [a, b].map(named).map(row)),
    difference(pair),
    notesList(comparison.notes),
    h("div", { class: "beside" }, pair.items > 0 && fourfold(pair, comparison.scored), themes),
  );
  if (pair.wins + pair.losses) add(await flipsSection(about, pair, parameters.get("ahead"), signal));
}
