"""`assay compare`: chooses pairs of models, and tests them with Holm's correction."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from assay.errors import InputError
from assay.messages import msg
from assay.messages.wire import add_notes
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.comparing import comparability
from assay_analytics.analysis.comparing.compared_run import ItemScores, Side, cut_off_notes, state_notes
from assay_analytics.analysis.comparing.pairing import Names, Pair, Pairing
from assay_analytics.analysis.comparing.sampled_runs import OTHER_SEEDS, sample_note, sampled_runs
from assay_analytics.analysis.metrics import paired
from assay_analytics.analysis.metrics.counts import Flags, Floats, low_coverage_of, low_share, share
from assay_analytics.analysis.report.metric_messages import figure

SMALLEST_EFFECT = 1e-6


class _Family(NamedTuple):
    names: list[Names]
    p_values: Floats
    tested: Flags
    """The pair has a common settled item."""


def build_comparison(pairing: Pairing, request: pb.GetComparisonRequest, page: slice) -> pb.Comparison:
    if request.HasField("effect") and not SMALLEST_EFFECT <= request.effect <= 1:
        raise InputError(f"--effect is {request.effect:g}. Give a share above 0 and up to 1: 0.02 is two points.")
    side, other = pairing.side, pairing.other
    if request.pairs or other is not side:
        family = _named_pairs(
            pairing, chosen_pairs(request.pairs, request.models) or _namesakes(pairing, request.models)
        )
    else:
        family = _all_pairs(pairing, request.models or side.frame.models)
    adjusted = np.ones(len(family.names))
    adjusted[family.tested] = paired.holm(family.p_values[family.tested])
    comparison = pb.Comparison(
        run=side.name,
        grading=side.frame.grading,
        other_run=other.name,
        other_grading=other.frame.grading,
        total_pairs=len(family.names),
        alpha=paired.ALPHA,
        power=paired.POWER,
        samples=sampled_runs((side, other)),
        scored=pairing.scored,
    )
    add_notes(comparison, *_notes(pairing, family.names, chosen=bool(request.models or request.pairs)))
    add_notes(comparison, *map(sample_note, comparison.samples))
    # Holm's strictest level, so that a count or a lead holds whatever the other pairs show.
    alpha = paired.ALPHA / max(1, int(family.tested.sum()))
    for names, p_value, corrected in zip(family.names[page], family.p_values[page], adjusted[page], strict=True):
        pair = pairing.pair(*names)
        test = _paired_test(pairing, pair, p_value, corrected, alpha)
        if test.result == "tie":
            test.effect = request.effect or abs(test.difference)
            if test.effect >= SMALLEST_EFFECT:
                heaviest = pair.points.max() / pair.points.mean()
                test.items_needed = paired.items_needed(_as_unweighted(pair), test.effect, alpha, heaviest)
        comparison.pairs.append(test)
    differences = pairing.differences(pairing.pair(*names) for names in family.names[page])
    for test, interval in zip(comparison.pairs, differences.intervals(), strict=True):
        test.interval.extend(interval if test.items else ())
    return comparison


def chosen_pairs(pairs: Sequence[pb.ModelPair], models: Sequence[str]) -> list[Names]:
    if pairs and models:
        raise InputError("--pair names its own models. Give --pair or --model, and not both.")
    return list(dict.fromkeys((pair.model, pair.other_model) for pair in pairs))


def _namesakes(pairing: Pairing, models: Sequence[str]) -> list[Names]:
    side, other = pairing.side, pairing.other
    if names := models or [model for model in side.frame.models if other.has(model)]:
        return [(model, model) for model in dict.fromkeys(names)]
    if len(side.frame.models) == len(other.frame.models) == 1:
        return [(side.frame.models[0], other.frame.models[0])]
    raise InputError(
        msg(
            'The runs "{side}" and "{other}" have no model of the same name. Say which to compare with --pair '
            "A=B: A from {models}, and B from {other_models}.",
            side=side.name,
            other=other.name,
            models=listed(side.frame.models),
            other_models=listed(other.frame.models),
        )
    )


def _named_pairs(pairing: Pairing, names: list[Names]) -> _Family:
    for model, other_model in names:
        if pairing.side is pairing.other and model == other_model:
            raise InputError(
                msg('"{model}" would be compared with itself. Name two models, or a second run.', model=model)
            )
    differences = pairing.differences(pairing.pair(*pair) for pair in names)
    return _Family(names, differences.p_values(), differences.counts.sum(axis=1) > 0)


def _as_unweighted(pair: Pair) -> Floats:
    """Differences whose plain mean is the pair's, and varies as much."""
    settled = ~np.isnan(pair.differences)
    differences = pair.differences[settled]
    if not pair.weights or not np.ptp(weights := pair.weights.each[settled]):
        return differences
    mean = pair.mean(pair.differences, settled)
    return np.asarray(mean + (differences - mean) * weights / weights.mean())


def _all_pairs(pairing: Pairing, models: Sequence[str]) -> _Family:
    """Neighbours in the ranking come first."""
    side = pairing.side
    models = sorted(dict.fromkeys(models), key=lambda model: -side.for_ranking(model))
    pairs = np.array(np.triu_indices(len(models), 1))
    first, second = pairs[:, np.argsort(pairs[1] - pairs[0], kind="stable")].tolist()
    names = [(models[one], models[another]) for one, another in zip(first, second, strict=True)]
    if pairing.sampled:
        return _named_pairs(pairing, names)
    scores = np.array([side.scores(model).mean for model in models]).reshape(len(models), len(side.frame.items.ids))
    settled = (~np.isnan(scores)).astype(np.float32)
    p_values = paired.p_values_of_all_pairs(scores, pairing.points)
    return _Family(names, p_values[first, second], (settled @ settled.T)[first, second] > 0)


