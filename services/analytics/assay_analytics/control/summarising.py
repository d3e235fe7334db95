"""Keeps the runs' summaries current, and gives a board its columns from them."""

from collections.abc import Iterable, Sequence
from functools import cache

import structlog
from sqlalchemy import Connection

from assay.errors import DatabaseFailedError
from assay.store import runs, shares
from assay.store.database import Database
from assay.store.failures import DatabaseBusyError
from assay.version import installed_version
from assay_analytics.analysis.boards.columns import Column, column_of
from assay_analytics.analysis.boards.summary import FORMAT, Entry, entries_of, summarise
from assay_analytics.analysis.changes import Changes
from assay_analytics.analysis.frame_cache import Frames, is_small
from assay_analytics.store import summaries

log = structlog.get_logger()

_STORED_AT_ONCE = 200


def load_columns(
    database: Database, frames: Frames, team: str, suites: Iterable[str], *, shared: bool = False
) -> dict[str, Column]:
    """By suite, in the order given, from the team's runs at one moment. With `shared`, they are called TEAM/RUN."""
    entries: dict[str, list[Entry]] = {suite: [] for suite in suites}
    with database.reading() as connection:
        stored = summaries.of_suites(connection, team, list(entries), _version())
        for row in _renewed(database, connection, frames, stored):
            for entry in entries_of(row.head, row.scores, shares.shared_name(team, "") if shared else ""):
                entries[entry.run.suite].append(entry)
        contents = cache(lambda run: summaries.contents(connection, run.id))
        return {suite: column_of(own, contents) for suite, own in entries.items()}


def summarise_ahead(database: Database, frames: Frames, run_id: int) -> None:
    """For a run that has just ended, so that whoever next opens its board does not wait."""
    with database.reading() as connection:
        _renewed(database, connection, frames, summaries.of_run(connection, run_id, _version()))


@cache
def _version() -> str:
    return f"{FORMAT} {installed_version()}"


def _renewed(
    database: Database, connection: Connection, frames: Frames, stored: Sequence[summaries.Stored]
) -> list[summaries.Stored]:
    current, lapsed = [row for row in stored if row.head], [row for row in stored if not row.head]
    writable = True
    for start in range(0, len(lapsed), _STORED_AT_ONCE):
        made = []
        for row in lapsed[start : start + _STORED_AT_ONCE]:
            head, scores = _summary(connection, frames, runs.load(connection, row.run_id))
            made.append(row._replace(head=head, scores=scores))
        current += made
        writable = writable and _store(database, made)
    return current


def _summary(connection: Connection, frames: Frames, run: runs.Run) -> tuple[bytes, bytes]:
    grading, times = run.grading_named(""), summaries.first_verdicts(connection, run.id)
    if is_small(run) or run.asking.HasField("sampling"):
        return summarise(run, frames.load(connection, run, grading), times)
    changes = Changes(connection, run)
    outline = frames.outline(changes, grading)
    return summarise(run, outline, times, lambda model: frames.of_model(changes, grading, model).whole)


def _store(database: Database, made: Sequence[summaries.Stored]) -> bool:
    """A board still opens on a database that is full, busy or read-only."""
    try:
        with database.writing() as connection:
            summaries.put(connection, made)
    except (DatabaseBusyError, DatabaseFailedError) as error:
        log.warning("summaries not stored", cause=str(error))
        return False
    return True
