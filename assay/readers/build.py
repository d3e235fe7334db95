"""From a row's fields to an item."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from assay.domain.json_values import RowError
from assay.domain.limits import ITEM_BYTES
from assay.domain.text import folded, quoted, trimmed
from assay.domain.vocabulary import ItemType, Matching
from assay.errors import InputError
from assay.readers.columns import Fields, fields_of, tools_column
from assay.readers.content import passage_text
from assay.readers.conventions import NO_CONVENTIONS, Conventions, Key
from assay.readers.draft import TOO_LARGE, Draft
from assay.readers.hints import Hints
from assay.readers.keys import forms_of, key_of
from assay.readers.labels import label_named
from assay.readers.names import NOTES
from assay.readers.references import truth_of
from assay.readers.rows import Row
from assay.readers.values import is_blank, name_of, text_or_json
from assay.v1.domain_pb2 import Item


def build_item(fields: Fields, default_theme: str, conventions: Conventions = NO_CONVENTIONS) -> Item:
    """Everything but the id and key, which depend on the other rows."""
    draft = Draft(fields, conventions.hints)
    theme = name_of(fields.get("theme", default_theme), "theme")
    match = _match(fields["match"]) if "match" in fields else conventions.hints.match
    if draft.open and not draft.labels:
        _settle_by_file(draft, fields, theme, conventions, exact=bool(match))
    item = Item(type=draft.kind, theme=theme, question=draft.question, labels=draft.labels, match=match)
    _add_answers(item, draft, conventions)
    if draft.working:
        item.solution = draft.working
    for note in NOTES:
        if note in fields:
            steps = note == "solution" and isinstance(fields[note], list)
            setattr(item, note, passage_text(fields[note], told=True) if steps else text_or_json(fields[note], note))
    if isinstance(tags := fields.get("tags"), dict):
        tools = tools_column(tags) if item.type == ItemType.TOOL_CALL else None
        for tag, value in tags.items():
            if not is_blank(value):
                item.tags["tools" if tag == tools else tag] = text_or_json(value, f"column {quoted(tag)}")
    if "answer_index" in fields and item.options:
        _check_index(trimmed(text_or_json(fields["answer_index"], "answer's index")), item, conventions.hints)
    if item.ByteSize() > ITEM_BYTES:
        raise RowError(TOO_LARGE)
    return item


def conventions_of(
    rows: Callable[[], Iterator[Row]], hints: Hints, theme: str, *, replies: bool = False
) -> Conventions:
    return Conventions(hints, partial(_keys_in, rows, hints, theme, replies))


def _keys_in(rows: Callable[[], Iterator[Row]], hints: Hints, default_theme: str, replies: bool) -> Iterator[Key]:
    # The reading proper reports each of these faults in its turn.
    with suppress(InputError):
        for row in rows():
            try:
                fields = fields_of(row, replies=replies, hints=hints)
                draft = Draft(fields, hints)
                theme = name_of(fields.get("theme", row.theme or default_theme), "theme")
            except RowError:
                continue
            for answer in () if draft.keyed else draft.answers[0]:
                yield Key(row.place, theme, answer, forms_of(answer, draft.options) if draft.options else None)


def _match(value: object) -> str:
    if folded(word := text_or_json(value, "match")) not in list(Matching):
        raise RowError(
            f'the match is {quoted(word)}. Write "exact" or leave it empty. '
            "If the column means something else, give --column match=tag."
        )
    return folded(word)


def _settle_by_file(draft: Draft, fields: Fields, theme: str, conventions: Conventions, *, exact: bool) -> None:
    answer = draft.answers[0][0]
    if fields.get("answer_column") == "key" and not conventions.hints.meaning_of("key") and conventions.are_ids:
        raise RowError(
            'the column "key" counts up from row to row, so it may hold ids and not answers. '
            "Give --column key=id or --column key=reference."
        )
    if labels := conventions.labels_for(answer, theme):
        draft.labels, draft.kind, draft.answers = labels, ItemType.CHOICE, [[label_named(answer, labels)]]
    elif not exact and "answer_column" in fields and len(draft.answers) == 1:
        draft.answers = [[conventions.unpadded(answer)]]


def _add_answers(item: Item, draft: Draft, conventions: Conventions) -> None:
    kind, options, answers = draft.kind, draft.options, draft.answers
    references = answers[0]
    if len(answers) > 1 and kind != ItemType.FILL_BLANK:
        raise RowError(
            f"the answer has {len(answers)} blanks but the type is {kind}. "
            "Give one answer, or make the type fill_blank."
        )
    if kind == ItemType.CHOICE and not draft.labels:
        if not options:
            raise RowError(
                "the type is choice but there are no options. Put them in columns A, B and so on, "
                'or list the possible answers under "labels".'
            )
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
