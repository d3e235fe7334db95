"""Takes in a whole submission before any of it is stored, so that a slow client locks nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

from assay.domain.ids import MAX_REPEATS
from assay.domain.names import check_name
from assay.domain.vocabulary import LABELS, ItemType, Matching
from assay.errors import InputError
from assay.rpc.parts import spooled
from assay.v1.domain_pb2 import Endpoint, Item
from assay.v1.runs_pb2 import GivenReply, RunSettings, SubmitRunRequest
from assay_analytics.control.submission.name_resolution import Catalogue
from assay_analytics.control.submission.run_settings import check_settings
from assay_analytics.control.submission.subset import Candidate, candidate_of

_TYPES = frozenset(ItemType)


@dataclass(frozen=True)
class Upload:
    settings: RunSettings
    endpoints: list[Endpoint]
    """The models to ask; none when the replies come with the items."""
    parts: Iterator[SubmitRunRequest]
    candidates: list[Candidate]
    """Every item, when a limit has to choose among them."""


@contextmanager
def received(requests: Iterator[SubmitRunRequest], catalogue: Catalogue) -> Iterator[Upload]:
    first = next(requests, SubmitRunRequest())
    settings = first.settings
    check_name("a run", settings.name)
    endpoints = catalogue.models(settings)
    catalogue.judge(settings.judge)  # A mistyped judge is refused before the upload, not after it.
    check_settings(settings)
    for example in settings.examples:
        check_item(example, set(), set())
    candidates: list[Candidate] = []
    checked = _checked(chain([first], requests), asks=bool(endpoints))
    with spooled(_noted(checked, candidates) if settings.limit else checked) as parts:
        yield Upload(settings, endpoints, parts, candidates)


def _noted(parts: Iterator[SubmitRunRequest], candidates: list[Candidate]) -> Iterator[SubmitRunRequest]:
    for part in parts:
        candidates += map(candidate_of, part.items)
        yield part


def _checked(parts: Iterator[SubmitRunRequest], *, asks: bool) -> Iterator[SubmitRunRequest]:
    keys: set[str] = set()
    names: set[str] = set()
    has_replies = False
    for part in parts:
        for item in part.items:
            check_item(item, keys, names)
        for given in part.replies:
            _check_reply(given, keys, names)
            has_replies = True
        yield part
    if not keys:
        raise InputError("The submission holds no items.")
    if asks == has_replies:
        raise InputError("A run needs either models to ask (--model) or replies that already exist.")


def check_item(item: Item, keys: set[str], names: set[str]) -> None:
    """What the file readers ensure, for clients that send their own messages."""
    item.key = key = item.key or item.id
    if item.theme not in names:
        check_name(f'the theme of item "{item.id}"', item.theme)
        names.add(item.theme)
    problem, kind, references = None, item.type, item.references[:]
    if not item.id or "\0" in item.id + key:
        problem = "needs an id of printable characters"
    elif key in keys:
        problem = "is there twice"
    elif kind not in _TYPES:
        problem = f"needs one of the types {', '.join(ItemType)}"
    elif not references and not (item.blanks and all(blank.references for blank in item.blanks)):
        problem = "has no reference"
    elif item.match and item.match not in list(Matching):
        problem = 'needs the match "exact", or none'
    elif closed := item.labels[:]:
        if kind != ItemType.CHOICE or item.options or item.blanks:
            problem = "has labels, and so needs the type choice and neither options nor blanks"
        elif len({*closed} - {""}) != max(len(closed), 2) or not {*references} <= {*closed}:
            problem = "needs two or more different labels, with its references among them"
    elif kind == ItemType.TRUE_FALSE and not {*references} <= {"true", "false"}:
        problem = 'needs the reference "true" or "false"'
    elif kind == ItemType.CHOICE:
        labels = {option.label for option in item.options[:]}
        if item.blanks or not all(r and r == "".join(sorted(labels.intersection(r))) for r in references):
            problem = "needs a reference of sorted letters from its options"
    if problem:
        raise InputError(f'The item "{item.id[:200]}" {problem}.')
    keys.add(key)


def _check_reply(given: GivenReply, keys: set[str], names: set[str]) -> None:
    if given.model not in names:
        check_name("a model", given.model)
        names.add(given.model)
    problem = None
    if given.item_key not in keys:
        problem = "comes before its item"
    elif given.repeat >= MAX_REPEATS:
        problem = f"has a repeat above {MAX_REPEATS - 1}"
    elif given.reply.label not in ("", *LABELS):
        problem = f"has a label other than {', '.join(LABELS)}"
    elif not 0 <= given.reply.confidence <= 1:
        problem = "has a confidence outside 0 to 1"
    if problem:
        raise InputError(f'The reply of "{given.model}" to "{given.item_key[:200]}" {problem}.')
