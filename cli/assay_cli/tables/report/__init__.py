"""A report in the terminal. A table without figures is left out, and the notes say why."""

import re
import shlex
from collections.abc import Collection

from rich.console import Console

from assay.domain.vocabulary import Policy
from assay.reporting.tables import figures as f
from assay.reporting.tables.columns import in_full
from assay.reporting.tables.scores import caveats, scoring
from assay.v1.analytics_pb2 import Report
from assay_cli.tables.drawing import in_words, print_heading, print_line, print_notes, print_table, unfolded
from assay_cli.tables.report import sampling
from assay_cli.tables.report.sections import section_tables
from assay_cli.tables.runs import spending

# Notes on figures that scores by a column do not show.
_OF_SECTIONS = ("Short-answer scores", "Calibration", "Decoupling", "Marks", "Measured difficulty")


def print_report(report: Report, console: Console, sections: Collection[str]) -> None:
    console = unfolded(console)
    print_title(report, console)
    _print_basis(report, console)
    if report.benchmark.keyless:
        print_exports(report, console)
        return
    tables = [*section_tables(report, sections), *(in_full(report) if report.columns else ())]
    printed = [table for table in tables if table and any(model.total for model in report.models)]
    for table in printed:
        print_table(console, in_words(table, console))
    if not printed:
        print_heading(console, f"This run has no figures for {' or '.join(sections) or 'those columns'}.", "")
    beside_the_point = _OF_SECTIONS if report.columns and not sections else ()
    print_notes(console, [note for note in report.notes if not note.startswith(beside_the_point)])


def print_exports(report: Report, console: Console) -> None:
    print_line(console, "This split's keys are not public, so there are no scores. To write what its publisher scores:")
    for model in report.models:
        file = re.sub(r"[^\w.-]+", "-", f"{report.run}-{model.model}") + ".json"
        words = ["assay", "export", report.run, "--format", "submission", "--model", model.model, "--output", file]
        print_line(console, f"  {shlex.join(words)}")


def print_title(report: Report, console: Console) -> None:
    facts = [f.counted(report.items, "item"), f.counted(len(report.models), "model"), f"judge {report.judge}"]
    facts += [f"grading {report.grading}" * (report.grading != report.judge)]
    facts += [f"{report.policy} policy" * (report.policy != Policy.DEFAULT), report.progress.state]
    print_line(console, f"Run {report.run}: {', '.join(filter(None, facts))}", "bold", fold=True)
    if spent := spending(report.progress):
        print_line(console, f"Spent {spent}.")


def _print_basis(report: Report, console: Console) -> None:
    for sentence in scoring(report):
        print_line(console, sentence, fold=True)
    for caveat in caveats(report):
        print_line(console, caveat, "yellow", fold=True)
    for sentence in sampling.summary(report) if report.HasField("sampling") else ():
        print_line(console, sentence, fold=True)
