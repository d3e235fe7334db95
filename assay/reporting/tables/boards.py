"""A board, what it leaves out, and a model's history on it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from assay.messages import joined, msg
from assay.messages.wire import restored
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import RANGE_NOTE, rank_notes
from assay.reporting.tables.table import BLANK, MISSING, Cell, Table
from assay.v1.boards_pb2 import Board, BoardCell, BoardModel, HistoryPoint, ListBoardsResponse, ModelHistory

NO_BOARDS = msg("To start a board, give runs a --suite, and list suites under [boards.NAME] in assay.toml.")
_ABSENT = Cell(msg("missing"), figure=True, style="faint")
_NAMES_SHOWN = 5

Scored = BoardModel | BoardCell | HistoryPoint


def standings(board: Board) -> Table:
    """The last columns are the suites, in the order of `board.suites`."""
    suites = [suite.name for suite in board.suites]
    groups = [group for group in board.groups if group.name] if len(board.groups) > 1 else []
    overall = len(suites) > 1

    def row(model: BoardModel) -> list[Cell | str]:
        return [
            f.model_name(model.model, model.simulated),
            f.rank(model.rank, board.ranks_provisional, model.rank_range),
            *[score(model, interval=True)] * overall,
            *(f.share(model.groups.get(group.name)) for group in groups),
            *(_cell(model.suites.get(suite), interval=not overall) for suite in suites),
        ]

    weighted = [msg("{group} ({weight})", group=one.name, weight=f.whole_share(one.weight).text) for one in groups]
    notes = [*rank_notes(board.ranks_provisional), *_notes(c for one in board.models for c in one.suites.values())]
    if any(model.missing for model in board.models):
        notes.append(msg("A model that is missing a suite has no overall score and no rank."))
    named = [one.name if one.name.endswith(one.part) else f"{one.name} ({one.part})" for one in board.suites]
    heads = [msg("Model"), msg("Rank"), *[msg("Score")] * overall, *weighted, *named]
    return Table(msg("Board {name}", name=board.name), heads, map(row, board.models), notes)


def left_out(board: Board) -> Table:
    """A row for each suite and reason."""
    alike = defaultdict(list)
    for one in board.left_out:
        alike[one.suite, one.reason].append(one)
    rows = (
        [
            suite,
            _some(one.run for one in runs),
            _some(model for one in runs for model in one.models),
            restored(reason, board.translatable),
        ]
        for (suite, reason), runs in alike.items()
    )
    return Table(msg("Left out"), [msg("Suite"), msg("Runs"), msg("Models"), msg("Reason")], rows)


def history(model: ModelHistory, by: str, suites: Sequence[str] = ()) -> Table:
    """`suites` gives the order of the columns."""
    suites = suites or list(dict.fromkeys(suite for point in model.points for suite in sorted(point.suites)))
    overall = len(suites) > 1

    def marked(cell: Cell, dropped: bool) -> Cell:
        return replace(cell, text=f"▼ {cell.text}", style="down") if dropped else cell

    def row(point: HistoryPoint) -> list[Cell | str]:
        cells = (marked(_cell(point.suites.get(s), interval=not overall), s in point.dropped_suites) for s in suites)
        return [point.label, *[marked(score(point, interval=True), point.dropped)] * overall, *cells]

    notes = _notes(cell for point in model.points for cell in point.suites.values())
    if any(point.dropped or point.dropped_suites for point in model.points):
        notes.append(msg("▼ marks a significant drop from the point before."))
    return Table(model.model, [by or msg("Date"), *[msg("Score")] * overall, *suites], map(row, model.points), notes)


def listing(known: ListBoardsResponse) -> Table:
    rows = [[one.name, joined(suite for group in one.groups for suite in group.suites)] for one in known.boards]
    taken = {one.name for one in known.boards}
    rows += ([suite, suite] for suite in known.suites if suite not in taken)
    return Table(msg("Boards"), [msg("Board"), msg("Suites")], rows)


def score(one: Scored, *, interval: bool = False) -> Cell:
    """As `figures.score`."""
    if not one.score_range:
        return MISSING
    lowest, highest = one.score_range
    if one.provisional or not one.HasField("score"):
        text = f.share.span(one.score_range).text
    else:
        text = f.share(one.score).text + (f" ({f.share.span(one.score_range)})" if lowest < highest else "")
    mark = "~" * (isinstance(one, BoardCell) and one.sampled)
    bounds = f.share.interval(one.interval) if interval and not one.provisional else BLANK
    span = f.share.span(one.score_range) if lowest < highest else BLANK
    value = None if one.provisional else f.optional(one, "score")
    return Cell(mark + text, bounds.text, True, numbers={"sampled": True} if mark else {}).holding(value, bounds, span)


def _cell(cell: BoardCell | None, *, interval: bool) -> Cell:
    return _ABSENT if cell is None else score(cell, interval=interval)


def _notes(cells: Iterable[BoardCell]) -> list[str]:
    cells = list(cells)
    unsettled = any(cell.score_range[0] < cell.score_range[1] for cell in cells)
    sampled = any(cell.sampled for cell in cells)
    return [RANGE_NOTE if unsettled else "", msg("~ marks an estimate from a sample of the items.") if sampled else ""]


def _some(names: Iterable[str]) -> str:
    names = list(dict.fromkeys(names))
    shown, more = joined(names[:_NAMES_SHOWN]), len(names) - _NAMES_SHOWN
    return msg("{names} and {more:,} more", names=shown, more=more) if more > 0 else shown
