"""NATS users: one for the services, and for each team one that can only read that team's events.

A list of permissions in one account would not do. The server checks where a client publishes but not where it asks
to be answered, so a reader could have JetStream's answers sent into a work queue or among another team's events.
In an account of its own, the answers cannot leave.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from nats.js.api import AckPolicy, ConsumerConfig
from nats.js.errors import APIError, NotFoundError

from assay.bus.address import SERVICE_USER
from assay.bus.broker import Broker
from assay.bus.streams import EVENTS
from assay.bus.topics import token
from assay.errors import InputError

API_PREFIX = "ASSAY.API"
"""Where a reader finds JetStream. Under $JS.API its own account would answer too, that it has none."""
ACCOUNT = "ASSAY"
_FILTER_OUTSIDE_STREAM = 10093
_LONGEST_NAME = 200


class Login(NamedTuple):
    user: str
    password: str
    """As nats-server's configuration has it: letters and digits, or $VARIABLE."""


class Reader(NamedTuple):
    """A team's durable consumer. A team has one without a name, and may have more."""

    team: str
    name: str = ""

    @property
    def consumer(self) -> str:
        return "~".join(_plain(part) for part in self if part)

    @property
    def fits(self) -> bool:
        return len(self.consumer) <= _LONGEST_NAME

    @property
    def user(self) -> str:
        return f"team-{_plain(self.team)}"

    @property
    def password_variable(self) -> str:
        return f"NATS_PASSWORD_TEAM_{re.sub('[^A-Z0-9]', '_', _plain(self.team).upper())}"

    @property
    def events(self) -> str:
        return f"assay.v1.*.{token(self.team)}.>"


def _plain(name: str) -> str:
    # Server 2.9 takes a % in a consumer's name for a format, and in a URL it would need escaping again.
    return token(name).replace("%", "=")


def readers(teams: Iterable[str]) -> list[Reader]:
    """From `TEAM` or `TEAM/NAME`."""
    found: dict[Reader, None] = {}
    for text in teams:
        parts = text.split("/")
        if len(parts) > 2 or not all(parts) or not Reader(*parts).fits:
            raise InputError(f'--team "{text[:80]}": write TEAM or TEAM/NAME, in at most {_LONGEST_NAME} letters.')
        found |= dict.fromkeys([Reader(parts[0]), Reader(*parts)])
    owners: dict[str, str] = {}
    for reader in found:
        if (other := owners.setdefault(reader.password_variable, reader.team)) != reader.team:
            raise InputError(
                f'The teams "{other}" and "{reader.team}" would share ${reader.password_variable}. Rename one.'
            )
    return list(found)


def users_from_environment(all_readers: Sequence[Reader]) -> str:
    """An `accounts` block with one user for each team. The server reads the passwords from its environment."""
    teams = {reader.team: [Login(reader.user, f"${reader.password_variable}")] for reader in all_readers}
    return accounts_block(all_readers, [Login(SERVICE_USER, "$NATS_PASSWORD_SERVICES")], teams)


def accounts_block(
    all_readers: Sequence[Reader], service_logins: Sequence[Login], team_logins: Mapping[str, Sequence[Login]]
) -> str:
    """For nats-server's configuration."""
    exports, accounts = [], []
    for team in map(Reader, team_logins):
        services = [subject for reader in all_readers if reader.team == team.team for subject in _services(reader)]
        only = f'accounts: ["{team.user}"]'
        exports.append(f'{{ stream: "{team.events}", {only} }}')
        exports += [f'{{ service: "{subject}", {_answers(subject)}{only} }}' for subject in services]
        accounts += _team_account(team, services, team_logins[team.team])
    users = ", ".join(f"{{ user: {login.user}, password: {login.password} }}" for login in service_logins)
    own = ["jetstream: enabled", f"users: [{users}]", *_nested("exports: [", exports, "]")]
    return "\n".join(_nested("accounts {", [*_nested(f"{ACCOUNT} {{", own, "}"), *accounts], "}")) + "\n"


def _services(reader: Reader) -> list[str]:
    consumer = f"{EVENTS.name}.{reader.consumer}"
    return [
        f"$JS.API.CONSUMER.INFO.{consumer}",
        f"$JS.API.CONSUMER.MSG.NEXT.{consumer}",
        f"$JS.ACK.{consumer}.*.*.*.*.*",
        # Newer servers may put a domain and an account first.
        f"$JS.ACK.*.*.{consumer}.*.*.*.*.>",
    ]


def _answers(subject: str) -> str:
    return "response_type: stream, " if subject.startswith("$JS.API.CONSUMER.MSG.NEXT.") else ""


def _team_account(team: Reader, services: Sequence[str], logins: Sequence[Login]) -> list[str]:
    local = {subject: subject.replace("$JS.API", API_PREFIX, 1) for subject in services}
    # An empty list would allow everything.
    publish = _nested("publish: [", map(json.dumps, local.values()), "]") if local else ['publish: { deny: ">" }']
    permissions = _nested("permissions {", [*publish, 'subscribe: ["assay.v1.>", "_INBOX.>"]'], "}")
    users: list[str] = []
    for login in logins:
        users += _nested("{", [f'user: "{login.user}"', f"password: {login.password}", *permissions], "}")
    imports = [f'{{ stream: {{ account: {ACCOUNT}, subject: "{team.events}" }} }}']
    for subject in services:
        renamed = f', to: "{local[subject]}"' if local[subject] != subject else ""
        imports.append(f'{{ service: {{ account: {ACCOUNT}, subject: "{subject}" }}{renamed} }}')
    return _nested(f'"{team.user}" {{', [*_nested("users: [", users, "]"), *_nested("imports: [", imports, "]")], "}")


def _nested(opening: str, lines: Iterable[str], closing: str) -> list[str]:
    return [opening, *(f"  {line}" for line in lines), closing]


async def add_consumer(broker: Broker, reader: Reader) -> bool:
    """Say whether it is new. It starts at the oldest event kept, and one that exists keeps its place."""
    return await broker.retrying(EVENTS, partial(_add_consumer, broker, reader))


async def _add_consumer(broker: Broker, reader: Reader) -> bool:
    stream = str(EVENTS.name)
    try:
        existing = await broker.jetstream.consumer_info(stream, reader.consumer)
    except NotFoundError:
        pass
    else:
        if existing.config.filter_subject != reader.events:
            raise InputError(
                f'The consumer "{reader.consumer}" of {stream} exists, and is not confined to {reader.events}. '
                "Delete it, and run this again."
            )
        return False
    config = ConsumerConfig(durable_name=reader.consumer, ack_policy=AckPolicy.EXPLICIT, filter_subject=reader.events)
    try:
        await broker.jetstream.add_consumer(stream, config)
    except APIError as error:
        if error.err_code != _FILTER_OUTSIDE_STREAM:
            raise
        # Server 2.9 wants a filter to cover a whole subject of the stream. Nothing is ever sent on this one.
        broker.invalidate(EVENTS)
        await broker.declare(
            EVENTS.evolve(subjects=[*(EVENTS.subjects or ()), f"assay.v1.team.{token(reader.team)}.unused"])
        )
        await broker.jetstream.add_consumer(stream, config)
    return True
