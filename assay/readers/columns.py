"""Which column holds which field."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase

from assay.domain.json_values import RowError
from assay.domain.limits import COLUMNS
from assay.domain.text import folded, quoted, trimmed
from assay.readers.content import is_note, passage_text, repeats
from assay.readers.held_answers import boxed_answer, span_texts
from assay.readers.hints import NO_HINTS, TAG, Hints
from assay.readers.literals import literal_of
from assay.readers.names import (
    ITEM_COLUMNS,
    LAST_RESORT_KEYS,
    LOOSE_NAMES,
    METADATA,
    REPLY_COLUMNS,
    ROW_NUMBERS,
    TOOLS,
    TYPES,
)
from assay.readers.options import without_labels
from assay.readers.published import Published, published_layout
from assay.readers.rows import Cell, Flag, Row
from assay.readers.unsupported import NOTHING, PICTURE_MARK, POINTS, Unsupported, is_unsupported_name, unsupported
from assay.readers.values import is_blank, name_of, text_of, text_or_json

# Beside the fields, "answer_column" names where the reference stood, unless in Assay's own `reference`,
# and "usual_type" is the type of a published layout's rows.
Fields = dict[str, object]

_OPTION = re.compile(r"(?:option|choice|answer|选项|答案)?\(?([a-z])[).]?(?:选项)?|op([a-e])")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|ending|mcanswer|选项)(\d\d?|[一二三四五六七八九])")
_DISTRACTOR = re.compile(r"(?:distractor|(?:incorrect|wrong)(?:answer|option)|错误答案|错误选项|干扰项)\d{0,2}")
_SEVERAL_VALUES = ("reference", "blanks", "options", "distractors", "label", "answer_index")
_ANSWERS = ("reference", "blanks", "distractors", "answer_index")
_ASKED = ("question", "passage", "options", "distractors", "labels")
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
    # Each with whether the user named it.
    passages: tuple[tuple[str, bool], ...]
    # A field, its column, and another column that must then say the same.
    rivals: tuple[tuple[str, str, str], ...]
    unsupported: tuple[tuple[str, Unsupported], ...]
    points: str
    published: Published | None
    # The columns that go into the prompt.
    asked: frozenset[str]
    # The tags whose names do not say that they are only about the item.
    unknown: tuple[str, ...]


def is_header(cells: Iterable[str]) -> bool:
    """One known word may be a title, so a header takes two fields."""
    words = [column_word(cell) for cell in cells]
    fields = {_REPLY_WORDS[word][0] for word in words if word in _REPLY_WORDS}
    fields |= {"options" for word in words if _OPTION.fullmatch(word) or _NUMBERED_OPTION.fullmatch(word)}
    return len(fields) > 1 and bool(fields & {"question", "reply"})


def is_reserved(column: str) -> bool:
    """Whether a column of this name could be read as anything but a tag."""
    word = column_word(column)
    known = word in _REPLY_WORDS or word in _ITEM_WORDS or word in METADATA or is_unsupported_name(word)
    return known or any(pattern.fullmatch(word) for pattern in (_OPTION, _NUMBERED_OPTION, _DISTRACTOR))


def column_word(column: str) -> str:
    # Forms mark a required column with a star, and people end a heading with a colon.
    return folded(column).strip("*:")


def tools_column(columns: Collection[str]) -> str | None:
    """The one that describes a tool_call item's tools."""
    return next((column for word in TOOLS for column in columns if column_word(str(column)) == word), None)


def layout_of(row: Row, replies: bool, hints: Hints) -> Layout:
    return _layout(tuple(row.values), replies, tuple(hints.columns.items()) if hints.columns else ())


def fields_of(row: Row, *, replies: bool = False, hints: Hints = NO_HINTS) -> Fields:
    """The row's values by field. Blank ones are left out, except a reply, which may be empty."""
    if row.fault:
        raise RowError(row.fault)
    values = row.values
    layout = layout_of(row, replies, hints)
    for field, column, rival in layout.rivals:
        texts = {"" if is_blank(values[c]) else trimmed(text_or_json(values[c], field)) for c in (column, rival)}
        if len(texts) > 1:
            raise _rivalry(field, column, rival)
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
    if layout.passages:
        _add_passages(fields, row, layout)
    if layout.unsupported:
        _refuse_unsupported(fields, row, layout)
    if not (replies or hints.read_flagged) and (mark := PICTURE_MARK.search(str(fields.get("question", "")))):
        raise RowError(f"{mark[0]} stands for {_FLAGGED[Flag.PICTURE]}, or give --read-flagged to read on regardless.")
    for column in layout.metadata:
        fields = _described(values[column]) | fields
    if layout.tags or "tags" in fields:
        fields["tags"] = _nested_tags(fields.get("tags")) | {tag: values[column] for tag, column in layout.tags}
    if published := layout.published:
        fields["usual_type"] = published.kind
        if published.mend:
            published.mend(fields, {column_word(str(column)): value for column, value in values.items()})
    return fields


def _add_passages(fields: Fields, row: Row, layout: Layout) -> None:
    filled = [(column, told) for column, told in layout.passages if not is_blank(row.values[column])]
    texts = {column: passage_text(row.values[column], told=told) for column, told in filled}
    if not texts:
        return
    # Without their names, a premise and a hypothesis could not be told apart.
    fields["passage"] = "\n\n".join(f"{name}: {text}" if len(texts) > 1 else text for name, text in texts.items())
    if "question" in fields:
        fields["question"] = f"{fields['passage']}\n\n{text_of(fields['question'], 'question')}"


