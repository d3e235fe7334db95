"""From what the user named to rows. A new format is one more entry in `_READERS`."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from assay.domain.text import printable
from assay.errors import InputError
from assay.readers.bfcl import answers_beside, joined_rows
from assay.readers.delimited import delimited_rows
from assay.readers.folders import files_in, theme_of
from assay.readers.gzipped import Unpacked, unzipped_name
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.jsonl import jsonl_rows
from assay.readers.logs.finding import logs_in
from assay.readers.nested import json_rows, yaml_rows
from assay.readers.rows import Row
from assay.readers.tables import ITEM_HEADER, Header

Source = str | os.PathLike[str] | Mapping[str, object]

_LFS_POINTER = b"version https://git-lfs"


def _parquet_rows(path: Path, shown: str, _: Header) -> Iterator[Row]:
    from assay.readers.parquet import parquet_rows

    return parquet_rows(path, shown)


def _workbook_rows(path: Path, shown: str, header: Header) -> Iterator[Row]:
    from assay.readers.workbook import workbook_rows

    return workbook_rows(path, shown, header)


_READERS: dict[str, Callable[[Path, str, Header], Iterator[Row]]] = {
    ".csv": delimited_rows,
    ".tsv": delimited_rows,
    ".xlsx": _workbook_rows,
    ".xlsm": _workbook_rows,
    ".jsonl": jsonl_rows,
    ".ndjson": jsonl_rows,
    ".json": json_rows,
    ".yaml": yaml_rows,
    ".yml": yaml_rows,
    ".parquet": _parquet_rows,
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


class _File(NamedTuple):
    # The folder that was named, or else the file's own.
    folder: Path
    within: Path
    theme: str

    @property
    def path(self) -> Path:
        return self.folder / self.within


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
    found = [[] if isinstance(source, Mapping) else _files_of(Path(source), hints) for source in listed]
    every = [file for files in found for file in files]
    _check_files([file.path for file in every])
    names = iter(_distinct_names(every))
    given = [source for source in listed if isinstance(source, Mapping)]
    origins = []
    for files in found:
        for file in files:
            rows = _rows_of(file.path, header)
            origins.append(Origin(next(names), _shown(file.path), printable(file.theme), rows))
        if given and not files:
            origins.append(Origin("rows", "the rows given", "default", partial(_given_rows, given)))
            given = []
    return origins


def _files_of(path: Path, hints: Hints) -> list[_File]:
    if not os.path.isdir(path):  # noqa: PTH112 (this one never raises)
        return [_File(path.parent, Path(path.name), theme_of(path, False))]
    try:
        inside = files_in(path, _READERS, hints.on_notice)
    except OSError as error:
        raise _unreadable(Path(error.filename or path), error) from None
    return [_File(path, file.relative_to(path), theme_of(file, True)) for file in inside]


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
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{shown}: this is a pipe or a device. Save its content to a file first.")
        if logs_in(path)[0]:
            raise InputError(f"{shown}: this is an evaluation tool's log. Import its replies with `assay judge`.")
        ending = unzipped_name(path).suffix.lower()
        if ending in (".xls", ".xlsb", ".ods", ".et", ".numbers"):
            raise InputError(f"{shown}: {ending} workbooks are not read. Open it and save it as .xlsx.")
        if ending not in _READERS:
            raise InputError(
                f"{shown}: unknown format. Save it as one of {', '.join(_READERS)}, with a name that ends so."
            )
        identity = (status.st_dev, status.st_ino)
        if identity in seen:
            raise InputError(f"{shown}: the file is given twice, first as {_shown(seen[identity])}. Name it once.")
        seen[identity] = path


def _distinct_names(files: list[_File]) -> list[str]:
    """Each file's path within the folder that was named, with as many more folders as tell it from the others."""
    # A link keeps its own name: download caches point readable names at hashes.
    wholes = [(*file.folder.resolve().parts, *file.within.parts) for file in files]
    names = [file.within.parts for file in files]
    while True:
        counts = Counter(names)
        longer = [
            whole[-len(name) - 1 :] if counts[name] > 1 else name for name, whole in zip(names, wholes, strict=True)
        ]
        if longer == names:
            return [printable(Path(*name).as_posix()) for name in names]
        names = longer


def _rows_of(path: Path, header: Header) -> Callable[[], Iterator[Row]]:
    rows = partial(_file_rows, path, Unpacked(path, _shown(path)), header)
    if answers := answers_beside(path):
        answer_rows = partial(_file_rows, answers, Unpacked(answers, _shown(answers)), header)
        return lambda: joined_rows(rows(), answer_rows())
    return rows


def _file_rows(path: Path, unpacked: Unpacked, header: Header) -> Iterator[Row]:
    try:
        with path.open("rb") as file:
            if file.read(len(_LFS_POINTER)) == _LFS_POINTER:
                raise InputError(f"{_shown(path)}: this is a Git LFS pointer, not the data. Run `git lfs pull`.")
        yield from _READERS[unpacked.path.suffix.lower()](unpacked.path, _shown(path), header)
    except OSError as error:
        raise _unreadable(path, error) from None


def _given_rows(rows: list[Mapping[str, object]]) -> Iterator[Row]:
    return (Row(f"row {number}", values) for number, values in enumerate(rows, 1))


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{_shown(path)}: cannot read it ({error.strerror}). Check the path and its permissions.")
