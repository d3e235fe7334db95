"""The client's calls that read scores and answers."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from assay.client.connection import RECONNECT_SECONDS, TIMEOUT_SECONDS, Connection
from assay.errors import UnavailableError
from assay.rpc.statuses import as_assay_errors
from assay.v1 import analytics_pb2, runs_pb2
from assay.v1.domain_pb2 import Item
from assay.v1.events_pb2 import AnswerScored


class Reading(Connection):
    def report(self, run: str, *, grading: str = "", models: Sequence[str] = ()) -> analytics_pb2.Report:
        """Scores and analytics, of a finished run or of one in progress, whole at any size."""
        request = analytics_pb2.StreamReportRequest(run=run, grading=grading, models=models)
        report = analytics_pb2.Report()
        with as_assay_errors(self.server):
            for response in self._analytics.StreamReport(request, timeout=TIMEOUT_SECONDS):
                report.MergeFrom(response.part)
        return report

    def items(self, run: str) -> Iterator[Item]:
        """The run's items, in the order of their submission."""
        request = runs_pb2.ListItemsRequest(run=run)
        while True:
            with as_assay_errors(self.server):
                page = self._runs.ListItems(request, timeout=TIMEOUT_SECONDS)
            yield from page.items
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def watch(self, run: str = "", *, from_start: bool = False) -> Iterator[AnswerScored]:
        """Scored answers of one run or of all, from the moment of this call on. It waits for a server's restart."""
        request = runs_pb2.WatchEventsRequest(run=run, from_start=from_start)
        return self._scored(request, self._open_watch(request))

    def _open_watch(self, request: runs_pb2.WatchEventsRequest) -> Iterator[runs_pb2.WatchEventsResponse]:
        with as_assay_errors(self.server):
            responses = iter(self._runs.WatchEvents(request))
            if (first := next(responses)).HasField("place"):
                request.after.CopyFrom(first.place)
        return responses

    def _scored(
        self, request: runs_pb2.WatchEventsRequest, responses: Iterator[runs_pb2.WatchEventsResponse]
    ) -> Iterator[AnswerScored]:
        while True:
            try:
                with as_assay_errors(self.server):
                    for response in responses:
                        request.after.sent.update(response.place.sent)
                        yield from (one.answer_scored for one in response.events if one.HasField("answer_scored"))
                return
            except UnavailableError:
                if not (self.server and request.HasField("after")):
                    raise
            responses = self._reopen_watch(request)

    def _reopen_watch(self, request: runs_pb2.WatchEventsRequest) -> Iterator[runs_pb2.WatchEventsResponse]:
        give_up = time.monotonic() + RECONNECT_SECONDS
        while time.monotonic() < give_up:
            time.sleep(0.2)
            with suppress(UnavailableError):
                return self._open_watch(request)
        return self._open_watch(request)