def _refuse_unsupported(fields: Fields, row: Row, layout: Layout) -> None:
    for column, kind in layout.unsupported:
        value = row.values[column]
        text = "" if is_blank(value) else text_or_json(value, f"column {quoted(column)}")
        # A number under "turns" counts them, and a chat may only repeat the question and its solution.
        idle = folded(text[:20]) in NOTHING or text.isdecimal()
        idle = idle or (isinstance(value, list) and kind.holds != "a picture" and _is_said(value, fields))
        if not idle or (column, Flag.PICTURE) in row.flags:
            raise RowError(kind.refusal(column))


def _is_said(value: object, fields: Fields) -> bool:
    return repeats(value, *(fields.get(field) for field in ("question", "solution", "reference")))


def _rivalry(field: str, column: str, rival: str) -> RowError:
    return RowError(
        f"both {quoted(column)} and {quoted(rival)} could hold the {field}. "
        f"Rename one, or choose with --column {quoted(f'{column}={field}')}."
    )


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
    asked = {column for field, column in layout.fields if field == "question"} | dict(layout.passages).keys()
    # Programs write null for a whole field that a row lacks.
    optional = {column for field, column in layout.fields if field != "reference" or row.values.get("blanks")}
    optional.update(dict(layout.passages))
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
    by_user = set(told)
    every = {column: column_word(name) for column, name in names.items()}
    if published := published_layout(set(every.values())):
        taken = set(told.values()) - {TAG}
        usual = {column: published.meanings.get(word) for column, word in every.items()}
        # In a file of replies, "reply" is what it says.
        told = {c: m for c, m in usual.items() if m and m not in taken and not (replies and every[c] == "reply")} | told
    words = {column: word for column, word in every.items() if column not in told}
    # A file of replies also serves as items, and what a model said is no tag of theirs.
    meant = {*told.values(), *(_REPLY_WORDS[w][0] for w in words.values() if w in _REPLY_WORDS)}
    has_replies = replies or {"model", "reply"} <= meant
    known = _REPLY_WORDS if replies else _REPLY_WORDS | _ITEM_WORDS if has_replies else _ITEM_WORDS
    named = {m: c for c, m in told.items() if len(m) > 1 and m not in (TAG, "passage")}
    fields, rivals = _field_columns(words, known, named)
    instructions = [column for column, word in words.items() if word == "instruction"]
    if instructions and "question" in fields and words.get(fields["question"]) == "input":
        # An input means nothing without its instruction.
        fields.setdefault("passage", instructions[0])
    own_passage = fields.pop("passage", None)
    passages = [column for column in columns if column == own_passage or told.get(column) == "passage"]
    options = _option_columns(words, {m: c for c, m in told.items() if len(m) == 1})
    if options and words.get(fields.get("options", "")) == "option":
        del fields["options"]
    if options or "options" in fields:
        fields.pop("labels", None)
    if not has_replies and fields.keys().isdisjoint(("reference", "answer_index", "label", "blanks")):
        wanted = LAST_RESORT_KEYS if options or "options" in fields else LAST_RESORT_KEYS[:1]
        if key := next((column for column, word in words.items() if word in wanted), None):
            fields["reference"] = key
    wrong = [c for c in columns if told.get(c) == "distractors" or _DISTRACTOR.fullmatch(words.get(c, ""))]
    if len(wrong) > 1 or (wrong and "distractors" not in fields):
        fields.pop("distractors", None)
    else:
        wrong = []
    # Whether these are part of the item shows only row by row, so they stay tags too.
    kept = ("unit", "answer_index")
    used = {*(column for field, column in fields.items() if field not in kept), *options.values(), *wrong}
    used |= {*passages, *(rival for *_, rival in rivals)}
    spare = {column: word for column, word in words.items() if column not in used}
    refused = {c: kind for c, word in spare.items() if (kind := unsupported(word, set(words.values())))}
    asked = {*(column for field, column in fields.items() if field in _ASKED), *options.values(), *wrong, *passages}
    if (wrong or "distractors" in fields) and "reference" in fields:
        asked.add(fields["reference"])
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
        passages=tuple((column, column in by_user) for column in passages),
        rivals=tuple(rivals),
        unsupported=tuple((column, kind) for column, kind in refused.items() if not (replies and kind.asked)),
        points=next((column for column, word in spare.items() if POINTS.names.fullmatch(word)), ""),
        published=published,
        asked=frozenset(asked),
        unknown=tuple(column for column, word in spare.items() if _is_unknown(names[column], word, known)),
    )


def _is_unknown(name: str, word: str, known: dict[str, tuple[str, int]]) -> bool:
    """A second name for what is asked, such as `input` beside `question`, may hold more of it."""
    if word in known:
        return known[word][0] in _ASKED
    return word not in METADATA and not is_note(name)


def _field_columns(
    words: dict[str, str], known: dict[str, tuple[str, int]], told: dict[str, str]
) -> tuple[dict[str, str], list[tuple[str, str, str]]]:
    fields: dict[str, str] = {}
    rivals = []
    for column in sorted((c for c in words if words[c] in known), key=lambda c: known[words[c]][1]):
        field = known[words[column]][0]
        first = fields.setdefault(field, column)
        decisive = field in ("question", "reference", "passage") and words[column] not in LOOSE_NAMES
        if first != column and field not in told and (decisive or words[first] == words[column]):
            rivals.append((field, first, column))
    return fields | told, rivals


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
