"""A sampled run's design and rounds. It loads NumPy, so import it only for a run that has `asking.sampling`."""

import numpy as np
from sqlalchemy import Connection

from assay.sampling.design import Counts, Design, relative
from assay.sampling.plan import Plan, goal_of
from assay.store import tables
from assay.store.database import execute
from assay.store.runs import Run

ROUNDS = "rounds WHERE run_id = :run AND epoch >= (SELECT since FROM samples WHERE run_id = :run)"
"""Earlier ones are of a design that was replaced before anything was answered."""
_UNUSUAL_POINTS = "SELECT number, points FROM items WHERE run_id = :run AND number < :size AND points <> 1"


def put_round(connection: Connection, run: Run, number: int, counts: Counts, stop: str = "") -> None:
    """Rounds count from 1. The last is stored again when it turns out to be the last."""
    key = {"run_id": run.id, "number": number}
    tables.upsert(connection, "rounds", key, counts=counts.astype("<i4").tobytes(), epoch=run.epoch, stop=stop)


def latest(connection: Connection, run_id: int) -> tuple[int, str]:
    """The latest round's number and stop, by which a kept frame lapses."""
    statement = f"SELECT number, stop FROM {ROUNDS} ORDER BY number DESC LIMIT 1"
    number, stop = execute(connection, statement, run=run_id).first() or (0, "")
    return number, stop


def counts_before(connection: Connection, run_id: int, plan: Plan) -> Counts:
    """As `plan.counts`, without the latest round."""
    packed = tables.select(connection, "rounds", "counts", run_id=run_id, number=plan.rounds - 1).scalar()
    return _unpacked(packed or b"", len(plan.counts), plan.design)


def _unpacked(packed: bytes, models: int, design: Design) -> Counts:
    counts = np.zeros((models, len(design.sizes)), np.int64)
    stored = np.frombuffer(packed, "<i4").reshape(-1, len(design.sizes))[:models]
    counts[: len(stored)] = stored
    return counts


def load(connection: Connection, run: Run, *, history: bool = True) -> Plan | None:
    """The history is most of a design's bytes, and only estimates need it."""
    columns = "*" if history else "item, stratum, proportional, whole, points"
    row = tables.select(connection, "samples", columns, run_id=run.id).first()
    if row is None or not run.asking.HasField("sampling"):
        return None
    item, stratum = (np.frombuffer(packed, "<i4") for packed in (row.item, row.stratum))
    features = np.frombuffer(row.history if history else b"", "<f4").reshape(len(item), -1)
    points, drawn = np.ones(len(item)), np.frombuffer(row.points, "<f8") if row.points else None
    for number, own in execute(connection, _UNUSUAL_POINTS, run=run.id, size=len(item)):
        points[number] = own
    design = Design(item, stratum, features, bool(row.proportional), relative(points[item]), drawn)
    last = execute(connection, f"SELECT * FROM {ROUNDS} ORDER BY number DESC LIMIT 1", run=run.id).first()
    counts = _unpacked(last.counts if last else b"", len(run.models), design)
    whole = np.zeros(len(run.models), np.bool_)
    whole[: len(row.whole)] = np.frombuffer(row.whole, np.uint8)[: len(whole)]
    counts[whole] = design.sizes
    sampled = ~whole & np.array([model.wanted and model.endpoint is not None for model in run.models], np.bool_)
    goal = goal_of(run.asking.sampling, [model.name for model in run.models])
    rounds, stop = (last.number, last.stop) if last else (0, "")
    return Plan(design, goal, counts, sampled, rounds, stop, tuple(np.flatnonzero(whole).tolist()))
