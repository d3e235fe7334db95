// What a sampled run asked, saved and decided.

import { h } from "assay/dom.js";
import { note } from "assay/notes.js";
import { panel, reportTable } from "assay/report/parts.js";
import { count, modelName, money, percent, points, t } from "assay/words.js";

const MOST_NAMES = 8;
const STOPS = new Map([
  ["", ["It has not finished.", "抽样尚未结束。"]],
  ["share", ["It stopped at its share of the calls.", "达到调用比例后停止。"]],
  ["precision", ["It stopped at the precision asked for.", "达到所需精度后停止。"]],
  ["decision", ["It stopped on the decision.", "作出决策后停止。"]],
  ["open", ["It stopped with the decision open.", "停止时决策仍未确定。"]],
  ["pruned", ["It stopped with every theme and type measured closely enough.", "各主题和题型均已足够精确，因此停止。"]],
  ["full", ["It stopped with every item asked.", "所有题目均已问完。"]],
]);

export const isSampled = ({ sampling }) => Boolean(sampling) && sampling.calls < sampling.full_calls;

function saving({ calls, full_calls: full, saved, rounds, stop }) {
  const [made, all, share] = [count(calls), count(full), percent(full ? calls / full : null)];
  return [
    t(
      `The run made ${made} of a full run's ${all} calls (${share}), in ${rounds} round${rounds === 1 ? "" : "s"}.`,
      `共 ${rounds} 轮、${made} 次调用，占完整运行（${all} 次）的 ${share}。`,
    ),
    saved > 0 && t(`That saved about ${money(saved)}.`, `约节省 ${money(saved)}。`),
    STOPS.has(stop) && t(...STOPS.get(stop)),
  ];
}

function decided({ decision, settings }, title) {
  if (!decision) return [];
  if (decision.reason) return [t(`No decision yet: ${decision.reason}.`, `尚无决策：${note(decision.reason)}。`)];
  const listed = (english, chinese, names) => {
    const some = names.slice(0, MOST_NAMES).map(title).join(t(", ", "、"));
    const more = names.length > MOST_NAMES ? t(` and ${names.length - MOST_NAMES} more`, ` 等 ${names.length} 个`) : "";
    return names.length > 0 && t(`${english}: ${some}${more}.`, `${chinese}：${some}${more}。`);
  };
  const margin = settings.margin ? points(settings.margin) : null;
  const [near, by] = margin
    ? [
        t(`, or within ${margin} points of it`, `（或与最佳相差不超过 ${margin} 个百分点）`),
        t(` by more than ${margin} points`, `（容差 ${margin} 个百分点）`),
      ]
    : ["", ""];
  const baseline = title(settings.baseline);
  const tied = decision.contenders.length > 1;
  return [
    decision.best && !tied && listed(`Best on these items${near}`, `这批题目上的最佳模型${near}`, [decision.best]),
    decision.best && tied && listed(`Tied for best${near}`, `并列最佳${near}`, decision.contenders),
    !decision.best && listed("Any of these may still be best", "仍可能是最佳的模型", decision.contenders),
    listed(`Worse than ${baseline}`, `差于 ${baseline}`, decision.worse),
    listed(`Not worse than ${baseline}${by}`, `不差于 ${baseline}${by}`, decision.not_worse),
    listed(`Still open against ${baseline}`, `与 ${baseline} 相比仍未确定`, decision.open),
    listed("Left out, with no settled answer", "因回答均无定论而未计入", decision.left_out),
  ];
}

export function samplingPanel(scene) {
  const { sampling } = scene.report;
  if (!sampling) return null;
  const title = (model) => modelName({ model, simulated: scene.viewModel.run.simulated_models.includes(model) });
  const said = (sentences) => h("p", {}, sentences.filter(Boolean).join(t(" ", "")));
  const estimates = h("div", { class: "standings" }, reportTable(scene, "sampling"));
  const decision = sampling.decision && said(decided(sampling, title));
  return panel(scene, t("Sampling", "抽样"), null, said(saving(sampling)), decision, estimates);
}
