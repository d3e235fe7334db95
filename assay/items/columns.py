"""Which column holds which field."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase

from assay.items.held_answers import boxed_answer, span_texts
from assay.items.hints import NO_HINTS, TAG, Hints
from assay.items.limits import COLUMNS
from assay.items.literals import literal_of
from assay.items.names import ITEM_COLUMNS, LOOSE_NAMES, METADATA, REPLY_COLUMNS, ROW_NUMBERS, TYPES
from assay.items.options import without_labels
from assay.items.rows import Cell, Flag, Row, RowError
from assay.items.values import folded, is_blank, name_of, quoted, text_of, trimmed

# Beside the fields, "answer_column" names where the reference stood, unless in Assay's own `reference`.
Fields = dict[str, object]

_OPTION = re.compile(r"(?:option|choice|answer|选项|答案)?\(?([a-z])[).]?(?:选项)?|op([a-e])")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|ending|mcanswer|选项)(\d\d?|[一二三四五六七八九])")
_DISTRACTOR = re.compile(r"(?:distractor|(?:incorrect|wrong)(?:answer|option)|错误答案|错误选项|干扰项)\d{0,2}")
_SEVERAL_VALUES = ("reference", "blanks", "options", "distractors", "label", "answer_index")
_ANSWERS = ("reference", "blanks", "distractors", "answer_index")
_FLAGGED = {
    Flag.DATE: "a date, which the spreadsheet may have made of what was typed. Format it as text and type it again",
    Flag.PICTURE: "a picture, which the model would not see. Put it in words",
    Flag.EQUATION: "an embedded equation, which the model would not see. Type it as text or LaTeX",
    Flag.NULL: "an unquoted null or ~, which YAML reads as nothing. Put it in quotes if it is text",
}


def _ranked(table: dict[str, str]) -> dict[str, tuple[str, int]]:
    return {word: (field, rank) for field, words in table.items() for rank, word in enumerate(words.split())}


_ITEM_WORDS = _ranked(ITEM_COLUMNS)
_REPLY_WORDS = _ITEM_WORDS | _ranked(REPLY_COLUMNS)
_ITEM_WORDS |= {word: ("id", 100 + rank) for rank, word in enumerate(ROW_NUMBERS)}


@dataclass(frozen=True, slots=True)
class Layout:
    """Pairs of a meaning and the column that holds it."""

    fields: tuple[tuple[str, str], ...]
    options: tuple[tuple[str, str], ...]
    tags: tuple[tuple[str, str], ...]
    distractors: tuple[str, ...]
    metadata: tuple[str, ...]
    answer_column: str
    # Beside a reply, a label is a verdict on it and never the key.
    has_replies: bool


def is_header(cells: Iterable[str]) -> bool:
    """One known word may be a title, so a header takes two fields."""
    words = [column_word(cell) for cell in cells]
    fields = {_REPLY_WORDS[word][0] for word in words if word in _REPLY_WORDS}
    fields |= {"options" for word in words if _OPTION.fullmatch(word) or _NUMBERED_OPTION.fullmatch(word)}
    return len(fields) > 1 and bool(fields & {"question", "reply"})


def is_reserved(column: str) -> bool:
    """Whether a column of this name could be read as anything but a tag."""
    word = column_word(column)
    known = word in _REPLY_WORDS or word in _ITEM_WORDS or word in METADATA
    return known or any(pattern.fullmatch(word) for pattern in (_OPTION, _NUMBERED_OPTION, _DISTRACTOR))


def column_word(column: str) -> str:
    # Forms mark a required column with a star, and people end a heading with a colon.
    return folded(column).strip("*:")


def fields_of(row: Row, *, replies: bool = False, hints: Hints = NO_HINTS) -> Fields:
    """The row's values by field. Blank ones are left out, except a reply, which may be empty."""
    if row.fault:
        raise RowError(row.fault)
    values = row.values
    layout = _layout(tuple(values), replies, tuple(hints.columns.items()) if hints.columns else ())
    if row.flags and not hints.read_flagged:
        _check_flags(row, layout)
    fields: Fields = {}
    for field, column in layout.fields:
        value = values[column]
        if (type(value) is str and value[:1].isalnum()) or field == "reply" or not is_blank(value):
            fields[field] = value
    if row.tabular:
        for field in _SEVERAL_VALUES:
            if field in fields and not (field == "label" and layout.has_replies):
                fields[field] = Cell(str(fields[field]))
    if "reference" in fields:
        if type(fields["reference"]) is not str:
            fields["reference"] = span_texts(fields["reference"])
        if layout.answer_column:
            fields["answer_column"] = layout.answer_column
    elif "answer_index" in fields:
        fields["reference"], fields["answer_column"] = fields.pop("answer_index"), "answerindex"
    elif "label" in fields and "blanks" not in fields and not layout.has_replies:
        fields["reference"], fields["answer_column"] = fields.pop("label"), "label"
    elif "solution" in fields and "blanks" not in fields and not layout.answer_column:
        _take_boxed(fields)
    if layout.options:
        _add_options(fields, {label: values[c] for label, c in layout.options if not is_blank(values[c])})
    if wrong := layout.distractors and [values[c] for c in layout.distractors if not is_blank(values[c])]:
        fields["distractors"] = wrong
    if isinstance(nested := fields.get("question"), dict) and nested.keys() == {"stem", "choices"}:
        fields["question"], fields["options"] = nested["stem"], nested["choices"]
    if "passage" in fields and "question" in fields:
        fields["question"] = f"{text_of(fields['passage'], 'passage')}\n\n{text_of(fields['question'], 'question')}"
    for column in layout.metadata:
        fields = _described(values[column]) | fields
    if layout.tags or "tags" in fields:
        fields["tags"] = _nested_tags(fields.get("tags")) | {tag: values[column] for tag, column in layout.tags}
    return fields


