"""Which answers of a run have changed since an earlier moment."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.ids import MODEL_SHIFT
from assay.store import outbox, replies, samples, scores
from assay.store.runs import Run

MOST_CHANGES = 1 << 20
"""Past this many, listing them would take more memory than reading each model again."""

Slots = NDArray[np.int64]


class Stamp(NamedTuple):
    """Changes with anything that can change one of the run's frames."""

    submission: tuple[int, float]
    """Items, models and replies from a file change only with this, or with a key's review."""
    key_changes: int
    rounds: object
    collected: int
    """The last batch of replies. Batches commit in order, as events do."""
    stored: int
    """The last event. Every verdict is one."""

    @property
    def of_items(self) -> tuple[tuple[int, float], int]:
        return self.submission, self.key_changes


def stamp_of(connection: Connection, run: Run) -> Stamp:
    rounds = run.asking.HasField("sampling") and samples.latest(connection, run.id)
    collected, stored = replies.changes(connection, run.id), outbox.position(connection, run.id).stored
    return Stamp((run.epoch, run.submitted), run.key_changes, rounds, collected, stored)


class Changed(NamedTuple):
    """The slots with a new reply, and those with a new verdict."""

    replies: Slots
    scores: Slots


class Changes:
    """For one reading transaction, from which `run` must come."""

    def __init__(self, connection: Connection, run: Run) -> None:
        self.connection, self.run, self.stamp = connection, run, stamp_of(connection, run)
        self._found: dict[tuple[int, int, int], list[dict[int, Slots]] | None] = {}

    def since(self, earlier: Stamp, grading: int, model: int) -> Changed | None:
        """None if that cannot be told, so that all of the model's answers must be read."""
        if earlier.submission != self.stamp.submission:
            return None
        if (key := (earlier.collected, earlier.stored, grading)) not in self._found:
            self._found[key] = self._read(*key)
        found = self._found[key]
        return None if found is None else Changed(*(slots[model] for slots in found))

    def untouched(self, earlier: Stamp, grading: int, model: int) -> bool:
        """Whether the model's answers and the run's items are as they were."""
        changed = self.since(earlier, grading, model) if earlier.of_items == self.stamp.of_items else None
        return changed is not None and not any(map(len, changed))

    def _read(self, collected: int, stored: int, grading: int) -> list[dict[int, Slots]] | None:
        batches, events = self.stamp.collected - collected, self.stamp.stored - stored
        # A transaction that began later may have been the first to finish, and left what this one cannot see.
        if min(batches, events) < 0 or max(batches, events) > MOST_CHANGES:
            return None
        listed = replies.collected_since(self.connection, self.run.id, collected) if batches else []
        if len(listed) != batches:  # During an upgrade, older generators count their batches without listing them.
            return None
        judged = scores.slots_since(self.connection, self.run.id, grading, stored) if events else ""
        return [_by_model(np.frombuffer(b"".join(listed), "<i8")), _by_model(np.fromstring(judged, np.int64, sep=" "))]


def _by_model(slots: Slots) -> dict[int, Slots]:
    slots = np.unique(slots)
    models, first = np.unique(slots >> MODEL_SHIFT, return_index=True)
    return defaultdict(lambda: slots[:0], zip(models.tolist(), np.split(slots, first[1:]), strict=False))
