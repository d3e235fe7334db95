"""Lists of runs, and one run's status."""

from collections.abc import Iterator, Sequence
from datetime import UTC

from google.protobuf.timestamp_pb2 import Timestamp
from rich.console import Console

from assay.domain.money import money
from assay.domain.progress import stopped_at_budget
from assay.domain.vocabulary import RunState
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.domain_pb2 import Progress
from assay.v1.runs_pb2 import Run
from assay_cli.tables.drawing import print_line, print_table

CANCELLING = "The run is cancelling, and waits for its calls in flight. `assay cancel RUN --force` abandons them."


def print_runs(runs: Sequence[Run], console: Console) -> None:
    rows: Iterator[Row] = (
        {
            "Run": run.name,
            "State": run.progress.state,
            "Scored": Cell(f"{scored(run.progress)}/{run.progress.total}", figure=True),
            "Items": f.count(run.items),
            "Models": f.count(len(run.models)),
            "Suite": run.suite or MISSING,
            "Labels": _labels(run) or MISSING,
            "Created": local_time(run.created),
        }
        for run in runs
    )
    print_table(console, Table.of("Runs", rows))


def print_status(run: Run, console: Console) -> None:
    progress = run.progress
    models = [f.model_name(name, name in run.simulated_models) for name in run.models]
    lines = [
        ("Run", run.name),
        ("State", progress.state),
        ("Created", local_time(run.created)),
        ("Suite", run.suite),
        ("Labels", _labels(run)),
        ("Source", " at ".join(filter(None, [run.benchmark.source, run.benchmark.revision]))),
        ("Items", str(run.items)),
        ("Models", ", ".join(models)),
        ("Gradings", ", ".join(grading.name + " (primary)" * grading.primary for grading in run.gradings)),
        (
            "Answers",
            f"{progress.total} needed, {progress.replied} replied, {scored(progress)} scored, {progress.failed} failed",
        ),
        ("Sampled", f"the answers are those needed up to round {progress.round}" if progress.round else ""),
        ("Reused", f"{progress.reused} of the replies, from other runs" if progress.reused else ""),
        ("Spent", spending(progress)),
        ("Notice", CANCELLING if progress.state == RunState.CANCELLING else ""),
        *(("Notice", notice) for notice in progress.notices),
        *(("Problem", problem) for problem in progress.problems),
    ]
    for label, value in lines:
        if value:
            print_line(console, f"{label:<9} {value}")


def _labels(run: Run) -> str:
    return ", ".join(map("=".join, sorted(run.meta.items())))


def scored(progress: Progress) -> int:
    """Answers with a verdict that is no failure. `Progress.scored` counts both."""
    return max(0, progress.scored - progress.failed)


def spending(progress: Progress) -> str:
    """Empty where there are no prices."""
    if progress.HasField("budget"):
        return f"{money(progress.spent)} of a budget of {money(progress.budget)}"
    return money(progress.spent) if progress.HasField("spent") else ""


def closing_lines(progress: Progress, *, replies_lost: bool = False, spending_shown: bool = False) -> Iterator[str]:
    """`replies_lost` says that some model calls failed which this command cannot make again."""
    if not spending_shown and (spent := spending(progress)):
        yield f"Spent {spent}."
    if progress.state != RunState.COMPLETE:
        how = " with a higher --budget, or --budget none," if stopped_at_budget(progress) else ""
        way_out = f"The same command{how} finishes it."
        if replies_lost:
            way_out = "This command cannot repeat a failed model call: retry it where it was made, then judge again."
        answers = f"{progress.total} answers" + f" up to round {progress.round}" * bool(progress.round)
        yield f"The run is {progress.state}: {scored(progress)} of {answers} scored. {way_out}"


def local_time(time: Timestamp) -> str:
    return time.ToDatetime(UTC).astimezone().strftime("%Y-%m-%d %H:%M")
