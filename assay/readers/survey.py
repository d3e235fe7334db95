"""Where a JSON or YAML document keeps its rows, and which theme each group of them stands for."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from os.path import commonprefix

from assay.domain.json_values import RowError
from assay.domain.limits import COLUMNS, GROUPS, NESTING
from assay.domain.text import folded, quoted
from assay.errors import InputError
from assay.readers.cursors import TOO_DEEP, Cursor, Kind
from assay.readers.folders import SPLITS
from assay.readers.names import ITEM_COLUMNS
from assay.readers.tables import Header

Keys = tuple[str, ...]

# Rows under two such keys are not two themes: one lot is likely to be worked examples.
_NOT_THEMES = SPLITS | {"data", "items", "questions", "rows", "records", "samples", "examples", "example", "demos"}
_NOT_THEMES |= {"fewshot", "fewshots", "fewshotexamples", "shots", "defaults", "题目", "试题", "示例", "例题"}
_ROWS_TRIED = 20


@dataclass
class Survey:
    """Each group is a list of rows or an object of rows by id."""

    cursor: Cursor
    shown: str
    expected: Header
    groups: list[Keys] = field(default_factory=list)
    # Lists of objects in which no row was recognised.
    unknown: list[Keys] = field(default_factory=list)
    # What objects say beside their rows.
    themes: dict[Keys, str] = field(default_factory=dict)
    beside: list[Keys] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._is_row = lru_cache(64)(self.expected.test)

    def chosen(self) -> dict[Keys, str] | None:
        """Consumes the object ahead. Gives the theme of each group to read, or None if it is one row."""
        line, wanted = self.cursor.line(), self.expected.hints.rows_key
        if self._walk(()) and not wanted:
            if not self.groups:
                return None
            raise self._unsettled(line, f"this is a row, but it also holds rows under {_listed(self.groups)}")
        if wanted:
            groups = _under(wanted, self.groups) or _under(wanted, self.unknown)
            if not groups:
                others = f", only under {_listed(self.groups)}" if self.groups else ""
                raise self._unsettled(line, f"there are no rows under {quoted(wanted)}{others}")
        elif not (groups := self.groups or self.unknown):
            return None
        shared = len(commonprefix(groups))  # noqa: RUF071
        # Keys that all groups end in, as in chemistry.questions and physics.questions, tell nothing apart either.
        ending = len(commonprefix([keys[shared:][::-1] for keys in groups]))  # noqa: RUF071
        parts = {keys: keys[shared : len(keys) - ending] for keys in groups}
        unclear = any(not part or _NOT_THEMES.intersection(map(folded, part)) for part in parts.values())
        if len(groups) > 1 and (unclear or not (self.groups or wanted)):
            raise self._unsettled(line, f"there are rows under {_listed(groups)}, which do not look like themes")
        left = [keys for keys in (*self.groups, *self.unknown, *self.beside) if keys not in parts]
        if left and not wanted:
            self.expected.hints.on_notice(f"{self.shown}: left out {_listed(left)}, as no rows are there.")
        return {keys: self.themes.get(keys[:-1], "") if not part else "/".join(part) for keys, part in parts.items()}

    def _walk(self, keys: Keys) -> bool:
        """Consumes an object, noting the groups in it. Gives whether it is a row."""
        if len(keys) >= NESTING:
            raise InputError(f"{self.shown}, line {self.cursor.line()}: {TOO_DEEP}")
        marks = len(self.groups), len(self.unknown), len(self.beside)
        plain: list[str] = []
        theme, rows = "", 0
        for key in self.cursor.members():
            kind, before = self.cursor.kind(), len(self.groups)
            if rows > _ROWS_TRIED and kind is Kind.OBJECT:
                self._value()
                continue
            if kind is Kind.OBJECT:
                rows += self._walk((*keys, key))
            elif kind is Kind.LIST:
                self._list((*keys, key))
            elif type(value := self._value()) is str and folded(key) in ITEM_COLUMNS["theme"].split():
                theme = theme or value
            if len(self.groups) == before and len(plain) < COLUMNS:
                plain.append(key)
        if self._is_row(tuple(plain)):
            if keys:
                del self.groups[marks[0] :], self.unknown[marks[1] :], self.beside[marks[2] :]
            return True
        if rows:
            self.groups.append(keys)
        elif len(self.groups) > marks[0] and len(self.beside) < GROUPS:
            self.beside += [(*keys, key) for key in plain if folded(key) not in ITEM_COLUMNS["theme"].split()]
            self.themes[keys] = theme
        if len(self.groups) + len(self.unknown) > GROUPS:
            raise InputError(f"{self.shown}: the file has over {GROUPS:,} lists of rows. Put the rows in one list.")
        return False

    def _list(self, keys: Keys) -> None:
        objects = known = False
        for _ in self.cursor.elements():
            if isinstance(value := self._value(), dict) and not known:
                # A row that lacks its answer is a row with a fault, and its list must not be passed over.
                objects, known = True, self._is_row((*value, "answer"))
        if objects:
            (self.groups if known else self.unknown).append(keys)

    def _value(self) -> object:
        # The reading proper reports a row's fault.
        with suppress(RowError):
            return self.cursor.value()
        return {"question": "", "answer": "", "id": "", "label": ""}

    def _unsettled(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.shown}, line {line}: {cause}. Say which to read with --rows-key.")


def _under(wanted: str, groups: list[Keys]) -> list[Keys]:
    return [keys for keys in groups if f".{wanted}." in f".{'.'.join(keys)}."]


def _listed(groups: Iterable[Keys]) -> str:
    names = list(dict.fromkeys(quoted(".".join(keys)) if keys else "the top level" for keys in groups))
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
