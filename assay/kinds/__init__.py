"""The registry of kinds of item: those built in, and those in the entry-point group `assay.kinds`."""

import re
from functools import cache
from importlib.metadata import entry_points

from assay.domain.conversations import check_conversation, conversation_digest, has_conversation
from assay.domain.json_values import RowError
from assay.domain.scores import POINTS_RANGE, are_points, points_of
from assay.domain.vocabulary import Matching
from assay.entry_points import load_entry_point
from assay.errors import InputError
from assay.kinds.base import Kind as Kind
from assay.kinds.choice import Choice
from assay.kinds.code import Code
from assay.kinds.episode import EpisodeKind
from assay.kinds.fill_blank import FillBlank
from assay.kinds.instructions import Instructions
from assay.kinds.reasoning import Reasoning
from assay.kinds.rubric import Rubric
from assay.kinds.short_answer import ShortAnswer
from assay.kinds.tool_call import ToolCall
from assay.kinds.true_false import TrueFalse
from assay.v1.domain_pb2 import Item

BUILT_IN = {
    kind.name: kind()
    for kind in (
        Choice,
        TrueFalse,
        FillBlank,
        ShortAnswer,
        Reasoning,
        ToolCall,
        EpisodeKind,
        Instructions,
        Rubric,
        Code,
    )
}
"""In the order of reports and of a sampled run's strata, so a new one goes last."""

_GROUP = "assay.kinds"
_NAME = re.compile("[a-z][a-z0-9_]{0,39}")
_UNKNOWN = Kind()


@cache
def kinds() -> dict[str, Kind]:
    """Every kind that can be used. A broken package is an error, or its items would be read as another kind's."""
    return BUILT_IN | {name: _plugin(name)[0] for name in sorted(entry_points(group=_GROUP).names - BUILT_IN.keys())}


def kind_named(name: str) -> Kind:
    if found := BUILT_IN.get(name) or kinds().get(name):
        return found
    raise InputError(
        f'There is no item type "{name[:40]}". Choose from {", ".join(kinds())}, '
        "or install its package beside Assay, on every machine that serves it."
    )


def kind_of_template(name: str) -> Kind:
    return next((kind for kind in kinds().values() if any(name in named for named in kind.prompts.values())), _UNKNOWN)


def traits_of(name: str) -> Kind:
    """For reading stored results, which must open even when their kind's package is gone."""
    return BUILT_IN.get(name) or kinds().get(name, _UNKNOWN)


def version_of(name: str) -> str:
    """The version of the package that a kind comes from."""
    return _plugin(name)[1]


def in_order(names: set[str]) -> list[str]:
    return [name for name in BUILT_IN if name in names] + sorted(names - BUILT_IN.keys())


def as_shown(item: Item) -> tuple[object, ...]:
    """What a model is shown of an item. If it changes, the old replies answer another question."""
    own = traits_of(item.type).shown(item)
    return item.type, item.question, item.options, item.labels, own + conversation_digest(item)


def notes_decide(item: Item) -> bool:
    """Marking notes may accept what the key does not, or ask for more, so no rule settles a reply that has them."""
    return (
        bool(item.marking_notes) and not item.match and item.type in BUILT_IN and traits_of(item.type).needs_reference
    )


def check_item(item: Item) -> None:
    """Raises `RowError` if the item cannot be asked or graded, and `InputError` if its kind is unknown."""
    kind = kind_named(item.type)
    if kind.needs_reference and not (item.references or item.blanks or item.HasField("withheld_key")):
        raise RowError('there is no answer. Give one in a column named "reference" or "answer" (答案).')
    if item.match and item.match not in list(Matching):
        raise RowError('the match is not "exact" or "bfcl". Write one, or leave it empty.')
    if not are_points(points_of(item)):
        raise RowError(f"the points are {item.points:g}. Give a number {POINTS_RANGE}, or none for 1.")
    if item.data and (others := sorted(set(item.data).difference(kind.columns))):
        raise RowError(f'the type {kind.name} has no field "{others[0][:40]}". Remove it.')
    if has_conversation(item):
        check_conversation(item)
    if kind.name in BUILT_IN:
        kind.check(item)
        return
    try:
        # Better that a plugin fails on an item now than in the middle of a run.
        kind.check(item)
        if not any(kind.template_name(item) in named for named in kind.prompts.values()):
            raise RowError(f"the type {kind.name} has no template for it. Mend its package.")
        "".join(kind.values(item).values())
    except RowError:
        raise
    except Exception as error:
        raise RowError(f"the type {kind.name} raised {error!r:.200}. Mend its package.") from error


@cache
def _plugin(name: str) -> tuple[Kind, str]:
    """The kind, and its package's version."""
    loaded, version = load_entry_point(_GROUP, name, "kind")
    if not (isinstance(loaded, type) and issubclass(loaded, Kind) and loaded.name == name and _NAME.fullmatch(name)):
        raise InputError(f'The kind "{name}" must be a subclass of Kind with that name, in lower case.')
    names = [template for named in loaded.prompts.values() for template in named]
    if not names or not all(template.startswith(name) for template in names):
        raise InputError(f'The kind "{name}" needs prompts, whose names begin with its own.')
    if loaded.judge_prompt not in (known := sorted({kind.judge_prompt for kind in BUILT_IN.values()} - {Rubric.name})):
        raise InputError(f'The kind "{name}" needs a judge_prompt that is one of {", ".join(known)}.')
    return loaded(), version
