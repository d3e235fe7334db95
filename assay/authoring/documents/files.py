"""From the files and folders that the user named to passages."""

import os
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from assay.authoring.documents.blocks import CHARACTERS, too_large
from assay.authoring.documents.passages import Passage, passages_of
from assay.domain.limits import MB
from assay.domain.text import printable
from assay.encoding import Notice
from assay.errors import InputError

FILE_BYTES = 100 * MB

Location = str | os.PathLike[str]

# Each kind of file's module, which is imported only when it is needed, and what it counts its places in.
_READERS = {
    ".txt": ("text", "line"),
    ".md": ("markdown", "line"),
    ".markdown": ("markdown", "line"),
    ".pdf": ("pdf", "page"),
    ".docx": ("word", "paragraph"),
}
_KINDS = ", ".join(_READERS)


def read_documents(paths: Location | Iterable[Location], on_notice: Notice = lambda _: None) -> Iterator[Passage]:
    """Checks every path before any is read. `on_notice` is told what is left out of a document or a folder."""
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not named:
        raise InputError("Nothing to read. Give at least one document.")
    try:
        files: dict[Path, Path] = {}
        for path in named:
            for file in _files(Path(path), on_notice):
                files.setdefault(file.resolve(), file)
        for file, name in zip(files.values(), _names(list(files.values())), strict=True):
            yield from _passages(file, name, on_notice)
    except OSError as error:
        shown = printable(str(error.filename))
        raise InputError(f"{shown}: cannot read it ({error.strerror}). Check the path and its permissions.") from None


def _files(path: Path, notice: Notice) -> list[Path]:
    shown = printable(str(path))
    if not path.exists():
        raise InputError(f"{shown}: there is no such file or folder. Check the path.")
    files = [path]
    if path.is_dir():
        found = sorted(_walk(path))
        if not (files := [file for file in found if file.suffix.lower() in _READERS]):
            raise InputError(f"{shown}: the folder has no documents. Add files whose names end in {_KINDS}.")
        if others := [file for file in found if file.suffix.lower() not in _READERS]:
            notice(f"{shown}: files of other kinds left out: {len(others):,}, such as {printable(others[0].name)}.")
    for file in files:
        shown = printable(str(file))
        if not file.is_file():
            raise InputError(f"{shown}: this is a pipe, a device or a broken link. Give an ordinary file.")
        if file.suffix.lower() not in _READERS:
            raise InputError(f"{shown}: unknown format. Save it as one of {_KINDS}.")
        if file.stat().st_size > FILE_BYTES:
            raise too_large(shown, f"the file is over {FILE_BYTES // MB} MB")
    return files


def _walk(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        # Word keeps a lock file, ~$name.docx, beside an open document.
        if path.name.startswith((".", "~$")):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _walk(path)


def _names(files: list[Path]) -> list[str]:
    """Each file's name, or for namesakes their paths from the folder that holds them all."""
    wholes = [file.parent.resolve() / file.name for file in files]
    namesakes: dict[str, list[Path]] = {}
    for whole in wholes:
        namesakes.setdefault(whole.name, []).append(whole.parent)
    roots = {name: os.path.commonpath(folders) for name, folders in namesakes.items()}
    return [printable(whole.relative_to(roots[whole.name]).as_posix()) for whole in wholes]


def _passages(path: Path, name: str, notice: Notice) -> list[Passage]:
    shown = printable(str(path))
    blocks, characters = [], 0
    module, unit = _READERS[path.suffix.lower()]
    for block in import_module(f"{__package__}.{module}").read_blocks(path, shown, notice):
        if (characters := characters + len(block.text)) > CHARACTERS:
            raise too_large(shown, f"it has over {CHARACTERS:,} characters")
        blocks.append(block)
    folder = Path(os.path.normpath(path.absolute())).parent.name
    if not (passages := list(passages_of(name, folder, unit, blocks))):
        raise InputError(f"{shown}: it has no running text. Leave the file out.")
    return passages
