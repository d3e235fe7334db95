"""Which suites a board has, and what each weighs."""

from collections.abc import Mapping, Sequence

from assay.domain.text import quoted
from assay.errors import NotFoundError
from assay.messages import msg
from assay.models.board_config import BoardConfig
from assay.reporting.tables.boards import NO_BOARDS
from assay.v1.boards_pb2 import BoardGroup, BoardLayout
from assay_analytics.analysis.answers.names import unknown


def layout_of(name: str, board: BoardConfig) -> BoardLayout:
    """A board without groups has one, with no name."""
    total = sum(group.weight or 1 for group in board.groups.values())
    groups = [
        BoardGroup(name=own, weight=(group.weight or 1) / total, suites=group.suites)
        for own, group in board.groups.items()
    ]
    return BoardLayout(name=name, groups=groups or [BoardGroup(weight=1, suites=board.suites)])


def find_layout(name: str, boards: Mapping[str, BoardConfig], suites: Sequence[str]) -> BoardLayout:
    """The configured board of that name, or else that suite alone."""
    if name in boards:
        return layout_of(name, boards[name])
    known = dict.fromkeys([*boards, *suites, *(s for one in boards.items() for s in weights_of(layout_of(*one)))])
    if name in known:
        return BoardLayout(name=name, groups=[BoardGroup(weight=1, suites=[name])])
    lacks = msg("There is no board or suite")
    if not known:
        raise NotFoundError(msg("{lacks} {name}. {way_out}", lacks=lacks, name=quoted(name), way_out=NO_BOARDS))
    raise unknown(name, list(known), lacks)


def weights_of(layout: BoardLayout) -> dict[str, float]:
    """By suite, in the board's order. They sum to 1."""
    return {suite: group.weight / len(group.suites) for group in layout.groups for suite in group.suites}
