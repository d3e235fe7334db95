"""`assay.v1.ItemHealthService`."""

from sqlalchemy import Connection

from assay.errors import ConflictError
from assay.messages import msg
from assay.store import runs
from assay.v1 import item_health_pb2 as pb
from assay_analytics.analysis.audit.texts import one_page
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.changes import stamp_of
from assay_analytics.analysis.item_health.entries import entries
from assay_analytics.analysis.item_health.review import Review, review_items
from assay_analytics.api.base import Api
from assay_analytics.api.overrides import signed
from assay_analytics.api.paging import BUDGET_BYTES, ENTRY_BYTES, Place, page_rows
from assay_analytics.caller import Caller
from assay_analytics.control.keys import review_key
from assay_analytics.store import run_writes


class ItemHealthApi(Api):
    def __post_init__(self) -> None:
        self._reviews = Cache[Review](BUDGET_BYTES, lambda review: ENTRY_BYTES + review.size())

    def list_item_health(self, request: pb.ListItemHealthRequest, caller: Caller) -> pb.ListItemHealthResponse:
        place = Place.read(request.page_token)
        with self.reading(caller, request.run) as (connection, run):
            review, start = self._review(connection, run, request, place), place.start if place else 0
            numbers = review.order[start:][: page_rows(request.page_size)].tolist()
            response = pb.ListItemHealthResponse(items=one_page(entries(connection, run.id, review, numbers)))
        response.MergeFrom(review.summary)
        if (end := start + len(response.items)) < len(review.order):
            response.next_page_token = Place(review.fingerprint, end).token
        return response

    def review_key(self, request: pb.ReviewKeyRequest, caller: Caller) -> pb.ReviewKeyResponse:
        request.author = signed(request.author, caller)
        if request.dry_run:
            with self.reading(caller, request.run) as (connection, run):
                return review_key(connection, run, request)
        with self.database.writing() as connection:
            return review_key(connection, run_writes.lock(connection, caller.team, request.run), request)

    def _review(
        self, connection: Connection, run: runs.Run, request: pb.ListItemHealthRequest, place: Place | None
    ) -> Review:
        """Every new verdict can change the order, so later pages come from the review that the first one did."""
        grading = run.grading_named(request.grading)
        asked = (run.id, grading.number, frozenset(request.models), request.by, request.unreviewed)
        if place and (kept := self._reviews.find((asked, place.listing), run.epoch)):
            return kept
        review = self._reviews.get(
            asked,
            stamp_of(connection, run),
            lambda: review_items(
                self.frames.load(connection, run, grading), request.models, request.by, unreviewed=request.unreviewed
            ),
        )
        if place and place.listing != review.fingerprint:
            raise ConflictError(msg("The items' figures have changed since the first page. Start again."))
        self._reviews.get((asked, review.fingerprint), run.epoch, lambda: review)
        return review
