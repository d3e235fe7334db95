"""Totals a run by model, theme and type when it ends."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from assay.domain.vocabulary import SETTLED
from assay.store import figures, notices, outbox, runs, scores, weights
from assay.v1.events_pb2 import Event, ModelTotalled, RunCompleted, Total
from assay.v1.work_pb2 import RunEnded


class Ending(NamedTuple):
    events: list[Event]
    position: outbox.Position
    """Where the outbox stood when they were counted."""


def count_ending(connection: Connection, ended: RunEnded) -> Ending | None:
    """Each model's totals and the completion, unless they are stored. It reads the whole run, and needs no lock."""
    position = outbox.position(connection, ended.run_id)
    if position.ended_epoch >= ended.epoch or not runs.exists(connection, ended.run_id):
        return None
    run = runs.load(connection, ended.run_id)
    events: list[Event] = []
    overall: Counter[str] = Counter()
    cut_by_provider = 0
    weigh = weights.load(connection, run)
    for model in run.models:
        totalled = ModelTotalled(model=model.name, totals=_totals(connection, run.id, ended.grading, model, weigh))
        for total in totalled.totals:
            overall.update(total.outcomes)
            cut_by_provider += total.cut_by_provider
        events.append(Event(model_totalled=totalled))
    completed = RunCompleted(progress=ended.progress, outcomes=overall, cut_by_provider=cut_by_provider)
    events.append(Event(run_completed=completed))
    for event in events:
        notice = event.model_totalled if event.HasField("model_totalled") else event.run_completed
        notice.grading = run.gradings[ended.grading].name
        notice.time.GetCurrentTime()
    return Ending(events, position)


def store_ending(connection: Connection, ended: RunEnded, counted: Ending | None = None) -> None:
    """Put the ending in the outbox, once for each submission. It is counted again if an event has come since."""
    if (position := outbox.lock_unless_gone(connection, ended.run_id)) is None:
        return
    if ending := counted if counted and counted.position == position else count_ending(connection, ended):
        # Corrections and retries outdate the scores of the gradings that this submission did not renew.
        notices.withdraw_stale(connection, ended.run_id)
        position = notices.append(connection, ended.run_id, ending.events)
        outbox.advance(connection, ended.run_id, position._replace(ended_epoch=ended.epoch))


def _totals(
    connection: Connection, run_id: int, grading: int, model: runs.Model, weigh: weights.Weigh | None
) -> Iterator[Total]:
    """An item whose theme was corrected keeps its stratum's weight, so its new cell gets a total for each weight."""
    cells: dict[tuple[str, str, float], Total] = defaultdict(Total)
    which = connection, run_id, grading
    cut = scores.cut_by_provider(*which, model)
    for theme, kind, outcome, points, credit, answers, slot in scores.totals(*which, model.number, each=bool(weigh)):
        if not (weight := weigh(slot) if weigh else 1.0):
            continue
        total = cells[theme, kind, weight]
        total.theme, total.type, total.weight = theme, kind, weight
        total.outcomes[outcome] += answers
        total.cut_by_provider += slot in cut
        if outcome in SETTLED and slot not in cut:
            total.settled_points += answers * points
            total.earned += answers * points * figures.unpack_credit(credit, outcome)
        else:
            total.unsettled_points += answers * points
    return (cells[cell] for cell in sorted(cells))
