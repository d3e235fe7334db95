"""A gate's checks against a baseline run."""

from collections.abc import Iterator, Sequence

from assay.errors import ConflictError
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.comparing import comparability
from assay_analytics.analysis.comparing.pairing import Names, Pair, Pairing
from assay_analytics.analysis.comparing.thresholds import coverage_check
from assay_analytics.analysis.metrics.counts import Floats
from assay_analytics.analysis.metrics.paired import ALPHA, Differences, holm


def refuse_unfit_baseline(pairing: Pairing, names: Sequence[Names]) -> None:
    side, baseline = pairing.side, pairing.other
    refusal = f'"{baseline.name}" cannot be the baseline of "{side.name}".'
    if side.run.id == baseline.run.id:
        raise ConflictError(f"{refusal} A run shares every stored reply with itself. Name an earlier run.")
    if cause := comparability.judge_difference(side, baseline, "--baseline-grading"):
        raise ConflictError(f"{refusal} {cause}")
    if cause := comparability.points_difference(side, baseline, pairing.match):
        raise ConflictError(f"{refusal} {cause} {comparability.SAME_POINTS}")
    for pair in names:
        if cause := comparability.shared_replies(side, baseline, pairing.match, *pair):
            way_out = "Ask the model again in a new run, without --reuse."
            raise ConflictError(f"{refusal} {cause} They could show no regression. {way_out}")


def regression_checks(pairing: Pairing, names: Sequence[Names], margin: float, floor: float) -> Iterator[pb.Check]:
    pairs = [pairing.pair(*pair) for pair in names]
    worst = pairing.differences(pairs, worst=True)
    p_values = _p_values(worst, margin)
    on_settled = _p_values(pairing.differences(pairs), margin)
    intervals = worst.intervals()
    by_item = p_values
    if pairing.points and not (margin or pairing.sampled):
        # One heavy item that might have gone the other way hides any number of light ones that got worse.
        by_item = _p_values(Differences.of(pair.worst_differences for pair in pairs), 0)
    for number, pair in enumerate(pairs):
        check = _regression(pair, intervals[number], p_values[number], margin)
        if p_values[number] <= ALPHA < on_settled[number] and check.HasField("value"):
            check.message += " The settled answers alone do not show it: settle the others, or give a --margin."
        if check.passed and check.value < 0 and by_item[number] <= ALPHA:
            check.passed, gaps = False, pair.worst_differences
            check.message += (
                f" But item by item the drop is significant: {(gaps < 0).sum():,} are worse and "
                f"{(gaps > 0).sum():,} better, p = {by_item[number]:.2g}."
            )
        for own in (_overlap(pair, floor, scored=pairing.other.scored), check):
            own.model, own.simulated = pair.names[0], pairing.side.simulated(pair.names[0])
            yield own


def _p_values(differences: Differences, margin: float) -> Floats:
    """Of a drop beyond the margin. Doubled, so that a gate and a comparison agree."""
    return holm(2 * differences.reversed().p_above(margin))


def _overlap(pair: Pair, floor: float, *, scored: bool) -> pb.Check:
    theirs, left_out, shared = pair.theirs, pair.left_out, pair.items.shape[1]
    lost = left_out.only_other_model + left_out.key_changed
    if pair.sampled:
        # Lost items are known for the whole baseline, and unsettled answers only for the sample.
        common, what = shared + left_out.not_sampled, "items of the baseline can be compared, going by the sample"
        usable = common * (pair.mean(theirs.settled / theirs.answers) if shared else 1)
    else:
        common, usable, what = theirs.answers.sum(), theirs.settled.sum(), "answers of the baseline can be compared"
    check = coverage_check(round(usable), int(common) + lost, floor, what)
    if scored and check.passed:
        # A few items that are lost may hold most of the score.
        by_points = pair.their_share * (pair.mean(theirs.settled / theirs.answers) if shared else 1)
        if round(by_points, 12) < floor:
            check.passed, check.value = False, by_points
            check.message += f" But they hold only {by_points:.1%} of its points."
    check.scope = "baseline"
    causes = {
        "items missing here": left_out.only_other_model,
        "keys changed": left_out.key_changed,
        "new items": left_out.only_model,
    }
    if any(causes.values()):
        check.message += f" Left out: {', '.join(f'{cause} {count:,}' for cause, count in causes.items() if count)}."
    return check


def _regression(pair: Pair, interval: Floats, p_value: float, margin: float) -> pb.Check:
    check = pb.Check(kind="regression", threshold=0.0 - margin)
    items = pair.items.shape[1]
    if pair.sampled:
        check.sampled_items = items
    if pair.left_out.not_sampled and not items:
        check.inconclusive = True
        check.message = "The samples share no item, so a regression cannot be ruled out. Give both the same --seed."
        return check
    if not pair.theirs.settled.any():
        check.message = "The baseline has settled none of this model's items, so a regression cannot be ruled out."
        return check
    check.value, check.passed = pair.mean(pair.worst_differences), bool(p_value > ALPHA)
    low, high = 100 * interval
    check.message = (
        ("No significant drop" if check.passed else "A significant drop")
        + f" beyond {100 * margin:g} points" * (margin > 0)
        + f' from "{pair.names[1]}"' * (pair.names[0] != pair.names[1])
        + f": {100 * check.value:+z.1f} points [{low:+z.1f}, {high:+z.1f}]"
        + f" on {items:,} {'sampled ' * pair.sampled}items, p = {p_value:.2g}."
    )
    if pair.left_out.not_sampled and check.passed and interval[0] < -margin:
        check.passed, check.inconclusive = False, True
        check.message += f" But the sample is too small to rule out a drop of {-low:.1f} points."
        check.message += " Give a --margin: without one, a sample passes only on a clear gain." * (not margin)
    elif margin and check.passed and round(check.value + margin, 12) < 0:
        check.passed = False
        check.message += " But the drop on these items is beyond the margin."
    if unsettled := (pair.ours.answers - pair.ours.settled).sum():
        check.message += f" That takes the {unsettled:,} unsettled as not correct."
    if unsettled := (pair.theirs.answers - pair.theirs.settled).sum():
        check.message += f" The baseline's {unsettled:,} unsettled are taken as correct."
    return check
