"""Probes and spot checks, for a terminal."""

from rich.console import Console

from assay.client.probes.results import Disagreement, KindResult, ProbeReport, SpotCheck
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Cell, Table
from assay_cli.tables.drawing import print_entry, print_heading, print_line, print_table

_HEADS = ("Kind", "Probes", "Undecided", "Failed", "Errors", "Rate", "95% interval")
_TITLES = {
    "false_pass": "False passes: wrong replies marked correct",
    "false_fail": "False fails: right replies not marked correct",
}
_LISTED = 20


def print_probes(report: ProbeReport, console: Console) -> None:
    scope = "after the rules" if report.with_rules else "without the rules"
    print_line(console, f"Judge {report.judge}, {scope}. Run {report.run}, grading {report.grading}.")
    for error, title in _TITLES.items():
        print_table(console, Table(title, _HEADS, (_row(kind) for kind in report.kinds if kind.error == error)))
    legend = "Rates are among those decided. The replies are simulated; a kind with no probes fits none of the items."
    print_line(console, legend, "dim")
    examples = {error.model: error for error in reversed(report.errors)}
    if examples:
        print_heading(console, f"One error of each kind (--json lists all {len(report.errors)})")
    for example in reversed(examples.values()):
        _print_disagreement(example, console)


def print_spot_check(check: SpotCheck, console: Console) -> None:
    print_line(console, f"Judge {check.judge}. Run {check.run}, grading {check.grading}.")
    counts = map(f.count, (check.size, check.undecided, check.failed, len(check.disagreements)))
    heads = "", "Checked", "Undecided", "Failed", "Disagree", "Agreement", "95% interval"
    row = [Cell("Verdicts"), *counts, f.share(check.agreement), f.share.interval(check.interval)]
    note = "Agreement is among those decided. Either side of a disagreement may be the wrong one."
    title = f"A random sample of {check.population} rule and symbolic verdicts"
    print_table(console, Table(title, heads, [row], [note]))
    if found := len(check.disagreements):
        print_heading(
            console, "Disagreements" + f" (the first {_LISTED}; --json lists all {found})" * (found > _LISTED)
        )
    for disagreement in check.disagreements[:_LISTED]:
        _print_disagreement(disagreement, console, f"{disagreement.expected}. {disagreement.expected_reason}")


def _row(kind: KindResult) -> list[Cell]:
    counts = map(f.count, (kind.probes, kind.undecided, kind.failed, kind.errors))
    return [Cell(kind.kind), *counts, f.share(kind.rate), f.share.interval(kind.interval)]


def _print_disagreement(case: Disagreement, console: Console, rules: str = "") -> None:
    lines = {
        "Question": case.question,
        "Reference": case.reference,
        "Reply": case.reply,
        "Rules": rules,
        "Judge": f"{case.outcome}. {case.reason}",
    }
    print_entry(console, f"{case.model}, item {case.item_id}", lines.items())
