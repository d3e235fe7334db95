"""calls.jsonl: an append-only log of every model reply, so that a resumed run pays for nothing twice."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from assay.authoring.lock import locked
from assay.authoring.review.decisions import ITEMS, REJECTED
from assay.domain.text import printable
from assay.errors import ConflictError, InputError, UnavailableError
from assay.v1.domain_pb2 import Reply

CALLS = "calls.jsonl"
FORMAT, VERSION = "assay-authoring-calls", 1

_HEADER = orjson.dumps({"format": FORMAT, "version": VERSION}, option=orjson.OPT_APPEND_NEWLINE)


class Journal:
    """A header, then a line for each reply and each new budget or recipe. A last line with no newline is dropped."""

    def __init__(self, path: Path, data: bytes, descriptor: int | None = None) -> None:
        self._shown, self._descriptor = printable(str(path)), descriptor
        self.replies: dict[str, Reply] = {}
        self.spent = 0.0
        self.max_cost: dict[str, float] = {}
        """The most that one call has cost, by model."""
        self.budget: float | None = None
        self.recipe = ""
        """A digest of the documents and settings from which items.jsonl was last written."""
        *lines, torn = data.split(b"\n")
        if lines or not _HEADER.startswith(torn):
            self._check_header(lines[0] if lines else b"")
        for number, line in enumerate(lines[1:], 2):
            try:
                self._take(orjson.loads(line))
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{self._shown}, line {number}: the line is damaged. Remove it, and its call will be made again."
                ) from None
        if descriptor is not None:
            os.ftruncate(descriptor, len(data) - len(torn))
            if not lines:
                self._write(_HEADER)

    def add(self, request: str, step: str, model: str, reply: Reply) -> None:
        self._append(
            {"request": request, "step": step, "model": model, "text": reply.text, "cost": reply.cost}
            | {"refused": reply.refused, "cut_off": reply.cut_off}
        )

    def set_budget(self, budget: float | None) -> None:
        if budget != self.budget:
            self._append({"budget": budget})

    def set_recipe(self, recipe: str) -> None:
        if recipe != self.recipe:
            self._append({"recipe": recipe})

    def _check_header(self, line: bytes) -> None:
        try:
            header = orjson.loads(line)
        except orjson.JSONDecodeError:
            header = None
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise InputError(f"{self._shown}: `assay author` did not write this file. Give another --output.")
        if header.get("version") != VERSION:
            raise InputError(f"{self._shown}: it is not of version {VERSION}, which this Assay reads. Upgrade Assay.")

    def _take(self, record: dict[str, Any]) -> None:
        if "budget" in record:
            self.budget = None if record["budget"] is None else float(record["budget"])
        elif "recipe" in record:
            self.recipe = record["recipe"]
        else:
            self.replies[record["request"]] = Reply(**{name: record[name] for name in ("text", "refused", "cut_off")})
            self.spent += record["cost"]
            self.max_cost[record["model"]] = max(record["cost"], self.max_cost.get(record["model"], 0.0))

    def _append(self, record: dict[str, Any]) -> None:
        self._write(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
        self._take(record)

    def _write(self, line: bytes) -> None:
        try:
            while line and self._descriptor is not None:
                line = line[os.write(self._descriptor, line) :]
        except OSError as error:
            # Whatever followed a torn line would be damaged with it.
            self._descriptor = None
            raise UnavailableError(
                f"{self._shown}: cannot write it ({error.strerror}). Make room, then run again."
            ) from None


@contextmanager
def open_journal(folder: Path, *, read_only: bool = False) -> Iterator[Journal]:
    """Holds the folder until the block ends, or the process does. A read-only journal holds and creates nothing."""
    path, shown = folder / CALLS, printable(str(folder))
    try:
        if not path.exists() and (taken := [name for name in (ITEMS, REJECTED) if (folder / name).exists()]):
            raise ConflictError(f"{shown} holds {taken[0]} but no {CALLS}, so it would be lost. Give another --output.")
        if read_only:
            file, data = None, path.read_bytes() if path.exists() else b""
        else:
            folder.mkdir(parents=True, exist_ok=True)
            file = path.open("a+b", buffering=0)
    except OSError as error:
        raise InputError(f"{shown}: cannot use the folder ({error.strerror}). Give another --output.") from None
    if file is None:
        yield Journal(path, data)
        return
    with file, locked(folder):
        file.seek(0)
        yield Journal(path, file.readall(), file.fileno())
        os.fsync(file.fileno())
