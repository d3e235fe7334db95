"""What a person decided about each item, and the folder's files with those decisions applied."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import orjson

from assay.errors import InputError
from assay.exports.files import opened
from assay.items.values import printable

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
    # The item as it was left, so that it outlives a later run of the author that no longer writes it.
    item: Record
    # The name of the second sample in which it was made. Empty in the first review.
    sample: str = ""


@dataclass(frozen=True, slots=True)
class Sample:
    """The items drawn for a second look. Stored, so that a row deleted from its sheet still counts as unfilled."""

    sample: str
    seed: int
    population: int
    ids: list[str]


@dataclass(frozen=True, slots=True)
class Log:
    decisions: list[Decision]
    samples: list[Sample]

    def latest(self) -> dict[str, Decision]:
        """By item. A pass in a sample changes nothing, so it cannot bring back what was rejected since."""
        return {d.id: d for d in self.decisions if not (d.sample and d.decision == Choice.ACCEPTED)}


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
                log.samples.append(Sample(record["sample"], record["seed"], record["population"], list(record["ids"])))
            else:
                choice, item = Choice(record["decision"]), dict(record["item"])
                log.decisions.append(Decision(record["id"], choice, record["note"], item, record["sample"]))
        except (KeyError, TypeError, ValueError):
            raise InputError(f"{place}: this is neither a decision nor a sample. Mend it, or remove it.") from None
    return log


def append_log(folder: Folder, entries: Sequence[Decision | Sample]) -> None:
    """Stores all of the entries or none."""
    path = Path(folder, DECISIONS)
    added = ({"version": VERSION, **orjson.loads(orjson.dumps(entry))} for entry in entries)
    _write(path, [*read_records(path), *added])


def apply_decisions(
    folder: Folder, items: Iterable[Mapping[str, Any]], rejected: Iterable[Mapping[str, Any]]
) -> tuple[list[Record], list[Record]]:
    """The rows to keep and those rejected, once every stored decision has overruled the author's."""
    latest = read_log(folder).latest()
    rows = [dict(row) for row in items]
    present = {row.get("id") for row in rows}
    rows += [decision.item for decision in latest.values() if decision.id not in present]
    kept = []
    dropped = [dict(row) for row in rejected if not (isinstance(row.get("id"), str) and row["id"] in latest)]
    for row in rows:
        if (decision := latest.get(row.get("id", ""))) is None:
            kept.append(row)
        elif decision.decision == Choice.REJECTED:
            reason = f"{REASON}: {decision.note}" if decision.note else REASON
            dropped.append(decision.item | {"audit": "rejected", "reason": reason})
        else:
            kept.append(decision.item | {"audit": decision.decision.value})
    return kept, dropped


def write_items(
    folder: Folder, items: Iterable[Mapping[str, Any]], rejected: Iterable[Mapping[str, Any]]
) -> tuple[list[Record], list[Record]]:
    """Writes items.jsonl and rejected.jsonl with the decisions applied, and gives the rows of each."""
    kept, dropped = apply_decisions(folder, items, rejected)
    _write(Path(folder, REJECTED), dropped)
    _write(Path(folder, ITEMS), kept)
    return kept, dropped


def _write(path: Path, records: Iterable[Record]) -> None:
    with opened(path) as file:
        file.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
