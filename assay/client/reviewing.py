"""Which items need a second look."""

from collections.abc import Sequence

from assay.client.arguments import MAX_UINT32, listed
from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.errors import InputError
from assay.rpc.statuses import as_assay_errors
from assay.v1.item_health_pb2 import ListItemHealthRequest, ListItemHealthResponse
from assay.v1.item_health_pb2_grpc import ItemHealthServiceStub


class Reviewing(Connection):
    def item_health(
        self, run: str, *, grading: str = "", models: Sequence[str] = (), by: str = "", limit: int | None = None
    ) -> ListItemHealthResponse:
        """The suspected wrong keys, or every item by "difficulty" or "discrimination": all, or the first `limit`."""
        if limit is not None and limit < 0:
            raise InputError(f"The limit is {limit}. Give 0 or more, or None for all.")
        names = listed(models)
        size = 0 if limit is None else min(limit or 1, MAX_UINT32)
        request = ListItemHealthRequest(run=run, grading=grading, models=names, by=by, page_size=size)
        stub = ItemHealthServiceStub(self._channel)
        with as_assay_errors(self.server):
            health: ListItemHealthResponse = stub.ListItemHealth(request, timeout=TIMEOUT_SECONDS)
            request.grading, request.page_token = health.grading, health.next_page_token
            while request.page_token and (limit is None or len(health.items) < limit):
                page = stub.ListItemHealth(request, timeout=TIMEOUT_SECONDS)
                health.items.extend(page.items)
                request.page_token = page.next_page_token
        if limit is not None:
            del health.items[limit:]
        health.ClearField("next_page_token")
        return health
