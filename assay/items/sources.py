"""From what the user named to rows. A new format is one more entry in `_READERS`."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from assay.errors import InputError
from assay.items.delimited import ITEM_HEADER, Header, delimited_rows
from assay.items.hints import NO_HINTS, Hints
from assay.items.jsonl import jsonl_rows
from assay.items.rows import Row
from assay.items.values import printable

Source = str | os.PathLike[str] | Mapping[str, object]


def _json_rows(path: Path, shown: str, _: Header) -> Iterator[Row]:
    return jsonl_rows(path, shown)


_READERS: dict[str, Callable[[Path, str, Header], Iterator[Row]]] = {
    ".csv": delimited_rows,
    ".tsv": delimited_rows,
    ".jsonl": _json_rows,
    ".ndjson": _json_rows,
}


@dataclass(frozen=True)
class Origin:
    """A file, or all the rows given in Python."""

    # Unique among the origins read together, wherever they are read from.
    name: str
    # As the user typed it.
    shown: str
    default_theme: str
    rows: Callable[[], Iterator[Row]]


def origins_of(sources: Iterable[Source], header: Header = ITEM_HEADER, hints: Hints = NO_HINTS) -> list[Origin]:
    """Checks every file before any is read."""
    hints = hints.noticing_once()
    header = header._replace(hints=hints, test=partial(hints.is_header, header.test))
    listed = [sources] if isinstance(sources, str | os.PathLike | Mapping) else list(sources)
    if not listed:
        raise InputError("Nothing to read. Give at least one file or row.")
    for number, source in enumerate(listed, 1):
        if not isinstance(source, str | os.PathLike | Mapping):
            raise InputError(f"row {number}: got {type(source).__name__}. Give a file's path or a dict.")
    paths = [Path(source) for source in listed if not isinstance(source, Mapping)]
    _check_files(paths)
    names = iter(_distinct_names(paths))
    given = [source for source in listed if isinstance(source, Mapping)]
    origins = []
    for source in listed:
        if not isinstance(source, Mapping):
            path = Path(source)
            rows = partial(_file_rows, path, header)
            origins.append(Origin(next(names), _shown(path), printable(path.stem), rows))
        elif given:
            origins.append(Origin("rows", "the rows given", "default", partial(_given_rows, given)))
            given = []
    return origins


def _shown(path: Path) -> str:
    return printable(str(path))


def _check_files(paths: list[Path]) -> None:
    seen: dict[tuple[int, int], Path] = {}
    for path in paths:
        shown = _shown(path)
        try:
            status = path.stat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            raise InputError(f"{shown}: there is no such file. Check the path.") from None
        except OSError as error:
            raise _unreadable(path, error) from None
        if stat.S_ISDIR(status.st_mode):
            raise InputError(f"{shown}: this is a folder. Name the files in it, as in {shown}/*.csv.")
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{shown}: this is a pipe or a device. Save its content to a file first.")
        if path.suffix.lower() not in _READERS:
            raise InputError(
                f"{shown}: unknown format. Save it as CSV, TSV or JSON Lines, "
                f"with a name that ends in one of {', '.join(_READERS)}."
            )
        identity = (status.st_dev, status.st_ino)
        if identity in seen:
            raise InputError(f"{shown}: the file is given twice, first as {_shown(seen[identity])}. Name it once.")
        seen[identity] = path


def _distinct_names(paths: list[Path]) -> list[str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    # A link keeps its own name: download caches point readable names at hashes.
    wholes = [(*path.parent.resolve().parts, path.name) for path in paths]
    names = []
    for whole in wholes:
        rivals = [other for other in wholes if other[-1] == whole[-1] and other != whole]
        depth = 1
        while any(other[-depth:] == whole[-depth:] for other in rivals):
            depth += 1
        names.append(printable(Path(*whole[-depth:]).as_posix()))
    return names


def _file_rows(path: Path, header: Header) -> Iterator[Row]:
    try:
        yield from _READERS[path.suffix.lower()](path, _shown(path), header)
    except OSError as error:
        raise _unreadable(path, error) from None
    except UnicodeError:
        raise InputError(f"{_shown(path)}: the file changed while it was read. Try again.") from None


def _given_rows(rows: list[Mapping[str, object]]) -> Iterator[Row]:
    return (Row(f"row {number}", values) for number, values in enumerate(rows, 1))


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{_shown(path)}: cannot read it ({error.strerror}). Check the path and its permissions.")
