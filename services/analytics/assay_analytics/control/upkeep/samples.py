"""A sampled run's design and rounds, into an archive and back."""

from collections.abc import Iterator

import numpy as np
from sqlalchemy import Connection

from assay.errors import InputError
from assay.sampling.design import HISTORY_FEATURES, Counts, Design
from assay.sampling.goals import Decision, Stop, Strategy
from assay.sampling.settings import check_sampling
from assay.store import samples
from assay.store.database import execute
from assay.store.runs import Run
from assay.v1 import archive_pb2 as pb
from assay_analytics.control.upkeep.archive_check import require
from assay_analytics.store import designs

_LARGEST_FEATURE = 1e3


def positions(design: Design) -> Iterator[pb.ArchivedPosition]:
    drawn = [None] * design.size if design.drawn_points is None else design.drawn_points.tolist()
    columns = design.item.tolist(), design.stratum.tolist(), design.history, drawn
    for item, stratum, history, points in zip(*columns, strict=True):
        yield pb.ArchivedPosition(item=item, stratum=stratum, history=history.tolist(), points=points)


def rounds(connection: Connection, run: Run) -> Iterator[pb.ArchivedRound]:
    statement = f"SELECT counts, stop FROM {samples.ROUNDS} ORDER BY number"
    for counts, stop in execute(connection, statement, run=run.id).all():
        yield pb.ArchivedRound(counts=np.frombuffer(counts, "<i4").tolist(), stop=stop)


class SampleRestorer:
    """Wrong weights would give wrong scores, so it takes only what a scheduler could have made."""

    def __init__(self, connection: Connection, run: Run, settings: pb.ArchivedRun) -> None:
        self._connection, self._run, self._settings = connection, run, settings
        self._positions: list[pb.ArchivedPosition] = []
        self._design: Design | None = None
        self._counts: Counts = np.zeros((0, 1), np.int64)
        self._rounds = 0

    def take(self, part: pb.ArchivePart, items: int) -> None:
        """`items` is how many have come so far."""
        # Copies, which do not keep their whole parts in memory.
        self._positions += (pb.ArchivedPosition.FromString(one.SerializeToString()) for one in part.positions)
        require(len(self._positions) <= items, "has a sample of other items than its own")
        for record in part.rounds:
            self._put_round(record, self._designed(items))

    def end(self, items: int) -> None:
        settings = self._settings
        if not (settings.asking.HasField("sampling") or self._positions or settings.whole_models):
            return
        design, numbers = self._designed(items), range(len(settings.models))
        require(design.size == items, "has a sample of other items than its own")
        imported = {number for number in numbers if not settings.models[number].HasField("endpoint")}
        require(imported <= set(settings.whole_models) <= set(numbers), "samples a model that it cannot")
        designs.put(self._connection, self._run.id, design, np.isin(numbers, list(settings.whole_models)))

    def _designed(self, items: int) -> Design:
        if self._design is None:
            require(_has_goal(self._settings), "has impossible settings for its sample")
            places, proportional = self._positions, self._settings.asking.sampling.strategy != Strategy.RELE
            item, stratum = [one.item for one in places], [one.stratum for one in places]
            require(items and sorted(item) == list(range(items)), "has a sample of other items than its own")
            require(max(stratum) + 1 == len(set(stratum)), "has an empty stratum")
            widths = {len(one.history) for one in places}
            require(len(widths) == 1 and max(widths) <= HISTORY_FEATURES, "has an impossible history")
            history = np.array([one.history[:] for one in places], np.float32)
            require((np.abs(history) < _LARGEST_FEATURE).all(), "has an impossible history")
            points = np.array([one.points for one in places])
            require(not points.any() or ((points > 0) & (points <= items)).all(), "has a sample with impossible points")
            order = np.array(item, np.int32), np.array(stratum, np.int32)
            self._design = Design(*order, history, proportional, drawn_points=points if points.any() else None)
        return self._design

    def _put_round(self, record: pb.ArchivedRound, design: Design) -> None:
        models, rest = divmod(len(record.counts), len(design.sizes))
        shaped = not rest and max(len(self._counts), 1) <= models <= len(self._settings.models)
        require(shaped and record.stop in ("", *Stop), "has an impossible round")
        counts = np.array(record.counts[:], np.int64).reshape(models, -1)
        grown = (counts[: len(self._counts)] >= self._counts).all() and (counts <= design.sizes).all()
        in_order = not design.proportional or (design.counts_of(counts.sum(axis=1)) == counts).all()
        require(grown and in_order, "has an impossible round")
        self._counts, self._rounds = counts, self._rounds + 1
        samples.put_round(self._connection, self._run, self._rounds, counts, record.stop)


def _has_goal(settings: pb.ArchivedRun) -> bool:
    sampling = settings.asking.sampling
    try:
        check_sampling(sampling)
    except InputError:
        return False
    named = sampling.decision != Decision.WORSE or any(model.name == sampling.baseline for model in settings.models)
    return named and bool(sampling.strategy)
