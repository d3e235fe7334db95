"""Chooses the runs to delete, and deletes them."""

import time

import structlog
from sqlalchemy import Connection

from assay.domain.vocabulary import ACTIVE_STATES
from assay.errors import ConflictError, DeniedError, InputError, NotFoundError
from assay.store import dispatches, plans, replies, runs, shadows
from assay.store.database import Database
from assay.store.runs import Run
from assay.v1 import upkeep_pb2 as pb
from assay_analytics.caller import Caller
from assay_analytics.store import deletion, run_writes

log = structlog.get_logger()


def delete_runs(database: Database, request: pb.DeleteRunsRequest, caller: Caller) -> pb.DeleteRunsResponse:
    if bool(request.runs) == request.HasField("older_than"):
        raise InputError("Name the runs to delete, or give --older-than, but not both.")
    if request.all_teams and not caller.operator:
        raise DeniedError("--all-teams needs an operator's token. Leave it out to delete your own team's runs.")
    response = (_by_name if request.runs else _by_age)(database, request, caller)
    if not request.dry_run:
        for run in response.runs:
            log.info("run deleted", run=run.name, team=run.team, token=caller.token)
        deletion.sweep(database)
    return response


def _by_name(database: Database, request: pb.DeleteRunsRequest, caller: Caller) -> pb.DeleteRunsResponse:
    # In order, so that two deletions cannot each wait for a run that the other has.
    names = sorted({_split(name) if request.all_teams else (caller.team, name) for name in request.runs})
    with database.reading() as connection:
        described = [_describe(connection, runs.find(connection, *name)) for name in names]
    with database.writing() as connection:
        chosen = [run_writes.lock(connection, *name) for name in names]
        for run in chosen:
            if _under_way(connection, run):
                raise ConflictError(
                    f'The run "{run.name}" is under way, so nothing was deleted. '
                    "Wait for it to end, or `assay cancel` it and let its calls in flight arrive."
                )
        for run in () if request.dry_run else chosen:
            deletion.remove(connection, run)
    return pb.DeleteRunsResponse(runs=described)


def _by_age(database: Database, request: pb.DeleteRunsRequest, caller: Caller) -> pb.DeleteRunsResponse:
    if (age := request.older_than.seconds + request.older_than.nanos / 1e9) <= 0:
        raise InputError("--older-than needs a length of time above 0, such as 90d.")
    moment, response = time.time() - age, pb.DeleteRunsResponse()
    with database.reading() as connection:
        names = deletion.submitted_before(connection, moment, None if request.all_teams else caller.team)
        old = [_describe(connection, runs.find(connection, *name)) for name in names]
    for described in old:
        with database.writing() as connection:
            try:
                run = run_writes.lock(connection, described.team, described.name)
            except NotFoundError:  # Somebody else has just deleted it.
                continue
            if run.submitted >= moment or _under_way(connection, run):
                response.under_way.append(described)
                continue
            if not request.dry_run:
                deletion.remove(connection, run)
        response.runs.append(described)
    return response


def _split(name: str) -> tuple[str, str]:
    team, _, run = name.partition("/")
    if not run:
        raise InputError(f'With --all-teams, "{name}" needs its team. Write TEAM/RUN.')
    return team, run


def _under_way(connection: Connection, run: Run) -> bool:
    states = [plans.progress_of(connection, one).state for one in (run, shadows.wanted(connection, run)) if one]
    return any(state in ACTIVE_STATES for state in states) or bool(dispatches.in_hand(connection, run.id))


def _describe(connection: Connection, run: Run) -> pb.ChosenRun:
    stored = sum(sum(replies.count(connection, run.id, model.number)) for model in run.models)
    described = pb.ChosenRun(team=run.team, name=run.name, items=run.item_count, replies=stored)
    described.submitted.FromMicroseconds(int(run.submitted * 1e6))
    return described
