"""Replies from several sources, joined on the item's id."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import orjson

from assay.domain.conversations import conversation_digest, exchange
from assay.domain.json_values import RowError
from assay.domain.scores import points_of
from assay.domain.text import quoted
from assay.domain.vocabulary import KeyForm
from assay.errors import InputError
from assay.kinds import kind_named
from assay.readers.build import build_item
from assay.readers.column_use import AmbiguousColumnsError
from assay.readers.columns import doubtful_points
from assay.readers.draft import Draft, draft_of
from assay.readers.episodes import add_outcome, exported_episode
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.items import ItemFile
from assay.readers.keys import Conventions
from assay.readers.ledger import Ledger
from assay.readers.logs.rows import split_logs
from assay.readers.openai_batch import HEADER, with_batches
from assay.readers.pairing import paired
from assay.readers.points import read_points
from assay.readers.reply_fields import build_reply, storable
from assay.readers.rows import Row
from assay.readers.sources import Origin, Source, as_list, origins_of
from assay.readers.tau_bench import from_tau_bench
from assay.readers.values import name_of
from assay.readers.writing import content_of
from assay.v1.domain_pb2 import ChatMessage, Item
from assay.v1.runs_pb2 import GivenReply

_CONTENT = ("question", "options", "reference", "blanks")
_VARIANTS = (
    "The logs of {task} give one id to different questions, or to options in different orders. "
    'Each form is an item of its own, with "~" in its id, so the models may not share all their items.'
)


class _FirstSeen(NamedTuple):
    place: str
    type: str
    content: dict[str, object]
    points: float
    model: str


def read_replies(sources: Iterable[Source], hints: Hints = NO_HINTS) -> Iterator[tuple[Item | None, GivenReply]]:
    """Yields each reply in order, logs first, with its item the first time that the item is seen."""
    hints = hints.noticing_once()
    logs, rest = split_logs(as_list(sources), hints.on_notice)
    # A log's layout is known, so only the type and the matching are left for the user to settle.
    for_logs = Hints(type=hints.type, match=hints.match, key_form=KeyForm.LETTER, on_notice=hints.on_notice)
    origins = [(origin, for_logs) for origin in logs]
    if rest or not logs:
        origins += [(origin, hints) for origin in paired(with_batches(origins_of(rest, HEADER, hints), hints), hints)]
    join, themes = _Join(), Ledger()
    for origin, its_hints in origins:
        row = None
        file = ItemFile(_as_replies(origin, its_hints), its_hints, themes, replies=True)
        for row in file.origin.rows():
            try:
                yield join.add(row, file)
            except RowError as error:
                raise error.at(row.place) from None
        if row is None:
            raise InputError(f"{origin.shown}: the file has no replies. Add some, or leave the file out.")
        for fault in file.use.faults():
            # The models have been asked already, and a judge has the reference.
            if not isinstance(fault, AmbiguousColumnsError):
                raise fault
            hints.on_notice(str(fault))
    if join.doubt:
        raise join.doubt


def _as_replies(origin: Origin, hints: Hints) -> Origin:
    def rows() -> Iterator[Row]:
        read = (row._replace(values=storable(dict(row.values))) for row in origin.rows())
        return from_tau_bench(map(exported_episode, read), origin.default_theme, hints.on_notice)

    return replace(origin, rows=rows)


class _Join:
    def __init__(self) -> None:
        self._items = Ledger()
        self._answers = Ledger()
        self._samples: Counter[tuple[str, str]] = Counter()
        self.doubt: InputError | None = None
        """Stands until two models' rows agree on an item's marks, which shows them to be the item's own."""
        self._agreed = False

    def add(self, row: Row, file: ItemFile) -> tuple[Item | None, GivenReply]:
        draft = draft_of(row, replies=True, hints=file.hints)
        given = build_reply(draft.cells)
        if draft.kind and draft.kind.has_task:
            add_outcome(given.reply, draft)
        logged = row.logged
        item = None if "id" in draft.cells and not logged else file.item_of(draft)
        key = derived_id(item) if item and not logged else name_of(draft.cells["id"], "id")
        first = self._first_seen(key)
        if logged and item and first and _asked(content_of(item)) != _asked(first.content):
            # A reply's letters mean nothing under another order of the options.
            key = f"{key}~{derived_id(item)[-8:]}"
            first = self._first_seen(key)
            file.hints.on_notice(_VARIANTS.format(task=quoted(item.theme)))
        if first:
            _check_same(key, draft, first, file.conventions)
            if first.points != 1 and "points" in draft.cells and given.model != first.model:
                self.doubt, self._agreed = None, True
            if draft.conversation:
                given.reply.sent.extend(_own_conversation(key, draft, first))
            item = None
        else:
            if "question" not in draft.cells:
                raise RowError(f'the id {quoted(key)} is new but has no question. Fill in the "question" column.')
            item = item or file.item_of(draft)
            item.id = item.key = key
            file.accept(item, draft)
            if item.points and not (self._agreed or self.doubt):
                self._suspect(draft, file.hints)
            seen = row.place, item.type, content_of(item), points_of(item), given.model
            self._items.add(key, orjson.dumps(seen).decode())
        if "repeat" not in draft.cells and {"task_id", "completion"} <= row.values.keys():
            # HumanEval's harness has a row for each sample of a task, and does not number them.
            given.repeat = self._samples[key, given.model]
            self._samples[key, given.model] += 1
        if (earlier := self._answers.add(f"{key}\n{given.model}\n{given.repeat}", row.place)) is not None:
            way_out = "Name only one of the two logs." if logged else 'Remove one, or number them in a "repeat" column.'
            raise RowError(
                f"{quoted(given.model)} already has a reply to {quoted(key)} (repeat {given.repeat}) at "
                f"{earlier}. {way_out}"
            )
        if row.call_error:
            given.reply.failed, given.reply.error = True, row.call_error
        given.item_key = key
        return item, given

    def _suspect(self, draft: Draft, hints: Hints) -> None:
        if column := doubtful_points(draft.layout, hints):
            self.doubt = RowError(
                f"{quoted(column)} may be what the item is worth, or what the reply got. Give --column "
                f"{quoted(f'{column}=points')} to weigh the items by it, or --column {quoted(f'{column}=tag')} not to."
            ).at(draft.row.place)

    def _first_seen(self, key: str) -> _FirstSeen | None:
        kept = self._items.get(key)
        return _FirstSeen(*orjson.loads(kept)) if kept else None


