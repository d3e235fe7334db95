"""How a call to a model can end without a reply, and how long to keep trying."""

import random
from dataclasses import dataclass

from assay.errors import AssayError


class EndpointDown(AssayError):
    """No call to this endpoint can succeed until someone fixes what the message names."""

    def __init__(self, message: str, *, settings_rejected: bool = False, never_reached: bool = False) -> None:
        super().__init__(message)
        self.settings_rejected = settings_rejected
        self.never_reached = never_reached


class NoReply(Exception):
    """This one request cannot succeed."""


class Withdrawn(Exception):
    """The caller no longer wanted the reply, so no further call was made."""


class Unfunded(Withdrawn):
    """The run's budget did not pay for another attempt."""


@dataclass(frozen=True)
class RetryPolicy:
    """Retry timings, in seconds."""

    attempts: int = 12
    """Tries for one request that meets transient faults."""
    timeouts: int = 2
    """Tries for one request that runs out of time. They are few because each is slow and may be billed."""
    first_delay: float = 0.05
    max_delay: float = 8.0
    unreachable: float = 3.0
    """How long to try an endpoint that has never answered."""
    first_connect: float = 10.0
    """How long such an endpoint may take to accept one connection. A busy machine alone can cost several seconds."""
    connect: float = 30.0
    """How long any other endpoint may take."""
    outage: float = 120.0
    """How long to try an endpoint that has stopped answering."""
    throttled: float = 900.0
    """How long one request may be throttled."""
    poll: float = 1.0
    """How often a call that is backing off checks that it is still wanted."""

    def delay(self, failures: int) -> float:
        """The pause after that many failures: doubling, with jitter so that calls do not return together."""
        ceiling = min(self.max_delay, self.first_delay * 2.0 ** min(failures - 1, 30))
        return ceiling * random.uniform(0.5, 1.0)
