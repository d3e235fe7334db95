"""How a label names its answer."""

import re

from sqlalchemy import Connection

from assay.domain.ids import MAX_REPEATS, digest, item_of, model_of, repeat_of, slot_of
from assay.domain.text import quoted
from assay.errors import InputError
from assay.messages import msg
from assay.store import items
from assay.store.runs import Run
from assay.v1.audit_pb2 import Label

# It starts with a letter, so that no spreadsheet takes it for a number.
_DRAWN_ID = re.compile(r"s([0-9a-f]{8})-([0-9a-f]{1,16})-([0-9]{1,9})")


class AnswerNames:
    def __init__(self, connection: Connection, run: Run) -> None:
        self._run = run
        self._items = items.index(connection, run.id)
        self._item_numbers = {row.item_id: row.number for row in self._items}
        self._model_numbers = {model.name: model.number for model in run.models}

    def item_version(self, slot: int) -> int:
        return int(self._items[item_of(slot)].version)

    def item_type(self, slot: int) -> str:
        return str(self._items[item_of(slot)].type)

    def drawn_id(self, slot: int) -> str:
        """It holds a check of the run and the answer, the slot in disguise, and the item's version."""
        check = self._check(slot)
        return f"s{check}-{slot ^ _mask(check):016x}-{self.item_version(slot)}"

    def find(self, label: Label) -> tuple[int, int]:
        """The answer's slot, and the version of the item that the person saw."""
        if label.sample_id:
            return self._drawn(label.sample_id)
        if not (label.item_id and label.model):
            raise InputError("the row names no answer. Give its sample_id, or its item_id and model.")
        if label.item_id not in self._item_numbers:
            raise InputError(f"the run has no item {quoted(label.item_id)}. `assay export` shows its ids.")
        if label.model not in self._model_numbers:
            raise InputError(f"the run has no model {quoted(label.model)}. `assay status` lists its models.")
        if label.repeat >= MAX_REPEATS:
            raise InputError(f"the repeat is {label.repeat}. Write a whole number below {MAX_REPEATS}.")
        slot = slot_of(self._model_numbers[label.model], self._item_numbers[label.item_id], label.repeat)
        return slot, self.item_version(slot)

    def _drawn(self, drawn_id: str) -> tuple[int, int]:
        if found := _DRAWN_ID.fullmatch(drawn_id):
            slot, version = int(found[2], 16) ^ _mask(found[1]), int(found[3])
            known = model_of(slot) < len(self._run.models) and item_of(slot) < len(self._items)
            if known and found[1] == self._check(slot) and 0 < version <= self.item_version(slot):
                return slot, version
        raise InputError(
            msg(
                'the sample_id {drawn_id} is not of the run "{run}". Check the run\'s name, and leave that column as '
                "`assay sample` wrote it.",
                drawn_id=quoted(drawn_id),
                run=self._run.name,
            )
        )

    def _check(self, slot: int) -> str:
        run = self._run
        key, model = self._items[item_of(slot)].key, run.models[model_of(slot)].name
        return digest(run.team, run.name, run.id, key, model, repeat_of(slot))[:8]


def _mask(check: str) -> int:
    """Hides which rows are of one model from the person who labels them."""
    return int(digest(check)[:16], 16)
