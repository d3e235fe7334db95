"""Items from several sources, each with an id and a key of its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted
from assay.domain.vocabulary import UnknownColumns
from assay.errors import InputError
from assay.readers.build import build_item, conventions_of
from assay.readers.column_use import AmbiguousColumnsError, Columns, ColumnUse
from assay.readers.columns import Fields, fields_of
from assay.readers.draft import Draft
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.ledger import Ledger
from assay.readers.rows import Row
from assay.readers.sources import Origin, Source, origins_of
from assay.readers.themes import Themes
from assay.readers.values import name_of
from assay.v1.domain_pb2 import Item

OnColumns = Callable[[str, Columns], object]

_NO_ANSWERS = (
    "Benchmarks often withhold those of their test split: use the val or dev file. "
    "If a column does hold them, name it with --column NAME=reference."
)


class Reading(NamedTuple):
    """What came of one row, or of a file that cannot be read any further."""

    # The file, as the user typed it.
    file: str
    place: str
    # An error's message starts with its place.
    result: Item | InputError


def read_items(sources: Iterable[Source], hints: Hints = NO_HINTS, *, to_ask: bool = False) -> Iterator[Item]:
    """Yields the items in order, raising `InputError` at the first fault.

    A column that may be part of the question is such a fault if the items are `to_ask`, and otherwise a notice.
    """
    for _, _, result in readings_of(sources, hints):
        if isinstance(result, AmbiguousColumnsError) and not to_ask:
            hints.on_notice(str(result))
        elif isinstance(result, InputError):
            raise result
        else:
            yield result


def readings_of(
    sources: Iterable[Source], hints: Hints = NO_HINTS, on_columns: OnColumns = lambda *_: None
) -> Iterator[Reading]:
    """Goes on past a bad row, and past a broken file to the next. It raises only if a source cannot be opened."""
    hints = hints.noticing_once()
    origins = origins_of(sources, hints=hints)
    clashing = _clashing_ids(origins, hints) if len(origins) > 1 else Ledger()
    themes = Themes()
    for origin in origins:
        try:
            settled = with_unknown_passages(origin, hints)
            use = ColumnUse(origin.shown, settled)
            yield from _readings(origin, clashing, settled, use, themes)
            if (columns := use.columns()).seen:
                on_columns(origin.shown, columns)
            yield from (Reading(origin.shown, origin.shown, fault) for fault in use.faults())
        except InputError as error:
            yield Reading(origin.shown, origin.shown, error)


def with_unknown_passages(origin: Origin, hints: Hints, *, replies: bool = False) -> Hints:
    """`--unknown-columns passage`, as a `--column` for each that it stands for in this file."""
    if hints.unknown_columns != UnknownColumns.PASSAGE:
        return hints
    use = ColumnUse(origin.shown, hints, replies=replies)
    with suppress(InputError):
        for row in origin.rows():
            with suppress(RowError):
                fields = fields_of(row, replies=replies, hints=hints)
                use.add(row, fields, Draft(fields, hints).kind)
    return use.with_passages()


def _readings(origin: Origin, clashing: Ledger, hints: Hints, use: ColumnUse, themes: Themes) -> Iterator[Reading]:
    conventions = conventions_of(origin.rows, hints, origin.default_theme)
    some_row_has = cache(partial(_some_row_has, origin, hints))
    seen = Ledger()
    number = 0
    for number, row, own_id, fields in _identified(origin, hints):
        try:
            if isinstance(fields, RowError):
                raise fields
            if number == 1:
                _notice_columns(origin, row, hints)
            if (first := seen.add(own_id, row.place)) is not None:
                raise RowError(f"the id {quoted(own_id)} is already used at {first}. Give each item an id of its own.")
            if "passage" in fields:
                hints.on_notice(f"{origin.shown}: the model is shown each passage, above its question.")
            if "question" not in fields and not some_row_has("question"):
                raise _lacking(row, "questions", "Name their column with --column NAME=question.")
            if "reference" not in fields and "blanks" not in fields and not some_row_has("reference", "blanks"):
                raise _lacking(row, "answers", _NO_ANSWERS)
            item = build_item(fields, row.theme or origin.default_theme, conventions)
            use.add(row, fields, item.type)
        except RowError as error:
            yield Reading(origin.shown, row.place, error.at(row.place))
            continue
        item.theme = themes.spelling(item.theme)
        item.key = key = f"{origin.name}:{own_id}"
        item.id = key if own_id in clashing else own_id
        yield Reading(origin.shown, row.place, item)
    if not number:
        raise InputError(f"{origin.shown}: the file has no items. Add some, or leave the file out.")


def _identified(origin: Origin, hints: Hints) -> Iterator[tuple[int, Row, str, Fields | RowError]]:
    for number, row in enumerate(origin.rows(), 1):
        try:
            fields = fields_of(row, hints=hints)
            own_id = name_of(fields["id"], "id") if "id" in fields else str(number)
        except RowError as error:
            yield number, row, "", error
        else:
            yield number, row, own_id, fields


def _looked_over(origin: Origin, hints: Hints) -> Iterator[tuple[int, Row, str, Fields | RowError]]:
    # The reading proper meets the same fault, and reports it in its turn.
    with suppress(InputError):
        yield from _identified(origin, hints)


def _some_row_has(origin: Origin, hints: Hints, *wanted: str) -> bool:
    """A row that cannot be read may have it."""
    rows = _looked_over(origin, hints)
    return any(isinstance(fields, RowError) or not fields.keys().isdisjoint(wanted) for *_, fields in rows)


def _lacking(row: Row, what: str, way_out: str) -> InputError:
    columns = ", ".join(quoted(str(column)) for column in islice(row.values, 12))
    more = " and more" if len(row.values) > 12 else ""
    return InputError(
        f"{row.place}: the file has no {what}, in this row or any other. Its columns are {columns}{more}. {way_out}"
    )


def _notice_columns(origin: Origin, row: Row, hints: Hints) -> None:
    for name, meaning in hints.columns.items():
        if all(folded(name) != folded(str(column)) for column in row.values):
            hints.on_notice(f"{origin.shown}: the first row has no column {quoted(name)} to read as {meaning}.")


def _clashing_ids(origins: list[Origin], hints: Hints) -> Ledger:
    prefixes = tuple(f"{origin.name}:" for origin in origins)
    seen = Ledger()
    clashing = Ledger()
    prefixed: set[str] = set()
    for origin in origins:
        for _, _, own_id, _ in _looked_over(origin, hints):
            if seen.add(own_id) is not None:
                clashing.add(own_id)
            if own_id.startswith(prefixes):
                prefixed.add(own_id)
    # An id that already looks like a prefixed one must make way for it too.
    for own_id in sorted(prefixed, key=len):
        if any(own_id.startswith(prefix) and own_id.removeprefix(prefix) in clashing for prefix in prefixes):
            clashing.add(own_id)
    return clashing
