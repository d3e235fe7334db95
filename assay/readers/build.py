"""From a `Draft` to an `Item`: first what the row says by itself, then what the file's other rows settle."""

from collections.abc import Callable
from typing import Any

from assay.domain.column_names import ITEM_COLUMNS
from assay.domain.json_values import RowError
from assay.domain.limits import ITEM_BYTES, KB
from assay.domain.text import folded, quoted, trimmed
from assay.domain.vocabulary import ListKeys, Matching
from assay.kinds import Kind, check_item
from assay.kinds.choice import MULTIPLE_SELECT
from assay.readers.answers import answers_of, blanks_in, final_answer, is_list, json_answers, list_meaning, with_unit
from assay.readers.columns import question_tags
from assay.readers.content import passage_text
from assay.readers.doubtful_keys import refuse_doubtful_key, refuse_options_as_answers
from assay.readers.draft import Draft
from assay.readers.hints import Hints
from assay.readers.inline import options_in, without_options
from assay.readers.item_types import inferred_kind, unknown_type
from assay.readers.keys import NO_CONVENTIONS, Conventions, key_of
from assay.readers.labels import label_named, listed_labels, stated_labels
from assay.readers.literals import literal_of
from assay.readers.options import options_of, shuffled
from assay.readers.picture_sources import is_picture, read_picture
from assay.readers.points import read_points
from assay.readers.rows import PICTURE_TEXT
from assay.readers.values import is_blank, name_of, text_of, text_or_json
from assay.v1.domain_pb2 import Blank, Item

_TYPE_COLUMNS = ITEM_COLUMNS["type"].split()
_TOO_LARGE = f"the item is over {ITEM_BYTES // KB} KB. Shorten it, or remove columns that are not needed."


def _match(value: object, field: str) -> str:
    if folded(word := text_or_json(value, field)) not in list(Matching):
        raise RowError(
            f'the match is {quoted(word)}. Write "exact" or "bfcl", or leave it empty. '
            "If the column means something else, give --column match=tag."
        )
    return folded(word)


def _steps(value: object, field: str) -> str:
    return passage_text(value, told=True) if isinstance(value, list) else text_or_json(value, field)


COMMON_FIELDS: dict[str, Callable[[object, str], Any]] = {
    "match": _match,
    "points": read_points,
    "subtheme": text_or_json,
    "domain": text_or_json,
    "capability": text_or_json,
    "solution": _steps,
    "source": text_or_json,
    "marking_notes": text_or_json,
}
"""The optional fields that an item of any kind may have, each with what reads its value.

A new one takes a field of `Item`, a line here, and its column's names in `names.ITEM_COLUMNS`.
"""


def build_item(draft: Draft, default_theme: str, conventions: Conventions = NO_CONVENTIONS) -> Item:
    """Everything but the id and key, which depend on the other rows."""
    cells, hints = draft.cells, conventions.hints
    item = Item()
    if draft.pictures:
        _add_pictures(item, draft, hints)
    read_answer(draft, hints, "".join([picture.digest for picture in item.pictures[:]]))
    item.question, item.match = draft.question, hints.match
    item.theme = name_of(cells.get("theme", default_theme), "theme")
    if draft.conversation:
        item.MergeFrom(draft.conversation)
    if draft.working:
        item.solution = draft.working
    if not cells.keys().isdisjoint(COMMON_FIELDS):
        item.MergeFrom(Item(**{name: read(cells[name], name) for name, read in COMMON_FIELDS.items() if name in cells}))
    if not draft.options and _may_be_label(draft):
        _settle_open_answer(draft, item, conventions)
    # Labels make a choice of what a file calls a short answer.
    kind = draft.kind if draft.kind and not (draft.labels and draft.kind.free_text) else inferred_kind(draft)
    item.type = kind.name
    _add_key(item, draft, kind, conventions)
    if draft.keyless:
        # The type's column may have been given another meaning, as when the model is shown it.
        stated = [value for name, value in draft.row.values.items() if folded(str(name)) in _TYPE_COLUMNS]
        item.withheld_key.multiple_select = any(folded(str(one)) in MULTIPLE_SELECT for one in stated)
    if kind.columns:
        item.data.update(kind.read_data({name: _cell_text(one, name) for name, one in draft.data.items()}, literal_of))
    check_item(item)
    renamed = question_tags(kind, draft.tags) if kind.question_tags else {}
    for tag, value in draft.tags.items():
        if not is_blank(value):
            item.tags[renamed.get(tag, tag)] = PICTURE_TEXT if _is_pictures(value) else _cell_text(value, tag)
    if "answer_index" in cells and item.options and item.references:
        _check_index(trimmed(text_or_json(cells["answer_index"], "answer's index")), item, hints)
    if item.ByteSize() > ITEM_BYTES:
        raise RowError(_TOO_LARGE)
    return item


