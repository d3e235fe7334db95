"""The calls that stay open: a run's progress, scored answers and subscriptions. Each outlasts a server's restart."""

import math
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress

from assay.client.connection import Connection
from assay.domain.vocabulary import ACTIVE_STATES
from assay.errors import AssayError, UnavailableError
from assay.v1.domain_pb2 import Progress
from assay.v1.events_pb2 import AnswerScored, Event
from assay.v1.runs_pb2 import CancelRunRequest, FollowRunRequest, Run, WatchEventsRequest, WatchEventsResponse
from assay.v1.subscriptions_pb2 import AcknowledgeRequest, SubscribeRequest, SubscribeResponse

RECONNECT_SECONDS = 30.0
"""How long `follow` and `watch` wait for a server to come back."""
RESUBSCRIBE_SECONDS = 1.0
"""The pause between a named subscription's attempts, which never end."""


def follow(api: Connection, run: str) -> Iterator[Progress]:
    give_up: float | None = None
    while give_up is None or time.monotonic() < give_up:
        try:
            for response in api.runs.FollowRun(FollowRunRequest(run=run)):
                give_up = math.inf
                yield response.progress
                if response.progress.state not in ACTIVE_STATES:
                    return
        except UnavailableError:
            if give_up is None or not api.server:
                raise
        if not api.server:
            break
        give_up = min(give_up or math.inf, time.monotonic() + RECONNECT_SECONDS)
        time.sleep(0.2)
    raise UnavailableError(
        f'Lost sight of the run "{run}" before it ended. Its replies are stored, and the same command '
        "finishes it" + (f" once {api.server} is back." if api.server else ".")
    )


def accepted(api: Connection, run: Run, notices: Iterable[str], wait: bool) -> Run:
    """Pass on the notices of a run that the server has taken and, if told to `wait`, follow it to its end."""
    api.notify(notices)
    said: set[str] = set()
    try:
        for progress in follow(api, run.name) if wait and not run.HasField("estimate") else ():
            run.progress.CopyFrom(progress)
            api.notify(notice for notice in dict.fromkeys(progress.notices) if notice not in said)
            said.update(progress.notices)
    except KeyboardInterrupt:
        # A notebook's client stays open after its cell is interrupted, and would go on spending unseen.
        if not api.server:
            with suppress(AssayError):
                api.runs.CancelRun(CancelRunRequest(run=run.name))
        raise
    return run


def watch(api: Connection, request: WatchEventsRequest) -> Iterator[AnswerScored]:
    """It connects at once, and not at the first `next`, so that nothing scored in between is missed."""

    def connect() -> Iterator[WatchEventsResponse]:
        responses = api.runs.WatchEvents(request)
        if (first := next(responses)).HasField("place"):
            request.after.CopyFrom(first.place)
        return responses

    def scored(responses: Iterator[WatchEventsResponse] | None) -> Iterator[AnswerScored]:
        while True:
            try:
                responses, give_up = responses or connect(), math.inf
                for response in responses:
                    request.after.sent.update(response.place.sent)
                    yield from (one.answer_scored for one in response.events if one.HasField("answer_scored"))
                return
            except UnavailableError:
                if not (api.server and request.HasField("after")) or time.monotonic() > give_up:
                    raise
            responses, give_up = None, min(give_up, time.monotonic() + RECONNECT_SECONDS)
            time.sleep(0.2)

    return scored(connect())


def subscribe(api: Connection, request: SubscribeRequest) -> Generator[list[Event], None, None]:
    """It connects at once too, so that a bad request is refused by this call."""

    def connect() -> Iterator[SubscribeResponse]:
        responses = api.subscriptions.Subscribe(request)
        request.filter.CopyFrom(next(responses).subscription.filter)
        # Connecting again resumes the subscription, and must not move it.
        request.ClearField("start")
        return responses

    def batches(responses: Iterator[SubscribeResponse] | None) -> Generator[list[Event], None, None]:
        while True:
            try:
                responses = responses or connect()
                for response in responses:
                    if response.events:
                        yield list(response.events)
                    if response.receipt:
                        api.subscriptions.Acknowledge(AcknowledgeRequest(name=request.name, receipt=response.receipt))
                return
            except UnavailableError as error:
                if not (api.server and request.name) or request.until_caught_up:
                    raise
                if responses:
                    api.on_notice(f"{error} The subscription resumes when it is back.")
            responses = None
            time.sleep(RESUBSCRIBE_SECONDS)

    return batches(connect())
