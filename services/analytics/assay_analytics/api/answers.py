"""`assay.v1.AnswerService`."""

from functools import partial
from secrets import randbits

import numpy as np
from sqlalchemy import Connection

from assay.domain.ids import digest
from assay.domain.limits import COLUMNS
from assay.store import events, runs
from assay.v1 import answers_pb2 as pb
from assay_analytics.analysis.answers.messages import sent_messages
from assay_analytics.analysis.answers.selection import Selection, select, still_matches
from assay_analytics.analysis.answers.tags import TagIndex, index_tags
from assay_analytics.analysis.answers.texts import brief_answers, one_answer, translatable_reasons
from assay_analytics.analysis.answers.values import values_of
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.disputes import disputes_in
from assay_analytics.api.base import Api
from assay_analytics.api.paging import BUDGET_BYTES, ENTRY_BYTES, Place, page_rows
from assay_analytics.caller import Caller


class AnswerApi(Api):
    def __post_init__(self) -> None:
        # A run in progress has a new frame for every page, so a listing keeps the slots that it began with.
        self._selections = Cache[Selection](BUDGET_BYTES, lambda selection: ENTRY_BYTES + selection.size())
        self._tag_indexes = Cache[TagIndex](BUDGET_BYTES, lambda index: ENTRY_BYTES + index.size())

    def list_answers(self, request: pb.ListAnswersRequest, caller: Caller) -> pb.ListAnswersResponse:
        place = Place.read(request.page_token) or Place(randbits(56), 0)
        with self.reading(caller, request.run) as (connection, run):
            grading = run.grading_named(request.grading)
            wanted = digest(request.filter.SerializeToString(deterministic=True))

            def selected() -> Selection:
                frame = self.frames.load(connection, run, grading)
                frame_of = partial(self.frames.load, connection, run)
                disputed = disputes_in(run, grading, frame_of) if request.filter.disputed else None
                columns = self.columns.load(connection, run, sorted(request.filter.columns))
                return select(frame, request.filter, lambda: self._tags(connection, run), disputed, columns)

            selection = self._selections.get((run.id, grading.number, wanted, place.listing), run.epoch, selected)
            rest = selection.slots[np.searchsorted(selection.slots, place.start) :][request.skip :]
            slots = rest[: page_rows(request.page_size)].tolist()
            if request.brief:
                page = brief_answers(connection, run, grading.number, slots)
            else:
                sent = sent_messages if request.with_messages else None
                page = events.answers_among(connection, run, grading.number, slots, sent)
            explained = slots if request.with_translatable else []
            translatable = translatable_reasons(connection, run, grading.number, explained)
        covered = len(slots) if page.last_slot is None else slots.index(page.last_slot) + 1
        selection.weigh(page.answers, slots, [model.name for model in run.models])
        return pb.ListAnswersResponse(
            answers=[answer for answer in page.answers if still_matches(answer, request.filter)],
            next_page_token=Place(place.listing, int(rest[covered])).token if covered < len(rest) else "",
            grading=grading.name,
            total=len(selection.slots),
            pending=selection.pending,
            sampled=selection.weights is not None,
            outside_sample=selection.outside_sample,
            items=selection.items,
            translatable=translatable,
        )

    def get_answer(self, request: pb.GetAnswerRequest, caller: Caller) -> pb.GetAnswerResponse:
        with self.reading(caller, request.answer.run) as (connection, run):
            return one_answer(connection, run, self.frames, request.answer)

    def list_values(self, request: pb.ListValuesRequest, caller: Caller) -> pb.ListValuesResponse:
        with self.reading(caller, request.run) as (connection, run):
            frame = self.frames.load(connection, run, run.grading_named(""))
            if request.types:
                return pb.ListValuesResponse(values=frame.items.types_present)
            return values_of(frame, request.tag, lambda: self._tags(connection, run))

    def list_tags(self, request: pb.ListTagsRequest, caller: Caller) -> pb.ListTagsResponse:
        with self.reading(caller, request.run) as (connection, run):
            names = self._tags(connection, run).names
        return pb.ListTagsResponse(names=sorted(names)[:COLUMNS], total=len(names))

    def _tags(self, connection: Connection, run: runs.Run) -> TagIndex:
        # Items change only with a submission, which begins a new epoch.
        return self._tag_indexes.get(run.id, run.epoch, lambda: index_tags(connection, run))