def _take_boxed(fields: Fields) -> None:
    if isinstance(solution := fields["solution"], str) and (answer := boxed_answer(solution)):
        fields["reference"], fields["answer_column"] = answer, "solution"
        # MATH's type is its subject.
        if isinstance(kind := fields.get("type"), str) and folded(kind) not in TYPES and "theme" not in fields:
            fields["theme"] = fields.pop("type")


def _check_flags(row: Row, layout: Layout) -> None:
    answers = {column for field, column in layout.fields if field in (*_ANSWERS, "options")}
    answers |= {*layout.distractors, *(column for _, column in layout.options)}
    if not layout.has_replies and all(field != "reference" for field, _ in layout.fields):
        answers |= {column for field, column in layout.fields if field == "label"}
    asked = {column for field, column in layout.fields if field in ("question", "passage")}
    # Programs write null for a whole field that a row lacks.
    optional = {column for field, column in layout.fields if field != "reference" or row.values.get("blanks")}
    for group in ([column for _, column in layout.options], layout.distractors):
        if all(is_blank(row.values[column]) for column in group):
            optional.update(group)
    for column, flag in row.flags:
        if flag == Flag.NULL and column in optional and row.values[column] is None:
            continue
        if column in answers or (column in asked and flag != Flag.DATE):
            raise RowError(
                f"the cell under {quoted(column)} holds {_FLAGGED[flag]}, or give --read-flagged to read on regardless."
            )


def _add_options(fields: Fields, options: Fields) -> None:
    if not options:
        return
    if "options" in fields:
        raise RowError('the options are both in "options" and in columns of their own. Keep one of the two.')
    # Two cells may well be A. niger and B. subtilis.
    if len(options) > 2 and all(isinstance(text, str) for text in options.values()):
        options = dict(without_labels({label: str(text) for label, text in options.items()}))
    fields["options"] = options


def _described(metadata: object) -> Fields:
    """The fields that describe an item, from an object of metadata."""
    entries = literal_of(metadata) if isinstance(metadata, str) else metadata
    if not isinstance(entries, dict):
        return {}
    found = [(_ITEM_WORDS.get(column_word(str(name))), text) for name, text in entries.items()]
    ranked = sorted(((known, text) for known, text in found if known and isinstance(text, str)), reverse=True)
    wanted = ("theme", "subtheme", "domain", "solution", "source")
    return {field: text for (field, _), text in ranked if field in wanted and not is_blank(text)}


def _nested_tags(value: object) -> Fields:
    if not isinstance(value, dict):
        return {"tags": value}
    return {name_of(tag, "tag's name"): text for tag, text in value.items() if column_word(str(tag)) != "label"}