def _paired_test(pairing: Pairing, pair: Pair, p_value: float, adjusted: float, strictest: float) -> pb.PairedTest:
    ours, theirs, differences = pair.ours, pair.theirs, pair.differences
    settled = ~np.isnan(differences)
    test = pb.PairedTest(
        model=pair.names[0],
        other_model=pair.names[1],
        simulated=pairing.side.simulated(pair.names[0]),
        other_simulated=pairing.other.simulated(pair.names[1]),
        result="untested",
        items=int(settled.sum()),
        wins=int((differences > 0).sum()),
        losses=int((differences < 0).sum()),
        both_right=int(((ours.mean == 1) & (theirs.mean == 1)).sum()),
        both_wrong=int(((ours.mean == 0) & (theirs.mean == 0)).sum()),
        left_out=pair.left_out,
        sampled=pairing.sampled,
        reported_accuracy=figure(pairing.side.accuracy(pair.names[0])) if pairing.sampled else None,
        other_reported_accuracy=figure(pairing.other.accuracy(pair.names[1])) if pairing.sampled else None,
        reported_score=figure(pairing.side.score(pair.names[0])) if pairing.sampled else None,
        other_reported_score=figure(pairing.other.score(pair.names[1])) if pairing.sampled else None,
    )
    test.left_out.unsettled = len(settled) - test.items
    if not test.items:
        return test
    test.accuracy, test.other_accuracy = pair.accuracy(ours, settled), pair.accuracy(theirs, settled)
    test.score, test.other_score = pair.mean(ours.mean, settled), pair.mean(theirs.mean, settled)
    # Thirds that cancel leave a rounding error, which is no difference.
    test.difference = round(pair.mean(differences, settled), 14) + 0.0
    test.difference_range.extend([pair.mean(ours.lowest - theirs.highest), pair.mean(ours.highest - theirs.lowest)])
    plain = not pair.weights or (pairing.widening == 1 and (pair.weights.each == pair.weights.heaviest).all())
    test.test = "mcnemar" if plain and paired.is_whole(differences) else "gaffke"
    test.p_value, test.adjusted_p_value = p_value, adjusted
    if any(_is_thin(own, pair.points) for own in (ours, theirs)):
        test.result = "provisional"
    elif adjusted > paired.ALPHA:
        test.result = "tie"
    elif not _lead_holds(pairing, pair, test.difference, strictest):
        test.result = "provisional"
    else:
        test.result = "better" if test.difference > 0 else "worse"
    return test


def _is_thin(own: ItemScores, points: Floats) -> bool:
    by_points = share(points @ own.settled, points @ own.answers)
    return bool(low_coverage_of(own.settled.sum(), own.answers.sum()) or low_share(by_points))


def _lead_holds(pairing: Pairing, pair: Pair, difference: float, alpha: float) -> bool:
    """Whether the model ahead is significantly better even if every unsettled answer goes against it."""
    if all((own.settled == own.answers).all() for own in (pair.ours, pair.theirs)):
        return True
    leader_first = pair if difference > 0 else replace(pair, ours=pair.theirs, theirs=pair.ours)
    return bool(2 * pairing.differences([leader_first], worst=True).p_above(0.0)[0] <= alpha)


def _notes(pairing: Pairing, names: list[Names], *, chosen: bool) -> Iterator[str]:
    side, other = pairing.side, pairing.other
    yield from state_notes((side, other))
    yield from cut_off_notes((side, other), {model for pair in names for model in pair})
    if not names:
        yield msg("A comparison needs two models. Name another model, or a second run.")
    if any(_uneven(own, {pair[row] for pair in names}) for row, own in enumerate((side, other))):
        yield msg("With unequal repeats, scores can differ from a report's: here each item counts once.")
    if pairing.sampled:
        yield msg(
            "A pair is tested on the items that both models were asked, so its scores and their order can differ "
            "from a report's, which uses all of each model's answers."
        )
    if other is side:
        return
    if not pairing.same_order:
        yield OTHER_SEEDS
    if not pairing.match.same.size:
        yield msg("The runs have no item with the same type, question, options and key, so nothing can be compared.")
    if differing := comparability.points_difference(side, other, pairing.match):
        yield msg('{differing} Both are scored here by the points of "{side}".', differing=differing, side=side.name)
    causes = (
        comparability.judge_difference(side, other, "--other-grading"),
        comparability.prompt_difference(side, other),
    )
    yield from (msg("A difference may not come from the models. {cause}", cause=cause) for cause in causes if cause)
    if shared := next(
        filter(None, (comparability.shared_replies(side, other, pairing.match, *pair) for pair in names)), ""
    ):
        yield msg("The runs are not independent. {shared}", shared=shared)
    for row, own in enumerate(() if chosen else (side, other)):
        if alone := sorted(set(own.frame.models) - {pair[row] for pair in names}):
            yield msg(
                'Left out, as only "{own}" has them: {models}. --pair A=B compares unlike names.',
                own=own.name,
                models=listed(alone),
            )


def _uneven(side: Side, models: set[str]) -> bool:
    counts = (side.scores(model).answers for model in models)
    return any((own[own > 0] != own.max(initial=0)).any() for own in counts)
