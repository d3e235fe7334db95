"""An index of the items' tags for filtering. It keeps hashes of the values, to save memory."""

import sys
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.items import tags_of
from assay.store import items
from assay.store.runs import Run
from assay_analytics.analysis.answers.names import NAMES_IN_ERROR, unknown
from assay_analytics.analysis.metrics.counts import Flags

_EXAMPLE_CHARACTERS = 80


@dataclass(frozen=True)
class TagIndex:
    """The arrays have one entry for each tag of each item."""

    item_count: int
    names: dict[str, int]
    examples: list[list[str]]
    """For each name, its first few values."""
    item: NDArray[np.int32]
    name: NDArray[np.int32]
    value: NDArray[np.int64]
    """A hash, since a tag may hold a page of text."""

    def size(self) -> int:
        texts = sum(map(sys.getsizeof, chain(self.names, self.examples, *self.examples)))
        return texts + self.item.nbytes + self.name.nbytes + self.value.nbytes

    def some_values(self, name: str) -> tuple[list[str], bool]:
        """The examples that were kept whole, and whether the tag has other values."""
        hashes = np.unique(self.value[self.name == self.names[name]])
        whole = [text for text in self.examples[self.names[name]] if hash(text) in hashes]
        return whole, len(whole) < len(hashes)

    def having(self, name: str, values: Sequence[str], lacks: str) -> Flags:
        """The items whose tag has one of the values. The empty value stands for those without it."""
        own = self.name == self.names[name]
        item, value = self.item[own], self.value[own]
        wanted = np.array([hash(text) for text in values], np.int64)
        for text, found in zip(values, np.isin(wanted, value), strict=True):
            if text and not found:
                examples = self.examples[self.names[name]]
                raise unknown(text, examples, lacks, more=len(np.unique(value)) > len(examples))
        flags = np.full(self.item_count, "" in values)
        flags[item] = np.isin(value, wanted)
        return flags


def index_tags(connection: Connection, run: Run) -> TagIndex:
    names: dict[str, int] = {}
    examples: list[list[str]] = []
    numbers, codes, values = array("i"), array("i"), array("q")
    for number, item in enumerate(items.every(connection, run.id)):
        for name, value in tags_of(item).items():
            if (code := names.setdefault(name, len(names))) == len(examples):
                examples.append([])
            if len(examples[code]) < NAMES_IN_ERROR and value[:_EXAMPLE_CHARACTERS] not in examples[code]:
                examples[code].append(value[:_EXAMPLE_CHARACTERS])
            numbers.append(number)
            codes.append(code)
            values.append(hash(value))
    return TagIndex(run.item_count, names, examples, np.asarray(numbers), np.asarray(codes), np.asarray(values))
