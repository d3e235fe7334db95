"""Rewrites the marks of a paper's table, such as `1?`, `76!` and `[6.3, 16.2]`, as headed columns and words."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from assay.reporting.tables.scores import (
    ACCURACY,
    ANSWERS,
    CHANCE,
    INTERVAL,
    SCORE,
    SETTLED,
    provisional_note,
    rank_notes,
)
from assay.reporting.tables.table import BLANK, Cell, Table

RANKS, _UNSETTLED = "Could rank", "Range with unsettled"
BOUNDS = re.compile(r"\[([-+]?[\d.]+), ([-+]?[\d.]+)\]")
_DOUBT = re.compile(r"(?<=\d)\?")
_RANKS = re.compile(r"\[([\d,]+)–([\d,]+)\]")
_RANGE = re.compile(r" \(([\d.]+)–([\d.]+)%\)")
_ONLY_RANGE = re.compile(r"([\d.]+)–([\d.]+)%")
_LEGENDS = ("! marks", "~ marks", rank_notes(False)[0])
_PROVISIONAL = "The ranks are provisional: unsettled answers may change them. They go by the lowest possible score."

Column = tuple[str, list[Cell]]


def in_words(table: Table, fits: Callable[[Table], bool] = lambda _: True) -> Table:
    """Where several figures have an interval and there is no room for their columns, each stays beside its figure."""
    if not table:
        return table
    split = _rewritten(table, split=True)
    several = max(map(split.heads.count, (INTERVAL, _UNSETTLED))) > 1
    return _rewritten(table, split=False) if several and not fits(split) else split


def _rewritten(table: Table, *, split: bool) -> Table:
    columns = [(head, list(cells)) for head, cells in zip(table.heads, zip(*table.rows, strict=True), strict=True)]
    legends = _LEGENDS + ("In brackets", "Beside a score") * split
    if {SETTLED, INTERVAL} <= set(table.heads):
        columns = _with_extremes(columns)
    columns = [one for head, cells in columns for one in _columns(head, cells, split)]
    notes = [_PROVISIONAL if one == provisional_note(True) else one for one in table.notes]
    notes = [one.replace("? marks a rank that", "A provisional rank") for one in notes]
    rows = zip(*(cells for _, cells in columns), strict=True)
    return Table(
        table.title,
        [head for head, _ in columns],
        rows,
        (one for one in notes if not one.startswith(legends)),
        table.minor,
    )


def _with_extremes(columns: Sequence[Column]) -> list[Column]:
    """After the share that is settled, the score if all the rest are wrong, and if they are right."""
    scores = dict(columns).get(SCORE) or dict(columns)[ACCURACY]
    ranges = [_RANGE.search(str(cell)) or _ONLY_RANGE.fullmatch(cell.text) for cell in scores]
    made: list[Column] = []
    for head, cells in columns:
        if head in (SCORE, ACCURACY):
            made.append((head, [replace(cell, detail="") for cell in cells]))
        elif head == SETTLED:
            made.append((SETTLED, cells))
            for end, outcome in enumerate(("wrong", "right") * any(ranges), 1):
                made.append((f"If rest {outcome}", [_figure(f"{one[end]}%" if one else "") for one in ranges]))
        else:
            made.append((head, cells))
    return sorted(made, key=lambda column: column[0] in (CHANCE, ANSWERS))


def _columns(head: str, cells: list[Cell], split: bool) -> Iterator[Column]:
    def taken(pattern: re.Pattern[str]) -> list[re.Match[str] | None]:
        found = [pattern.search(str(cell)) if cell.figure else None for cell in cells]
        for at, (cell, one) in enumerate(zip(cells, found, strict=True)):
            cells[at] = replace(cell, text=str(cell).replace(one[0], "").strip(), detail="") if one else cell
        return found

    if head == INTERVAL:
        yield head, [_span(one, "%") if (one := BOUNDS.fullmatch(cell.text)) else cell for cell in cells]
        return
    if any(taken(_DOUBT)):
        head = f"Provisional {head[:1].lower()}{head[1:]}"
    ranks = taken(_RANKS)
    bounds, ranges = (taken(BOUNDS), taken(_RANGE)) if split else ([], [])
    yield head, list(map(_unmarked, cells))
    if any(ranks):
        yield RANKS, [_figure(" to ".join(dict.fromkeys(one.groups())) if one else "") for one in ranks]
    if any(bounds):
        yield INTERVAL, [_span(one, "%" * ("%" in cell.text)) for one, cell in zip(bounds, cells, strict=True)]
    if any(ranges):
        yield _UNSETTLED, [_span(one, "%") for one in ranges]


def _unmarked(cell: Cell) -> Cell:
    if not cell.figure:
        return cell
    return replace(cell, text=re.sub(r"^~(.*)", r"\1 (sampled)", re.sub("!$", " (too few)", cell.text)))


def _span(ends: re.Match[str] | None, unit: str) -> Cell:
    if not ends:
        return BLANK
    between = "–" if unit and ends[1][0].isdigit() else " to "
    return _figure(f"{ends[1]}{between}{ends[2]}{unit}")


def _figure(text: str) -> Cell:
    return Cell(text, figure=True)
