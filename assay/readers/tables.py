"""What all tables share, whether text or a workbook's sheet: a title, a header, blank rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from string import ascii_uppercase
from typing import NamedTuple

from assay.domain.column_names import FIELD_OF, column_word
from assay.domain.limits import COLUMNS, TITLE_LINES
from assay.domain.text import folded, quoted
from assay.errors import InputError
from assay.readers.columns import is_header
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.rows import Embedded, Flag, Row

_KEY = re.compile(r"[a-z](?:[,、]?[a-z])*")
_CODE = re.compile(r"[\w./#-]*", re.ASCII)
_TOTAL = re.compile(r"(?:合计|总计|小计|总分|满分|(?:sub|grand)?total(?:marks|points|score)?|[/():]){1,6}")
NO_QUESTION = (
    "the picture here belongs to no question. Move it into its question's row, or give --read-flagged to leave it out."
)


class Header(NamedTuple):
    """How to tell a table's header from a title above it, and what to say of a table without one."""

    test: Callable[[Iterable[str]], bool]
    names: str
    example: str
    # A table of question, options and letter may do without a header, as MMLU's do.
    optional: bool = False
    hints: Hints = NO_HINTS


ITEM_HEADER = Header(is_header, "the question and the answer", '"question,A,B,C,D,answer" or "题目,答案"', True)


class Record(NamedTuple):
    """A table's row, numbered as a spreadsheet numbers it, with its cells trimmed."""

    number: int
    cells: list[str]
    # Pairs of a cell's index and what is doubtful about it.
    flags: tuple[tuple[int, Flag], ...] = ()
    fault: str = ""
    pictures: tuple[tuple[int, Embedded], ...] = ()


class NoHeaderError(InputError):
    """Apart from other faults, since a workbook may hold a sheet of notes beside its tables."""


def table_rows(records: Iterable[Record], where: str, expected: Header, *, delimiter: str = "") -> Iterator[Row]:
    """`where` names the file or sheet. A `delimiter` can fall within a cell, so with one every row must be as wide."""
    filled = (record for record in records if any(record.cells) or record.flags or record.fault or record.pictures)
    if not (head := list(islice(filled, TITLE_LINES + 1))):
        return
    top = [record.cells for record in head]
    if is_headerless(top, expected):
        header, names = None, ["question", *ascii_uppercase[: len(_used(top[0])) - 2], "answer"]
    elif (above := header_index(top, expected)) is not None:
        header, names = top[above], column_names(top[above], f"{where}, row {head[above].number}")
        del head[: above + 1]
    else:
        raise no_header(where, (delimiter or ",").join(_used(top[0])), expected)
    meanings = (expected.hints.meaning_of(name) or FIELD_OF.get(column_word(name)) for name in names)
    points = {n for n, meaning in enumerate(meanings) if meaning == "points"}
    for number, cells, flags, fault, pictures in chain(head, filled):
        # Joining files repeats the header.
        if cells == header and not pictures:
            continue
        place = f"{where}, row {number}"
        if points and not pictures and _is_total(cells, points):
            expected.hints.on_notice(f"{place}: skipped, since it only adds up the points.")
            continue
        columns = names
        if len(cells) != len(names) and not fault:
            if delimiter and (header or len(_used(cells)) != len(names)):
                fault = _misfit(cells, len(names), delimiter, "header" if header else "first row")
            elif not header and len(_used(cells)) > len(names):
                fault = f"the row is wider than the first. Add a header, such as {expected.example}."
            elif header and _used(cells) == _used(header):
                continue
            else:
                cells = _used(cells)
                columns = names + [f"column {n + 1}" for n in range(len(names), len(cells))]
                cells += [""] * (len(columns) - len(cells))
        if pictures and not any(cells) and not fault:
            if expected.hints.read_flagged:
                continue
            fault = NO_QUESTION
        if fault:
            yield Row(place, {}, True, fault=fault)
        elif pictures:
            width = max(len(columns), *(n + 1 for n, _ in (*pictures, *flags)))
            columns = columns + [f"column {n + 1}" for n in range(len(columns), width)]
            named, held = tuple((columns[n], flag) for n, flag in flags), tuple((columns[n], p) for n, p in pictures)
            yield Row(place, dict(zip_longest(columns, cells, fillvalue="")), True, flags=named, pictures=held)
        else:
            named = tuple((columns[n] if n < len(columns) else f"column {n + 1}", flag) for n, flag in flags)
            yield Row(place, dict(zip(columns, cells, strict=True)), True, "", "", named)


