"""How a table writes figures and names."""

from collections.abc import Callable, Sequence

from assay.reporting.tables.table import Plain, Translate

NONE = "–"

Write = Callable[[float | None], str]

_TYPES = {
    "choice": ("choice", "选择题"),
    "true_false": ("true/false", "判断题"),
    "fill_blank": ("fill in the blank", "填空题"),
    "short_answer": ("short answer", "简答题"),
    "reasoning": ("reasoning", "推理题"),
    "tool_call": ("tool call", "工具调用"),
}


def written(spec: str, scale: int = 1) -> Write:
    return lambda value: NONE if value is None else format(value * scale, spec)


points, hundredths, thousandths, count = written("z.1f", 100), written("z.2f"), written("z.3f"), written(",d")


def money(value: float | None) -> str:
    """Two digits at least, so that a small cost does not read as none."""
    return f"{value:.{1 - int(f'{value:.1e}'.partition('e')[2])}f}" if value and value < 0.1 else hundredths(value)


def coverage(score: Plain) -> str:
    """Rounded down, so that it never reads as 95 or 100 when it falls short of them."""
    return f"{1000 * score['settled'] // score['total'] / 10:.1f}" if score["total"] else NONE


def interval(pair: Sequence[float], write: Write = points) -> str:
    return f"[{write(pair[0])}, {write(pair[1])}]" if pair else NONE


def bounded(figures: Plain | None, name: str, write: Write) -> str:
    """A field that has a `name_interval`."""
    if not figures:
        return NONE
    value, pair = write(figures[name]), figures[f"{name}_interval"]
    return f"{value} {interval(pair, write)}" if pair else value


def score(one: Plain | None) -> str:
    if not one or not one["total"] or not one["accuracy_range"]:
        return NONE
    span = "–".join(map(points, one["accuracy_range"]))
    if one["provisional"] or one["accuracy"] is None:
        return span
    return points(one["accuracy"]) + (f" ({span})" if one["settled"] < one["total"] else "")


def rank(place: int | None, provisional: bool) -> str:
    return NONE if place is None else f"{place}{'?' * provisional}"


def model_name(model: Plain, t: Translate) -> str:
    return f"{model['model']}{t(' (simulated)', '（模拟）') * model['simulated']}"


def group_name(name: str, t: Translate) -> str:
    return name or t("(none)", "（无）")


def type_name(name: str, t: Translate) -> str:
    return t(*_TYPES[name]) if name in _TYPES else group_name(name, t)
