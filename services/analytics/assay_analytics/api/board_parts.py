"""The frames behind a board's cells, for the services that read more than their scores."""

from typing import NamedTuple

from assay.store import runs
from assay.v1.domain_pb2 import Endpoint
from assay_analytics.analysis.boards.layout import weights_of
from assay_analytics.analysis.profiles.board_frame import Part
from assay_analytics.api.base import Api
from assay_analytics.api.boards import BoardApi
from assay_analytics.caller import Caller


class BoardParts(NamedTuple):
    weights: dict[str, float]
    parts: list[Part]
    """By suite, then by model."""
    runs: list[tuple[str, runs.Run]]
    """That of each part, with the caller's name for it."""
    endpoints: dict[str, Endpoint]
    """Of each model's latest run that asked it."""


def board_parts(api: Api, caller: Caller, name: str) -> BoardParts:
    layout, columns = BoardApi(api.database, api.config, api.own_runs, api.frames).open(caller, name)
    board, loaded = BoardParts(weights_of(layout), [], [], {}), {}
    with api.database.reading() as connection:
        for suite, column in columns.items():
            for model, cell in sorted(column.cells.items()):
                if cell.run.id not in loaded:
                    run = runs.load(connection, cell.run.id)
                    loaded[run.id] = run, api.frames.load(connection, run, run.grading_named(""))
                run, frame = loaded[cell.run.id]
                board.parts.append(Part(suite, frame, frame.models.index(model)))
                board.runs.append((cell.run.name, run))
    for part, (_, run) in sorted(zip(board.parts, board.runs, strict=True), key=lambda pair: pair[1][1].submitted):
        if endpoint := run.models[part.model].endpoint:
            board.endpoints[part.name] = endpoint
    return board
