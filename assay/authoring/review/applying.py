"""Reads a filled sheet, and stores all of its decisions or none."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from assay.authoring.review.cells import changes, edited, unguarded
from assay.authoring.review.decisions import (
    Choice,
    Decision,
    Folder,
    Log,
    Record,
    append_log,
    holding,
    read_folder,
    read_log,
    write_items,
)
from assay.authoring.review.headings import choice_of, column_of
from assay.domain.json_values import RowError
from assay.domain.text import quoted, trimmed
from assay.errors import InputError
from assay.readers.rows import Row
from assay.readers.sources import origins_of
from assay.readers.tables import Header
from assay.readers.values import is_blank, text_of

_SHEET_NAME = re.compile(r"(review|recheck)-([0-9]{1,9})-[0-9a-f]+")
_PROBLEMS_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Applied:
    """A sheet's rows, by what became of them."""

    accepted: int
    edited: int
    rejected: int
    # Stored already, by an earlier reading.
    repeated: int
    undecided: int
    notices: list[str]


def _is_header(cells: Iterable[str]) -> bool:
    return {"id", "decision", "sheet"} <= set(map(column_of, cells))


_HEADER = Header(_is_header, "the decision, the id and the sheet", "the one that `assay items review` wrote")


def apply_review(folder: Folder, sheet: str | os.PathLike[str]) -> Applied:
    with holding(folder):
        kept, rejected = read_folder(folder)
        reading = _Reading(kept, read_log(folder))
        problems = []
        for origin in origins_of([sheet], _HEADER):
            for row in origin.rows():
                try:
                    reading.take(row)
                except RowError as error:
                    problems.append(str(error.at(row.place)))
        if problems:
            more = [f"And {len(problems) - _PROBLEMS_SHOWN} more."] * (len(problems) > _PROBLEMS_SHOWN)
            raise InputError("\n".join([*problems[:_PROBLEMS_SHOWN], *more, "Nothing was applied."]))
        if reading.new:
            append_log(folder, reading.new)
        write_items(folder, kept, rejected)
    counts = Counter(decision.decision for decision in reading.new)
    accepted, changed, dropped = (counts[choice] for choice in Choice)
    return Applied(accepted, changed, dropped, reading.repeated, reading.undecided, reading.notices)


class _Reading:
    def __init__(self, kept: list[Record], log: Log) -> None:
        self._items = {name: decision.item for name, decision in log.latest().items()} | {r["id"]: r for r in kept}
        self._last = {decision.id: (position, decision) for position, decision in enumerate(log.decisions)}
        self._own = {(decision.sheet, decision.id): decision for decision in log.decisions}
        self._drawn = {draw.sheet: set(draw.ids) for draw in log.draws}
        self._places: dict[str, str] = {}
        self.new: list[Decision] = []
        self.notices: list[str] = []
        self.repeated = self.undecided = 0

    def take(self, row: Row) -> None:
        if row.fault:
            raise RowError(row.fault)
        cells = {
            column: "" if is_blank(value) else trimmed(text_of(value, column))
            for heading, value in row.values.items()
            if (column := column_of(heading))
        }
        name, sheet = unguarded(cells.pop("id", "")), cells.get("sheet", "")
        earlier = self._own.get((sheet, name))
        shown = (earlier.before or earlier.item) if earlier else self._items.get(name)
        if not cells.get("decision"):
            self.undecided += 1
            if earlier:
                self.notices.append(f"{row.place}: the decision is now empty. The item stays {earlier.decision}.")
            elif shown and name not in self._last and changes(shown, cells):
                self.notices.append(f"{row.place}: the row is edited but has no decision, so the edit is not applied.")
            return
        if shown is None:
            raise RowError(f"no item in the folder has the id {quoted(name)}. Restore the id, or remove the row.")
        if (first := self._places.setdefault(name, row.place)) != row.place:
            raise RowError(f"the item is also decided at {first}. Remove one of the rows.")
        written_at = self._written_at(sheet, name)
        position, last = self._last.get(name, (-1, None))
        overtaken = last is not None and last.sheet != sheet and position >= written_at
        if last and overtaken and not earlier:
            # What this sheet showed, so that another sheet's edit is not taken for one made here.
            shown = last.before or shown
        decision = _decision(row, cells, shown, sheet)
        if decision == earlier:
            self.repeated += 1
        elif last and overtaken and _outcome(decision) != _outcome(last):
            raise RowError(
                f"the item was {last.decision} on another sheet after this one was written. Empty this row's "
                "decision, or decide again on a new sheet from `assay items review --all`."
            )
        else:
            self.new.append(decision)

    def _written_at(self, sheet: str, name: str) -> int:
        found = _SHEET_NAME.fullmatch(sheet)
        if not found or (found[1] == "recheck" and name not in self._drawn.get(sheet, ())):
            raise RowError(f"the item was on no sheet named {quoted(sheet)}. Restore that cell, or remove the row.")
        return int(found[2])


def _outcome(decision: Decision) -> Record | None:
    return None if decision.decision == Choice.REJECTED else decision.item


def _decision(row: Row, cells: dict[str, str], shown: Record, sheet: str) -> Decision:
    if (choice := choice_of(cells["decision"])) is None:
        raise RowError(
            f"the decision is {quoted(cells['decision'])}. Write accept, edit or reject (接受, 修改, 拒绝), or nothing."
        )
    name, note = shown["id"], cells.get("note", "")
    if choice == Choice.REJECTED:
        return Decision(name, choice, note, sheet, shown)
    changed = changes(shown, cells)
    for heading, flag in row.flags:
        if column_of(heading) in changed:
            raise RowError(f"the cell under {quoted(heading)} is no longer text ({flag}). Retype it in a text cell.")
    if (item := edited(shown, changed)) is not shown:
        return Decision(name, Choice.EDITED, note, sheet, item | {"audit": Choice.EDITED.value}, shown)
    if choice == Choice.EDITED:
        raise RowError("the decision is edit, but the item is unchanged. Change its cells, or accept or reject it.")
    # An item that was once edited is no longer the model's alone, however often it is accepted after that.
    audit = Choice.EDITED if shown.get("audit") == Choice.EDITED else Choice.ACCEPTED
    return Decision(name, Choice.ACCEPTED, note, sheet, shown | {"audit": audit.value})
