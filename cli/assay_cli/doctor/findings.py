"""What a check found, and how it is shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from rich.console import Console
from rich.text import Text

from assay.reporting.tables.figures import counted
from assay_cli.tables.text import safe


class Status(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Finding:
    check: str
    subject: str
    status: Status
    message: str
    """For a warning or a problem, the cause and the way out."""


_STYLES = {Status.OK: "green", Status.SKIPPED: "dim", Status.WARNING: "yellow", Status.PROBLEM: "bold red"}


def print_findings(findings: Sequence[Finding], console: Console) -> None:
    for finding in findings:
        line = Text.assemble(
            (f"{finding.status:<9}", _STYLES[finding.status]),
            safe(f"{finding.check} {finding.subject}".strip() + f": {finding.message}"),
        )
        console.print(line, soft_wrap=True)
    problems = sum(finding.status == Status.PROBLEM for finding in findings)
    console.print(f"\n{counted(problems, 'problem')} to mend." if problems else "\nNo problem found.")
