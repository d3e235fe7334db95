"""Single answers."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import BinaryIO, TypedDict, Unpack

from assay.client.arguments import MAX_UINT32
from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.client.exports import format_of, opened, write_answers
from assay.errors import InputError
from assay.rpc.statuses import as_assay_errors
from assay.v1 import answers_pb2 as pb
from assay.v1.answers_pb2_grpc import AnswerServiceStub
from assay.v1.events_pb2 import AnswerScored
from assay.v1.runs_pb2 import AnswerName

Values = str | Iterable[str]


class Filters(TypedDict, total=False):
    """An answer must match every filter, and one of its values. A value that the run lacks is an error."""

    models: Values
    item_ids: Values
    themes: Values
    types: Values
    outcomes: Values
    decided_by: Values
    format_ok: bool | None
    tags: Mapping[str, Values]
    confidence: tuple[float, float] | None
    """A calibration bin: above the first, and up to the second."""
    right: int | None
    """The items that exactly this many models got right."""


class Exporting(Connection):
    def answers(self, run: str, *, grading: str = "", **filters: Unpack[Filters]) -> Iterator[AnswerScored]:
        """The scored answers that match the filters, by model and item."""
        for page in self.answer_pages(run, grading=grading, **filters):
            yield from page.answers

    def answer_pages(
        self, run: str, *, grading: str = "", page_size: int = 0, **filters: Unpack[Filters]
    ) -> Iterator[pb.ListAnswersResponse]:
        """The same a page at a time, each with the `total` that match and the number still `pending`."""
        if page_size < 0:
            raise InputError(f"The page size is {page_size}. Give 1 or more, or 0 to leave it to the server.")
        size = min(page_size, MAX_UINT32)
        request = pb.ListAnswersRequest(run=run, grading=grading, page_size=size, filter=_filter(filters))
        stub = AnswerServiceStub(self._channel)
        while True:
            with as_assay_errors(self.server):
                page = stub.ListAnswers(request, timeout=TIMEOUT_SECONDS)
            yield page
            if not page.next_page_token:
                return
            # The primary grading may change between two pages.
            request.page_token, request.grading = page.next_page_token, page.grading

    def answer(self, run: str, model: str, item_id: str, *, repeat: int = 0, grading: str = "") -> pb.GetAnswerResponse:
        """One answer with its whole item, and the other gradings' verdicts."""
        name = AnswerName(run=run, grading=grading, model=model, item_id=str(item_id), repeat=_count("repeat", repeat))
        stub = AnswerServiceStub(self._channel)
        with as_assay_errors(self.server):
            found: pb.GetAnswerResponse = stub.GetAnswer(pb.GetAnswerRequest(answer=name), timeout=TIMEOUT_SECONDS)
        return found

    def filter_values(self, run: str, tag: str = "") -> pb.ListValuesResponse:
        """The run's themes, or the values of a tag, and whether there are `more`."""
        request, stub = pb.ListValuesRequest(run=run, tag=tag), AnswerServiceStub(self._channel)
        with as_assay_errors(self.server):
            found: pb.ListValuesResponse = stub.ListValues(request, timeout=TIMEOUT_SECONDS)
        return found

    def export(
        self,
        run: str,
        output: str | os.PathLike[str] | BinaryIO,
        *,
        format: str = "",
        grading: str = "",
        **filters: Unpack[Filters],
    ) -> int:
        """Write the answers as jsonl, csv, xlsx or parquet, by default as the suffix says, and count them.

        A file is replaced whole or not at all. `on_notice` is told of anything that the export lacks.
        """
        format = format_of(output, format)
        written = 0

        def answers() -> Iterator[AnswerScored]:
            nonlocal written
            for page in chain([first], pages):
                written += len(page.answers)
                yield from page.answers

        with opened(output) as file:
            pages = self.answer_pages(run, grading=grading, **filters)
            first = next(pages)
            notices = write_answers(file, format, answers(), lambda: self._tag_names(run))
        for notice in (*_gaps(run, first, written), *notices):
            self._on_notice(notice)
        return written

    def _tag_names(self, run: str) -> list[str]:
        with as_assay_errors(self.server):
            tags = AnswerServiceStub(self._channel).ListTags(pb.ListTagsRequest(run=run), timeout=TIMEOUT_SECONDS)
        if tags.total > len(tags.names):
            raise InputError(
                f"The items have {tags.total:,} different tags, and a table takes {len(tags.names):,} as columns. "
                "Export to .jsonl or .parquet."
            )
        return list(tags.names)


def _filter(filters: Filters) -> pb.AnswerFilter:
    known = Filters.__annotations__
    if unknown := [name for name in filters if name not in known]:
        raise TypeError(f"There is no filter {unknown[0]!r}. Choose from {', '.join(known)}.")
    tags = {name: pb.TagValues(values=_texts(values)) for name, values in (filters.get("tags") or {}).items()}
    wanted = pb.AnswerFilter(format_ok=filters.get("format_ok"), tags=tags)
    if (edges := filters.get("confidence")) is not None:
        wanted.confidence_above, wanted.confidence_up_to = edges
    if (right := filters.get("right")) is not None:
        wanted.right = _count("right", right)
    for name in filters.keys() - {"tags", "format_ok", "confidence", "right"}:
        getattr(wanted, name).extend(_texts(filters.get(name)))
    return wanted


def _count(name: str, value: int) -> int:
    if not 0 <= value <= MAX_UINT32:
        raise InputError(f"`{name}` cannot be {value}. It counts from 0.")
    return value


def _texts(values: object) -> list[str]:
    """Ids and tags are text, even those that a file gave as numbers."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [str(value) for value in values]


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
