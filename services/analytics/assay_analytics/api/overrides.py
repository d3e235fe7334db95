"""What every RPC that overrides a verdict does."""

import time

from assay.domain.names import MAX_NAME
from assay.store import overrides
from assay.store.database import Database
from assay_analytics.caller import Caller
from assay_analytics.control.overriding import Accepted

OVERRIDE_SECONDS = 10.0
_POLL_SECONDS = 0.02


def signed(author: str, caller: Caller) -> str:
    """A client can claim any author, but not any token."""
    if not caller.token:
        return author
    signature = f" (token {caller.token})"
    return (author[: MAX_NAME - len(signature)] + signature).strip()


def stays_pending(database: Database, accepted: Accepted | None, caller: Caller) -> bool:
    """Waits for the scorer, as a caller expects the next report to show the override."""
    if accepted is None:
        return False
    give_up = time.monotonic() + OVERRIDE_SECONDS
    while True:
        with database.reading() as connection:
            pending = overrides.taken(connection, accepted.run_id) < accepted.number
        if not pending or time.monotonic() > give_up or not caller.listening():
            return pending
        time.sleep(_POLL_SECONDS)
