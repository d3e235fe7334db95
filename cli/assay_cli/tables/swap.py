"""What a step of a swap did."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Console

from assay.domain.money import money
from assay.reporting.tables import figures as f
from assay.reporting.tables.audit import agreement_cells
from assay.reporting.tables.table import Cell, Row, Table
from assay.v1.audit_pb2 import Audit
from assay.v1.gradings_pb2 import Swap, SwappedRun
from assay_cli.tables.audit import print_audit
from assay_cli.tables.drawing import print_line, print_notes, print_table
from assay_cli.tables.estimate import print_estimate

_MOST_NAMED = 5


def print_swap(swap: Swap, console: Console) -> None:
    if swap.HasField("audit"):
        _print_audits(swap.audit, [row for row in swap.runs if row.HasField("overall")], console)
    elif changed := [row for row in swap.runs if row.against]:
        cells = ([row.run, row.state, row.against, row.grading] for row in changed)
        print_table(console, Table("Primary gradings", ["Run", "State", "From", "To"], cells))
    if swap.HasField("estimate"):
        print_estimate(swap.estimate, console)
    noted = defaultdict(list)
    for row in swap.runs:
        if row.note:
            noted[row.state, row.note].append(row.run)
    console.print()
    states = ", ".join(f"{count:,} {state}" for state, count in Counter(row.state for row in swap.runs).items())
    spent = f" Spent: {money(swap.spent)}." if swap.spent and not swap.HasField("estimate") else ""
    print_line(console, f"{f.counted(len(swap.runs), 'run')}{': ' * bool(states)}{states}.{spent}")
    for (state, note), names in noted.items():
        print_line(console, f"- {_some(names)} ({state}): {note}")


def _print_audits(pooled: Audit, rows: Sequence[SwappedRun], console: Console) -> None:
    named = Audit()
    named.CopyFrom(pooled)
    named.run = _some([row.run for row in rows])
    del named.notes[:]
    print_audit(named, (), console, more=False)
    runs = (
        {
            "Run": row.run,
            "Against": row.against,
            **agreement_cells(row.overall),
            **(
                {"κ by criterion": f.hundredths.of(row.by_criterion, "kappa")}
                if pooled.HasField("by_criterion")
                else {}
            ),
            "Largest score shift": f.gap.of(row, "largest_score_shift"),
            "Ranks changed": Cell(f"{len(row.rank_changes)}{'?' * row.ranks_provisional}", figure=True),
        }
        for row in rows
    )
    note = "? marks ranks that rest on a part of the answers." * any(row.ranks_provisional for row in rows)
    print_table(console, Table.of("By run", runs, [note]).brief(without=["κ"]))
    moves: Iterator[Row] = (
        {"Run": row.run, "Model": f.model(one), "From": f.rank(one.against_rank, False), "To": f.rank(one.rank, False)}
        for row in rows
        for one in row.rank_changes
    )
    print_table(console, Table.of("Ranks that change", moves))
    print_notes(console, pooled.notes)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
