"""Files of Hugging Face data sets. Only files are fetched: a data set's loading script is never run."""

import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from assay.errors import InputError
from assay.readers.folders import theme_of
from assay.readers.hints import Hints
from assay.readers.rows import Folder, Row
from assay.readers.sources import Origin, Source, is_data_file, origins_of
from assay.v1.domain_pb2 import Benchmark

_ADDRESS = re.compile(r"hf://datasets/([^/@]+/[^/@]+)(?:@([^/]+))?(?:/(.*?))?/?")
_LISTING_SECONDS = 15


class Snapshot(NamedTuple):
    folder: Path
    """In the cache. Its name is the commit that the revision stood for."""
    paths: list[Path]


def fetched(sources: Iterable[Source], hints: Hints) -> tuple[list[Source], Benchmark | None]:
    """The sources with each address downloaded, and what a run keeps of their data set if they have only one."""
    resolved: list[Source] = []
    sets: set[tuple[str, str] | None] = set()
    parts: set[str] = set()
    for one in sources:
        if address := address_in(one):
            source, snapshot = _files_at(address)
            parts.add(name_of_address(address).removeprefix(source.partition("/")[2]).lstrip("-"))
            hints.on_notice(f"{source} is read at revision {snapshot.folder.name}.")
            for path, origin in zip(snapshot.paths, origins_of(snapshot.paths, hints=hints), strict=True):
                # The cache's folders are named after commits, which would make poor themes.
                within = path.relative_to(snapshot.folder).as_posix()
                theme = theme_of(Path("/", source, within), True)
                named = replace(origin, name=f"{source}/{within}", default_theme=theme)
                resolved.append(with_pictures(named, source, snapshot.folder))
            sets.add((source, snapshot.folder.name))
        else:
            resolved.append(one)
            sets.add(None)
    if len(sets) != 1 or not (only := sets.pop()):
        return resolved, None
    return resolved, Benchmark(name=only[0], source=only[0], revision=only[1], part="-".join(sorted(parts))[:80])


def with_pictures(origin: Origin, source: str, snapshot: Path) -> Origin:
    """A picture file that a row names is downloaded when it is read."""

    def fetch(path: Path) -> Path:
        from httpx2 import HTTPError
        from huggingface_hub import errors, hf_hub_download

        try:
            return Path(hf_hub_download(source, path.as_posix(), repo_type="dataset", revision=snapshot.name))
        except errors.RemoteEntryNotFoundError:
            return snapshot / path  # The reader says that it is missing.
        except (HTTPError, OSError, ValueError) as error:
            raise InputError(f"hf://datasets/{source}/{path}: {_explained(error, source, snapshot.name)}") from None

    def rows() -> Iterator[Row]:
        for row in origin.rows():
            if row.folder and row.folder.base.is_relative_to(snapshot):
                yield row._replace(folder=Folder(row.folder.base, snapshot, fetch))
            else:
                yield row

    return replace(origin, rows=rows)


def address_in(source: object) -> str:
    """As a path, an address has lost one of its two slashes."""
    text = os.fspath(source) if isinstance(source, str | os.PathLike) else ""
    return re.sub("^hf:/+", "hf://", text) if text.startswith("hf:/") else ""


def name_of_address(address: str) -> str:
    """The data set's name and the words of the path, so that its train and test files are two runs."""
    found = _ADDRESS.fullmatch(address)
    path = re.sub(r"\.(?:[a-z]+|\*)(?:\.gz)?$", "", found[3] or "") if found else ""
    return "-".join(re.findall(r"[\w.]+", f"{found[1].partition('/')[2]} {path}" if found else address))


def _files_at(address: str) -> tuple[str, Snapshot]:
    """Downloads the file, the folder or the glob at hf://datasets/ORG/NAME[@REVISION]/PATH."""
    if not (found := _ADDRESS.fullmatch(address)):
        raise InputError(f"{address}: this is no data set's address. Write hf://datasets/ORG/NAME/PATH.")
    source, revision, pattern = found[1], unquote(found[2] or ""), found[3] or ""
    offered: list[str] = []

    def wanted(path: str) -> bool:
        if not is_data_file(Path(path)):
            return False
        offered.append(path)
        places = (path, *map(str, PurePosixPath(path).parents))
        return not pattern or any(place == pattern or _fits(place.split("/"), pattern.split("/")) for place in places)

    snapshot = download(source, revision, wanted)
    if not snapshot.paths:
        way_out = f"Name one such as {', '.join(offered[:5])}" if offered else "Assay runs no loading script"
        raise InputError(f"hf://datasets/{source}: no file of items is at {pattern or 'its root'}. {way_out}.")
    return source, snapshot


def _fits(names: list[str], patterns: list[str]) -> bool:
    if patterns[:1] == ["**"]:
        return any(_fits(names[start:], patterns[1:]) for start in range(len(names) + 1))
    if not (names and patterns):
        return names == patterns
    return fnmatchcase(names[0], patterns[0]) and _fits(names[1:], patterns[1:])


def download(source: str, revision: str, wanted: Callable[[str], bool]) -> Snapshot:
    """Only the `wanted` files, whatever else the cache holds."""
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download

    try:
        if not (names := sorted(filter(wanted, _names_in(source, revision or None)))):
            return Snapshot(Path(), [])
        patterns = [glob.escape(name) for name in names]
        folder = Path(
            snapshot_download(source, repo_type="dataset", revision=revision or None, allow_patterns=patterns)
        )
    except (HTTPError, OSError, ValueError) as error:
        raise InputError(f"hf://datasets/{source}: {_explained(error, source, revision)}") from None
    return Snapshot(folder, [folder / name for name in names])


def _names_in(source: str, revision: str | None) -> list[str]:
    from httpx2 import HTTPError
    from huggingface_hub import HfApi, get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        listed = HfApi().dataset_info(source, revision=revision, timeout=_LISTING_SECONDS).siblings
        return [file.rfilename for file in listed or ()]
    except (HTTPError, OSError) as error:
        try:
            return [file.path for file in get_cached_repo_tree(source, repo_type="dataset", revision=revision)]
        except CachedRepoTreeNotFoundError:
            raise error from None


def _explained(error: Exception, source: str, revision: str) -> str:
    from huggingface_hub import constants, errors

    token = "set HF_TOKEN to your account's token, or run `hf auth login`"
    if isinstance(error, errors.GatedRepoError):
        return f"the data set is gated. Accept its terms at https://huggingface.co/datasets/{source}, and then {token}."
    if isinstance(error, errors.RepositoryNotFoundError):
        return f"the hub has no such data set. Correct its name, or if it is private, {token}."
    if isinstance(error, errors.RevisionNotFoundError):
        return f'the data set has no revision "{revision}". Correct it.'
    if isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403):
        return f"the hub refuses access. To get it, {token}."
    if isinstance(error, errors.HFValidationError):
        return "this is no data set's name. Write it as ORG/NAME."
    if isinstance(error, OSError) and error.filename:
        return f"cannot write {error.filename} ({error.strerror}). Set HF_HOME to a folder with room."
    hub = re.sub(r"//.*@", "//", constants.ENDPOINT)
    cause = "HF_HUB_OFFLINE is set" if constants.HF_HUB_OFFLINE else f"{hub} did not send it ({type(error).__name__})"
    return f"it is not in the cache, and {cause}. Try again, set HF_ENDPOINT to a mirror, or use a copy on disk."
