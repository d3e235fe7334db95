"""`assay.v1.SubscriptionService`."""

import math
import time
from collections.abc import Iterator

from google.protobuf.timestamp_pb2 import Timestamp
from sqlalchemy import Connection

from assay.domain.names import check_name
from assay.errors import ConflictError, DeniedError, InputError, LimitError
from assay.kinds import kinds
from assay.store import deleted_runs
from assay.store.outbox import Cursor
from assay.v1 import subscriptions_pb2 as pb
from assay_analytics.api.base import Api
from assay_analytics.api.feed import Feed, read_receipt
from assay_analytics.caller import Caller
from assay_analytics.store import replays, run_writes, subscriptions, team_events
from assay_analytics.store.subscriptions import Subscription

POLL_SECONDS = 0.1
MAX_SUBSCRIPTIONS = 100
MAX_FILTER_VALUES, MAX_FILTER_BYTES = 1000, 100_000
CLOCK_SLACK_SECONDS = 300
"""How far a client's "now" may be ahead of the server's."""

_LISTS = ("runs", "models", "themes", "types")


class SubscriptionApi(Api):
    def subscribe(self, request: pb.SubscribeRequest, caller: Caller) -> Iterator[pb.SubscribeResponse]:
        subscription, start = self._open(request, caller.team)
        with self.database.reading() as connection:
            described = _describe(connection, subscription, start)
        yield pb.SubscribeResponse(subscription=described)
        feed = Feed(self.database, subscription, start)
        feed.look()
        while caller.listening():
            if feed.behind:
                yield from feed.batches()
            elif request.until_caught_up:
                return
            else:
                time.sleep(POLL_SECONDS)
            if not request.until_caught_up:
                feed.look()

    def acknowledge(self, request: pb.AcknowledgeRequest, caller: Caller) -> pb.AcknowledgeResponse:
        generation, run_id, cursor = read_receipt(request.receipt)
        team = caller.team
        with self.database.writing() as connection:
            subscription = subscriptions.lock(connection, team, request.name)
            if generation != subscription.generation:
                return pb.AcknowledgeResponse()
            if run_id == team_events.STREAM:
                subscriptions.keep_team_events(connection, subscription, cursor)
            elif subscriptions.can_read(connection, team, run_id) or deleted_runs.find(connection, run_id, team):
                subscriptions.keep(connection, subscription, {run_id: cursor})
        return pb.AcknowledgeResponse()

    def list_subscriptions(self, request: pb.ListSubscriptionsRequest, caller: Caller) -> pb.ListSubscriptionsResponse:
        with self.database.reading() as connection:
            found = subscriptions.of_team(connection, caller.team)
            described = [_describe(connection, one, subscriptions.acknowledged(connection, one)) for one in found]
        return pb.ListSubscriptionsResponse(subscriptions=described)

    def delete_subscription(
        self, request: pb.DeleteSubscriptionRequest, caller: Caller
    ) -> pb.DeleteSubscriptionResponse:
        with self.database.writing() as connection:
            subscriptions.delete(connection, subscriptions.lock(connection, caller.team, request.name))
        return pb.DeleteSubscriptionResponse()

    def republish(self, request: pb.RepublishRequest, caller: Caller) -> pb.RepublishResponse:
        if request.all_teams and not caller.operator:
            raise DeniedError("Only an operator can republish every team's events. Leave out --all-teams.")
        if request.all_teams and request.run:
            raise InputError("Give either a run or --all-teams.")
        since, team = _seconds(request.since), None if request.all_teams else caller.team
        with self.database.writing() as connection:
            if request.run:
                run_writes.lock(connection, caller.team, request.run)
            return pb.RepublishResponse(events=replays.republish(connection, team, request.run, since))

    def _open(self, request: pb.SubscribeRequest, team: str) -> tuple[Subscription, dict[int, Cursor]]:
        chosen = _tidied(request.filter)
        since = _seconds(request.since) if request.from_start or request.HasField("since") else None
        if request.name:
            check_name("a subscription", request.name)
            with self.database.writing() as connection:
                chosen = _made_or_found(connection, team, request.name, chosen).filter
        # Outside the writing, which on SQLite would keep the runs waiting.
        with self.database.reading() as connection:
            if request.name and since is None:
                stored = subscriptions.find(connection, team, request.name)
                return stored, subscriptions.acknowledged(connection, stored)
            start = subscriptions.cursors_at(connection, team, chosen.runs, math.inf if since is None else since)
        if not request.name:
            return Subscription(team, "", 0, chosen), start
        with self.database.writing() as connection:
            return subscriptions.move(connection, subscriptions.lock(connection, team, request.name), start), start


def _made_or_found(connection: Connection, team: str, name: str, chosen: pb.EventFilter) -> Subscription:
    is_new = subscriptions.create(connection, team, name, chosen)
    if is_new and len(subscriptions.of_team(connection, team)) > MAX_SUBSCRIPTIONS:
        raise LimitError(f"A team can have {MAX_SUBSCRIPTIONS} subscriptions. `assay subscriptions delete` ends one.")
    stored = subscriptions.find(connection, team, name)
    if chosen.ByteSize() and chosen != stored.filter:
        raise ConflictError(
            f'The subscription "{name}" has another filter, which `assay subscriptions list` shows. '
            "Give the same or none, or use another name."
        )
    return stored


def _tidied(given: pb.EventFilter) -> pb.EventFilter:
    """Checked, and in one order, so that equal filters compare equal."""
    if given.ByteSize() > MAX_FILTER_BYTES or sum(len(getattr(given, name)) for name in _LISTS) > MAX_FILTER_VALUES:
        raise InputError(f"A filter takes {MAX_FILTER_VALUES:,} names in {MAX_FILTER_BYTES:,} bytes. Use several.")
    tidy = pb.EventFilter(all_gradings=given.all_gradings)
    for name in _LISTS:
        values = sorted(set(getattr(given, name)))
        if any(not value or "\0" in value for value in values):
            raise InputError(f"One of the filter's {name} is empty or has a NUL, so nothing could match it.")
        getattr(tidy, name).extend(values)
    if unknown := [kind for kind in tidy.types if kind not in kinds()]:
        raise InputError(f'There is no type "{unknown[0][:40]}". Choose from {", ".join(kinds())}.')
    return tidy


def _seconds(moment: Timestamp) -> float:
    seconds = moment.seconds + moment.nanos / 1e9
    if seconds > time.time() + CLOCK_SLACK_SECONDS:
        raise InputError("--since is in the future. A time without an offset is read as UTC.")
    return seconds


def _describe(connection: Connection, subscription: Subscription, reached: dict[int, Cursor]) -> pb.Subscription:
    heads = subscriptions.heads(connection, subscription.team, subscription.filter.runs)
    lags = [(head, reached.get(head.run, Cursor()).lag(head.stored)) for head in heads]
    lag = sum(min(lag, 1) if head.deleted else lag for head, lag in lags)
    return pb.Subscription(name=subscription.name, filter=subscription.filter, lag=lag)
