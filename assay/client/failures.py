"""A board's failures, from the server to a file."""

from collections.abc import Iterator
from itertools import chain

from assay.client.connection import Connection
from assay.client.exports.answers import tag_names
from assay.client.exports.files import Output, format_of, opened, write_answers
from assay.v1.boards_pb2 import GetBoardRequest
from assay.v1.events_pb2 import AnswerScored
from assay.v1.failures_pb2 import ListFailuresResponse


def export_failures(
    api: Connection, board: str, pages: Iterator[ListFailuresResponse], output: Output, format: str
) -> int:
    format, written = format_of(output, format), 0

    def answers() -> Iterator[AnswerScored]:
        nonlocal written
        for failure in (failure for page in chain([first], pages) for failure in page.failures):
            failure.answer.tags["suite"] = failure.suite
            written += 1
            yield failure.answer

    def tags() -> list[str]:
        rows = api.boards.GetBoard(GetBoardRequest(board=board)).board.models
        runs = {cell.run for row in rows for cell in row.suites.values()}
        return ["suite", *sorted({name for run in runs for name in tag_names(api, run)} - {"suite"})]

    with opened(output) as file:
        first = next(pages)
        notices = write_answers(file, format, answers(), tags)
    if written != first.total:
        notices.append(f"The board changed during the export, which has {written:,} of {first.total:,}. Export again.")
    api.notify(notices)
    return written
