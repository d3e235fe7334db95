"""How a figure reads in a table."""

import math
from collections.abc import Sequence

from google.protobuf.message import Message

from assay.v1.analytics_pb2 import ModelReport, Score

MISSING = "n/a"
PROVISIONAL_RANK = "? marks a provisional rank: unsettled answers may change it. Ranks go by the least score."


def field(message: Message, name: str, spec: str) -> str:
    """Format a field that may be absent."""
    return format(getattr(message, name), spec) if message.HasField(name) else MISSING


def accuracy(score: Score | ModelReport) -> str:
    """The figure at full coverage, the range alone below 95%, and both in between."""
    if not score.total:
        return MISSING
    if score.settled == score.total:
        return f"{score.accuracy:.1%}"
    span = percent_span(score.accuracy_range)
    return span if score.provisional else f"{score.accuracy:.1%} ({span})"


def coverage(score: Score | ModelReport) -> str:
    # Rounded down, so that it never reads as 95% or 100% when it falls short of them.
    return f"{1000 * score.settled // score.total / 10:.1f}%" if score.total else MISSING


def with_interval(value: float, interval: Sequence[float], spec: str, gap: str = " ") -> str:
    """A figure with its bounds. One that has none is absent."""
    return f"{value:{spec}}{gap}[{interval[0]:{spec}}, {interval[1]:{spec}}]" if interval else MISSING


def percent_span(bounds: Sequence[float]) -> str:
    return f"{100 * bounds[0]:.1f}-{bounds[1]:.1%}" if bounds else MISSING


def money(amount: float, known: bool = True) -> str:
    """Three significant digits or more, so that a small price never reads as free."""
    decimals = max(2, 2 - math.floor(math.log10(amount))) if amount else 2
    return f"{amount:,.{decimals}f}" if known else MISSING


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
