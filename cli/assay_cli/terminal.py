"""The two consoles, and a run's progress bar. Commands import this only when they need it, as rich is slow to load."""

from collections.abc import Iterable

from rich.console import Console
from rich.progress import BarColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar

from assay.domain.vocabulary import RunState
from assay.v1.domain_pb2 import Progress
from assay_cli.output import say
from assay_cli.tables.runs import CANCELLING, scored, spending

results = Console(highlight=False)
messages = Console(stderr=True, highlight=False)


def show_progress(updates: Iterable[Progress], *, log: bool = True) -> Progress:
    """Draw a bar until the run ends, say each notice and problem once as it appears, and return the last update."""
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        TextColumn("{task.fields[note]}"),
    )
    bar = ProgressBar(
        *columns,
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
        refresh_per_second=5,
    )
    said: set[str] = set()
    tenths = rounds = 0
    progress = Progress()
    with bar:
        task = bar.add_task("Queued", total=None, note="")
        for progress in updates:
            note = _note(progress)
            if progress.round:
                # Nobody knows how many rounds are to come, so there is no share done and no time left to show.
                bar.update(task, description="Sampling", note=note)
            elif progress.total:
                bar.update(task, description="Running", total=progress.total, completed=progress.scored, note=note)
            notices = [*progress.notices, *[CANCELLING] * (progress.state == RunState.CANCELLING)]
            for lines, style in ((notices, "yellow"), (progress.problems, "red")):
                for line in lines:
                    if line not in said:
                        said.add(line)
                        say(line, style)
            # A log has no bar, so it gets a line for each round and each tenth.
            if not log or not bar.disable or progress.state != RunState.RUNNING or not progress.total:
                continue
            if progress.round > rounds or 10 * progress.scored > (tenths + 1) * progress.total:
                rounds = progress.round
                tenths = 10 * progress.scored // progress.total
                say(note)
    return progress


def _note(progress: Progress) -> str:
    parts = [f"{scored(progress)}/{progress.total} scored", f"{progress.replied} replied"]
    parts += [f"{count} {word}" for count, word in ((progress.reused, "reused"), (progress.failed, "failed")) if count]
    if spent := spending(progress):
        parts.append(f"spent {spent}")
    return f"round {progress.round}, so far " * bool(progress.round) + ", ".join(parts)
