"""A function named MODULE:FUNCTION or FILE.py:FUNCTION. Only `load` runs any of its code."""

import ast
import importlib
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import cache_from_source, find_spec
from operator import attrgetter
from pathlib import Path

from assay.domain.ids import digest
from assay.errors import InputError

_IMPORTING = threading.Lock()


@dataclass(frozen=True)
class Source:
    folder: Path
    module: str
    function: str
    files: dict[str, Path]
    """By module name: its own, and those that it imports from its folder."""
    version: str
    """A digest of their code, without comments or layout."""
    is_async: bool
    late: frozenset[str]
    """The modules among `files` that are imported inside a function, and so looked up at each call."""

    def displaced(self) -> str:
        """A module of `late` whose name now stands for another folder's, if there is one."""
        loaded = {name: getattr(sys.modules.get(name), "__file__", None) for name in self.late}
        return next((name for name, file in loaded.items() if file and Path(file) != self.files[name]), "")

    def load(self) -> object:
        """Imports afresh, since a notebook or a server may hold the modules as they were before an edit."""
        with _IMPORTING:
            for name, file in self.files.items():
                # A mere folder named like an installed package, as wandb/ is, does not stand for it.
                if file.exists() or not getattr(sys.modules.get(name), "__file__", None):
                    sys.modules.pop(name, None)
                # Python misses an edit that keeps a file's size and is made within the second.
                with suppress(OSError):
                    Path(cache_from_source(str(file))).unlink()
            if not _is_installed(self.folder):
                sys.path[:] = [str(self.folder), *(entry for entry in sys.path if entry != str(self.folder))]
            importlib.invalidate_caches()
            return attrgetter(self.function)(importlib.import_module(self.module))


def find_source(reference: str) -> Source:
    place, _, function = reference.rpartition(":")
    if not place or not all(map(str.isidentifier, function.split("."))):
        raise InputError("Name the function as MODULE:FUNCTION or FILE.py:FUNCTION, such as app:answer.")
    folder, module = _locate(place)
    if (top := module.partition(".")[0]) in sys.stdlib_module_names:
        raise InputError(f'"{top}" is a module of Python\'s own. Give your file another name.')
    if (own := _file_of(folder, module)) is None or not own.is_file():
        raise InputError(f'There is no module "{place}" here. Run Assay in its folder, or give its path: FILE.py.')
    files, trees, waiting = dict[str, Path](), dict[str, ast.Module](), [module]
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        foreign = package in sys.stdlib_module_names or package == "assay" or _is_installed(folder)
        if name and name not in files and (package == top or not foreign) and (file := _file_of(folder, name)):
            files[name], trees[name] = file, _parse(file)
            waiting += [name.rpartition(".")[0], *_imports(trees[name], name, file)]
    code = {name: ast.unparse(tree) for name, tree in trees.items()}
    if not re.search(rf"\b{function.partition('.')[0]}\b|import \*|def __getattr__", code[module]):
        raise InputError(f'{own.name} has no "{function}". Name one of its functions.')
    is_async = any(isinstance(node, ast.AsyncFunctionDef) and node.name == function for node in trees[module].body)
    late = frozenset(
        imported
        for name, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        for imported in _imports(node, name, files[name])
        if code.get(imported)
    )
    return Source(folder, module, function, files, digest(*sorted(filter(all, code.items())))[:12], is_async, late)


def _locate(place: str) -> tuple[Path, str]:
    """The folder to import from, and the module's name there."""
    if place.endswith(".py") or not all(map(str.isidentifier, place.split("."))):
        file = Path(place).expanduser().absolute()
        folder, names = file.parent, [file.stem]
        while (folder / "__init__.py").is_file() and folder != folder.parent:
            folder, names = folder.parent, [folder.name, *names]
        return folder, ".".join(names)
    if not _file_of(Path.cwd(), place):
        with suppress(ImportError, ValueError):
            # Given a dotted name, it would import the package.
            spec = find_spec(place.partition(".")[0])
            if spec and (found := next(iter(spec.submodule_search_locations or ()), spec.origin)):
                return Path(found).parent, place
    return Path.cwd(), place


def _is_installed(folder: Path) -> bool:
    return folder.name in ("site-packages", "dist-packages")


def _file_of(folder: Path, module: str) -> Path | None:
    """For a package without an __init__.py, the file that it would have."""
    path = folder.joinpath(*module.split("."))
    package, plain = path / "__init__.py", Path(f"{path}.py")
    return package if package.is_file() else plain if plain.is_file() else package if path.is_dir() else None


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes() if file.exists() else b"")
    except SyntaxError as error:
        raise InputError(f"{file.name}, line {error.lineno or 1}: {error.msg}. Correct it.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{file.name} cannot be read ({type(error).__name__}). Check the file.") from None


def _imports(tree: ast.AST, module: str, file: Path) -> Iterator[str]:
    """Every name that may be a module."""
    parents = module.split(".") + ["__init__"] * (file.name == "__init__.py")
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = parents[: -node.level] + ([node.module] if node.module else [])
            yield from (".".join([*base, alias.name]) for alias in node.names)
            yield ".".join(base)
