"""A check of items in the terminal."""

import re
from collections import Counter

from rich.console import Console

from assay.kinds import in_order
from assay.readers.checking import ItemCheck, Problem, ProblemKind, Severity
from assay.readers.column_use import described
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import Cell, Table
from assay_cli.tables.drawing import print_line, print_notes, print_table

_OF_A_KIND = 10
_GROUPS = 40
_THEMES = 100
_PARTICULARS = re.compile(r'".*"|\d+|\b[A-Z]\b')
_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow"}


def print_item_check(check: ItemCheck, console: Console) -> None:
    groups = _grouped(check.problems)
    for group in groups[:_GROUPS]:
        severity = group[0].severity
        for problem in group[:_OF_A_KIND]:
            print_line(console, f"{severity.capitalize()}: {problem}", _STYLES[severity])
        if len(group) > _OF_A_KIND:
            print_line(
                console, f"  and {len(group) - _OF_A_KIND:,} more like these, the last at {group[-1].place}.", "dim"
            )
    if hidden := len(check.problems) - sum(min(len(group), _OF_A_KIND) for group in groups[:_GROUPS]):
        print_line(console, f"{f.counted(hidden, 'problem')} not shown. --json lists them all.", "dim")
    print_table(console, _table(check))
    print_notes(console, [*described(check.columns), *check.notices])
    console.print()
    totals = ((check.items, "item"), (check.errors, "error"), (check.warnings, "warning"))
    print_line(console, ", ".join(f.counted(*total) for total in totals) + ".", "bold")


def _grouped(problems: list[Problem]) -> list[list[Problem]]:
    """Errors first. Unread rows are alike if their messages open alike, but for the values that they quote."""
    groups: dict[tuple[str, ...], list[Problem]] = {}
    for problem in problems:
        cause = _PARTICULARS.sub("", problem.message[:1000]).split()[:7] if problem.kind == ProblemKind.BAD_ROW else []
        groups.setdefault((problem.severity, problem.kind, *cause), []).append(problem)
    return sorted(groups.values(), key=lambda group: group[0].severity != Severity.ERROR)


def _table(check: ItemCheck) -> Table:
    totals = sum(map(Counter, check.counts.values()), Counter[str]())
    kinds = in_order(set(totals))
    lines = [*list(check.counts.items())[:_THEMES], ("All", totals)]
    rows = (
        [Cell(theme), *(f.count(own.get(kind, 0)) for kind in kinds), f.count(sum(own.values()))]
        for theme, own in lines
    )
    note = f"The first {_THEMES} of {len(check.counts):,} themes." * (len(check.counts) > _THEMES)
    return Table("Items by theme and type", ["Theme", *kinds, "All"], rows if check.items else [], [note])