def _asked(content: dict[str, object]) -> list[object]:
    return [_comparable(content.get(field)) for field in ("question", "options")]


def derived_id(item: Item) -> str:
    """Leaves out the reference, so that correcting it does not make another item."""
    asked = [item.question.strip(), [(option.label, option.text.strip()) for option in item.options]]
    asked += [item.data.get(name, "").strip() for name in kind_named(item.type).question_columns]
    asked += conversation_digest(item)
    return "q-" + hashlib.sha256(orjson.dumps(asked)).hexdigest()[:16]


def _check_same(key: str, draft: Draft, first: _FirstSeen, conventions: Conventions) -> None:
    """Whatever a later row says of the item must agree with the first. It may say nothing."""
    if "points" in draft.cells and (read_points(draft.cells["points"]) or 1) != first.points:
        column = draft.layout.fields["points"]
        raise RowError(
            f"the item {quoted(key)} differs in its points from {first.place}. Make the two agree. If "
            f"{quoted(column)} holds what each reply got, give --column {quoted(f'{column}=tag')}."
        )
    stated = {field: draft.cells[field] for field in _CONTENT if field in draft.cells} | draft.data
    if stated.items() <= first.content.items():
        return
    # A whole row may be in a layout, such as right and wrong answers, whose parts mean nothing alone.
    if "question" in stated and "reference" in stated:
        with suppress(RowError):
            if content_of(build_item(draft, "any", conventions)) == first.content:
                return
    merged = dict(first.content)
    if "reference" in stated or "blanks" in stated:
        merged.pop("blanks" if "blanks" in merged else "reference", None)
    merged |= stated | {"type": first.type}
    try:
        content = content_of(build_item(draft_of(Row("", merged), replies=True), "any", conventions))
    except RowError as error:
        raise RowError(f"the item {quoted(key)} does not agree with {first.place}: {error}") from None
    for field in (*_CONTENT, *draft.data):
        if _comparable(content.get(field)) != _comparable(first.content.get(field)):
            raise RowError(
                f"the item {quoted(key)} differs in its {field} from {first.place}. "
                "Make the two agree, or give each item an id of its own."
            )


def _own_conversation(key: str, draft: Draft, first: _FirstSeen) -> list[ChatMessage]:
    """Each model may have had its own system prompt, and said its own things. Empty if the item's is the same."""

    def said(conversation: Item | None) -> list[ChatMessage]:
        item = Item(question=str(first.content["question"]))
        item.MergeFrom(conversation or Item())
        return exchange(item) or [ChatMessage(role="user", content=item.question)]

    own, items = said(draft.conversation), said(draft_of(Row("", first.content), replies=True).conversation)
    asked = [_comparable([one.content for one in messages if one.role == "user"]) for messages in (own, items)]
    if asked[0] != asked[1] and not draft.row.logged:
        raise RowError(
            f"the item {quoted(key)} differs in the user's turns from {first.place}. "
            "Make the two agree, or give each item an id of its own."
        )
    return [] if own == items else own


def _comparable(value: object) -> object:
    """A table's cells are trimmed and JSON is not, which must not make two items of one."""
    if isinstance(value, dict):
        return {label: _comparable(text) for label, text in value.items()}
    if isinstance(value, list):
        return [_comparable(part) for part in value]
    return unicodedata.normalize("NFC", value.strip().replace("\r\n", "\n")) if isinstance(value, str) else value