def _add_pictures(item: Item, draft: Draft, hints: Hints) -> None:
    try:
        item.pictures.extend([read_picture(source, draft.row.folder, hints.on_picture) for source in draft.pictures])
    except RowError:
        # Replies often travel without the pictures, and can be judged without them.
        if not draft.has_reply:
            raise
        hints.on_notice("Some pictures cannot be read, so no judge sees them. `assay items check` tells why.")


def read_answer(draft: Draft, hints: Hints, pictures: str = "") -> None:
    """Works out the question, options and answers from the row alone. A key such as "2" is not yet a letter."""
    cells, kind = draft.cells, draft.kind
    if "question" not in cells:
        raise RowError('there is no question. Fill in the "question" (题目) column, or remove the row.')
    has_answer = "reference" in cells or "blanks" in cells
    if not has_answer and draft.lacks_answer:
        raise RowError('there is no answer. Give one in a column named "reference" or "answer" (答案).')
    draft.question = text_of(cells["question"], "question")
    if len(draft.question) > ITEM_BYTES:
        raise RowError(_TOO_LARGE)
    draft.options, numbers = options_of(cells["options"]) if "options" in cells else ({}, {})
    if not kind and "type" in cells:
        raise unknown_type(text_of(cells["type"], "type"))
    if not has_answer:
        draft.answers = [[]]
    elif kind and kind.json_reference:
        if "blanks" in cells:
            raise RowError(f'the type is {kind.name} but the row has "blanks". Give one answer.')
        draft.answers = [json_answers(cells["reference"])]
    elif "distractors" in cells and "reference" in cells and not draft.options:
        # Without the pictures' digests, items that differ only in those would all have one key.
        draft.options, letters = shuffled(
            draft.question + pictures, cells["reference"], cells["distractors"], hints.option_seed
        )
        draft.answers, draft.lettered = [letters], True
    else:
        draft.answers = answers_of(cells.get("reference"), cells.get("blanks"))
        if "labels" in cells and not draft.options and _take_labels(draft, stated_labels(cells["labels"])):
            return
        if len(draft.answers[0]) > 1 and is_list(cells.get("reference")):
            _read_list(draft, hints)
        if draft.options:
            draft.question = without_options(draft.question, draft.options)
        elif len(draft.answers) == 1 and "blanks" not in cells:
            _read_without_options(draft)
        if numbers:
            draft.answers = [[numbers.get(answer, answer) for answer in blank] for blank in draft.answers]
            draft.lettered = all(answer in draft.options for answer in draft.answers[0])


def _read_list(draft: Draft, hints: Hints) -> None:
    meaning = hints.list_keys
    if not meaning and draft.answer_column:
        if not draft.options:
            refuse_options_as_answers(draft)
        several = draft.answer_column == "label" or folded(str(draft.cells.get("type"))) in MULTIPLE_SELECT
        meaning = list_meaning(draft.answers[0], draft.question, bool(draft.options), several)
    draft.all_needed = meaning == ListKeys.ALL
    if meaning == ListKeys.BLANKS:
        draft.answers = [[answer] for answer in draft.answers[0]]


