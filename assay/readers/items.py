"""Items from several sources, each with an id and a key of its own."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted, theme_key
from assay.domain.vocabulary import UnknownColumns
from assay.errors import InputError
from assay.readers.build import build_item, read_answer
from assay.readers.column_use import AmbiguousColumnsError, Columns, ColumnUse
from assay.readers.draft import Draft, draft_of
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.keys import Conventions, Key
from assay.readers.ledger import Ledger
from assay.readers.rows import Row
from assay.readers.sources import Origin, Source, origins_of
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
        if isinstance(result, Item):
            yield result
        elif isinstance(result, AmbiguousColumnsError) and not to_ask:
            hints.on_notice(str(result))
        else:
            raise result


def readings_of(
    sources: Iterable[Source], hints: Hints = NO_HINTS, on_columns: OnColumns = lambda *_: None
) -> Iterator[Reading]:
    """Goes on past a bad row, and past a broken file to the next. It raises only if a source cannot be opened."""
    hints = hints.noticing_once()
    origins = origins_of(sources, hints=hints)
    clashing = _clashing_ids(origins, hints) if len(origins) > 1 else None
    themes = Ledger()
    for origin in origins:
        try:
            file = ItemFile(origin, hints, themes)
            yield from _readings(file, clashing)
            if (columns := file.use.columns()).seen:
                on_columns(origin.shown, columns)
            yield from (Reading(origin.shown, origin.shown, fault) for fault in file.use.faults())
        except InputError as error:
            yield Reading(origin.shown, origin.shown, error)


class ItemFile:
    """Builds the items of one file, and reads ahead in it where a row does not speak for itself."""

    def __init__(self, origin: Origin, hints: Hints, themes: Ledger, *, replies: bool = False) -> None:
        self.origin, self.hints, self._replies = origin, hints, replies
        # Of themes that differ only in case or width, the first one met stands for all.
        self._spelling = lru_cache(1024)(lambda theme: themes.add(theme_key(theme), theme) or theme)
        if hints.unknown_columns == UnknownColumns.PASSAGE:
            # It stands for a --column for each such column, and only the whole file shows which they are.
            use = ColumnUse(origin.shown, hints, replies=replies)
            for draft in self._answered():
                with suppress(RowError):
                    use.add(draft)
            self.hints = use.with_passages()
        self.use = ColumnUse(origin.shown, self.hints, replies=replies)
        self.conventions = Conventions(self.hints, self._keys)

    def item_of(self, draft: Draft) -> Item:
        return build_item(draft, draft.row.theme or self.origin.default_theme, self.conventions)

    def accept(self, item: Item, draft: Draft) -> None:
        """For a row that has passed every check."""
        self.use.add(draft)
        item.theme = self._spelling(item.theme)

    @cached_property
    def has_questions(self) -> bool:
        return any(draft is None or "question" in draft.cells for draft in _drafts_ahead(self.origin, self.hints))

    @cached_property
    def has_answers(self) -> bool:
        return any(draft is None or not draft.lacks_answer for draft in _drafts_ahead(self.origin, self.hints))

    def _answered(self) -> Iterator[Draft]:
        for draft in filter(None, _drafts_ahead(self.origin, self.hints, self._replies)):
            try:
                read_answer(draft, self.hints)
            except RowError:
                continue
            yield draft

    def _keys(self) -> Iterator[Key]:
        for draft in self._answered():
            with suppress(RowError):
                theme = name_of(draft.cells.get("theme", draft.row.theme or self.origin.default_theme), "theme")
                for answer in () if draft.lettered else draft.answers[0]:
                    yield Key(draft.row.place, theme, answer, draft.options)


def _drafts_ahead(origin: Origin, hints: Hints, replies: bool = False) -> Iterator[Draft | None]:
    """None for a row that cannot be read. The reading proper meets the same faults, and reports each in its turn."""
    with suppress(InputError):
        for row in origin.rows():
            try:
                yield draft_of(row, replies=replies, hints=hints)
            except RowError:
                yield None


def _readings(file: ItemFile, clashing: Ledger | None) -> Iterator[Reading]:
    origin, hints = file.origin, file.hints
    seen = Ledger()
    number = 0
    for number, row in enumerate(origin.rows(), 1):
        try:
            draft = draft_of(row, hints=hints)
            own_id = _own_id(draft, number)
            if number == 1:
                _notice_columns(origin, row, hints)
            if (first := seen.add(own_id, row.place)) is not None:
                raise RowError(f"the id {quoted(own_id)} is already used at {first}. Give each item an id of its own.")
            if "passage" in draft.cells:
                hints.on_notice(f"{origin.shown}: the model is shown each passage, above its question.")
            if "question" not in draft.cells and not file.has_questions:
                raise _lacking(row, "questions", "Name their column with --column NAME=question.")
            if draft.lacks_answer and not file.has_answers:
                raise _lacking(row, "answers", _NO_ANSWERS)
            item = file.item_of(draft)
            file.accept(item, draft)
        except RowError as error:
            yield Reading(origin.shown, row.place, error.at(row.place))
            continue
        item.key = key = f"{origin.name}:{own_id}"
        item.id = key if clashing and own_id in clashing else own_id
        yield Reading(origin.shown, row.place, item)
    if not number:
        raise InputError(f"{origin.shown}: the file has no items. Add some, or leave the file out.")


def _own_id(draft: Draft, number: int) -> str:
    return name_of(draft.cells["id"], "id") if "id" in draft.cells else str(number)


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
        for number, draft in enumerate(_drafts_ahead(origin, hints), 1):
            try:
                own_id = "" if draft is None else _own_id(draft, number)
            except RowError:
                continue
            if seen.add(own_id) is not None:
                clashing.add(own_id)
            if own_id.startswith(prefixes):
                prefixed.add(own_id)
    # An id that already looks like a prefixed one must make way for it too.
    for own_id in sorted(prefixed, key=len):
        if any(own_id.startswith(prefix) and own_id.removeprefix(prefix) in clashing for prefix in prefixes):
            clashing.add(own_id)
    return clashing
