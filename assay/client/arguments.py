"""How a caller's arguments become a request's fields."""

import getpass
import os
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, time
from functools import partial
from itertools import count
from typing import Any, TypeVar, cast

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp

from assay.client.options import Examinees, Filters, PairOptions, RunChoice, Source, Sources, Values
from assay.errors import InputError
from assay.targets.functions import Function
from assay.v1 import answers_pb2, comparisons_pb2, gradings_pb2

M = TypeVar("M", bound=Message)

BOARD = "board:"


def listed(values: object) -> list[str]:
    """One name stands for a list of it, and not of its letters. Ids and tags are text, even those given as numbers."""
    if values is None:
        return []
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [str(value) for value in values]


def named_models(models: Examinees) -> tuple[list[str], dict[str, Function]]:
    """Every model's name, and the functions among them. One goes by its own name, and a second gets a number."""
    if isinstance(models, Mapping):
        return listed(models), {str(name): one for name, one in models.items() if callable(one)}
    given = [models] if callable(models) or isinstance(models, str) or not isinstance(models, Iterable) else [*models]
    names, functions = list[str](), dict[str, Function]()
    for model in given:
        if not callable(model):
            names += listed(model)
            continue
        inner = model.func if isinstance(model, partial) else model
        own = str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
        numbered = (f"{own}-{number}" if number > 1 else own for number in count(1))
        names.append(next(name for name in numbered if name not in functions and name not in given))
        functions[names[-1]] = model
    return names, functions


def as_sources(sources: Sources) -> list[Source]:
    from assay.readers.sources import as_list

    return cast(list[Source], as_list(sources))


def board_in(sources: Iterable[Source]) -> str:
    """The source that is board:NAME, if there is one."""
    words = [os.fspath(one) if isinstance(one, str | os.PathLike) else "" for one in sources]
    board = next((word for word in words if word.startswith(BOARD) and not os.path.lexists(word)), "")
    if board and len(words) > 1:
        raise InputError(f"{board} stands for all of its suites. Name nothing beside it.")
    return board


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


def filled(kind: type[M], options: Mapping[str, object], **fields: Any) -> M:
    """A message in which each option goes to the field of its name, if there is one and `fields` does not give it."""
    for name, field in kind.DESCRIPTOR.fields_by_name.items():
        if name in options and name not in fields:
            is_names = field.is_repeated and field.type == field.TYPE_STRING
            fields[name] = listed(options[name]) if is_names else options[name]
    return kind(**fields)


def model_pairs(options: PairOptions) -> list[comparisons_pb2.ModelPair]:
    return [comparisons_pb2.ModelPair(model=one, other_model=other) for one, other in options.get("pairs", ())]


def run_choice(runs: Values, choice: RunChoice) -> gradings_pb2.RunChoice:
    since, every = timestamp(choice.get("since")), choice.get("all_runs")
    return filled(gradings_pb2.RunChoice, choice, names=listed(runs), since=since, all=every)


def answer_filter(filters: Filters) -> answers_pb2.AnswerFilter:
    tags = {name: answers_pb2.TagValues(values=listed(values)) for name, values in filters.get("tags", {}).items()}
    above, up_to = filters.get("confidence") or (None, None)
    return filled(answers_pb2.AnswerFilter, filters, tags=tags, confidence_above=above, confidence_up_to=up_to)
