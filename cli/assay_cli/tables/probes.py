"""Probes and spot checks, for a terminal."""

from rich.console import Console
from rich.text import Text

from assay.client.probes.results import Disagreement, KindResult, ProbeReport, SpotCheck
from assay_cli.tables.figures import MISSING
from assay_cli.tables.grid import Grid, print_grid
from assay_cli.tables.text import safe

_HEADINGS = ("Probes", "Undecided", "Failed", "Errors", "Rate", "95% interval")
_TITLES = {
    "false_pass": "False passes: wrong replies marked correct",
    "false_fail": "False fails: right replies not marked correct",
}
_LISTED = 20
_EXCERPT = 240


def print_probes(report: ProbeReport, console: Console) -> None:
    scope = "after the rules" if report.with_rules else "without the rules"
    console.print(safe(f"Judge {report.judge}, {scope}. Run {report.run}, grading {report.grading}."))
    for error, title in _TITLES.items():
        kinds = [kind for kind in report.kinds if kind.error == error]
        print_grid(console, title, Grid("Kind", [kind.kind for kind in kinds], _HEADINGS, list(map(_row, kinds))))
    legend = "Rates are among those decided. The replies are simulated; a kind with no probes fits none of the items."
    console.print(Text(legend, style="dim"))
    examples = {error.model: error for error in reversed(report.errors)}
    if examples:
        console.print(Text(f"\nOne error of each kind (--json lists all {len(report.errors)})", style="bold"))
    for example in reversed(examples.values()):
        _print_disagreement(example, console)


def print_spot_check(check: SpotCheck, console: Console) -> None:
    console.print(safe(f"Judge {check.judge}. Run {check.run}, grading {check.grading}."))
    counts = check.size, check.undecided, check.failed, len(check.disagreements)
    headings = "Checked", "Undecided", "Failed", "Disagree", "Agreement", "95% interval"
    row = [*map(str, counts), *_share(check.agreement, check.interval)]
    legend = "Agreement is among those decided. Either side of a disagreement may be the wrong one."
    title = f"A random sample of {check.population} rule and symbolic verdicts"
    print_grid(console, title, Grid("", ["Verdicts"], headings, [row]), legend=legend)
    if found := len(check.disagreements):
        more = f" (the first {_LISTED}; --json lists all {found})" if found > _LISTED else ""
        console.print(Text(f"\nDisagreements{more}", style="bold"))
    for disagreement in check.disagreements[:_LISTED]:
        _print_disagreement(disagreement, console, f"{disagreement.expected}. {disagreement.expected_reason}")


def _row(kind: KindResult) -> list[str]:
    return [*map(str, (kind.probes, kind.undecided, kind.failed, kind.errors)), *_share(kind.rate, kind.interval)]


def _share(share: float | None, interval: tuple[float, float] | None) -> tuple[str, str]:
    if share is None or interval is None:
        return MISSING, MISSING
    return f"{share:.1%}", f"{100 * interval[0]:.1f}-{interval[1]:.1%}"


def _print_disagreement(case: Disagreement, console: Console, rules: str = "") -> None:
    console.print()
    console.print(safe(f"{case.model}, item {case.item_id}"))
    lines = {
        "Question": case.question,
        "Reference": case.reference,
        "Reply": case.reply,
        "Rules": rules,
        "Judge": f"{case.outcome}. {case.reason}",
    }
    for label, text in lines.items():
        if text:
            console.print(safe(f"  {label:<10} {_excerpt(text)}"), soft_wrap=True)


def _excerpt(text: str) -> str:
    """Both ends, since a reply's answer is at one of them."""
    return text if len(text) <= _EXCERPT else f"{text[: _EXCERPT // 2]} … {text[-_EXCERPT // 2 :]}"
