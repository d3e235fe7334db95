"""The files that a folder stands for, and what a file's place says of its theme."""

import os
import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from assay.domain.limits import FOLDER_FILES, NESTING
from assay.domain.text import printable
from assay.errors import InputError
from assay.readers.bfcl import holds_answers
from assay.readers.gzipped import unzipped_name

SPLITS = frozenset({"train", "test", "dev", "val", "valid", "validation", "eval", "训练集", "测试集", "验证集"})

_SHARD = re.compile(r".+-\d{5}-of-\d{5}(?:-[0-9a-f]+)?")
_NOT_DATA = re.compile(r"\.|~\$|(?:readme|licen[cs]e)(?:[._-]|$)|__macosx$|thumbs\.db$|desktop\.ini$", re.IGNORECASE)
_DESCRIPTIONS = frozenset({"dataset_info.json", "dataset_infos.json", "dataset_dict.json"})
# What `assay author` keeps beside its items.jsonl.
_SET_ASIDE = frozenset({"rejected.jsonl", "decisions.jsonl"})
_WAYS_OUT = {".xls": "save it as .xlsx", ".eval": "a log, which `assay judge` imports"}


def files_in(folder: Path, endings: Container[str], on_notice: Callable[[str], object]) -> list[Path]:
    """In the order of their names, at any depth."""
    shown = printable(str(folder))
    files: list[Path] = []
    skipped: dict[str, list[str]] = {}
    for number, (path, reason) in enumerate(_entries(folder, ()), 1):
        if number > FOLDER_FILES:
            raise InputError(f"{shown}: the folder holds over {FOLDER_FILES:,} files. Name a folder within it.")
        if holds_answers(path) and path.parent != folder:
            continue
        if reason := reason or _why_not(path, endings):
            skipped.setdefault(reason, []).append(printable(path.relative_to(folder).as_posix()))
        else:
            files.append(path)
    said = [
        f"{', '.join(names[:10])}{f' and {len(names) - 10:,} more' if len(names) > 10 else ''} ({reason})"
        for reason, names in skipped.items()
    ]
    if not files:
        only = f", only {'; '.join(said)}" if said else ""
        raise InputError(f"{shown}: the folder has no file that can be read{only}. Check the path.")
    for names in said:
        on_notice(f"{shown}: skipped {names}.")
    if len(splits := sorted({split for file in files for split in _splits(file.relative_to(folder))})) > 1:
        on_notice(f"{shown}: read the splits {', '.join(splits)} together. For one alone, name its files.")
    return files


def _splits(within: Path) -> frozenset[str]:
    within = unzipped_name(within)
    return SPLITS.intersection([*within.parent.parts, within.stem.split("-")[0], within.stem.split("_")[-1]])


def _entries(folder: Path, above: tuple[Path, ...]) -> Iterator[tuple[Path, str]]:
    """Each file, or each folder that is not entered with the reason."""
    if len(above) > NESTING:
        raise InputError(f"{printable(str(folder))}: folders are nested more than {NESTING} deep. Flatten them.")
    above = (*above, folder.resolve())
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if _NOT_DATA.match(path.name) and not _named_like_a_licence(path):
            continue
        if not path.is_dir():
            yield path, ""
        elif any(outer.is_relative_to(path.resolve()) for outer in above):
            yield path, "a link to a folder above"
        else:
            yield from _entries(path, above)


def _named_like_a_licence(path: Path) -> bool:
    """license_exam.csv holds items."""
    data = path.is_dir() or path.suffix.lower() not in ("", ".md", ".txt", ".rst", ".pdf", ".html", ".docx")
    return data and path.name.lower().startswith(("readme", "licen"))


def is_data(path: Path, endings: Container[str]) -> bool:
    """By its name alone, for a file that is yet to be fetched."""
    hidden = any(name.startswith(".") for name in path.parts)
    return not hidden and unzipped_name(path).suffix.lower() in endings and path.name not in _DESCRIPTIONS


def _why_not(path: Path, endings: Container[str]) -> str:
    plain = unzipped_name(path)
    if plain.suffix.lower() not in endings:
        return _WAYS_OUT.get(plain.suffix.lower(), "unknown format")
    if plain != path and plain.exists():
        return "its unpacked copy is read"
    if path.name in _DESCRIPTIONS:
        return "a description of the data"
    if path.name in _SET_ASIDE and path.with_name("items.jsonl").exists():
        return "set aside from items.jsonl"
    return ""


def stem_of(path: Path) -> str:
    """What a run or a theme is named after: for a shard, such as test-00000-of-00001, its folder."""
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own name)
    if os.path.isdir(whole):  # noqa: PTH112 (this one never raises)
        return whole.name or "root"
    path = unzipped_name(path)
    return _telling_folder(whole) if _SHARD.fullmatch(path.stem) else path.stem


def theme_of(path: Path, in_folder: bool) -> str:
    """Read together, chemistry/test.csv and physics/test.csv are two themes."""
    if in_folder and unzipped_name(path).stem in SPLITS:
        return _telling_folder(path.parent.resolve() / path.name)
    # A subject's dev, val and test files share a theme.
    subject, _, split = stem_of(path).rpartition("_")
    return subject if subject and split.lower() in SPLITS else stem_of(path)


def _telling_folder(path: Path) -> str:
    names = (folder.name for folder in path.parents)
    return next((name for name in names if name and name not in SPLITS | {"data", "default"}), unzipped_name(path).stem)
