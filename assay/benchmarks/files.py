"""Which files hold a split: in a copy on disk, in an archive, or on the hub."""

import os
import re
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from assay.benchmarks.definition import SUBJECT, Definition, Split
from assay.domain.limits import FOLDER_FILES, MB
from assay.errors import InputError
from assay.readers.bfcl import holds_answers
from assay.readers.folders import theme_of

UNPACKED_BYTES = 2048 * MB


class Found(NamedTuple):
    subjects: dict[str, list[Path]]
    """The one subject is "" where the files' names give none."""
    hub_layout: bool


def subject_in(path: str, patterns: Sequence[str], *, anywhere: bool = False) -> str | None:
    """None if no pattern matches, and "" if one without a subject does."""
    for pattern in patterns:
        text = re.escape(pattern).replace(r"\*", "[^/]*")
        text = text.replace(re.escape(SUBJECT), "(?P<subject>[^/]+)", 1).replace(re.escape(SUBJECT), "(?P=subject)")
        if found := re.search(rf"{'(?:^|/)' if anywhere else '^'}{text}(?:\.gz)?$", path):
            return found.groupdict().get("subject", "")
    return None


def excluded(path: str, split: Split) -> bool:
    subject = subject_in(path, split.files + split.local, anywhere=True)
    unlisted = bool(subject and split.subjects) and subject not in split.subjects
    return unlisted or subject_in(path, split.exclude, anywhere=True) is not None


class Copy:
    """A benchmark's files on disk. Archives are unpacked into a folder that lasts as long as this object."""

    def __init__(self, definition: Definition) -> None:
        self._definition = definition
        self._unpacked: dict[Path, list[Path]] = {}

    def find(self, data: Path, name: str, *, beside: bool = False) -> Found:
        """With `beside`, `data` is another split's file, and this one is looked for near it."""
        split = self._definition.splits[name]
        if not os.path.exists(data):  # noqa: PTH110 (this one never raises)
            raise InputError(f"{data}: there is no such file or folder. Correct --data.")
        if data.is_dir() or _is_zip(data):
            return self.among(_files_under(data) if data.is_dir() else [data], split)
        if beside:
            folder = data.absolute().parent
            # Publishers keep dev/ beside test/.
            return self.find(folder.parent if folder.name in self._definition.splits else folder, name)
        if (found := self.among([data], split)).subjects:
            return found
        for other, files in self._definition.splits.items():
            if self.among([data], files).subjects:
                raise InputError(f'{data}: this is the split "{other}", not "{name}". Give --split {other}.')
        by_subject = any(SUBJECT in pattern for pattern in split.local or split.files)
        return Found({theme_of(data, False) if by_subject else "": [data]}, data.suffix == ".parquet")

    def among(self, paths: Sequence[Path], split: Split) -> Found:
        archives = [path for path in paths if _is_zip(path)]
        plain = [path for path in paths if path not in archives]
        for patterns, hub_layout in ((split.files, True), (split.local, False)):
            if subjects := _by_subject(plain, patterns, split):
                return Found(subjects, hub_layout)
        wanted = [one for one in archives if len(paths) == 1 or _subject_of(one, split.files) is not None]
        return Found(_by_subject([path for one in wanted for path in self._unpack(one)], split.local, split), False)

    def _unpack(self, archive: Path) -> list[Path]:
        if archive not in self._unpacked:
            folder = Path(tempfile.mkdtemp(prefix="assay-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            try:
                with zipfile.ZipFile(archive) as opened:
                    members = opened.infolist()
                    if len(members) > FOLDER_FILES or sum(one.file_size for one in members) > UNPACKED_BYTES:
                        raise InputError(f"{archive}: the archive is too large. Unpack it, and give --data its folder.")
                    # zipfile keeps every member inside the folder, makes no links, and stops at a member's stated size.
                    opened.extractall(folder / archive.stem)
            except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
                raise InputError(f"{archive}: cannot unpack it ({error}). Fetch it again.") from None
            self._unpacked[archive] = _files_under(folder)
        return self._unpacked[archive]


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _subject_of(path: Path, patterns: Sequence[str]) -> str | None:
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    return subject_in(whole.as_posix(), patterns, anywhere=True)


def _files_under(folder: Path) -> list[Path]:
    def walk() -> Iterable[Path]:
        for parent, folders, names in os.walk(folder):
            folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
            yield from (Path(parent, name) for name in names if not name.startswith((".", "~$")))

    if len(paths := list(islice(walk(), FOLDER_FILES + 1))) > FOLDER_FILES:
        raise InputError(f"{folder}: the folder holds over {FOLDER_FILES:,} files. Give --data a folder within it.")
    return sorted(paths)


def _by_subject(paths: Sequence[Path], patterns: Sequence[str], split: Split) -> dict[str, list[Path]]:
    subjects: dict[str, list[Path]] = {}
    seen: dict[tuple[str, PurePosixPath], Path] = {}
    every = set(paths)
    for path in paths:
        if holds_answers(path) or (path.suffix == ".gz" and path.with_suffix("") in every):
            continue
        if excluded(path.absolute().as_posix(), split):
            continue
        for pattern in patterns:
            if (subject := _subject_of(path, [pattern])) is not None:
                tail = PurePosixPath(*path.parts[-len(pattern.split("/")) :])
                if (first := seen.setdefault((subject, tail), path)) != path:
                    raise InputError(f"Both {first} and {path} fit {pattern}. Give --data the folder of one.")
                subjects.setdefault(subject, []).append(path)
                break
    return dict(sorted(subjects.items()))
