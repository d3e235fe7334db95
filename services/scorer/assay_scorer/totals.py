"""Totals a run by model, theme and type when it ends."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sqlalchemy import Connection

from assay.domain.vocabulary import SETTLED
from assay.store import figures, notices, outbox, runs, scores, weights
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
    outbox.advance(connection, run.id, notices.append(connection, run.id, events)._replace(ended_epoch=ended.epoch))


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
