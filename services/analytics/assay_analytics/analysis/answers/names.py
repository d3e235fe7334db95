"""From the names that a user gives to places in a list."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from assay.domain.text import quoted
from assay.errors import NotFoundError
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import Flags

NAMES_IN_ERROR = 10
_NAMES_COMPARED = 2000


def flags_of(wanted: Sequence[str], known: Sequence[str], lacks: str) -> Flags:
    """Which of the known names are wanted: all, if none is. `lacks` begins the error for an unknown one."""
    if not wanted:
        return np.ones(len(known), np.bool_)
    chosen = set(wanted)
    if missing := chosen.difference(known):
        raise unknown(next(name for name in wanted if name in missing), known, lacks)
    return np.array([name in chosen for name in known], np.bool_)


def unknown(name: str, known: Sequence[str], lacks: str, *, more: bool = False) -> NotFoundError:
    close = get_close_matches(name[:200], known[:_NAMES_COMPARED]) if len(known) > NAMES_IN_ERROR else []
    shown = list(dict.fromkeys([*close, *known[:NAMES_IN_ERROR]]))[:NAMES_IN_ERROR]
    rest = " and others" if more or len(known) > len(shown) else ""
    way_out = f"Choose from {', '.join(map(quoted, shown))}{rest}." if known else "It has none."
    return NotFoundError(f"{lacks} {quoted(name)}. {way_out}")


def choose_models(frame: Frame, names: Sequence[str]) -> list[int]:
    """The numbers of the named models, or of all."""
    return [int(model) for model in np.flatnonzero(flags_of(names, frame.models, run_lacks(frame, "model")))]


def run_lacks(frame: Frame, noun: str) -> str:
    return f"The run {quoted(frame.run)} has no {noun}"


def listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - NAMES_IN_ERROR
    return ", ".join(names[:NAMES_IN_ERROR]) + (f" and {more:,} more" if more > 0 else "")
