"""How each kind of figure and name is written, in every table and in the sentences around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any, NamedTuple, Protocol

from google.protobuf.message import Message

from assay.domain.money import money
from assay.domain.vocabulary import MIN_COVERAGE_PERCENT
from assay.messages import msg
from assay.reporting.tables.table import BLANK, MISSING, Cell
from assay.v1.analytics_pb2 import ModelAccuracy, ModelReport, Score
from assay.v1.profiles_pb2 import ProfileScore

AnyScore = Score | ModelReport | ModelAccuracy | ProfileScore

_TYPES = {
    "choice": msg("choice"),
    "true_false": msg("true/false"),
    "fill_blank": msg("fill in the blank"),
    "short_answer": msg("short answer"),
    "reasoning": msg("reasoning"),
    "tool_call": msg("tool call"),
    "episode": msg("episode"),
    "code": msg("code"),
    "instructions": msg("instructions"),
    "rubric": msg("rubric"),
}


def optional(message: Message, name: str) -> Any:
    """A field's value, or None where protobuf would give a default in its place."""
    return getattr(message, name) if message.HasField(name) else None


@dataclass(frozen=True)
class Format:
    """Makes cells: `share(0.5, [0.4, 0.6])` reads 50.0% [40.0, 60.0]."""

    spec: str
    scale: int = 1
    unit: str = ""

    def __call__(self, value: float | None, interval: Sequence[float] | None = None) -> Cell:
        if value is None:
            return MISSING
        bounds = self.interval(interval) if interval else BLANK
        return Cell(self._digits(value) + self.unit, bounds.text, figure=True, numbers={"": value, **bounds.numbers})

    def of(self, message: Message, name: str) -> Cell:
        """An optional field, with the field `NAME_interval` if the message has one."""
        return self(optional(message, name), getattr(message, f"{name}_interval", None))

    def interval(self, bounds: Sequence[float] | None) -> Cell:
        if not bounds:
            return MISSING
        low, high = bounds
        return Cell(f"[{self._digits(low)}, {self._digits(high)}]", figure=True, numbers={"low": low, "high": high})

    def span(self, bounds: Sequence[float]) -> Cell:
        if not bounds:
            return MISSING
        least, most = bounds
        return Cell(f"{self._digits(least)}–{self(most)}", figure=True, numbers={"min": least, "max": most})

    def _digits(self, value: float) -> str:
        return format(value * self.scale, self.spec)


count = Format(",.0f")
share, whole_share = Format("z.1f", 100, "%"), Format("z.0f", 100, "%")
points, gap = Format("z.1f", 100), Format("+z.1f", 100)
"""Percentage points."""
hundredths, thousandths, ten_thousandths = Format("z.2f"), Format("z.3f"), Format("z.4f")
signed = Format("+z.3f")


def cost(amount: float | None, mark: str = "") -> Cell:
    return MISSING if amount is None else Cell(money(amount) + mark, figure=True).holding(amount)


def p_value(value: float) -> Cell:
    return Cell("<0.001", figure=True) if value < 0.001 else thousandths(value)


class Headline(NamedTuple):
    value: float | None
    range: Sequence[float]
    interval: Sequence[float]


def _accuracy(one: AnyScore) -> Headline:
    return Headline(optional(one, "accuracy"), one.accuracy_range, one.interval)


def headline(one: Any) -> Headline:
    """The score, or the accuracy of a message that has only that."""
    if not getattr(one, "score_range", None):
        return _accuracy(one)
    return Headline(optional(one, "score"), one.score_range, one.score_interval)


def scored(some: Iterable[AnyScore]) -> bool:
    """Whether points or partial credit set any score apart from its accuracy, if only in its interval."""

    def numbers(own: Headline) -> list[float]:
        return [own.value or 0, *own.range, *own.interval]

    pairs = (zip_longest(numbers(headline(one)), numbers(_accuracy(one)), fillvalue=-1.0) for one in some)
    return any(abs(own - other) > 1e-9 for own, other in chain.from_iterable(pairs))


def score(one: AnyScore | None, *, interval: bool = False) -> Cell:
    """The score at full coverage, the range that unsettled answers allow below 95%, and both in between."""
    return MISSING if one is None else _cell(one, headline(one), interval)


def accuracy(one: AnyScore) -> Cell:
    return _cell(one, _accuracy(one), interval=False)


def _cell(one: AnyScore, own: Headline, interval: bool) -> Cell:
    if not one.total or not own.range:
        return MISSING
    span = share.span(own.range)
    if one.provisional or own.value is None:
        return span.holding(None)
    figure = share(own.value)
    if one.settled < one.total:
        figure = Cell(figure.text, f"({span})", figure=True).holding(own.value, span)
    bounds = share.interval(own.interval)
    return Cell(str(figure), bounds.text, figure=True).holding(own.value, figure, bounds) if interval else figure


def coverage(one: AnyScore) -> Cell:
    """By answers, or by points if less. Rounded down, so that it never reads as 95% or 100% when it falls short."""
    if not one.total:
        return MISSING
    by_points = (
        int(round(1000 * one.score_coverage, 9))
        if isinstance(one, Score | ModelReport) and one.HasField("score_coverage")
        else 1000
    )
    return share(min(1000 * one.settled // one.total, by_points) / 1000)


def lacks_points(one: AnyScore) -> bool:
    """Whether it is provisional only because its few unsettled answers are to heavy items."""
    return one.provisional and one.settled > 0 and 100 * one.settled >= MIN_COVERAGE_PERCENT * one.total


def rank(place: int, provisional: bool, bounds: Sequence[int] = ()) -> Cell:
    """Ranks begin at 1, so 0 is none."""
    detail = f"[{count.span(bounds)}]" if bounds else ""
    numbers = {"": place, **dict(zip(("low", "high"), bounds, strict=False))} | (
        {"provisional": True} if provisional else {}
    )
    return Cell(f"{place}{'?' * provisional}", detail, figure=True, numbers=numbers) if place else MISSING


def places_gained(before: int, after: int) -> Cell:
    if not before or not after:
        return MISSING
    if before == after:
        return Cell("=", figure=True, style="faint")
    return Cell(f"{before - after:+d}", figure=True, style="up" if after < before else "down")


def yes_or_no(value: bool) -> str:
    return msg("yes") if value else msg("no")


def counted(number: int, noun: str) -> str:
    """In English only."""
    return f"{count(number)} {noun}{'' if number == 1 else 's'}"


class OfModel(Protocol):
    @property
    def model(self) -> str: ...
    @property
    def simulated(self) -> bool: ...


def model_name(name: str, simulated: bool) -> str:
    return msg("{model} (simulated)", model=name) if simulated else name


def model(one: OfModel, **filters: str) -> Cell:
    return Cell(model_name(one.model, one.simulated), answers={"model": one.model, **filters})


def group_name(name: str) -> str:
    return name or msg("(none)")


def type_name(name: str) -> str:
    return _TYPES.get(name) or group_name(name)
