"""Shares a run, a suite or a board with other teams, and lists the shares."""

from collections.abc import Sequence
from itertools import groupby

from sqlalchemy import Connection

from assay.domain.names import check_name
from assay.domain.vocabulary import DEFAULT_TEAM
from assay.errors import ConflictError, InputError, NotFoundError
from assay.store import runs, shares
from assay.store.shares import BOARD, SUITE
from assay.v1.access_pb2 import Share, ShareRunResponse
from assay_analytics.analysis.boards.layout import layout_of, weights_of
from assay_analytics.api.base import Api
from assay_analytics.control.rank_changes import standings_of
from assay_analytics.store import board_ranks, run_writes, share_writes, tokens
from assay_analytics.store.board_ranks import Audience, Told


def change(api: Api, team: str, name: str, readers: Sequence[str], *, revoke: bool) -> ShareRunResponse:
    with api.database.reading() as connection:
        if not name:
            if readers:
                raise InputError("Say what to share: a run, suite:NAME or board:NAME.")
            return _response("", _listed(connection, team))
        # A run may be named suite:law. It must not stand in the way of revoking that suite's share.
        is_run = not name.startswith((SUITE, BOARD)) or (
            runs.id_of(connection, team, name) is not None and not _of_suites(connection, team, name)
        )
    if not is_run:
        return _change_suites(api, team, name, readers, revoke=revoke)
    with api.database.writing() as connection:
        return _change_run(connection, team, name, readers, revoke=revoke)


def _change_run(
    connection: Connection, team: str, name: str, readers: Sequence[str], *, revoke: bool
) -> ShareRunResponse:
    run = run_writes.lock(connection, team, name)
    shared_as = shares.shared_name(team, name)
    with share_writes.announcing_losses(connection, team):
        for reader in readers:
            if not revoke:
                _check_reader(connection, team, name, reader)
                _refuse_clash(reader, shared_as if runs.id_of(connection, reader, shared_as) else None)
                share_writes.share_run(connection, run.id, reader)
            elif not share_writes.unshare_run(connection, run.id, reader):
                raise _not_shared(name, reader)
    found = _listed(connection, team)
    return _response(
        shared_as, [one for one in found if (run.asking.suite in one.suites if one.suites else one.name == name)]
    )


def _change_suites(api: Api, team: str, name: str, readers: Sequence[str], *, revoke: bool) -> ShareRunResponse:
    kind, _, bare = name.partition(":")
    check_name(f"a {kind}", bare)
    suites, layout, standings = [bare], b"", None
    if name.startswith(BOARD) and readers and not revoke:
        if bare not in (boards := api.catalogue().config.boards):
            raise NotFoundError(f'assay.toml has no board "{bare}". `assay board` lists them. A suite is suite:NAME.')
        board = layout_of(bare, boards[bare])
        suites, layout = list(weights_of(board)), board.SerializeToString()
        standings = standings_of(api.database, api.frames, team, board)
    with api.database.writing() as connection, share_writes.announcing_losses(connection, team):
        for reader in readers:
            if revoke:
                if not share_writes.unshare_suites(connection, team, name, reader):
                    raise _not_shared(name, reader)
                continue
            _check_reader(connection, team, name, reader)
            _refuse_clash(reader, shares.named_like(connection, reader, team))
            share_writes.share_suites(connection, team, name, reader, suites, layout)
            # The reader's first event then tells no rank from before the share.
            if standings is not None and not board_ranks.load(connection, audience := Audience(team, bare, reader)):
                board_ranks.put(connection, audience, Told({}, standings))
        return _response(shares.shared_name(team, bare), _of_suites(connection, team, name))


def _check_reader(connection: Connection, team: str, name: str, reader: str) -> None:
    if reader == team:
        raise InputError(f'"{name}" already belongs to the team "{team}". Name another team.')
    # A mistyped name would hand the runs to whoever takes that name later.
    if reader != DEFAULT_TEAM and not tokens.of_team(connection, reader):
        raise NotFoundError(f'There is no team "{reader}". A team begins with its first token.')


def _refuse_clash(reader: str, taken: str | None) -> None:
    if taken:
        raise ConflictError(
            f'The team "{reader}" uses the name "{taken}" itself, which could then mean two runs. '
            "Share single runs of other names."
        )


def _not_shared(name: str, reader: str) -> NotFoundError:
    return NotFoundError(f'"{name}" itself is not shared with "{reader}". `assay share` lists the shares.')


def _listed(connection: Connection, team: str) -> list[Share]:
    found = []
    for (name, reader, _), rows in groupby(shares.given(connection, team), lambda row: (row[0], row[1], not row.suite)):
        found.append(Share(name=name, team=reader, suites=[row.suite for row in rows if row.suite]))
    return found


def _of_suites(connection: Connection, team: str, name: str) -> list[Share]:
    return [one for one in _listed(connection, team) if one.suites and one.name == name]


def _response(shared_as: str, found: Sequence[Share]) -> ShareRunResponse:
    return ShareRunResponse(shared_as=shared_as, teams=sorted({one.team for one in found}), shares=found)
