"""A comparison, as tables."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from assay.v1.comparisons_pb2 import Comparison, Flip, PairedTest
from assay_cli.tables.figures import MISSING, with_interval
from assay_cli.tables.grid import Grid, print_grid, print_notes
from assay_cli.tables.text import safe

_LEFT_OUT = {
    "unsettled": "Unsettled",
    "only_model": "Only A\nhad it",
    "only_other_model": "Only B\nhad it",
    "key_changed": "Key\nchanged",
    "not_sampled": "Not\nsampled",
}
_MEANINGS = {
    "tie": "tie: these items cannot tell them apart, which does not make them equal.",
    "provisional": "provisional: unsettled answers could undo it, or coverage is below 95%. The range allows for them.",
    "untested": "untested: the two have no settled item in common.",
}


def print_comparison(comparison: Comparison, flips: Sequence[Sequence[Flip]], console: Console) -> None:
    sides = [(comparison.run, comparison.grading), (comparison.other_run, comparison.other_grading)]
    names = [f"{run}, grading {grading}" for run, grading in sides]
    heading = f"Run {names[0]}" if sides[0] == sides[1] else f"A: run {names[0]}. B: run {names[1]}"
    console.print(safe(heading), style="bold", overflow="fold")
    if comparison.pairs:
        _print_tests(comparison, console)
        _print_items(comparison, console)
        _print_reported(comparison, console)
        _print_ties(comparison, console)
    for pair, own in zip(comparison.pairs, flips, strict=True):
        if own:
            _print_flips(pair, own, console)
    print_notes(console, [*comparison.notes, *_hints(comparison, flips)])


def _print_tests(comparison: Comparison, console: Console) -> None:
    several = comparison.total_pairs > 1
    rows = [[_difference(pair), _p_value(pair), _result(pair)] for pair in comparison.pairs]
    legend = ["In points, with the pair's own 95% interval."]
    legend += [f"p has Holm's correction over {comparison.total_pairs:,} pairs."] * several
    legend += [text for result, text in _MEANINGS.items() if any(pair.result == result for pair in comparison.pairs)]
    layouts = _layouts(comparison.pairs, ["A - B", "p", "Result"], rows)
    title = "Accuracy on common settled items" + ", from a sample" * bool(comparison.samples)
    print_grid(console, title, *layouts, legend="\n".join(legend))


def _difference(pair: PairedTest) -> str:
    if not pair.items:
        return MISSING
    lowest, highest = (100 * bound for bound in pair.difference_range)
    span = f"{lowest:+z.1f} to {highest:+z.1f}"
    if pair.result == "provisional":
        return span
    figure = with_interval(100 * pair.difference, [100 * bound for bound in pair.interval], "+z.1f")
    return figure if lowest == highest else f"{figure}\nunsettled: {span}"


def _p_value(pair: PairedTest) -> str:
    if pair.result in ("provisional", "untested"):
        return MISSING
    return "<0.001" if pair.adjusted_p_value < 0.001 else f"{pair.adjusted_p_value:.3f}"


def _result(pair: PairedTest) -> str:
    return {"better": "A better", "worse": "B better"}.get(pair.result, pair.result)


def _print_items(comparison: Comparison, console: Console) -> None:
    causes = [cause for cause in _LEFT_OUT if any(getattr(pair.left_out, cause) for pair in comparison.pairs)]
    rows = [
        [
            *(MISSING if _p_value(pair) == MISSING else f"{own:.1%}" for own in (pair.accuracy, pair.other_accuracy)),
            *(f"{n:,}" for n in (pair.items, pair.wins, pair.losses, *(getattr(pair.left_out, c) for c in causes))),
        ]
        for pair in comparison.pairs
    ]
    headings = ["A", "B", "Items", "A\nwins", "B\nwins", *(_LEFT_OUT[cause] for cause in causes)]
    legend = "The columns after the wins count items that are left out." if causes else ""
    print_grid(console, "Items compared", *_layouts(comparison.pairs, headings, rows), legend=legend)


def _print_reported(comparison: Comparison, console: Console) -> None:
    if not comparison.samples:
        return
    rows = [
        [
            f"{pair.reported_accuracy:.1%}" if pair.HasField("reported_accuracy") else MISSING,
            f"{pair.other_reported_accuracy:.1%}" if pair.HasField("other_reported_accuracy") else MISSING,
        ]
        for pair in comparison.pairs
    ]
    print_grid(console, "Accuracy as reported", *_layouts(comparison.pairs, ["A", "B"], rows))


def _print_ties(comparison: Comparison, console: Console) -> None:
    if not (ties := [pair for pair in comparison.pairs if pair.result == "tie"]):
        return
    rows = [[f"{100 * tie.effect:.2f}", f"{tie.items_needed:,}" if tie.items_needed else MISSING] for tie in ties]
    legend = (
        f"Items in all, for a power of {comparison.power:.0%} at a false-alarm rate of {comparison.alpha:.0%}, "
        "if the true gap in points is the one assumed. --effect sets it, and the default is the gap seen."
    )
    if not all(tie.items_needed for tie in ties):
        legend += " No number of items can show a gap of 0."
    print_grid(console, "To settle a tie", *_layouts(ties, ["Gap\nassumed", "Items\nneeded"], rows), legend=legend)


def _print_flips(pair: PairedTest, flips: Sequence[Flip], console: Console) -> None:
    console.print()
    title = f"Flipped items of {_label(pair)}: {len(flips):,} of {pair.wins + pair.losses:,}"
    console.print(Text(title, style="bold"), overflow="fold")
    for flip in flips:
        scores = f"A {flip.score:4.0%}  B {flip.other_score:4.0%}"
        line = safe("  ".join(filter(None, (scores, flip.item_id, flip.theme, flip.question))))
        console.print(line, no_wrap=True, overflow="ellipsis")


def _hints(comparison: Comparison, flips: Sequence[Sequence[Flip]]) -> Iterator[str]:
    if len(comparison.pairs) < comparison.total_pairs:
        yield f"These are the first {len(comparison.pairs):,} of {comparison.total_pairs:,} pairs. --limit lists more."
    if any(len(own) < pair.wins + pair.losses for pair, own in zip(comparison.pairs, flips, strict=True)):
        yield "--flips N lists up to N flipped items of each pair, B's wins first."


def _layouts(pairs: Sequence[PairedTest], headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Grid]:
    """With each pair's names on one line, and on two."""
    return [Grid("A vs B", [_label(pair, gap) for pair in pairs], headings, rows) for gap in (" ", "\n  ")]


def _label(pair: PairedTest, gap: str = " ") -> str:
    names = (pair.model + " (simulated)" * pair.simulated, pair.other_model + " (simulated)" * pair.other_simulated)
    return f"{gap}vs ".join(safe(name).plain for name in names)
