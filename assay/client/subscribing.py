"""Named subscriptions to scored answers."""

import time
from collections.abc import Generator, Iterator
from datetime import UTC, datetime

from google.protobuf.timestamp_pb2 import Timestamp

from assay.client.connection import TIMEOUT_SECONDS, Connection
from assay.client.exporting import Values, _texts
from assay.errors import InputError, UnavailableError
from assay.rpc.statuses import as_assay_errors
from assay.v1 import subscriptions_pb2 as pb
from assay.v1.events_pb2 import Event
from assay.v1.subscriptions_pb2_grpc import SubscriptionServiceStub

RECONNECT_SECONDS = 1.0


class Subscribing(Connection):
    @property
    def _subscriptions(self) -> SubscriptionServiceStub:
        return SubscriptionServiceStub(self._channel)

    def subscribe(
        self,
        name: str = "",
        *,
        runs: Values = (),
        models: Values = (),
        themes: Values = (),
        types: Values = (),
        all_gradings: bool = False,
        from_start: bool = False,
        since: datetime | None = None,
        until_caught_up: bool = False,
    ) -> Generator[list[Event], None, None]:
        """Batches of events, at least once. Asking for the next batch acknowledges the last.

        A new subscription begins with the first event, and an old one resumes, unless `from_start` or `since`
        moves it. Without a name, nothing is stored and the events begin now.
        """
        if from_start and since:
            raise InputError("Give either --from-start or --since.")
        chosen = pb.EventFilter(
            runs=_texts(runs),
            models=_texts(models),
            themes=_texts(themes),
            types=_texts(types),
            all_gradings=all_gradings,
        )
        request = pb.SubscribeRequest(name=name, filter=chosen, until_caught_up=until_caught_up, since=_moment(since))
        if from_start:
            request.from_start = True
        responses = self._begin(request)
        request.ClearField("start")
        return self._batches(request, responses)

    def subscriptions(self) -> list[pb.Subscription]:
        """The team's subscriptions, each with its filter and its lag."""
        with as_assay_errors(self.server):
            listed = self._subscriptions.ListSubscriptions(pb.ListSubscriptionsRequest(), timeout=TIMEOUT_SECONDS)
        return list(listed.subscriptions)

    def delete_subscription(self, name: str) -> None:
        with as_assay_errors(self.server):
            self._subscriptions.DeleteSubscription(pb.DeleteSubscriptionRequest(name=name), timeout=TIMEOUT_SECONDS)

    def republish(self, run: str = "", *, since: datetime | None = None, all_teams: bool = False) -> int:
        """Have one run's events, or all the team's, published on NATS again. Return how many at most."""
        request = pb.RepublishRequest(run=run, since=_moment(since), all_teams=all_teams)
        with as_assay_errors(self.server):
            return self._subscriptions.Republish(request, timeout=TIMEOUT_SECONDS).events

    def _begin(self, request: pb.SubscribeRequest) -> Iterator[pb.SubscribeResponse]:
        with as_assay_errors(self.server):
            responses = iter(self._subscriptions.Subscribe(request))
            request.filter.CopyFrom(next(responses).subscription.filter)
        return responses

    def _batches(
        self, request: pb.SubscribeRequest, responses: Iterator[pb.SubscribeResponse] | None
    ) -> Generator[list[Event], None, None]:
        while True:
            try:
                responses = responses or self._begin(request)
                yield from self._acknowledged(request.name, responses)
                return
            except UnavailableError as error:
                if not (self.server and request.name) or request.until_caught_up:
                    raise
                if responses:
                    self._on_notice(f"{error} The subscription resumes when it is back.")
            responses = None
            time.sleep(RECONNECT_SECONDS)

    def _acknowledged(self, name: str, responses: Iterator[pb.SubscribeResponse]) -> Iterator[list[Event]]:
        with as_assay_errors(self.server):
            for response in responses:
                if response.events:
                    yield list(response.events)
                if response.receipt:
                    handled = pb.AcknowledgeRequest(name=name, receipt=response.receipt)
                    self._subscriptions.Acknowledge(handled, timeout=TIMEOUT_SECONDS)


def _moment(when: datetime | None) -> Timestamp | None:
    if when is None:
        return None
    moment = Timestamp()
    moment.FromDatetime(when if when.tzinfo else when.replace(tzinfo=UTC))
    return moment
