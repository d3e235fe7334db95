"""What a run's items are, and which templates ask them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from pathlib import PurePosixPath

import numpy as np
from sqlalchemy import Connection

from assay.domain.language import language_of
from assay.prompts import template_name
from assay.prompts.custom import custom_in
from assay.prompts.examples import REPLY_SUFFIX
from assay.store import items
from assay.store.runs import Run
from assay.v1 import records_pb2 as pb
from assay_analytics.analysis.frame import Items


def items_and_prompts(connection: Connection, run: Run, listed: Items) -> pb.RunRecord:
    """The part of a record that takes reading every item."""
    files, types, themes, templates = (Counter[str]() for _ in range(4))
    asked, imported = any(model.endpoint for model in run.models), not all(model.endpoint for model in run.models)
    for item in items.every(connection, run.id):
        # The key of an item that came with its replies is its id, and names no file.
        if ":" in item.key and (item.key != item.id or not imported):
            files[item.key.partition(":")[0]] += 1
        types[item.type] += 1
        themes[item.theme] += 1
        if asked:
            templates[f"{language_of(item)}.{template_name(item)}"] += 1
    record = pb.ItemRecord(count=run.item_count, types=counts(types), themes=counts(themes), digest=_digest(listed))
    record.files.extend(pb.NamedCount(name=PurePosixPath(file).name, count=n) for file, n in files.items())
    return pb.RunRecord(items=record, prompts=_prompts(run, templates))


def counts(by_name: Mapping[str, int]) -> list[pb.NamedCount]:
    return [pb.NamedCount(name=name, count=count) for name, count in by_name.items()]


def _digest(listed: Items) -> str:
    pairs = np.column_stack((listed.content, listed.key))[np.lexsort((listed.key, listed.content))]
    return blake2b(pairs.astype("<u8").tobytes(), digest_size=16).hexdigest()


def _prompts(run: Run, used: Mapping[str, int]) -> Iterator[pb.PromptRecord]:
    for asking in sorted(used):
        for name in (asking, asking + REPLY_SUFFIX) if run.asking.shots else (asking,):
            language, _, template = name.partition(".")
            if text := run.prompts[language].get(template):
                yield pb.PromptRecord(
                    name=name, text=text, items=used.get(name, 0), custom=name in custom_in(run.prompts)
                )
