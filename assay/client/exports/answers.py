"""A run's answers, from the server to a file."""

import os
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from assay.client.connection import Connection
from assay.client.exports.files import format_of, opened, write_answers
from assay.errors import InputError
from assay.v1 import answers_pb2 as pb
from assay.v1.events_pb2 import AnswerScored


def export(
    api: Connection,
    run: str,
    pages: Iterator[pb.ListAnswersResponse],
    output: str | os.PathLike[str] | BinaryIO,
    format: str,
) -> int:
    format = format_of(output, format)
    written = 0

    def answers() -> Iterator[AnswerScored]:
        nonlocal written
        for page in chain([first], pages):
            written += len(page.answers)
            yield from page.answers

    with opened(output) as file:
        first = next(pages)
        notices = write_answers(file, format, answers(), lambda: tag_names(api, run))
    api.notify((*_gaps(run, first, written), *notices))
    return written


def tag_names(api: Connection, run: str) -> list[str]:
    tags = api.answers.ListTags(pb.ListTagsRequest(run=run))
    if tags.total > len(tags.names):
        raise InputError(
            f"The items have {tags.total:,} different tags, and a table takes {len(tags.names):,} as columns. "
            "Export to .jsonl or .parquet."
        )
    return list(tags.names)


def _gaps(run: str, first: pb.ListAnswersResponse, written: int) -> Iterator[str]:
    if first.sampled:
        yield f'The run "{run}" is sampled, so a plain mean of its rows is not its score. Use the column `weight`.'
    if first.pending:
        yield (
            f"The export lacks the answers that have no verdict yet: {first.pending:,}. "
            f'Export again when the run "{run}" is complete. '
            "If it has ended, run or rejudge it again first."
        )
    if written != first.total:
        yield (
            f"The run changed during the export, which has {written:,} answers where {first.total:,} matched at its "
            "start. Export again."
        )