def _read_without_options(draft: Draft) -> None:
    """The question may hold the options or the labels, and the answer its working or several blanks."""
    kind, column, answer = draft.kind, draft.answer_column, draft.answers[0][0]
    if (not kind or kind.has_options) and (found := options_in(draft.question, answer, bool(kind))):
        draft.question, draft.options = found
        return
    if (labels := listed_labels(draft.question, answer)) and _may_be_label(draft) and _take_labels(draft, labels):
        return
    if column and not kind:
        refuse_doubtful_key(answer, draft)
    if column and len(draft.answers[0]) == 1:
        if "####" in answer and (final := final_answer(answer)):
            draft.answers, draft.working = [[final[0]]], final[1]
        elif column in ("answernumber", "solution"):
            draft.working = ""
        elif (";" in answer or "；" in answer) and (not kind or kind.has_blanks):
            literal = is_list(draft.cells["reference"])
            draft.answers = [[part] for part in blanks_in(answer, draft.question) if not literal] or draft.answers
    if "unit" in draft.cells and not (kind and kind.closed) and len(draft.answers) == 1:
        unit = trimmed(text_or_json(draft.cells["unit"], "unit"))
        draft.answers = [[with_unit(answer, unit) for answer in draft.answers[0]]]


def _may_be_label(draft: Draft) -> bool:
    """Whether the row has one answer, and a type that leaves room for a closed set of them."""
    is_open = (not draft.kind or draft.kind.has_options) and not draft.labels and "blanks" not in draft.cells
    return is_open and len(draft.answers) == len(draft.answers[0]) == 1


def _take_labels(draft: Draft, labels: list[str]) -> bool:
    """False where the kind has choices of its own, and for a plain true and false, which imply such a kind."""
    kind = draft.kind
    if kind.has_fixed_choices if kind else sorted(map(folded, labels)) == ["false", "true"]:
        return False
    if len(draft.answers) > 1:
        raise RowError('the row has both blanks and "labels". Keep one of the two.')
    draft.labels = labels
    draft.answers = [list(dict.fromkeys(label_named(answer, labels) for answer in draft.answers[0]))]
    return True


def _settle_open_answer(draft: Draft, item: Item, conventions: Conventions) -> None:
    answer = draft.answers[0][0]
    if draft.answer_column == "key" and not conventions.hints.meaning_of("key") and conventions.are_ids:
        raise RowError(
            'the column "key" counts up from row to row, so it may hold ids and not answers. '
            "Give --column key=id or --column key=reference."
        )
    if labels := conventions.labels_for(answer, item.theme):
        _take_labels(draft, labels)
    elif answer[0] == "0" and draft.answer_column and not item.match:
        draft.answers = [[conventions.unpadded(answer)]]


def _add_key(item: Item, draft: Draft, kind: Kind, conventions: Conventions) -> None:
    options = draft.options
    # Options that only spell out a kind's own choices, as A 对 and B 错 do, are needed just to read the key.
    if options and not kind.has_fixed_choices:
        add_option = item.options.add
        for label, text in options.items():
            option = add_option()
            option.label, option.text = label, text
    if draft.labels:
        item.labels.extend(draft.labels)
    if len(draft.answers) > 1:
        item.blanks.extend(Blank(references=alternatives) for alternatives in draft.answers)
        return
    letters_of: Callable[[str], str] = str if draft.lettered else lambda answer: key_of(answer, options, conventions)
    references = kind.read_key(draft.answers[0], options, letters_of)
    if draft.all_needed and not kind.has_fixed_choices:
        if not (options or kind.has_options):
            raise RowError("--list-keys all needs options, and the row has none. Give --list-keys blanks or any.")
        references = ["".join(sorted(set("".join(references))))]
    item.references.extend(references)


def _is_pictures(value: object) -> bool:
    return all(map(is_picture, value)) if isinstance(value, list) else is_picture(value)


def _cell_text(value: object, column: str) -> str:
    return value if type(value) is str and value.isprintable() else text_or_json(value, f"column {quoted(column)}")


def _check_index(index: str, item: Item, hints: Hints) -> None:
    key = item.references[0]
    if len(key) == 1 and index not in (key, str(ord(key) - ord("A")), str(ord(key) - ord("A") + 1)):
        hints.on_notice(
            f"The answer to {quoted(item.question)} is {key}, but its index is {quoted(index)}. The answer stands."
        )
