"""Errors whose message is meant for the user: the place, the cause and the way out."""

from typing import Any

from assay.messages import msg


class AssayError(Exception):
    """The base of every error that Assay raises on purpose."""

    translatable: tuple[Any, ...] = ()
    """The `assay.v1.Translatable` of a message that came from a server."""


class InputError(AssayError):
    """A file, flag or setting is wrong."""


class NotFoundError(InputError):
    """No run, grading or model has that name."""


class ConflictError(InputError):
    """The request disagrees with what is stored."""


class UnavailableError(AssayError):
    """A server, broker or database cannot be used."""


class DatabaseFailedError(UnavailableError):
    """The database refuses something, and would refuse it again."""

    def __init__(self, message: str, cause: str) -> None:
        super().__init__(message)
        self.for_clients = msg(
            "The database cannot be used: {cause}. Mend that, then run the same command again.", cause=cause
        )
        """Where the database is concerns the operator alone."""


class UnauthenticatedError(InputError):
    """The token is missing, unknown or revoked."""


class DeniedError(InputError):
    """The token is good, but not for this."""


class LimitError(InputError):
    """The request is past one of the server's limits."""
