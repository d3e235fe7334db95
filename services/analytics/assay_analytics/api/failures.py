"""`assay.v1.FailureService`."""

from secrets import randbits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import digest
from assay.domain.vocabulary import Outcome
from assay.errors import ConflictError
from assay.messages import msg
from assay.store import events, runs
from assay.store.pages import PAGE_BYTES
from assay.v1 import failures_pb2 as pb
from assay_analytics.analysis.answers.failures import select_failures
from assay_analytics.analysis.answers.messages import sent_messages
from assay_analytics.analysis.answers.texts import brief_answers
from assay_analytics.analysis.cache import Cache
from assay_analytics.api.base import Api
from assay_analytics.api.board_parts import board_parts
from assay_analytics.api.paging import BUDGET_BYTES, ENTRY_BYTES, Place, page_rows
from assay_analytics.caller import Caller

_WRONG = (Outcome.INCORRECT, Outcome.NOT_ATTEMPTED, Outcome.TRUNCATED, Outcome.REFUSED)


class _Cell(NamedTuple):
    suite: str
    run: str
    run_id: int
    grading: str
    slots: NDArray[np.int64]


class _Listing(NamedTuple):
    cells: list[_Cell]
    counts: pb.ListFailuresResponse


class FailureApi(Api):
    def __post_init__(self) -> None:
        # A listing keeps the cells that it began with, even if a new run takes the place of one.
        self._listings = Cache[_Listing](BUDGET_BYTES, lambda one: ENTRY_BYTES + 8 * one.counts.total)

    def list_failures(self, request: pb.ListFailuresRequest, caller: Caller) -> pb.ListFailuresResponse:
        place = Place.read(request.page_token) or Place(randbits(56), request.skip)
        wanted = digest(request.board, request.models, request.suites, request.themes)
        cells, counts = self._listings.get((caller.team, wanted, place.listing), 0, lambda: self._list(request, caller))
        response = pb.ListFailuresResponse(total=counts.total, unsettled=counts.unsettled, sampled=counts.sampled)
        if not request.page_token:
            response.CopyFrom(counts)
        with self.database.reading() as connection:
            start, end, passed = place.start, min(place.start + page_rows(request.page_size), counts.total), 0
            for cell in cells:
                slots, passed = cell.slots[start - passed : end - passed].tolist(), passed + len(cell.slots)
                if not slots:
                    continue
                # By name, so that a share that was revoked since the first page is refused.
                run = runs.find(connection, caller.team, cell.run)
                if run.id != cell.run_id:
                    raise ConflictError(
                        msg("The board has changed since the first page. Start again without page_token.")
                    )
                grading = run.grading_named(cell.grading).number
                if request.brief:
                    page = brief_answers(connection, run, grading, slots)
                else:
                    sent = sent_messages if request.with_messages else None
                    page = events.answers_among(connection, run, grading, slots, sent)
                for answer in (answer for answer in page.answers if answer.outcome in _WRONG):
                    answer.run = cell.run
                    response.failures.add(suite=cell.suite, answer=answer)
                covered = len(slots) if page.last_slot is None else slots.index(page.last_slot) + 1
                start += covered
                # Each cell's answers may fill a message, so only small ones share a page.
                if start == end or covered < len(slots) or response.ByteSize() > PAGE_BYTES // 2:
                    break
        response.next_page_token = Place(place.listing, start).token if start < counts.total else ""
        return response

    def _list(self, request: pb.ListFailuresRequest, caller: Caller) -> _Listing:
        board = board_parts(self, caller, request.board)
        slots, counts = select_failures(list(board.weights), board.parts, request)
        each = zip(board.parts, board.runs, slots, strict=True)
        return _Listing([_Cell(p.suite, name, run.id, p.frame.grading, own) for p, (name, run), own in each], counts)
