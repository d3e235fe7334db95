"""Creates the streams when a service starts, and explains why a broker cannot hold them."""

import asyncio
import time

from nats.errors import NoRespondersError
from nats.js.errors import APIError

from assay.bus import streams
from assay.bus.broker import NOT_CLUSTERED, RETRY_SECONDS, TRANSIENT, Broker, cause_of
from assay.errors import UnavailableError

ELECTION_SECONDS = 60.0
"""How long a cluster gets to find its nodes and choose leaders."""

_NO_JETSTREAM = "Run nats-server with JetStream (-js) and at least 1 GiB of file storage."
_NO_CLUSTER = "Start three nodes with JetStream and 1 GiB of file storage each, or lower ASSAY_NATS_REPLICAS."
_NOT_ENABLED, _NOT_FOR_ACCOUNT, _NO_STORAGE = 10076, 10039, 10047
_PERMANENT_ERRORS = {NOT_CLUSTERED: _NO_CLUSTER} | dict.fromkeys(
    (_NOT_ENABLED, _NOT_FOR_ACCOUNT, _NO_STORAGE), _NO_JETSTREAM
)


async def start(broker: Broker) -> None:
    """Make every stream now, since a cluster that has lost a node cannot place new ones."""
    deadline = time.monotonic() + ELECTION_SECONDS
    for stream in streams.ALL:
        while True:
            try:
                await broker.declare(stream)
                break
            except TRANSIENT as error:
                _check_permitted(broker)
                if way_out := _way_out(broker, error, late=time.monotonic() > deadline):
                    raise UnavailableError(
                        f"NATS at {broker.address} cannot keep Assay's streams ({cause_of(error)}). {way_out}"
                    ) from None
            await asyncio.sleep(RETRY_SECONDS)
    _check_permitted(broker)


def _way_out(broker: Broker, error: Exception, *, late: bool) -> str | None:
    """Advice for the user, or None while the error may be temporary."""
    if isinstance(error, APIError) and error.err_code in _PERMANENT_ERRORS:
        return _PERMANENT_ERRORS[error.err_code]
    if isinstance(error, NoRespondersError) and len(broker.client.servers) == 1:
        return _NO_JETSTREAM
    return _NO_CLUSTER if late else None


def _check_permitted(broker: Broker) -> None:
    if broker.denied:
        raise UnavailableError(
            f"NATS at {broker.address} does not permit this user what Assay needs ({broker.denied}). "
            "Give ASSAY_NATS_URL the service user that `assay nats-users` prints."
        )
