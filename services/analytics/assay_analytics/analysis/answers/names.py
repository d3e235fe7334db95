"""Looks up the models, themes and tags that a user names, and suggests close matches for an unknown one."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np

from assay.domain.text import quoted
from assay.errors import NotFoundError
from assay.messages import joined, msg
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.counts import Flags

NAMES_IN_ERROR = 10
_NAMES_COMPARED = 2000
_MOST_UNNAMED = 100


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
    names = joined(map(quoted, shown))
    if more or len(known) > len(shown):
        names = msg("{names} and others", names=names)
    way_out = msg("Choose from {names}.", names=names) if known else msg("It has none.")
    return NotFoundError(msg("{lacks} {name}. {way_out}", lacks=lacks, name=quoted(name), way_out=way_out))


def choose_models(frame: Frame, names: Sequence[str]) -> list[int]:
    """The numbers of the named models, or of all."""
    return [int(model) for model in np.flatnonzero(flags_of(names, frame.models, run_lacks(frame, msg("model"))))]


def run_lacks(frame: Frame, noun: str) -> str:
    return msg("The run {run} has no {noun}", run=quoted(frame.run), noun=noun)


def listed(names: Iterable[str]) -> str:
    names = list(names)
    shown, more = joined(names[:NAMES_IN_ERROR]), len(names) - NAMES_IN_ERROR
    if more <= 0:
        return shown
    # The page names them on request.
    unnamed = joined(names[NAMES_IN_ERROR:]) if more <= _MOST_UNNAMED else ""
    return msg("{names} and {more:,} more", names=shown, more=more, unnamed=unnamed)


def span(least: int, most: int) -> str:
    return f"{least:,}" if least == most else msg("{least:,} to {most:,}", least=least, most=most)
