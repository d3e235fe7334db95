"""A comparison's paired tests, for the terminal and for notebooks."""

from collections.abc import Callable, Sequence

from assay.reporting.tables import figures as f
from assay.reporting.tables.table import BLANK, MISSING, Cell, Row, Table
from assay.v1.comparisons_pb2 import Comparison, PairedTest

_MEANINGS = {
    "tie": "tie: these items cannot tell them apart, which does not make them equal.",
    "provisional": "provisional: unsettled answers could undo it, or under 95% is settled. The range allows for them.",
    "untested": "untested: the two have no settled item in common.",
}
WITHOUT_A_TEST = ("provisional", "untested")


def heading(comparison: Comparison) -> str:
    sides = [(comparison.run, comparison.grading), (comparison.other_run, comparison.other_grading)]
    names = [f"{run}, grading {grading}" for run, grading in sides]
    return f"Run {names[0]}" if sides[0] == sides[1] else f"A: run {names[0]}. B: run {names[1]}"


def figure(comparison: Comparison) -> str:
    return "Score" if comparison.scored else "Accuracy"


def by_pair(title: str, pairs: Sequence[PairedTest], cells: Callable[[PairedTest], Row], *notes: str) -> Table:
    return Table.of(title, ({"A vs B": label(pair), **cells(pair)} for pair in pairs), notes)


def label(pair: PairedTest) -> Cell:
    return Cell(f.model(pair).text, f"vs {f.model_name(pair.other_model, pair.other_simulated)}")


def tests(comparison: Comparison) -> Table:
    def cells(pair: PairedTest) -> Row:
        tested, bounds = pair.result not in WITHOUT_A_TEST, pair.difference_range
        unsettled = pair.items and (not tested or bounds[0] != bounds[1])
        span = Cell(str(f.gap(bounds[0])), f"to {f.gap(bounds[1])}", figure=True) if unsettled else BLANK
        return {
            "A - B": f.gap(pair.difference, pair.interval) if tested else MISSING,
            "A - B, with unsettled": span,
            "p": f.p_value(pair.adjusted_p_value) if tested else MISSING,
            "Result": {"better": "A better", "worse": "B better"}.get(pair.result, pair.result),
        }

    return by_pair(
        f"{figure(comparison)} on common settled items" + ", from a sample" * bool(comparison.samples),
        comparison.pairs,
        cells,
        f"In {'percentage ' * comparison.scored}points, with the pair's own 95% interval.",
        f"p has Holm's correction over {comparison.total_pairs:,} pairs." * (comparison.total_pairs > 1),
        *(text for result, text in _MEANINGS.items() if any(pair.result == result for pair in comparison.pairs)),
    )
