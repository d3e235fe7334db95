"""From a row's fields to an item."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from assay.errors import InputError
from assay.items.columns import Fields, fields_of
from assay.items.draft import TOO_LARGE, Draft
from assay.items.hints import Hints
from assay.items.keys import NO_CONVENTIONS, Conventions, Keyed, key_of
from assay.items.limits import ITEM_BYTES
from assay.items.names import NOTES
from assay.items.references import truth_of
from assay.items.rows import Row, RowError
from assay.items.values import is_blank, name_of, quoted, text_or_json, trimmed
from assay.v1.domain_pb2 import Item
from assay.vocabulary import ItemType


def build_item(fields: Fields, default_theme: str, conventions: Conventions = NO_CONVENTIONS) -> Item:
    """Everything but the id and key, which depend on the other rows."""
    draft = Draft(fields, conventions.hints)
    theme = name_of(fields.get("theme", default_theme), "theme")
    item = Item(type=draft.kind, theme=theme, question=draft.question)
    _add_answers(item, draft, conventions)
    if draft.working:
        item.solution = draft.working
    for note in NOTES:
        if note in fields:
            setattr(item, note, text_or_json(fields[note], note))
    if isinstance(tags := fields.get("tags"), dict):
        for tag, value in tags.items():
            if not is_blank(value):
                item.tags[tag] = text_or_json(value, f"column {quoted(tag)}")
    if "answer_index" in fields and item.options:
        _check_index(trimmed(text_or_json(fields["answer_index"], "answer's index")), item, conventions.hints)
    if item.ByteSize() > ITEM_BYTES:
        raise RowError(TOO_LARGE)
    return item


def conventions_of(rows: Callable[[], Iterator[Row]], hints: Hints) -> Conventions:
    return Conventions(hints, partial(_keys_in, rows, hints))


def _keys_in(rows: Callable[[], Iterator[Row]], hints: Hints) -> Iterator[Keyed]:
    # The reading proper reports each of these faults in its turn.
    with suppress(InputError):
        for row in rows():
            try:
                draft = Draft(fields_of(row, hints=hints), hints)
            except RowError:
                continue
            if draft.options and not draft.keyed:
                yield from ((row.place, answer, draft.options) for answer in draft.answers[0])


def _add_answers(item: Item, draft: Draft, conventions: Conventions) -> None:
    kind, options, answers = draft.kind, draft.options, draft.answers
    references = answers[0]
    if len(answers) > 1 and kind != ItemType.FILL_BLANK:
        raise RowError(
            f"the answer has {len(answers)} blanks but the type is {kind}. "
            "Give one answer, or make the type fill_blank."
        )
    if kind == ItemType.CHOICE:
        if not options:
            raise RowError("the type is choice but there are no options. Put them in columns A, B and so on.")
        for label, text in options.items():
            item.options.add(label=label, text=text)
        if not draft.keyed:
            references = [key_of(answer, options, conventions) for answer in references]
        if draft.all_needed:
            references = ["".join(sorted(set("".join(references))))]
    elif kind == ItemType.TRUE_FALSE:
        references = list({truth_of(answer, options, conventions) for answer in references})
        if len(references) > 1:
            raise RowError("the answer is both true and false. Keep one.")
    elif options:
        raise RowError(f"the type is {kind} but the row has options. Remove them, or make the type choice.")
    elif draft.all_needed:
        raise RowError("--list-keys all needs options, and the row has none. Give --list-keys blanks or any.")
    if len(answers) > 1:
        for alternatives in answers:
            item.blanks.add(references=alternatives)
    else:
        item.references.extend(references)


def _check_index(index: str, item: Item, hints: Hints) -> None:
    key = item.references[0]
    if len(key) == 1 and index not in (key, str(ord(key) - ord("A")), str(ord(key) - ord("A") + 1)):
        hints.on_notice(
            f"The answer to {quoted(item.question)} is {key}, but its index is {quoted(index)}. The answer stands."
        )
