"""A comparison in the terminal."""

from collections.abc import Callable, Iterator, Sequence

from rich.console import Console

from assay.reporting.tables import figures as f
from assay.reporting.tables.table import BLANK, MISSING, Cell, Row, Table
from assay.v1.comparisons_pb2 import Comparison, Flip, PairedTest
from assay_cli.tables.drawing import print_heading, print_line, print_notes, print_table
from assay_cli.tables.text import safe

_LEFT_OUT = {
    "unsettled": "Unsettled",
    "only_model": "Only A had it",
    "only_other_model": "Only B had it",
    "key_changed": "Key changed",
    "not_sampled": "Not sampled",
}
_MEANINGS = {
    "tie": "tie: these items cannot tell them apart, which does not make them equal.",
    "provisional": "provisional: unsettled answers could undo it, or coverage is below 95%. The range allows for them.",
    "untested": "untested: the two have no settled item in common.",
}
_WITHOUT_A_TEST = ("provisional", "untested")


def print_comparison(comparison: Comparison, flips: Sequence[Sequence[Flip]], console: Console) -> None:
    sides = [(comparison.run, comparison.grading), (comparison.other_run, comparison.other_grading)]
    names = [f"{run}, grading {grading}" for run, grading in sides]
    print_line(console, f"Run {names[0]}" if sides[0] == sides[1] else f"A: run {names[0]}. B: run {names[1]}", "bold")
    print_table(console, _tests(comparison))
    print_table(console, _items(comparison.pairs))
    if comparison.samples:
        print_table(console, _by_pair(f"{_figure(comparison)} as reported", comparison.pairs, _reported))
    print_table(console, _ties(comparison))
    for pair, own in zip(comparison.pairs, flips, strict=True):
        if own:
            _print_flips(pair, own, console)
    print_notes(console, [*comparison.notes, *_hints(comparison, flips)])


def _figure(comparison: Comparison) -> str:
    return "Score" if comparison.scored else "Accuracy"


def _by_pair(title: str, pairs: Sequence[PairedTest], cells: Callable[[PairedTest], Row], *notes: str) -> Table:
    return Table.of(title, ({"A vs B": _label(pair), **cells(pair)} for pair in pairs), notes)


def _label(pair: PairedTest) -> Cell:
    return Cell(f.model(pair).text, f"vs {f.model_name(pair.other_model, pair.other_simulated)}")


def _tests(comparison: Comparison) -> Table:
    def cells(pair: PairedTest) -> Row:
        tested, bounds = pair.result not in _WITHOUT_A_TEST, pair.difference_range
        unsettled = pair.items and (not tested or bounds[0] != bounds[1])
        span = Cell(str(f.gap(bounds[0])), f"to {f.gap(bounds[1])}", figure=True) if unsettled else BLANK
        return {
            "A - B": f.gap(pair.difference, pair.interval) if tested else MISSING,
            "A - B, with unsettled": span,
            "p": f.p_value(pair.adjusted_p_value) if tested else MISSING,
            "Result": {"better": "A better", "worse": "B better"}.get(pair.result, pair.result),
        }

    return _by_pair(
        f"{_figure(comparison)} on common settled items" + ", from a sample" * bool(comparison.samples),
        comparison.pairs,
        cells,
        f"In {'percentage ' * comparison.scored}points, with the pair's own 95% interval.",
        f"p has Holm's correction over {comparison.total_pairs:,} pairs." * (comparison.total_pairs > 1),
        *(text for result, text in _MEANINGS.items() if any(pair.result == result for pair in comparison.pairs)),
    )


def _items(pairs: Sequence[PairedTest]) -> Table:
    def cells(pair: PairedTest) -> Row:
        tested = pair.result not in _WITHOUT_A_TEST
        return {
            "A": f.share(pair.score if tested else None),
            "B": f.share(pair.other_score if tested else None),
            "Items": f.count(pair.items),
            "A wins": f.count(pair.wins),
            "B wins": f.count(pair.losses),
            **{_LEFT_OUT[cause]: f.count(getattr(pair.left_out, cause)) for cause in causes},
        }

    causes = [cause for cause in _LEFT_OUT if any(getattr(pair.left_out, cause) for pair in pairs)]
    note = "The columns after the wins count items that are left out." * bool(causes)
    return _by_pair("Items compared", pairs, cells, note)


def _reported(pair: PairedTest) -> Row:
    return {"A": f.share.of(pair, "reported_score"), "B": f.share.of(pair, "other_reported_score")}


def _ties(comparison: Comparison) -> Table:
    def cells(tie: PairedTest) -> Row:
        return {"Gap assumed": f.hundredths(100 * tie.effect), "Items needed": f.count(tie.items_needed or None)}

    ties = [pair for pair in comparison.pairs if pair.result == "tie"]
    note = (
        f"Items in all, for a power of {comparison.power:.0%} at a false-alarm rate of {comparison.alpha:.0%}, "
        "if the true gap in points is the one assumed. --effect sets it, and the default is the gap seen."
    )
    never = "No number of items can show a gap of 0." * any(not tie.items_needed for tie in ties)
    return _by_pair("To settle a tie", ties, cells, note, never)


def _print_flips(pair: PairedTest, flips: Sequence[Flip], console: Console) -> None:
    print_heading(console, f"Flipped items of {_label(pair)}: {len(flips):,} of {pair.wins + pair.losses:,}")
    for flip in flips:
        scores = f"A {f.whole_share(flip.score).text:>4}  B {f.whole_share(flip.other_score).text:>4}"
        line = safe("  ".join(filter(None, (scores, flip.item_id, flip.theme, flip.question))))
        console.print(line, no_wrap=True, overflow="ellipsis")


def _hints(comparison: Comparison, flips: Sequence[Sequence[Flip]]) -> Iterator[str]:
    if len(comparison.pairs) < comparison.total_pairs:
        yield f"These are the first {len(comparison.pairs):,} of {comparison.total_pairs:,} pairs. --limit lists more."
    if any(len(own) < pair.wins + pair.losses for pair, own in zip(comparison.pairs, flips, strict=True)):
        yield "--flips N lists up to N flipped items of each pair, B's wins first."
