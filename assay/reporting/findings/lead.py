"""Who leads, and whether the lead is real."""

from collections.abc import Sequence

from assay.messages import Topic, plural
from assay.messages.wire import notes_about
from assay.reporting.findings.phrases import Finding, Models, Phrase, bounds, note, percent, points, say
from assay.reporting.tables.figures import headline, lacks_points, p_value, scored
from assay.rpc.methods import Call
from assay.v1.analytics_pb2 import ModelReport, Report
from assay.v1.comparisons_pb2 import Comparison, GetComparisonRequest, ModelPair, PairedTest


def lead(call: Call, report: Report, models: Models) -> Finding:
    finding = Finding("lead", say("Who leads") if len(report.models) > 1 else say("Score"))
    ranked = [model for model in report.models if model.HasField("rank")]
    if not ranked:
        finding.say("No answer is settled, so no model has a score.")
        return finding
    first, tied = ranked[0], [model.model for model in ranked if model.rank == 1]
    said: dict[str, Phrase | str] = {"who": models.some(tied), "score": _score(first)}
    if len(report.models) == 1:
        finding.say("{who} scores {score}. There is no other model to compare it with.", **said)
    elif report.ranks_provisional or len(ranked) < len(report.models):
        _provisional(finding, report, models, first)
    elif len(tied) > 1:
        finding.say(
            "No model leads: {who} share first place at {score}. Equal scores do not show that they are equally good.",
            who=said["who"],
            score=percent(headline(first).value or 0),
        )
    else:
        finding.say(
            "{who} scores highest, at {score}, followed by {second} at {other}.",
            second=models.one(ranked[1].model),
            other=_score(ranked[1]),
            **said,
        )
        _test(finding, call, report, ranked)
    hopeful = [model.model for model in report.models if model.rank_range[:1] == [1]]
    if len(hopeful) > len(tied):
        finding.say("Going by the rank ranges, {who} could each be the best.", who=models.some(hopeful))
    _cautions(finding, report, models, first)
    return finding


def _score(model: ModelReport) -> Phrase | str:
    own = headline(model)
    if model.provisional or own.value is None:
        low, high = map(percent, own.range)
        return say("between {low} and {high}", low=low, high=high)
    figure = f"{percent(own.value)} {bounds(own.interval)}"
    if model.settled == model.total:
        return figure
    return say(
        "{figure} on its settled answers, and at least {low} on all",
        figure=figure,
        low=percent(own.range[0]),
    )


def _provisional(finding: Finding, report: Report, models: Models, first: ModelReport) -> None:
    thin = [model.model for model in report.models if model.provisional or not model.settled]
    if any(map(lacks_points, report.models)):
        finding.say(
            "The ranks are provisional: for {who}, under 95% of the points are settled. "
            "Such a model is ranked by its lowest possible score.",
            who=models.some(thin),
        )
    elif thin:
        finding.say(
            "The ranks are provisional: for {who}, under 95% of the answers are settled. "
            "Such a model is ranked by its lowest possible score.",
            who=models.some(thin),
        )
    else:
        finding.say(
            "The ranks are provisional: unsettled answers could change them. "
            "Each model is ranked by its lowest possible score."
        )
    if any(model.rank == 1 for model in report.models[1:]):
        return
    said: dict[str, Phrase | str] = {"who": models.one(first.model), "score": _score(first)}
    if first.rank_range == [1, 1] and all(model.total for model in report.models):
        finding.say(
            "{who} scores {score}, and stays ahead beyond chance however the unsettled answers turn out.", **said
        )
    else:
        finding.say("{who} is first for now, scoring {score}. Its lead may not be real.", **said)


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
        finding.say("The lead may not be real: whether chance could explain it depends on the unsettled answers.")
        return
    if pair.result == "untested":
        finding.say("The lead cannot be tested: the two have too few settled items in common.")
        return
    gap = _gap(pair)
    if pair.result == "worse":
        finding.say(
            "The lead is misleading: on the items that both answered, the leader is behind, with {gap}.", gap=gap
        )
    elif pair.result == "tie":
        finding.say(
            "The lead may not be real: chance could explain {gap}. That does not mean the two are equal.", gap=gap
        )
        _explain_tie(finding, first, pair)
    elif first.rank_range == [1, 1] and _beats_all(
        finding, _against(call, report, first, ranked[1:]) if ranked[2:] else alone
    ):
        others = say(" The leader beats every other model too.") if ranked[2:] else ""
        finding.say("The lead is real: chance does not explain {gap}.{others}", gap=gap, others=others)
    else:
        finding.say(
            "First place is not established. Taken alone, the two differ, with {gap}, but the lead does not pass the "
            "stricter test that allows for every rival and any unsettled answers.",
            gap=gap,
        )


def _gap(pair: PairedTest) -> Phrase:
    gap = say("gap of {size} points", size=points(pair.difference))
    return say(
        "a {gap} {interval} on {items} ({p})",
        gap=gap.to("compare", a=pair.model, b=pair.other_model),
        interval=bounds(pair.interval),
        items=plural("{count:,} shared item", "{count:,} shared items", pair.items),
        p=f"p = {p_value(pair.p_value)}".replace("= <", "< "),
    )


def _explain_tie(finding: Finding, first: ModelReport, pair: PairedTest) -> None:
    if first.rank_range == [1, 1]:
        finding.say(
            "Its rank range, which uses all of each model's answers, does put it first. This test does not confirm it."
        )
    if pair.items_needed and pair.difference > 0:
        finding.say_more(
            "If the true gap is the one seen, about {needed} items in all would give an 80% chance of showing it.",
            needed=f"{pair.items_needed:,}",
        )


def _beats_all(finding: Finding, family: Comparison) -> bool:
    if any(pair.result != "better" for pair in family.pairs):
        return False
    every_pair = family.total_pairs * (family.total_pairs + 1) // 2
    if max(pair.p_value for pair in family.pairs) * every_pair > family.alpha:
        finding.say_more(
            "The tests are corrected for the leader's {own} comparisons. Corrected for all {every} pairs, "
            "the closest may be a tie.",
            own=f"{family.total_pairs:,}",
            every=f"{every_pair:,}",
        )
    return True


def _cautions(finding: Finding, report: Report, models: Models, first: ModelReport) -> None:
    finding.lines += map(note, notes_about(Topic.SCORES, report))
    if first.HasField("chance") and not first.provisional and headline(first).interval[0] <= first.chance:
        finding.say(
            "{who} may be no better than blind guessing, which would score {chance}.",
            who=models.one(first.model),
            chance=percent(first.chance),
        )
    if not first.corrected.HasField("accuracy"):
        return
    said: dict[str, Phrase | str] = {
        "labels": plural("{count:,} label", "{count:,} labels", first.corrected.labels),
        "who": models.one(first.model),
        "score": percent(first.corrected.accuracy),
        "interval": bounds(first.corrected.interval),
    }
    if scored(report.models):
        finding.say(
            "These scores take the judge's verdicts as given. Labels correct only accuracy: by {labels}, that of "
            "{who} is {score} {interval}.",
            **said,
        )
    else:
        finding.say(
            "These scores take the judge's verdicts as given. Corrected by {labels}, {who} scores {score} {interval}.",
            **said,
        )
