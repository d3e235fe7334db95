"""A planner's transactions on the queries that are out, on their meters, and on its lease."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection

from assay.domain.vocabulary import MeterState
from assay.store import meters, scores, spending
from assay.store.costs import Costs
from assay.store.runs import Run
from assay.store.spending import Account, Charge
from assay.v1.domain_pb2 import Progress
from assay.v1.work_pb2 import MeterReading
from assay_generator.store import dispatching, planning
from assay_generator.store.dispatching import Finished


class Metered(NamedTuple):
    sequence: int
    open: Sequence[MeterReading]
    lost: Sequence[MeterReading]


class News(NamedTuple):
    finished: list[Finished]
    verdicts: Sequence[Sequence[Any]]
    charges: dict[Account, Charge]
    stepped: dict[tuple[int, str], int]


def news(connection: Connection, run: Run, sequence: int, *, priced: bool) -> News:
    """Of one moment, so that every call is either still out or already in the charges."""
    finished = [] if run.shadow else dispatching.finished(connection, run.id)
    verdicts = scores.stored_since(connection, run.id, sequence)
    charges = spending.load(connection, run.id, run.shadow) if run.asking.HasField("budget") else {}
    return News(finished, verdicts, charges, meters.charged_with_steps(connection, run.id) if priced else {})


def inherit(connection: Connection, run: Run, holder: str, sequence: int) -> tuple[list[int], list[MeterReading]]:
    """The queries and the meters that an earlier planner left in living hands. Its other meters are charged."""
    if not planning.keep(connection, run, holder):
        return [], []
    readings = meters.load(connection, run)
    # A shadow asks nothing, and the rows tell which of the run's own calls are not charged yet.
    in_hand = set() if run.shadow else set(dispatching.take_over(connection, run.id))
    living: list[MeterReading] = []
    lost: list[MeterReading] = []
    for reading in readings:
        lives = not run.embedded if reading.HasField("grading") else reading.slot in in_hand
        if reading.state == MeterState.WAITING:  # If it still waits, it will say so.
            reading.state = MeterState.IDLE
        (living if lives else lost).append(reading)
    _record(connection, run, Metered(sequence, living, lost))
    return list(in_hand), living


def exchange(
    connection: Connection, run: Run, holder: str, closed: Sequence[int], opened: Sequence[int], metered: Metered | None
) -> bool:
    # A planner that stalled past its lease would delete results for which its successor then waits for ever.
    if held := planning.keep(connection, run, holder):
        if metered:  # First, as a worker too locks the spending before the queries.
            _record(connection, run, metered)
        dispatching.exchange(connection, run.id, closed, opened)
    return held


def _record(connection: Connection, run: Run, metered: Metered) -> None:
    if metered.lost:
        charges = Costs(run, spending.load(connection, run.id, run.shadow)).of_lost(metered.lost)
        spending.add(connection, spending.Table.GENERATOR, run.id, charges, run.shadow)
    planning.save_meters(connection, run, metered.sequence, metered.open)


def check_in(
    connection: Connection, run: Run, holder: str, progress: Progress, outage: Callable[[], bool]
) -> planning.Standing:
    standing = planning.report(connection, run, holder, progress)
    if not outage() and standing.held and not run.shadow:
        dispatching.return_overdue(connection, run.id, unclaimed_too=standing.cancelled)
    return standing
