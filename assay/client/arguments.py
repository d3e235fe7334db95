"""How a caller's arguments become a request's fields."""

from collections.abc import Sequence

MAX_UINT32 = 2**32 - 1


def listed(names: Sequence[str]) -> Sequence[str]:
    """One name stands for a list of it, and not of its letters."""
    return [names] if isinstance(names, str) else names
