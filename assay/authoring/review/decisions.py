"""The log of a reviewer's decisions, and the folder's item files with those decisions applied.

Each line of decisions.jsonl has `version` and the name of its `sheet`. A decision adds `id`, `decision`, `note`, `item`
and, for an edit, `before`; the last one for an id holds. A recheck's sample adds `seed`, `population` and `ids`.
"""

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import orjson

from assay.authoring.lock import locked
from assay.client.exports.files import opened
from assay.domain.text import printable
from assay.errors import InputError

ITEMS, REJECTED, DECISIONS = "items.jsonl", "rejected.jsonl", "decisions.jsonl"
VERSION = 1
REASON = "rejected in review"

Folder = str | os.PathLike[str]
Record = dict[str, Any]


class Choice(StrEnum):
    ACCEPTED = "accepted"
    EDITED = "edited"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Decision:
    id: str
    decision: Choice
    note: str
    # The name of the sheet on which it was made.
    sheet: str
    # The item as it was left, so that it outlives a later run of the author that no longer writes it.
    item: Record
    # The item as the sheet showed it, if it was edited.
    before: Record | None = None


@dataclass(frozen=True, slots=True)
class RecheckDraw:
    """The items drawn for a second look. Stored, so that a row deleted from its sheet still counts as unfilled."""

    sheet: str
    seed: int
    population: int
    ids: list[str]


@dataclass(frozen=True, slots=True)
class Log:
    decisions: list[Decision]
    draws: list[RecheckDraw]

    def latest(self) -> dict[str, Decision]:
        return {decision.id: decision for decision in self.decisions}


def read_records(path: Path) -> list[Record]:
    """The objects in one of the folder's files, or none if there is no such file."""
    shown = printable(str(path))
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"{shown}: cannot read it ({error.strerror}). Check the path and its permissions.") from None
    records = []
    for number, line in enumerate(lines, 1):
        try:
            record = orjson.loads(line) if line.strip() else {}
        except orjson.JSONDecodeError:
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{shown}, line {number}: this is not a JSON object. Mend the line, or remove it.")
        if record:
            records.append(record)
    return records


def read_log(folder: Folder) -> Log:
    path, log = Path(folder, DECISIONS), Log([], [])
    for number, record in enumerate(read_records(path), 1):
        place = f"{printable(str(path))}, record {number}"
        if isinstance(version := record.get("version"), int) and version > VERSION:
            raise InputError(f"{place}: its version is {version}, and this Assay reads {VERSION}. Upgrade Assay.")
        try:
            if "ids" in record:
                log.draws.append(
                    RecheckDraw(record["sheet"], record["seed"], record["population"], list(record["ids"]))
                )
            else:
                choice, item = Choice(record["decision"]), dict(record["item"])
                before = record["before"] and dict(record["before"])
                log.decisions.append(Decision(record["id"], choice, record["note"], record["sheet"], item, before))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{place}: this is neither a decision nor a sample. Mend it, or remove it.") from None
    return log


def append_log(folder: Folder, entries: Sequence[Decision | RecheckDraw]) -> None:
    """Stores all of the entries or none."""
    path = Path(folder, DECISIONS)
    added = ({"version": VERSION, **orjson.loads(orjson.dumps(entry))} for entry in entries)
    _write(path, [*read_records(path), *added])


def apply_decisions(folder: Folder, items: list[Record], rejected: list[Record]) -> tuple[list[Record], list[Record]]:
    """The rows to keep and those rejected, once every stored decision has overruled the author's."""
    latest = read_log(folder).latest()
    present = {row.get("id") for row in items}
    rows = items + [decision.item for decision in latest.values() if decision.id not in present]
    kept = []
    dropped = [row for row in rejected if not (isinstance(row.get("id"), str) and row["id"] in latest)]
    for row in rows:
        if (decision := latest.get(row.get("id", ""))) is None:
            kept.append(row)
        elif decision.decision == Choice.REJECTED:
            reason = f"{REASON}: {decision.note}" if decision.note else REASON
            dropped.append(decision.item | {"audit": Choice.REJECTED.value, "reason": reason})
        else:
            kept.append(decision.item)
    return kept, dropped


def write_items(folder: Folder, items: list[Record], rejected: list[Record]) -> tuple[list[Record], list[Record]]:
    """Writes items.jsonl and rejected.jsonl with the decisions applied, and gives the rows of each."""
    kept, dropped = apply_decisions(folder, items, rejected)
    _write(Path(folder, REJECTED), dropped)
    _write(Path(folder, ITEMS), kept)
    return kept, dropped


def _check_folder(folder: Folder) -> None:
    if not Path(folder, ITEMS).is_file():
        raise InputError(
            f"{printable(os.fspath(folder))}: there is no {ITEMS} in it. Name the folder that `assay author` wrote."
        )


def holding(folder: Folder) -> AbstractContextManager[None]:
    """For whatever adds to the decisions, since two writers at once would each drop the other's."""
    _check_folder(folder)
    return locked(folder)


def read_folder(folder: Folder) -> tuple[list[Record], list[Record]]:
    """The rows kept and those rejected. The decisions are applied again, in case a write was cut short."""
    _check_folder(folder)
    items = read_records(Path(folder, ITEMS))
    seen: set[str] = set()
    for number, row in enumerate(items, 1):
        if not isinstance(name := row.get("id"), str) or name in seen:
            place = f"{printable(str(Path(folder, ITEMS)))}, item {number}"
            raise InputError(f'{place}: decisions are stored by id. Give the item an "id" of its own, as text.')
        seen.add(name)
    return apply_decisions(folder, items, read_records(Path(folder, REJECTED)))


def _write(path: Path, records: Iterable[Record]) -> None:
    with opened(path) as file:
        file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
