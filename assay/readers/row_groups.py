"""Where a JSON or YAML document keeps its rows, and which theme each group of them stands for."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from os.path import commonprefix
from typing import Any, NamedTuple

from assay.domain.column_names import ITEM_COLUMNS
from assay.domain.json_values import TOO_DEEP, RowError
from assay.domain.limits import COLUMNS, NESTING
from assay.domain.text import folded, quoted
from assay.readers.folders import SPLITS
from assay.readers.tables import Header

Keys = tuple[str, ...]

# Rows under two such keys are not two themes: one lot is likely to be worked examples.
_NOT_THEMES = SPLITS | {"data", "items", "questions", "rows", "records", "samples", "examples", "example", "demos"}
_NOT_THEMES |= {"fewshot", "fewshots", "fewshotexamples", "shots", "defaults", "题目", "试题", "示例", "例题"}
_THEME_NAMES = ITEM_COLUMNS["theme"].split()
_CHOOSE = "Say which to read with --rows-key."


class Group(NamedTuple):
    """A list of rows, or an object of rows by id."""

    keys: Keys
    rows: Any
    theme: str = ""


class _Found(NamedTuple):
    groups: list[Group]
    # Lists of objects in which no row was recognised.
    unknown: list[Group]
    # Keys that stand beside rows and hold none.
    beside: list[Keys]
    is_row: bool


class GroupFinder:
    def __init__(self, shown: str, expected: Header) -> None:
        self._shown, self._hints = shown, expected.hints
        self._is_row = lru_cache(64)(expected.test)

    def groups_in(self, document: dict[str, Any]) -> list[Group]:
        """The groups to read, or none if the document is itself one row."""
        found, wanted = self._search(document, ()), self._hints.rows_key
        if wanted:
            groups = _under(wanted, found.groups) or _under(wanted, found.unknown)
            if not groups:
                others = f", only under {_listed(group.keys for group in found.groups)}" if found.groups else ""
                raise RowError(f"there are no rows under {quoted(wanted)}{others}. {_CHOOSE}")
        elif not (groups := found.groups if found.is_row else found.groups or found.unknown):
            return []
        paths = [group.keys for group in groups]
        if found.is_row and not wanted:
            raise RowError(f"this is a row, but it also holds rows under {_listed(paths)}. {_CHOOSE}")
        themes = _distinct_parts(paths)
        unclear = any(not theme or _NOT_THEMES.intersection(map(folded, theme)) for theme in themes)
        if len(groups) > 1 and (unclear or not (found.groups or wanted)):
            raise RowError(f"there are rows under {_listed(paths)}, which do not look like themes. {_CHOOSE}")
        read = set(paths)
        left = [keys for keys in (*(group.keys for group in found.unknown), *found.beside) if keys not in read]
        if left and not wanted:
            self._hints.on_notice(f"{self._shown}: left out {_listed(left)}, as no rows are there.")
        return [group._replace(theme="/".join(part) or group.theme) for group, part in zip(groups, themes, strict=True)]

    def _search(self, parent: dict[str, Any], keys: Keys) -> _Found:
        if len(keys) >= NESTING:
            raise RowError(TOO_DEEP)
        found = _Found([], [], [], False)
        plain: list[str] = []
        holds_rows = False
        for key, value in parent.items():
            before = len(found.groups)
            if isinstance(value, dict):
                inner = self._search(value, (*keys, key))
                holds_rows |= inner.is_row
                if not inner.is_row:
                    found.groups.extend(inner.groups)
                    found.unknown.extend(inner.unknown)
                    found.beside.extend(inner.beside)
            elif isinstance(value, list) and (objects := [row for row in value if isinstance(row, dict)]):
                # A row that lacks its answer is a row with a fault, and its list must not be passed over.
                known = any(self._is_row((*row, "answer")) for row in objects)
                (found.groups if known else found.unknown).append(Group((*keys, key), value))
            if len(found.groups) == before:
                plain.append(key)
        if self._is_row(tuple(islice(plain, COLUMNS))):
            return found._replace(is_row=True)
        if holds_rows:
            found.groups.append(Group(keys, parent))
        # A key that is given twice may hide a whole list of rows.
        elif twice := [value for value in parent.values() if isinstance(value, RowError)]:
            raise RowError(f"in {_listed([keys])}, {twice[0]}")
        elif found.groups:
            named = [key for key in plain if folded(key) in _THEME_NAMES]
            theme = next((parent[key] for key in named if isinstance(parent[key], str)), "")
            found.beside.extend((*keys, key) for key in plain if key not in named)
            found.groups[:] = [one._replace(theme=theme) if one.keys[:-1] == keys else one for one in found.groups]
        return found


def _distinct_parts(paths: list[Keys]) -> list[Keys]:
    """Without the keys that all begin or end with: data.ores.questions and data.tin.questions give ores and tin."""
    start = len(commonprefix(paths))  # noqa: RUF071
    end = len(commonprefix([keys[start:][::-1] for keys in paths]))  # noqa: RUF071
    return [keys[start : len(keys) - end] for keys in paths]


def _under(wanted: str, groups: list[Group]) -> list[Group]:
    return [group for group in groups if f".{wanted}." in f".{'.'.join(group.keys)}."]


def _listed(paths: Iterable[Keys]) -> str:
    names = list(dict.fromkeys(quoted(".".join(keys)) if keys else "the top level" for keys in paths))
    return ", ".join(names[:6]) + (f" and {len(names) - 6:,} more" if len(names) > 6 else "")
