"""A comparison in the terminal."""

import shlex
from collections.abc import Iterator, Sequence

from rich.console import Console

from assay.reporting.tables import figures as f
from assay.reporting.tables.comparisons import WITHOUT_A_TEST, by_pair, figure, heading, label, tests
from assay.reporting.tables.table import Row, Table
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


def print_comparison(comparison: Comparison, flips: Sequence[Sequence[Flip]], console: Console) -> None:
    print_line(console, heading(comparison), "bold")
    print_table(console, tests(comparison))
    print_table(console, _items(comparison.pairs))
    if comparison.samples:
        print_table(console, by_pair(f"{figure(comparison)} as reported", comparison.pairs, _reported))
    print_table(console, _ties(comparison))
    for pair, own in zip(comparison.pairs, flips, strict=True):
        if own:
            _print_flips(pair, own, console)
    print_notes(console, [*comparison.notes, *_hints(comparison, flips)])


def _items(pairs: Sequence[PairedTest]) -> Table:
    def cells(pair: PairedTest) -> Row:
        tested = pair.result not in WITHOUT_A_TEST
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
    return by_pair("Items compared", pairs, cells, note)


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
    return by_pair("To settle a tie", ties, cells, note, never)


def _print_flips(pair: PairedTest, flips: Sequence[Flip], console: Console) -> None:
    print_heading(console, f"Flipped items of {label(pair)}: {len(flips):,} of {pair.wins + pair.losses:,}")
    for flip in flips:
        scores = f"A {f.whole_share(flip.score).text:>4}  B {f.whole_share(flip.other_score).text:>4}"
        line = safe("  ".join(filter(None, (scores, flip.item_id, flip.theme, flip.question))))
        console.print(line, no_wrap=True, overflow="ellipsis")


def _hints(comparison: Comparison, flips: Sequence[Sequence[Flip]]) -> Iterator[str]:
    if any(pair.result == "provisional" for pair in comparison.pairs):
        sides = dict.fromkeys([(comparison.run, comparison.grading), (comparison.other_run, comparison.other_grading)])
        reports = " and ".join(f"`{shlex.join(['assay', 'report', run, '--grading', own])}`" for run, own in sides)
        yield (
            f"Next, settle the provisional result: see what is unsettled with {reports}. A run's own command retries "
            "its failed calls, and `assay rejudge RUN --judge MODEL` decides its undecided answers."
        )
    if len(comparison.pairs) < comparison.total_pairs:
        yield f"These are the first {len(comparison.pairs):,} of {comparison.total_pairs:,} pairs. --limit lists more."
    if any(len(own) < pair.wins + pair.losses for pair, own in zip(comparison.pairs, flips, strict=True)):
        yield "--flips N lists up to N flipped items of each pair, B's wins first."
