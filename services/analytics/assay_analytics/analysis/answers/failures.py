"""The wrong answers behind a board's cells."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.domain.text import quoted
from assay.messages import msg
from assay.v1 import failures_pb2 as pb
from assay_analytics.analysis.answers.names import flags_of
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED
from assay_analytics.analysis.profiles.board_frame import Part

MAX_THEMES = 1_000


class Failures(NamedTuple):
    slots: list[NDArray[np.int64]]
    """Those of each part."""
    counts: pb.ListFailuresResponse


def select_failures(suites: Sequence[str], parts: Sequence[Part], wanted: pb.ListFailuresRequest) -> Failures:
    def chosen(names: Sequence[str], known: Sequence[str], noun: str) -> set[str]:
        lacks = msg("The board {board} has no {noun}", board=quoted(wanted.board), noun=noun)
        return {name for name, flag in zip(known, flags_of(names, known, lacks), strict=True) if flag}

    models = chosen(wanted.models, list(dict.fromkeys(part.name for part in parts)), msg("model"))
    themes = chosen(wanted.themes, list(dict.fromkeys(t for p in parts for t in p.frame.items.themes)), msg("theme"))
    kept_suites = chosen(wanted.suites, suites, msg("suite"))
    by_model, by_suite, by_theme = (
        defaultdict[str, NDArray[np.int64]](lambda: np.zeros(2, np.int64)) for _ in range(3)
    )
    slots, counts = [], pb.ListFailuresResponse()
    for part in parts:
        if part.name not in models or part.suite not in kept_suites:
            slots.append(np.empty(0, np.int64))
            continue
        frame = part.frame
        rows, names = frame.rows(part.model), frame.items.themes
        theme, outcome = frame.items.theme[frame.item[rows]], frame.outcome[rows]
        within = np.array([name in themes for name in names])[theme]
        settled = within & IS_SETTLED[outcome]
        wrong = settled & (outcome != CORRECT)
        slots.append(frame.slot[rows][wrong])
        tallies = np.column_stack([np.bincount(theme[flags], minlength=len(names)) for flags in (wrong, settled)])
        for name, tally in zip(names, tallies, strict=True):
            by_theme[name] += tally
        by_model[part.name] += tallies.sum(axis=0)
        by_suite[part.suite] += tallies.sum(axis=0)
        counts.total += len(slots[-1])
        counts.unsettled += int(np.count_nonzero(within & ~settled))
        counts.sampled |= part.sampled
    counts.by_model.extend(_most_first(by_model))
    counts.by_suite.extend(_most_first(by_suite))
    counts.by_theme.extend(_most_first(by_theme)[:MAX_THEMES])
    return Failures(slots, counts)


def _most_first(tallies: Mapping[str, NDArray[np.int64]]) -> list[pb.FailureCount]:
    counts = (pb.FailureCount(name=name, failures=int(n), settled=int(of)) for name, (n, of) in tallies.items() if of)
    return sorted(counts, key=lambda count: (-count.failures, count.name))