def header_index(top: Sequence[list[str]], expected: Header) -> int | None:
    """Which of a table's first rows is its header."""
    keyed = _mostly_keyed(top)
    # Among rows that end in a letter, one whose options are "input" and "output" is no header.
    return next((n for n, cells in enumerate(top) if expected.test(cells) and not (keyed and _is_data(cells))), None)


def is_headerless(top: Sequence[list[str]], expected: Header) -> bool:
    """Whether a table's first rows, from the very first, each hold a question, its options and a letter."""
    rows = [cells for cells in map(_used, top) if cells]
    if not (expected.optional and _mostly_keyed(rows) and _is_keyed(rows[0])):
        return False
    if header_index(rows, expected) is not None:
        return False
    rows = [cells for cells in rows if len(cells) == len(rows[0])]
    # An id or a theme in front would be asked as the question, with every option one letter off.
    firsts = [cells[0] for cells in rows]
    if 2 * sum(bool(_CODE.fullmatch(first)) for first in firsts) > len(rows) or 2 * len(set(firsts)) < len(rows):
        return False
    first, second, *others = (sum(len(cells[n]) for cells in rows) for n in range(len(rows[0]) - 1))
    return not (second > 1.5 * first and second > 2 * max(others))


def no_header(where: str, first: str, expected: Header) -> InputError:
    return NoHeaderError(
        f"{where}: found no header that names {expected.names}; it begins {quoted(first)}. "
        f"Start it with a row such as {expected.example}"
        + (", or say which column is which with --column." if expected.optional else ".")
    )


def _used(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def _is_total(cells: list[str], points: set[int]) -> bool:
    """Beside its points it has one word, which merged cells may repeat."""
    texts = {cell for n, cell in enumerate(cells) if cell and n not in points}
    return len(texts) == 1 and bool(_TOTAL.fullmatch(folded(texts.pop())))


def _is_keyed(cells: list[str]) -> bool:
    """A question, two or more options, and letters that name some of them."""
    cells = _used(cells)
    if not 4 <= len(cells) <= 28 or not _KEY.fullmatch(key := folded(cells[-1])):
        return False
    letters = [letter for letter in key.upper() if letter.isalpha()]
    return len(set(letters)) == len(letters) and max(letters) <= ascii_uppercase[len(cells) - 3]


def _mostly_keyed(top: Sequence[list[str]]) -> bool:
    return 2 * sum(map(_is_keyed, top)) > sum(map(any, top))


def _is_data(cells: list[str]) -> bool:
    """The header "question,answer,A,B" also ends in a letter, but as the last of a run."""
    return _is_keyed(cells) and "".join(map(folded, _used(cells)[-2:])).upper() not in ascii_uppercase


def _misfit(cells: list[str], width: int, delimiter: str, model: str) -> str:
    if len(cells) == 1 and cells[0].startswith("```"):
        return "this is a Markdown fence, not a row. Remove it."
    way_out = (
        f"Put quotes around any cell that holds {quoted(delimiter)}."
        if len(cells) > width
        else "Add the missing cells, and put quotes around any cell that holds a line break."
    )
    return f"the {model} has {width} cells but this row has {len(cells)}. {way_out}"


def column_names(header: list[str], place: str) -> list[str]:
    if len(header) > COLUMNS:
        raise InputError(f"{place}: the header has over {COLUMNS} columns. Remove those that are not needed.")
    # A first column with no name stays so: it is the index that pandas and R write.
    names = [" ".join(name.splitlines()) or (f"column {n}" if n > 1 else "") for n, name in enumerate(header, 1)]
    for n, name in enumerate(names):
        if name in names[:n]:
            raise InputError(f"{place}: two columns are named {quoted(name)}. Rename one.")
    return names
