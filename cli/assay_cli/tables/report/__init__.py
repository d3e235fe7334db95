"""A report, as tables. An analytic that no model has is left out, and the notes say why."""

from collections.abc import Callable, Collection

from rich.console import Console

from assay.v1.analytics_pb2 import Report
from assay_cli.tables.figures import counted
from assay_cli.tables.grid import print_notes, unfolded
from assay_cli.tables.report import abilities, calibration, difficulty, marks, sampling, scores
from assay_cli.tables.report.page import Page, model_name
from assay_cli.tables.runs import spending
from assay_cli.tables.text import safe
from assay_cli.tables.usage import print_usage


def _print_usage(page: Page) -> None:
    usages = [(model_name(model), model.usage) for model in page.models]
    page.printed |= print_usage(page.console, usages, reused=any(model.reused for model in page.models))


_SECTIONS: dict[str, Callable[[Page], None]] = {
    "accuracy": scores.print_leaderboard,
    "sampling": sampling.print_sampling,
    "themes": scores.print_themes,
    "types": scores.print_types,
    "short-answers": abilities.print_short_answers,
    "calibration": calibration.print_calibration,
    "decoupling": abilities.print_decoupling,
    "marks": marks.print_marks,
    "difficulty": difficulty.print_difficulty,
    "usage": _print_usage,
}


def print_report(report: Report, console: Console, sections: Collection[str] = ()) -> None:
    """Print the named sections in full, or a summary of all."""
    console = unfolded(console)
    _print_heading(report, console)
    page = Page(report, console, full=bool(sections))
    for name, print_section in _SECTIONS.items():
        available = any(
            model.total if name in ("accuracy", "sampling", "usage") else model.settled for model in report.models
        )
        if available and (not sections or name in sections):
            print_section(page)
    if sections and not page.printed:
        console.print(f"\nThis run has no figures for {' or '.join(sections)}.")
    print_notes(console, report.notes)
    if not sections and page.printed:
        console.print("\nBrackets hold 95% intervals. For more: assay report --full, or --section NAME.", style="dim")


def _print_heading(report: Report, console: Console) -> None:
    console.print(safe(f"Run {report.run}"), style="bold", overflow="fold")
    facts = [counted(report.items, "item"), counted(len(report.models), "model"), f"judge {report.judge}"]
    if report.grading != report.judge:
        facts.append(f"grading {report.grading}")
    facts.append(f"{report.policy} policy")
    if report.progress.state:
        facts.append(report.progress.state)
    console.print(safe(", ".join(facts)), overflow="fold")
    if spent := spending(report.progress):
        console.print(f"Spent {spent}.")
    if copied := sum(model.reused for model in report.models):
        console.print(f"{copied:,} of the replies were copied from other runs.", style="yellow")
    if any(model.unreached for model in report.models) and not report.HasField("sampling"):
        size, left = sum(model.total for model in report.models), sum(model.unreached for model in report.models)
        console.print(f"Scores are estimates, from {size:,} of the run's {size + left:,} answers.", style="yellow")
    if report.HasField("sampling"):
        for sentence in sampling.summary(report):
            console.print(safe(sentence), overflow="fold")
