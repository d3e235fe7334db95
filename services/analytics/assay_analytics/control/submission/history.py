"""What the team's other runs have shown about a run's items."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.sampling.design import history_features
from assay.store import replies, runs, tables
from assay.store.database import execute
from assay.store.runs import Model, Run
from assay.v1.domain_pb2 import Asking
from assay_analytics.analysis.frame_loading import load_frame
from assay_analytics.analysis.metrics.counts import IS_SETTLED

MAX_RUNS = 50
MAX_MODELS = 32
MAX_ROWS = 2_000_000
"""Items and answers read in all, since the submission holds its lock meanwhile. Also the most scores kept."""

_LARGE_ENOUGH = """SELECT id FROM runs WHERE team = :team AND id <> :run AND 2 * item_count >= :distinct
                   ORDER BY (suite <> '' AND suite = :suite) DESC, created DESC, id DESC LIMIT :limit"""
"""Its own suite's first, which a large board's other suites would crowd out."""

_Digests = NDArray[np.uint64]
_Scores = NDArray[np.float32]


def history_of(connection: Connection, run: Run, content: _Digests) -> tuple[_Scores | None, list[str]]:
    """The features of the items with those digests, and a notice of where they come from."""
    most = min(MAX_MODELS, MAX_ROWS // len(content))
    found = list(islice(_Search(connection, content).results(run), most))
    if not found:
        return None, []
    names = ", ".join(dict.fromkeys(f'"{name}"' for name, _ in found))
    notice = (
        f"The estimates draw on the earlier results of {len(found)} model{'s' * (len(found) > 1)} "
        f"on these items, from {names}."
    )
    return history_features(np.array([scores for _, scores in found])), [notice]


class _Search:
    def __init__(self, connection: Connection, content: _Digests) -> None:
        self._connection, self._content = connection, content
        self._distinct, self._place = np.unique(content, return_inverse=True)
        self._taken: set[str] = set()
        self._rows_left = MAX_ROWS

    def results(self, run: Run) -> Iterator[tuple[str, _Scores]]:
        """The name of a run and one model's scores there, newest first, and once for each model's name."""
        key = {"team": run.team, "run": run.id, "distinct": len(self._distinct), "limit": MAX_RUNS}
        key["suite"] = run.asking.suite
        for run_id in execute(self._connection, _LARGE_ENOUGH, **key).scalars().all():
            other = runs.load(self._connection, run_id)
            if (models := self._affordable(other)) and self._overlaps(other):
                yield from ((other.name, scores) for scores in self._scores(other, models))

    def _affordable(self, other: Run) -> list[Model]:
        room = (self._rows_left - other.item_count) // (other.item_count * other.repeats)
        usable = (model for model in other.models if model.name not in self._taken and self._is_unsampled(other, model))
        return list(islice(usable, max(min(room, MAX_MODELS - len(self._taken)), 0)))

    def _is_unsampled(self, other: Run, model: Model) -> bool:
        """A sample's gaps follow the order that this run may share, even half way to a full run."""
        asked = sum(replies.count(self._connection, other.id, model.number))
        return model.endpoint is None or asked == other.item_count * other.repeats

    def _overlaps(self, other: Run) -> bool:
        self._rows_left -= other.item_count
        digests = tables.select(self._connection, "items", "content_digest", run_id=other.id).scalars().all()
        theirs = np.array(digests, np.int64).view(np.uint64)
        return bool(np.isin(self._content, theirs).mean() >= 0.5)

    def _scores(self, other: Run, models: list[Model]) -> Iterator[_Scores]:
        unweighted = replace(other, models=models, asking=Asking(repeats=other.repeats))
        frame, size = load_frame(self._connection, unweighted, other.grading_named("")), len(self._distinct)
        self._rows_left -= len(frame.item)
        place = np.minimum(np.searchsorted(self._distinct, frame.items.content), size - 1)
        counts = IS_SETTLED[frame.outcome] & (self._distinct[place] == frame.items.content)[frame.item]
        for model in models:
            own = counts & (frame.model == model.number)
            where = place[frame.item[own]]
            earned, settled = np.bincount(where, frame.score[own], size), np.bincount(where, None, size)
            scores = (earned / np.where(settled, settled, np.nan))[self._place]
            if np.isnan(scores).mean() <= 0.5:
                self._taken.add(model.name)
                yield scores.astype(np.float32)
