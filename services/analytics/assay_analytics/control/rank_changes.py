"""Notices that a board's ranks have changed, and stores the event."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import structlog
from sqlalchemy import Connection

from assay.errors import InputError
from assay.models.config import load_config
from assay.store import shares
from assay.store.database import Database
from assay.v1.boards_pb2 import BoardLayout
from assay.v1.events_pb2 import RankMove, RanksChanged
from assay_analytics.analysis.boards.build import build_board
from assay_analytics.analysis.boards.layout import layout_of, weights_of
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.control.summarising import load_columns
from assay_analytics.store import board_ranks, team_events
from assay_analytics.store.board_ranks import Audience, Basis, Standings, Told

log = structlog.get_logger()

POLL_SECONDS = 1.0


class RankWatcher:
    """Looks in a thread of its own until it is closed. Any number may share a database."""

    def __init__(self, database: Database, config: Path | None, frames: Frames) -> None:
        self._database, self._config, self._frames = database, config, frames
        self._seen: dict[Audience, Basis] = {}
        self._failing: set[Audience | None] = set()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="ranks", daemon=True)
        self._thread.start()

    def close(self, *, last_look: bool = True) -> None:
        was_open = not self._closed.is_set()
        self._closed.set()
        if last_look and was_open:
            self._thread.join()
            self.look()

    def look(self) -> None:
        boards = []
        with self._surviving(None), self._database.reading() as connection:
            boards = list(self._boards(connection))
        for audience, layout in boards:
            with self._surviving(audience):
                self._look(audience, layout)

    @contextmanager
    def _surviving(self, audience: Audience | None) -> Iterator[None]:
        """The next look tries again, so a fault is logged once. It holds up no other board."""
        try:
            yield
            self._failing.discard(audience)
        except Exception as error:
            if audience not in self._failing:
                log.warning("ranks not compared", board=audience and audience.board, cause=str(error))
            self._failing.add(audience)

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            self.look()

    def _boards(self, connection: Connection) -> Iterator[tuple[Audience, BoardLayout]]:
        for team, name, reader, layout in shares.boards(connection):
            yield Audience(team, name.removeprefix(shares.BOARD), reader), BoardLayout.FromString(layout)
        try:
            configured = load_config(self._config).boards
        except InputError:
            return  # Every call that needs the file reports its fault.
        for name, board in configured.items():
            layout = layout_of(name, board)
            for team in board_ranks.teams_with(connection, name, list(weights_of(layout))):
                yield Audience(team, name, team), layout

    def _look(self, audience: Audience, layout: BoardLayout) -> None:
        with self._database.reading() as connection:
            stored = board_ranks.load(connection, audience)
            old = stored or Told({}, {})
            basis = board_ranks.basis_of(connection, audience.team, list(weights_of(layout)), old.basis)
        basis["weights"] = weights_of(layout)
        # Two servers whose configurations differ must not undo each other's ranks for ever.
        contested = basis["weights"] != old.basis.get("weights") and basis == self._seen.get(audience)
        if basis != old.basis and not contested:
            new = Told(basis, standings_of(self._database, self._frames, audience.team, layout))
            if not self._tell(audience, stored, new):
                return
        self._seen[audience] = basis

    def _tell(self, audience: Audience, old: Told | None, new: Told) -> bool:
        """False if another watcher came first, or the share has ended."""
        with self._database.writing() as connection:
            team_events.lock(connection)
            if board_ranks.load(connection, audience) != old or (old is None and audience.reader != audience.team):
                return False
            board_ranks.put(connection, audience, new)
            if moves := _moves(old.standings if old else {}, new.standings):
                change = RanksChanged(team=audience.team, board=audience.board, changes=moves)
                team_events.append(connection, audience.reader, change)
        return True


def standings_of(database: Database, frames: Frames, team: str, layout: BoardLayout) -> Standings:
    board = build_board(layout, load_columns(database, frames, team, weights_of(layout)))
    return {one.model: [one.rank, one.score if one.HasField("score") else None] for one in board.models if one.rank}


def _moves(old: Standings, new: Standings) -> list[RankMove]:
    moves = []
    for model in {*old, *new}:
        (old_rank, old_score), (rank, score) = old.get(model, (None, None)), new.get(model, (None, None))
        if old_rank != rank:
            moves.append(RankMove(model=model, old_rank=old_rank, new_rank=rank, old_score=old_score, new_score=score))
    return sorted(moves, key=lambda move: (move.new_rank or math.inf, move.model))