@lru_cache(maxsize=256)
def _layout(columns: tuple[str, ...], replies: bool, mapping: tuple[tuple[str, str], ...]) -> Layout:
    if len(columns) > COLUMNS:
        raise RowError(f"the row has over {COLUMNS} columns. Remove those that are not needed.")
    names = {column: name_of(column, "column name") for column in columns}
    hints = Hints(dict(mapping))
    told = {column: meaning for column, name in names.items() if (meaning := hints.meaning_of(name))}
    words = {column: column_word(name) for column, name in names.items() if column not in told}
    if {"quote", "origin"} <= set(words.values()):
        # An authored item's passage is its evidence, and gives the answer away.
        words = {column: word for column, word in words.items() if word != "passage"}
    # A file of replies also serves as items, and what a model said is no tag of theirs.
    meant = {*told.values(), *(_REPLY_WORDS[w][0] for w in words.values() if w in _REPLY_WORDS)}
    has_replies = replies or {"model", "reply"} <= meant
    known = _REPLY_WORDS if replies else _REPLY_WORDS | _ITEM_WORDS if has_replies else _ITEM_WORDS
    fields = _field_columns(words, known, {m: c for c, m in told.items() if len(m) > 1 and m != TAG})
    instructions = [column for column, word in words.items() if word == "instruction"]
    if instructions and "question" in fields and words.get(fields["question"]) == "input":
        # An input means nothing without its instruction.
        fields.setdefault("passage", instructions[0])
    options = _option_columns(words, {m: c for c, m in told.items() if len(m) == 1})
    wrong = [c for c in columns if told.get(c) == "distractors" or _DISTRACTOR.fullmatch(words.get(c, ""))]
    if len(wrong) > 1 or (wrong and "distractors" not in fields):
        fields.pop("distractors", None)
    else:
        wrong = []
    # Whether these are part of the item shows only row by row, so they stay tags too.
    kept = ("unit", "answer_index")
    used = {*(column for field, column in fields.items() if field not in kept), *options.values(), *wrong}
    tags = [(trimmed(str(column)) or "column 1", column) for column in columns if column not in used]
    answer = column_word(names[fields["reference"]]) or "answer" if "reference" in fields else ""
    return Layout(
        fields=tuple(fields.items()),
        options=tuple(options.items()),
        tags=tuple(tags),
        distractors=tuple(wrong),
        metadata=tuple(column for column, word in words.items() if word in METADATA),
        answer_column="" if answer in ("reference", "references") else answer,
        has_replies=has_replies,
    )


def _field_columns(words: dict[str, str], known: dict[str, tuple[str, int]], told: dict[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for column in sorted((c for c in words if words[c] in known), key=lambda c: known[words[c]][1]):
        field = known[words[column]][0]
        rival = fields.setdefault(field, column)
        decisive = field in ("question", "reference", "passage") and words[column] not in LOOSE_NAMES
        if rival != column and field not in told and (decisive or words[rival] == words[column]):
            raise RowError(
                f"both {quoted(rival)} and {quoted(column)} could hold the {field}. "
                f"Rename one, or choose with --column {quoted(f'{rival}={field}')}."
            )
    return fields | told


def _option_columns(words: dict[str, str], told: dict[str, str]) -> dict[str, str]:
    lettered: dict[str, str] = {}
    numbered: dict[int, str] = {}
    for column, word in words.items():
        rival = column
        if found := _NUMBERED_OPTION.fullmatch(word):
            number = int(found[1]) if found[1].isdecimal() else "一二三四五六七八九".index(found[1]) + 1
            rival = numbered.setdefault(number, column)
        elif (found := _OPTION.fullmatch(word)) and (label := (found[1] or found[2]).upper()) not in told:
            rival = lettered.setdefault(label, column)
        if rival != column:
            raise RowError(f"both {quoted(rival)} and {quoted(column)} could hold one option. Rename one.")
    lettered |= told
    options: dict[str, str] = {}
    for n, label in enumerate(ascii_uppercase):
        # A letter far from the others, such as n or x, is an ordinary column.
        if label in told or (label in lettered and (label <= "E" or ascii_uppercase[n - 1] in options)):
            options[label] = lettered[label]
    if len(numbered) < 2 or told:
        return options if len(options) > 1 or told else {}
    first = min(numbered)
    if len(options) > 1 or first > 1 or max(numbered) - first >= min(len(numbered), len(ascii_uppercase)):
        raise RowError(
            "the options' columns are not one run of up to 26 letters or numbers. "
            f"Rename them, or give each its letter, as in --column {quoted(f'{numbered[first]}=A')}."
        )
    return {ascii_uppercase[number - first]: numbered[number] for number in sorted(numbered)}
