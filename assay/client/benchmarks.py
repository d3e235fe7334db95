"""A benchmark among the sources that a user names: bench:NAME."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assay.benchmarks.definition import definition_paths, find_definition, name_like
from assay.benchmarks.hub import fetched
from assay.benchmarks.loading import Loader
from assay.client.arguments import listed
from assay.client.options import BenchmarkOptions, ReadingOptions, Source
from assay.errors import InputError
from assay.readers import Hints

if TYPE_CHECKING:
    from assay.readers.checking import ItemCheck

BENCH = "bench:"


def loader_for(
    sources: list[Source], options: Mapping[str, Any], hints: Hints, folder: Path, *, replies: bool = False
) -> tuple[Loader | None, list[Source]]:
    """The benchmark among the sources, if there is one, and the other sources. `folder` has the user's definitions."""
    names = [str(one).removeprefix(BENCH) for one in sources if _is_benchmark(one)]
    rest = [one for one in sources if not _is_benchmark(one)]
    for word in (os.fspath(one) for one in rest if isinstance(one, str | os.PathLike)):
        if not os.path.lexists(word) and (name := name_like(word, definition_paths(folder))):
            raise InputError(f"{word}: there is no such file. For the benchmark, write {BENCH}{name}.")
    if not names:
        if given := [name for name in BenchmarkOptions.__annotations__ if options.get(name)]:
            raise InputError(f"--{given[0].removesuffix('s')} is for a benchmark. Name one, as in {BENCH}gsm8k.")
        return None, rest
    if len(names) > 1 or (rest and not replies):
        raise InputError(f"{BENCH}{names[0]} is a run of its own. Name nothing beside it, and give a copy as --data.")
    if replies and not rest:
        raise InputError(f"There are no replies. Name their file, as in `assay judge {BENCH}{names[0]} replies.jsonl`.")
    # Beside replies, --column and --sheet describe the replies.
    for_items = ("type", "match", "option_seed") if replies else ReadingOptions.__annotations__
    loader = Loader(
        find_definition(names[0], folder),
        data=Path(options["data"]).expanduser() if options.get("data") else None,
        split=options.get("split", ""),
        subjects=listed(options.get("subjects")),
        given={name: options[name] for name in for_items if name in options},
        hints=Hints(on_notice=hints.on_notice, on_picture=hints.on_picture),
    )
    return loader, rest


def check_sources(sources: list[Source], options: Mapping[str, Any], hints: Hints, folder: Path) -> "ItemCheck":
    from assay.readers.checking.check import check_items, check_readings

    loader, rest = loader_for(sources, options, hints, folder)
    if not loader:
        return check_items(fetched(rest, hints)[0], hints)
    found = check_readings(lambda _, on_columns: loader.readings(on_columns), hints)
    if not found.errors:
        loader.record(found.items)
    return found


def hints_of(options: Mapping[str, Any], **callbacks: Any) -> Hints:
    return Hints(**{name: options[name] for name in ReadingOptions.__annotations__ if name in options}, **callbacks)


def _is_benchmark(source: Source) -> bool:
    return isinstance(source, str | os.PathLike) and str(source).startswith(BENCH)
