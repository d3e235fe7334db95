"""Which theme each passage belongs to, and how many items of each type a theme should get."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path, PurePath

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


def by_theme(
    passages: Iterable[Passage], paths: Sequence[str | os.PathLike[str]], theme: str, theme_from: str
) -> dict[str, list[Passage]]:
    if theme_from not in ("name", "folder"):
        raise InputError(f"--theme-from cannot be {quoted(theme_from)}. Give name or folder.")
    themes: dict[str, list[Passage]] = {}
    named: dict[str, str] = {}
    files = _files(paths) if theme_from == "folder" else []
    for passage in passages:
        if (document := passage.document) not in named:
            name = theme or (_folder_of(document, files) if files else PurePath(document).stem)
            try:
                named[document] = name_of(name, "theme")
            except RowError as error:
                raise InputError(f"{document}: {error} Give another with --theme.") from None
        themes.setdefault(named[document], []).append(passage)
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


def _files(paths: Sequence[str | os.PathLike[str]]) -> list[Path]:
    given = [Path(os.path.normpath(Path(path).expanduser().absolute())) for path in paths]
    return [file for path in given for file in (sorted(path.rglob("*")) if path.is_dir() else [path])]


def _folder_of(document: str, files: Sequence[Path]) -> str:
    parts = PurePath(document).parts
    return next((file for file in files if file.parts[-len(parts) :] == parts), Path(document)).parent.name
