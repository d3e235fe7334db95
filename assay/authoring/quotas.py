"""Which theme each passage belongs to, and how many items of each type a theme should get."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import PurePath

from assay.authoring.documents import Passage
from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.domain.vocabulary import OBJECTIVE_TYPES, ItemType
from assay.errors import InputError
from assay.readers.values import name_of

TYPES = (*OBJECTIVE_TYPES, ItemType.SHORT_ANSWER)
DEFAULT_TARGET = 10

Cell = tuple[str, ItemType]
"""A theme and a type."""


def by_theme(passages: Iterable[Passage], theme: str, theme_from: str) -> dict[str, list[Passage]]:
    if theme_from not in ("name", "folder"):
        raise InputError(f"--theme-from cannot be {quoted(theme_from)}. Give name or folder.")
    themes: dict[str, list[Passage]] = {}
    for (document, folder), among in groupby(passages, lambda passage: (passage.document, passage.folder)):
        try:
            name = name_of(theme or (folder if theme_from == "folder" else PurePath(document).stem), "theme")
        except RowError as error:
            raise InputError(f"{document}: {error} Give another with --theme.") from None
        themes.setdefault(name, []).extend(among)
    return dict(sorted(themes.items()))


def targets_for(themes: Iterable[str], given: int | Mapping[str, int]) -> dict[Cell, int]:
    """`given` is by `THEME:TYPE`, `THEME`, `TYPE` or `""`, and the first of these that is there holds."""
    targets = {"": given} if isinstance(given, int) else given
    keys = {(theme, kind): (f"{theme}:{kind}", theme, kind.value, "") for theme in themes for kind in TYPES}
    known = {key for cell in keys.values() for key in cell}
    for key, count in targets.items():
        if key not in known:
            names = ", ".join(dict.fromkeys(theme for theme, _ in keys))
            raise InputError(
                f"--target: {quoted(key)} is no theme or type. Use a type ({', '.join(TYPES)}), "
                f"a theme ({names}), or THEME:TYPE."
            )
        if not isinstance(count, int) or count < 0:
            raise InputError(f"--target cannot be {count}. Give a whole number, 0 or more.")
    return {
        cell: next((targets[key] for key in order if key in targets), DEFAULT_TARGET) for cell, order in keys.items()
    }
