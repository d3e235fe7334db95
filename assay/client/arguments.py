"""How a caller's arguments become a request's fields."""

import getpass
import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time

from google.protobuf.timestamp_pb2 import Timestamp

from assay.client.options import Filters, RunChoice, Source, Sources, Values
from assay.errors import InputError
from assay.v1 import answers_pb2, comparisons_pb2, gradings_pb2


def listed(values: object) -> list[str]:
    """One name stands for a list of it, and not of its letters. Ids and tags are text, even those given as numbers."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [str(value) for value in values]


def as_sources(sources: Sources) -> list[Source]:
    return [sources] if isinstance(sources, str | os.PathLike | Mapping) else list(sources)


def timestamp(when: date | None) -> Timestamp | None:
    """A date or time without a zone is in UTC."""
    if when is None:
        return None
    moment, stamp = when if isinstance(when, datetime) else datetime.combine(when, time()), Timestamp()
    stamp.FromMicroseconds(round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1e6))
    return stamp


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise InputError("This account has no login name. Say who overrides the verdict with --author.") from None


def model_pairs(pairs: Sequence[tuple[str, str]]) -> list[comparisons_pb2.ModelPair]:
    return [comparisons_pb2.ModelPair(model=model, other_model=other_model) for model, other_model in pairs]


def run_choice(runs: Values, choice: RunChoice) -> gradings_pb2.RunChoice:
    return gradings_pb2.RunChoice(
        names=listed(runs),
        since=timestamp(choice.get("since")),
        all=choice.get("all_runs", False),
        all_teams=choice.get("all_teams", False),
    )


def answer_filter(filters: Filters) -> answers_pb2.AnswerFilter:
    tags = {name: answers_pb2.TagValues(values=listed(values)) for name, values in filters.get("tags", {}).items()}
    wanted = answers_pb2.AnswerFilter(format_ok=filters.get("format_ok"), right=filters.get("right"), tags=tags)
    if (edges := filters.get("confidence")) is not None:
        wanted.confidence_above, wanted.confidence_up_to = edges
    for name in filters.keys() - {"tags", "format_ok", "confidence", "right"}:
        getattr(wanted, name).extend(listed(filters.get(name)))
    return wanted
