"""Takes in a whole submission before any of it is stored, so that a slow client locks nothing."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain

from assay import kinds
from assay.domain.ids import MAX_REPEATS
from assay.domain.json_values import RowError
from assay.domain.language import language_of
from assay.domain.names import check_name
from assay.domain.vocabulary import LABELS
from assay.errors import InputError
from assay.rpc.parts import spooled
from assay.v1.domain_pb2 import Endpoint, Item
from assay.v1.runs_pb2 import GivenReply, RunSettings, SubmitRunRequest
from assay_analytics.control.submission.likeness import Pattern
from assay_analytics.control.submission.name_resolution import Catalogue
from assay_analytics.control.submission.pictures import ReceivedPictures
from assay_analytics.control.submission.run_settings import check_settings
from assay_analytics.control.submission.subset import Candidate, candidate_of


@dataclass(frozen=True)
class Upload:
    settings: RunSettings
    endpoints: list[Endpoint]
    """The models to ask; none when the replies come with the items."""
    parts: Iterator[SubmitRunRequest]
    candidates: list[Candidate]
    """Every item, when a limit has to choose among them."""
    pictures: ReceivedPictures
    pattern: Pattern | None
    """The stored run that the items came from, if any."""


@contextmanager
def received(requests: Iterator[SubmitRunRequest], catalogue: Catalogue, pattern: Pattern | None) -> Iterator[Upload]:
    first = next(requests, SubmitRunRequest())
    settings = first.settings
    check_name("a run", settings.name)
    endpoints = catalogue.models(settings)
    catalogue.judge(settings.judge)  # A mistyped judge is refused before the upload, not after it.
    check_settings(settings)
    for example in settings.examples:
        check_item(example, set(), set())
        if not kinds.kind_named(example.type).example_answer(example, language_of(example)):
            raise InputError(f'The example "{example.id}" has no answer to show. Give one in a column named "answer".')
    candidates: list[Candidate] = []
    pictures = ReceivedPictures()
    checked = _checked(chain([first], requests), pictures, asks=bool(endpoints), keyless=settings.benchmark.keyless)
    with closing(pictures), spooled(_noted(checked, candidates) if settings.limit else checked) as parts:
        pictures.describe(settings.examples)
        yield Upload(settings, endpoints, parts, candidates, pictures, pattern)


def _noted(parts: Iterator[SubmitRunRequest], candidates: list[Candidate]) -> Iterator[SubmitRunRequest]:
    for part in parts:
        candidates += map(candidate_of, part.items)
        yield part


def _checked(
    parts: Iterator[SubmitRunRequest], pictures: ReceivedPictures, *, asks: bool, keyless: bool
) -> Iterator[SubmitRunRequest]:
    keys: set[str] = set()
    names: set[str] = set()
    has_replies = False
    for part in parts:
        pictures.take(part.pictures)
        part.ClearField("pictures")
        pictures.describe(part.items)
        for item in part.items:
            check_item(item, keys, names)
            if item.HasField("withheld_key") != keyless:
                raise InputError(f'The item "{item.id[:200]}" must have `withheld_key` just if its split is keyless.')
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
    try:
        if not item.id or "\0" in item.id + key:
            raise RowError("it needs an id of printable characters.")
        if key in keys:
            raise RowError("it is there twice.")
        kinds.check_item(item)
    except RowError as error:
        raise error.at(f'The item "{item.id[:200]}"') from None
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
    elif not 0 <= given.reply.episode_score <= 1:
        problem = "has a score outside 0 to 1"
    if problem:
        raise InputError(f'The reply of "{given.model}" to "{given.item_key[:200]}" {problem}.')
