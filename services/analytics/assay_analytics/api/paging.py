"""The size of a page, and the token that says where the next one starts."""

from typing import NamedTuple, Self

from assay.errors import InputError
from assay.messages import msg
from assay.store.pages import PAGE_ROWS

BUDGET_BYTES = 64 << 20
ENTRY_BYTES = 16 << 10
"""Charged for any list beside its arrays, so that short ones do not pile up."""


class Place(NamedTuple):
    """In a list that is worked out once, for its first page."""

    listing: int
    """Tells the list from others that the same request gave at other times."""
    start: int

    @classmethod
    def read(cls, token: str) -> Self | None:
        if not token:
            return None
        listing, _, start = token.partition(".")
        # Half a token is no token, and must be refused like any other.
        return cls(*(read_token(part or token + ".") or 0 for part in (listing, start)))

    @property
    def token(self) -> str:
        return f"{self.listing}.{self.start}"


def page_rows(asked: int, most: int = 0) -> int:
    most = most or PAGE_ROWS
    return min(asked or most, most)


def read_token(token: str) -> int | None:
    if not token:
        return None
    if not (token.isascii() and token.isdigit() and len(token) < 19):
        raise InputError(msg("page_token is not one that this server gave out. Start again without it."))
    return int(token)
