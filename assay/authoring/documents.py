"""Documents, read into the passages that items are written from."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from assay.items.encoding import lines_of


@dataclass(frozen=True, slots=True)
class Passage:
    # The file's name, with as many of its folders as tell it from the others.
    document: str
    # From 1 in each document.
    number: int
    # Where a person finds it: "line 12", "pages 3-4", "paragraph 7".
    place: str
    # The nearest heading above it, if any.
    heading: str
    text: str


def read_documents(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Passage]:
    for path in map(Path, paths):
        heading, number = "", 0
        for line, text in enumerate(lines_of(path, str(path)), 1):
            if text.startswith("#"):
                heading = text.strip("# \n")
            elif text.strip():
                number += 1
                yield Passage(path.name, number, f"line {line}", heading, text.strip())
