"""From what the user named to rows. A new format is one more entry in `_READERS`."""

import os
import shutil
import stat
import tempfile
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from typing import cast

from assay.domain.text import printable
from assay.errors import InputError
from assay.readers.bfcl import answers_beside, joined_rows, rows_without_answers
from assay.readers.folders import files_in, is_data, theme_of
from assay.readers.frames import frame_kind, frame_rows
from assay.readers.gzipped import unpack, unzipped_name
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.logs.finding import logs_in
from assay.readers.rows import Folder, Row
from assay.readers.tables import ITEM_HEADER, Header

_LFS_POINTER = b"version https://git-lfs"
# By name, so that each loads its libraries only when needed. It takes a path, that path as shown, and a `Header`.
_READERS = {
    ".csv": "delimited:delimited_rows",
    ".tsv": "delimited:delimited_rows",
    ".xlsx": "workbook.sheets:workbook_rows",
    ".xlsm": "workbook.sheets:workbook_rows",
    ".jsonl": "jsonl:jsonl_rows",
    ".ndjson": "jsonl:jsonl_rows",
    ".json": "nested:json_rows",
    ".yaml": "nested:yaml_rows",
    ".yml": "nested:yaml_rows",
    ".parquet": "parquet:parquet_rows",
}


@dataclass(frozen=True)
class Origin:
    """A file, a DataFrame or a Dataset, or all the dicts given in Python."""

    # Unique among the origins read together, wherever they are read from.
    name: str
    # As the user typed it.
    shown: str
    default_theme: str
    rows: Callable[[], Iterator[Row]]


Source = str | os.PathLike[str] | Mapping[str, object] | Origin


class _File:
    def __init__(self, path: Path, folder: Path | None = None) -> None:
        """`folder` is the one that was named, if the file was not."""
        self.path, self.shown = path, shown_path(path)
        self.folder, self.theme = folder or path.parent, theme_of(path, folder is not None)

    def rows(self, header: Header) -> Iterator[Row]:
        folder = Folder(self.path.parent, self.folder)
        # `_replace` would take three times as long.
        rows = (Row._make((*row[:-1], folder)) for row in self._own_rows(header))
        if not self._answers:
            return rows_without_answers(rows)
        return joined_rows(rows, self._answers._own_rows(header, answers=True))

    @cached_property
    def _answers(self) -> "_File | None":
        return _File(path) if (path := answers_beside(self.path)) else None

    def _own_rows(self, header: Header, *, answers: bool = False) -> Iterator[Row]:
        try:
            with self.path.open("rb") as file:
                if (start := file.read(len(_LFS_POINTER))) == _LFS_POINTER:
                    raise InputError(f"{self.shown}: this is a Git LFS pointer, not the data. Run `git lfs pull`.")
            # As a document, a single line of BFCL's answers would pass for a list of rows under "ground_truth".
            ending = ".jsonl" if answers and start.startswith(b'{"') else self._unpacked.suffix.lower()
            reader = resolve_name(f"assay.readers.{_READERS[ending]}")
            yield from reader(self._unpacked, self.shown, header)
        except OSError as error:
            raise _unreadable(self.path, error) from None

    @cached_property
    def _unpacked(self) -> Path:
        """A .gz file is unpacked once into a temporary one, since the readers go through a file several times."""
        if (name := unzipped_name(self.path)) == self.path:
            return name
        target = Path(tempfile.mkdtemp(prefix="assay-"), name.name)
        weakref.finalize(self, shutil.rmtree, target.parent, ignore_errors=True)
        unpack(self.path, self.shown, target)
        return target


def as_list(sources: Source | Iterable[Source]) -> list[Source]:
    is_one = frame_kind(sources) or isinstance(sources, str | os.PathLike | Mapping | Origin)
    return [cast(Source, sources)] if is_one else list(cast(Iterable[Source], sources))


def origins_of(sources: Iterable[Source], header: Header = ITEM_HEADER, hints: Hints = NO_HINTS) -> list[Origin]:
    """Checks every file before any is read."""
    hints = hints.noticing_once()
    header = header._replace(hints=hints, test=partial(hints.is_header, header.test))
    if not (listed := as_list(sources)):
        raise InputError("Nothing to read. Give at least one file or row.")
    listed = list(_with_frames_read(listed, header))
    for number, source in enumerate(listed, 1):
        if not isinstance(source, str | os.PathLike | Mapping | Origin):
            raise InputError(
                f"row {number}: got {type(source).__name__}. Give a file's path, a dict or a pandas DataFrame."
            )
    found = [[] if isinstance(source, Mapping | Origin) else _files_of(Path(source), hints) for source in listed]
    every = [file for files in found for file in files]
    _check_files([file.path for file in every])
    names = iter(_distinct_names(every))
    given = [source for source in listed if isinstance(source, Mapping)]
    origins = []
    for source, files in zip(listed, found, strict=True):
        origins += [Origin(next(names), one.shown, printable(one.theme), partial(one.rows, header)) for one in files]
        if isinstance(source, Origin):
            origins.append(source)
        elif given and not files:
            origins.append(Origin("rows", "the rows given", "default", partial(_given_rows, given)))
            given = []
    return origins


def _with_frames_read(sources: list[Source], header: Header) -> Iterator[Source]:
    """The first is named as dicts are, so that the same rows are the same items in either form."""
    number = int(any(isinstance(source, Mapping) for source in sources))
    for source in sources:
        if kind := frame_kind(source):
            number += 1
            name, shown = ("rows", f"the {kind}") if number == 1 else (f"rows-{number}", f"{kind} {number}")
            if not (rows := frame_rows(source, shown, header)):
                raise InputError(f"{shown}: it has no rows. Check how it was filtered.")
            source = Origin(name, shown, "default", rows.__iter__)
        yield source


def _files_of(path: Path, hints: Hints) -> list[_File]:
    if not os.path.isdir(path):  # noqa: PTH112 (this one never raises)
        return [_File(path)]
    try:
        return [_File(file, path) for file in files_in(path, _READERS, hints.on_notice)]
    except OSError as error:
        raise _unreadable(Path(error.filename or path), error) from None


def is_data_file(path: Path) -> bool:
    return is_data(path, _READERS)


def shown_path(path: Path) -> str:
    return printable(str(path))


def _check_files(paths: list[Path]) -> None:
    seen: dict[tuple[int, int], Path] = {}
    for path in paths:
        shown = shown_path(path)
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
            raise InputError(f"{shown}: the file is given twice, first as {shown_path(seen[identity])}. Name it once.")
        seen[identity] = path


def _distinct_names(files: list[_File]) -> list[str]:
    """Each file's path within the folder that was named, with as many more folders as tell it from the others."""
    names = [file.path.relative_to(file.folder).parts for file in files]
    # A link keeps its own name: download caches point readable names at hashes.
    wholes = [(*file.folder.resolve().parts, *name) for file, name in zip(files, names, strict=True)]
    while True:
        counts = Counter(names)
        longer = [
            whole[-len(name) - 1 :] if counts[name] > 1 else name for name, whole in zip(names, wholes, strict=True)
        ]
        if longer == names:
            return [printable(Path(*name).as_posix()) for name in names]
        names = longer


def _given_rows(rows: list[Mapping[str, object]]) -> Iterator[Row]:
    return (Row(f"row {number}", values) for number, values in enumerate(rows, 1))


def _unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"{shown_path(path)}: cannot read it ({error.strerror}). Check the path and its permissions.")
