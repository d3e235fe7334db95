"""Published replies, each matched to its benchmark's item by the question or the id."""

from collections import Counter
from collections.abc import Iterable, Sequence

from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted
from assay.errors import InputError
from assay.readers.draft import Draft, draft_of
from assay.readers.hints import Hints
from assay.readers.logs.rows import split_logs
from assay.readers.openai_batch import with_batches
from assay.readers.options import options_of
from assay.readers.reply_fields import build_reply, storable
from assay.readers.rows import Row
from assay.readers.sources import Source, origins_of
from assay.readers.values import name_of, text_or_json
from assay.v1.domain_pb2 import Item
from assay.v1.runs_pb2 import GivenReply


def matched_replies(sources: Sequence[Source], items: Sequence[Item], hints: Hints, whole: bool) -> list[GivenReply]:
    """Unless `items` are the `whole` split, replies to its other items are to be expected."""
    logs, rest = split_logs(sources, hints.on_notice)
    matcher, replies = _Matcher(items, whole), list[GivenReply]()
    for origin in [*logs, *(with_batches(origins_of(rest, hints=hints), hints, has_items=True) if rest else ())]:
        before, strays = len(replies), []
        for row in origin.rows():
            try:
                if given := matcher.reply_in(row, origin.default_theme, hints):
                    replies.append(given)
                else:
                    strays.append(row.place)
            except RowError as error:
                raise error.at(row.place) from None
        if len(replies) == before:
            raise InputError(
                f"{origin.shown}: no reply is to an item of the benchmark. Check --split, and give each reply "
                f"its item's question, or its id, such as {quoted(items[0].id)}."
            )
        if strays:
            hints.on_notice(f"{strays[0]}: it answers no item here. Such replies are left out: {len(strays):,}.")
    return replies


class _Matcher:
    def __init__(self, items: Sequence[Item], whole: bool) -> None:
        self._whole, self._first_id = whole, items[0].id
        self._by_id: dict[str, list[Item]] = {}
        self._by_question: dict[str, list[Item]] = {}
        for item in items:
            for name in {item.id, item.id.rpartition(":")[2]}:
                self._by_id.setdefault(name, []).append(item)
            self._by_question.setdefault(_bare(item.question), []).append(item)
        self._answered: dict[tuple[str, str, int], str] = {}
        self._samples = Counter[tuple[str, str]]()

    def reply_in(self, row: Row, default_model: str, hints: Hints) -> GivenReply | None:
        row = row._replace(values=storable(dict(row.values)))
        draft = draft_of(row, replies=True, hints=hints)
        given = build_reply({"model": default_model, **draft.cells})
        if not (items := self._items_for(draft)):
            return None
        # A benchmark may ask one question twice.
        item = next((one for one in items if (one.key, given.model, given.repeat) not in self._answered), items[0])
        if "repeat" not in draft.cells and {"task_id", "completion"} <= row.values.keys():
            # HumanEval's harness has a row for each sample of a task, and does not number them.
            given.repeat = self._samples[item.key, given.model]
            self._samples[item.key, given.model] += 1
        if earlier := self._answered.get((item.key, given.model, given.repeat)):
            raise RowError(
                f"{quoted(given.model)} already has a reply to {quoted(item.id)} at {earlier}. "
                'Remove one, or number them in a "repeat" column.'
            )
        self._answered[item.key, given.model, given.repeat] = row.place
        if row.call_error:
            given.reply.failed, given.reply.error = True, row.call_error
        given.item_key = item.key
        return given

    def _items_for(self, draft: Draft) -> list[Item]:
        """The question outranks the id, since each tool numbers the items in its own way."""
        cells = draft.cells
        stated = cells.get("id", draft.row.values.get("key"))
        own_id = "" if stated is None else name_of(stated, "id")
        named = _narrowed(self._by_id.get(own_id, []), cells)
        if "question" in cells:
            question = _bare(text_or_json(cells["question"], "question"))
            # A prompt holds its question.
            items = self._by_question.get(question) or [one for one in named if _bare(one.question) in question]
            items = _narrowed(_with_options(items, cells), cells)
            return [one for one in items if one in named] or items
        if not own_id:
            raise RowError('nothing says which item it answers. Add a column "question" or "id".')
        if len(named) > 1:
            raise RowError(f"several subjects have the id {quoted(own_id)}. Write it as {quoted(named[0].id)}.")
        if not named and (self._whole or own_id == "0"):
            # Counted from 0, every other id would find the wrong item.
            raise RowError(
                f"no item has the id {quoted(own_id)}, so the replies may be numbered in another way. "
                f'Add a column "question", or use the benchmark\'s ids, which begin with {quoted(self._first_id)}.'
            )
        return _with_options(named, cells)


def _narrowed(items: list[Item], cells: dict[str, object]) -> list[Item]:
    theme = folded(str(cells.get("theme", "")))
    return [one for one in items if folded(one.theme) == theme] or items


def _with_options(items: list[Item], cells: dict[str, object]) -> list[Item]:
    if not ("options" in cells and items and items[0].options):
        return items
    stated = _all_bare(options_of(cells["options"])[0].values())
    if not (same := [one for one in items if _all_bare(option.text for option in one.options) == stated]):
        raise RowError(
            f"its options are not those of the item {quoted(items[0].id)}, in that order, so its letters mean "
            "something else. Judge the file by itself, without the benchmark's name."
        )
    return same


def _all_bare(texts: Iterable[str]) -> list[str]:
    return [_bare(text) for text in texts]


def _bare(text: str) -> str:
    return "".join(text.split())
