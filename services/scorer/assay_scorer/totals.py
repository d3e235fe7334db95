"""Totals a run by model, theme and type when it ends."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from sqlalchemy import Connection

from assay.store import notices, outbox, runs, scores, weights
from assay.v1.events_pb2 import Event, ModelTotalled, RunCompleted, Total
from assay.v1.work_pb2 import RunEnded


def store_ending(connection: Connection, ended: RunEnded) -> None:
    """Put each model's totals and the completion in the outbox, once for each submission."""
    position = outbox.lock_unless_gone(connection, ended.run_id)
    if position is None or position.ended_epoch >= ended.epoch:
        return
    run = runs.load(connection, ended.run_id)
    # Corrections and retries outdate the scores of the gradings that this submission did not renew.
    notices.withdraw_stale(connection, run.id)
    events: list[Event] = []

    def stamp(notice: ModelTotalled | RunCompleted) -> None:
        notice.grading = run.gradings[ended.grading].name
        notice.time.GetCurrentTime()

    overall: Counter[str] = Counter()
    cut_by_provider = 0
    weigh = weights.load(connection, run)
    for model in run.models:
        which = connection, run.id, ended.grading, model
        totalled = ModelTotalled(model=model.name, totals=_of_sample(*which, weigh) if weigh else _of_all(*which))
        for total in totalled.totals:
            overall.update(total.outcomes)
            cut_by_provider += total.cut_by_provider
        stamp(totalled)
        events.append(Event(model_totalled=totalled))
    completed = RunCompleted(progress=ended.progress, outcomes=overall, cut_by_provider=cut_by_provider)
    stamp(completed)
    events.append(Event(run_completed=completed))

    outbox.advance(connection, run.id, notices.append(connection, run.id, events)._replace(ended_epoch=ended.epoch))


def _of_all(connection: Connection, run_id: int, grading: int, model: runs.Model) -> Iterator[Total]:
    rows = scores.totals(connection, run_id, grading, model.number)
    cut = Counter(scores.cut_by_provider(connection, run_id, grading, model).values())
    for (theme, kind), cell in groupby(rows, lambda row: (row.theme, row.type)):
        outcomes = {row.outcome: row.answers for row in cell}
        yield Total(theme=theme, type=kind, outcomes=outcomes, weight=1.0, cut_by_provider=cut[theme, kind])


def _of_sample(
    connection: Connection, run_id: int, grading: int, model: runs.Model, weigh: weights.Weigh
) -> Iterator[Total]:
    """An item whose theme was corrected keeps its stratum's weight, so its new cell gets a total for each weight."""
    cells: dict[tuple[str, str, float], Counter[str]] = defaultdict(Counter)
    rows = scores.current_outcomes(connection, run_id, grading, model.number, "theme", "type")
    cut = Counter(
        (*cell, weigh(slot)) for slot, cell in scores.cut_by_provider(connection, run_id, grading, model).items()
    )
    for slot, outcome, theme, kind in rows:
        if weight := weigh(slot):
            cells[theme, kind, weight][outcome] += 1
    for (theme, kind, weight), outcomes in sorted(cells.items()):
        yield Total(theme=theme, type=kind, outcomes=outcomes, weight=weight, cut_by_provider=cut[theme, kind, weight])
