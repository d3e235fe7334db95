"""Who leads, and whether the lead is real."""

from collections.abc import Sequence

from assay.reporting.findings.phrases import Finding, Models, Phrase, bounds, counted, note, percent, points, say
from assay.rpc.methods import Call
from assay.v1.analytics_pb2 import ModelReport, Report
from assay.v1.comparisons_pb2 import Comparison, GetComparisonRequest, ModelPair, PairedTest

_UNLIKE_ITEMS = "The models did not answer the same items"


def lead(call: Call, report: Report, models: Models) -> Finding:
    finding = Finding("lead", say("Who leads", "领先者"))
    ranked = [model for model in report.models if model.HasField("rank")]
    if not ranked:
        finding.add("No answer is settled, so no model has a score.", "尚无回答有定论，因此没有模型得分。")
        return finding
    first, tied = ranked[0], [model.model for model in ranked if model.rank == 1]
    said: dict[str, Phrase | str] = {"who": models.some(tied), "score": _score(first)}
    if len(report.models) == 1:
        finding.add(
            "{who} scores {score}. There is no other model to compare it with.",
            "{who} 的准确率为 {score}，没有其他模型可供比较。",
            **said,
        )
    elif report.ranks_provisional or len(ranked) < len(report.models):
        _provisional(finding, report, models, first)
    elif len(tied) > 1:
        finding.add(
            "No model leads: {who} share first place at {score}. Equal scores do not show that they are equally good.",
            "没有模型单独领先：{who} 以 {score} 并列第一。得分相同并不说明能力相同。",
            who=said["who"],
            score=percent(first.accuracy),
        )
    else:
        finding.add(
            "{who} scores highest, at {score}, followed by {second} at {other}.",
            "{who} 的准确率最高，为 {score}；其次是 {second}，为 {other}。",
            second=models.one(ranked[1].model),
            other=_score(ranked[1]),
            **said,
        )
        _test(finding, call, report, ranked)
    hopeful = [model.model for model in report.models if model.rank_range[:1] == [1]]
    if len(hopeful) > len(tied):
        finding.add(
            "Going by the rank ranges, {who} could each be the best.",
            "按名次范围，{who} 都有可能是最佳模型。",
            who=models.some(hopeful),
        )
    _cautions(finding, report, models, first)
    return finding


def _score(model: ModelReport) -> Phrase | str:
    if model.provisional:
        low, high = map(percent, model.accuracy_range)
        return say("between {low} and {high}", "{low} 至 {high}", low=low, high=high)
    figure = f"{percent(model.accuracy)} {bounds(model.interval)}"
    if model.settled == model.total:
        return figure
    return say(
        "{figure} on its settled answers, and at least {low} on all",
        "{figure}（按有定论的回答计；按全部回答计至少为 {low}）",
        figure=figure,
        low=percent(model.accuracy_range[0]),
    )


def _provisional(finding: Finding, report: Report, models: Models, first: ModelReport) -> None:
    thin = [model.model for model in report.models if model.provisional or not model.settled]
    if thin:
        finding.add(
            "The ranks are provisional: for {who}, under 95% of the answers are settled. "
            "Such a model is ranked by its lowest possible score.",
            "名次只是暂定：{who} 有定论的回答不足 95%，这类模型按其可能的最低得分排名。",
            who=models.some(thin),
        )
    else:
        finding.add(
            "The ranks are provisional: unsettled answers could change them. "
            "Each model is ranked by its lowest possible score.",
            "名次只是暂定：尚无定论的回答可能改变名次，各模型按其可能的最低得分排名。",
        )
    if any(model.rank == 1 for model in report.models[1:]):
        return
    said: dict[str, Phrase | str] = {"who": models.one(first.model), "score": _score(first)}
    if first.rank_range == [1, 1] and all(model.total for model in report.models):
        finding.add(
            "{who} scores {score}, and stays ahead beyond chance however the unsettled answers turn out.",
            "{who} 的准确率为 {score}；无论尚无定论的回答结果如何，其领先都超出随机误差。",
            **said,
        )
    else:
        finding.add(
            "{who} is first for now, scoring {score}. Its lead may not be real.",
            "{who} 暂列第一，准确率为 {score}，但尚不能确认它真正领先。",
            **said,
        )


def _against(call: Call, report: Report, first: ModelReport, rivals: Sequence[ModelReport]) -> Comparison:
    pairs = [ModelPair(model=first.model, other_model=rival.model) for rival in rivals]
    request = GetComparisonRequest(run=report.run, grading=report.grading, pairs=pairs)
    comparison: Comparison = call("GetComparison", request).comparison
    return comparison


