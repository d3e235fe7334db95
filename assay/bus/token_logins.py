"""Broker logins for `assay up`: one for the services, and one derived from each API token."""

import hashlib
import hmac
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from assay.bus.address import SERVICE_USER
from assay.bus.broker import Broker
from assay.bus.streams import EVENTS
from assay.bus.users import Login, Reader, accounts_block, add_consumer

Holder = tuple[str, str, str]
"""A token's team, role and digest."""


def login_of(digest: str) -> Login:
    """From a token's digest, which its holder and the database both know. The broker never learns the token."""

    def derived(purpose: str) -> str:
        return hmac.new(digest.encode(), purpose.encode(), hashlib.sha256).hexdigest()

    return Login(f"token-{derived('user')[:16]}", f"p{derived('password')}")


def teams_of(holders: Iterable[Holder]) -> list[str]:
    return sorted({team for team, role, _ in holders if role != "operator"})


def accounts(password: str, teams: Sequence[str], holders: Iterable[Holder], consumers: Mapping[str, str]) -> str:
    """`consumers` are the event stream's, each with its filter."""
    services = [Login(SERVICE_USER, password)]
    members: dict[str, list[Login]] = {team: [] for team in teams}
    for team, role, digest in holders:
        (services if role == "operator" else members[team]).append(login_of(digest))
    return accounts_block([reader for team in teams for reader in _readers(team, consumers)], services, members)


def _readers(team: str, consumers: Mapping[str, str]) -> list[Reader]:
    names = {unquote(consumer.partition("~")[2].replace("=", "%")) for consumer in consumers}
    named = (Reader(team, name) for name in sorted(names))
    # A consumer that merely has a team's name may hold every team's events.
    return [reader for reader in named if consumers.get(reader.consumer) == reader.events]


async def consumers_for(broker: Broker, teams: Sequence[str]) -> dict[str, str]:
    """Make each team's first consumer where it is missing, and give every consumer's filter."""
    if not teams:
        return {}
    await broker.declare(EVENTS)
    found: dict[str, str] = {}
    while page := await broker.jetstream.consumers_info(str(EVENTS.name), offset=len(found)):
        found |= {consumer.name: consumer.config.filter_subject or "" for consumer in page}
    for reader in map(Reader, teams):
        if reader.consumer not in found and reader.fits:
            await add_consumer(broker, reader)
            found[reader.consumer] = reader.events
    return found