def _test(finding: Finding, call: Call, report: Report, ranked: Sequence[ModelReport]) -> None:
    """A lead is real only if the rank range and the paired tests both say so, as a reader can look at either."""
    first, second = ranked[:2]
    # On its own, so that the figures are those of the comparison to which the sentence leads.
    alone = _against(call, report, first, [second])
    (pair,) = alone.pairs
    if pair.result == "provisional":
        finding.add(
            "The lead may not be real: whether chance could explain it depends on the unsettled answers.",
            "尚不能确认它真正领先：差距是否超出随机误差，取决于尚无定论的回答。",
        )
        return
    if pair.result == "untested":
        finding.add(
            "The lead cannot be tested: the two have too few settled items in common.",
            "无法检验这一领先：两者共同且有定论的题目太少。",
        )
        return
    gap = _gap(pair)
    if pair.result == "worse":
        finding.add(
            "The lead is misleading: on the items that both answered, the leader is behind, with {gap}.",
            "这一领先有误导性：在两者都回答过的题目上它反而落后，{gap}。",
            gap=gap,
        )
    elif pair.result == "tie":
        finding.add(
            "The lead may not be real: chance could explain {gap}. That does not mean the two are equal.",
            "尚不能确认它真正领先：{gap}，可能只是随机误差。这并不说明两者水平相同。",
            gap=gap,
        )
        _explain_tie(finding, first, pair)
    elif first.rank_range == [1, 1] and _beats_all(
        finding, _against(call, report, first, ranked[1:]) if ranked[2:] else alone
    ):
        others = say(" The leader beats every other model too.", "它也胜过其余所有模型。") if ranked[2:] else ""
        finding.add(
            "The lead is real: chance does not explain {gap}.{others}",
            "领先是显著的：{gap}，超出随机误差。{others}",
            gap=gap,
            others=others,
        )
    else:
        finding.add(
            "First place is not established. Taken alone, the two differ, with {gap}, but the lead does not pass the "
            "stricter test that allows for every rival and any unsettled answers.",
            "第一名尚不能确定。单看这两个模型，差异是显著的：{gap}；但计入所有对手和尚无定论的回答后，领先未能通过更严格的检验。",
            gap=gap,
        )


def _gap(pair: PairedTest) -> Phrase:
    gap = say("gap of {size} points", "差距为 {size} 个百分点", size=points(pair.difference))
    return say(
        "a {gap} {interval} on {items} ({p})",
        "{items}上的{gap} {interval}（{p}）",
        gap=gap.to("compare", a=pair.model, b=pair.other_model),
        interval=bounds(pair.interval),
        items=counted(pair.items, "shared item", "道共同题目"),
        p="p < 0.001" if pair.p_value < 0.001 else f"p = {pair.p_value:.3f}",
    )


def _explain_tie(finding: Finding, first: ModelReport, pair: PairedTest) -> None:
    if first.rank_range == [1, 1]:
        finding.add(
            "Its rank range, which uses all of each model's answers, does put it first. This test does not confirm it.",
            "名次范围使用各模型的全部回答，据此它排在第一；但这项配对检验未能证实。",
        )
    if pair.items_needed and pair.difference > 0:
        finding.add_more(
            "If the true gap is the one seen, about {needed} items in all would give an 80% chance of showing it.",
            "若真实差距与观测值相同，总共约需 {needed} 道题才有 80% 的把握检出。",
            needed=f"{pair.items_needed:,}",
        )


def _beats_all(finding: Finding, family: Comparison) -> bool:
    if any(pair.result != "better" for pair in family.pairs):
        return False
    every_pair = family.total_pairs * (family.total_pairs + 1) // 2
    if max(pair.p_value for pair in family.pairs) * every_pair > family.alpha:
        finding.add_more(
            "The tests are corrected for the leader's {own} comparisons. Corrected for all {every} pairs, "
            "as `assay compare` does by default, the closest may be a tie.",
            "检验已按领先者的 {own} 次比较校正。`assay compare` 默认按全部 {every} 对校正，最接近的一对可能不再显著。",
            own=f"{family.total_pairs:,}",
            every=f"{every_pair:,}",
        )
    return True


def _cautions(finding: Finding, report: Report, models: Models, first: ModelReport) -> None:
    finding.lines += [note(text) for text in report.notes if text.startswith(_UNLIKE_ITEMS)]
    if first.HasField("chance") and not first.provisional and first.interval[0] <= first.chance:
        finding.add(
            "{who} may be no better than blind guessing, which would score {chance}.",
            "尚不能确认 {who} 优于随机猜测（{chance}）。",
            who=models.one(first.model),
            chance=percent(first.chance),
        )
    if first.corrected.HasField("accuracy"):
        finding.add(
            "These scores take the judge's verdicts as given. Corrected by {labels}, {who} scores {score} {interval}.",
            "以上得分以评判器的判定为准。用 {labels}校正后，{who} 的准确率为 {score} {interval}。",
            labels=counted(first.corrected.labels, "label", "条标注"),
            who=models.one(first.model),
            score=percent(first.corrected.accuracy),
            interval=bounds(first.corrected.interval),
        )
