"""Which column of a header holds which field. It is worked out once for all the rows that have that header."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from string import ascii_uppercase

from assay.domain.column_names import (
    ITEM_COLUMNS,
    LAST_RESORT_KEYS,
    LOOSE_NAMES,
    METADATA,
    PICTURE_COLUMN,
    REPLY_COLUMNS,
    ROW_NUMBERS,
    column_word,
)
from assay.domain.json_values import RowError
from assay.domain.limits import COLUMNS
from assay.domain.text import folded, quoted, trimmed
from assay.kinds import Kind
from assay.readers.content import is_note
from assay.readers.hints import IMAGE, TAG, Hints
from assay.readers.item_types import kinds_columns
from assay.readers.published import published_layout
from assay.readers.values import name_of

_OPTION = re.compile(r"(?:option|choice|answer|选项|答案)?\(?([a-z])[).]?(?:选项)?|op([a-e])")
_NUMBERED_OPTION = re.compile(r"(?:option|choice|ending|mcanswer|选项)(\d\d?|[一二三四五六七八九])")
_DISTRACTOR = re.compile(r"(?:distractor|(?:incorrect|wrong)(?:answer|option)|错误答案|错误选项|干扰项)\d{0,2}")
_LETTERS = frozenset(ascii_uppercase)
_OF_THE_KEY = "passage options distractors reference answer_index unit blanks labels match solution label".split()  # noqa: SIM905
_OF_THE_KEY += ["rubric", "marking_notes"]
_ASKED = ("question", "passage", "options", "distractors", "labels", "system", "history", "messages", "turns")


def _ranked(table: dict[str, str]) -> dict[str, tuple[str, int]]:
    return {word: (field, rank) for field, words in table.items() for rank, word in enumerate(words.split())}


ITEM_WORDS = _ranked(ITEM_COLUMNS)
_REPLY_WORDS = ITEM_WORDS | _ranked(REPLY_COLUMNS)
ITEM_WORDS |= {word: ("id", 100 + rank) for rank, word in enumerate(ROW_NUMBERS)}


def is_header(cells: Iterable[str]) -> bool:
    """One known word may be a title, so a header takes two fields."""
    words = [column_word(cell) for cell in cells]
    if published_layout(words) and len(words) > 1:
        return True
    fields = {_REPLY_WORDS[word][0] for word in words if word in _REPLY_WORDS}
    fields |= {"options" for word in words if _OPTION.fullmatch(word) or _NUMBERED_OPTION.fullmatch(word)}
    asks = not fields.isdisjoint(("question", "messages", "turns", "reply"))
    return asks and (len(fields) > 1 or not kinds_columns().keys().isdisjoint(words))


@lru_cache(maxsize=1024)
def is_reserved(column: str) -> bool:
    """Whether a column of this name could be read as anything but a tag."""
    word = column_word(column)
    known = any(word in words for words in (_REPLY_WORDS, ITEM_WORDS, METADATA, kinds_columns()))
    option = any(pattern.fullmatch(word) for pattern in (_OPTION, _NUMBERED_OPTION, _DISTRACTOR, PICTURE_COLUMN))
    return known or option


def question_tags(kind: Kind, columns: Collection[str]) -> dict[str, str]:
    """The columns that the kind shows the model as tags, each with its tag's name."""
    found: dict[str, str] = {}
    for tag, words in kind.question_tags.items():
        fitting = [column for word in words for column in columns if column_word(str(column)) == word]
        found |= dict.fromkeys(fitting[:1], tag)
    return found


class Layout:
    """What each column of one header means. `mapping` is the user's --column, and `kind` that of the rows."""

    def __init__(
        self, columns: tuple[str, ...], replies: bool, mapping: tuple[tuple[str, str], ...], kind: Kind | None
    ) -> None:
        if len(columns) > COLUMNS:
            raise RowError(f"the row has over {COLUMNS} columns. Remove those that are not needed.")
        names = {column: name_of(column, "column name") for column in columns}
        hints = Hints(dict(mapping))
        by_user = {column: meaning for column, name in names.items() if (meaning := hints.meaning_of(name))}
        self.words = {column: column_word(name) for column, name in names.items()}
        self.published = published_layout(set(self.words.values()))
        # The kind's own columns, by the names that it gives them.
        self.data = self._named(kind.columns if kind else (), by_user)
        told = self._published_meanings(by_user, replies) | by_user | dict.fromkeys(self.data.values(), TAG)
        # An episode's columns, by their names: what it is to do, and in a file of replies how that went.
        self.task: dict[str, str] = {}
        self.outcome: dict[str, str] = {}
        if kind and kind.has_task:
            told = by_user | dict.fromkeys([*self.data.values(), *self._take_task(names, by_user, replies)], TAG)
        words = {column: word for column, word in self.words.items() if column not in told}

        # A file of replies also serves as items. What a model said is then no tag, and a label is never the key.
        meant = {*told.values(), *(_REPLY_WORDS[word][0] for word in words.values() if word in _REPLY_WORDS)}
        self.has_replies = replies or {"model", "reply"} <= meant
        known = _REPLY_WORDS if replies else _REPLY_WORDS | ITEM_WORDS if self.has_replies else ITEM_WORDS
        # A rival is a field, its column, and another column that must then say the same.
        self.fields, self.rivals = _field_columns(words, known, told)
        passage = self._take_passage(words)
        # Each with whether the user named it.
        self.passages = {c: c in by_user for c in columns if c == passage or told.get(c) == "passage"}
        self.options = _option_columns(words, {m: c for c, m in told.items() if m in _LETTERS})
        self.distractors = [
            c for c in columns if told.get(c) == "distractors" or _DISTRACTOR.fullmatch(words.get(c, ""))
        ]
        self._settle_answer_columns(words)
        # Each with the number in its name, as MMMU's image_2 has.
        self.pictures = {c: int(m[1]) if m[1] else None for c, w in words.items() if (m := PICTURE_COLUMN.fullmatch(w))}
        self.pictures |= {column: None for column, meaning in told.items() if meaning == IMAGE}

        shown = [*self.options.values(), *self.distractors, *self.passages, *self.pictures]
        # Whether a unit or an index is part of the item shows only row by row, so they stay tags too.
        used = {column for field, column in self.fields.items() if field not in ("unit", "answer_index")}
        used |= {
            *shown,
            *self.data.values(),
            *self.task.values(),
            *self.outcome.values(),
            *(rival for *_, rival in self.rivals),
        }
        self.tags = {trimmed(str(column)) or "column 1": column for column in columns if column not in used}
        self.metadata = [column for column, word in words.items() if word in METADATA]
        # The columns that go into the prompt.
        self.asked = {*shown, *(column for field, column in self.fields.items() if field in _ASKED)}
        if "reference" in self.fields and (self.distractors or "distractors" in self.fields):
            self.asked.add(self.fields["reference"])
        if kind and not kind.has_task:
            self.asked |= {self.data[name] for name in kind.question_columns if name in self.data}
            self.asked.update(question_tags(kind, columns))
        # Those that may place a picture, in the order in which the model reads them.
        first = [*map(self.fields.get, ("system", "history", "messages")), *self.passages]
        first += map(self.fields.get, ("turns", "question"))
        placing = self.asked - {*self.pictures, *self.tags.values()}
        self.shown = [c for c in dict.fromkeys([*first, *self.options.values(), *columns]) if c and c in placing]

        spare = {column: word for column, word in words.items() if column not in used}
        # The tags whose names do not say that they are only about the item.
        self.unknown = [column for column, word in spare.items() if _is_unknown(names[column], word, known)]
        # Columns that may give an untyped row its kind. Those that any item may have, such as "source", never do.
        claimed = self._named(kinds_columns().values() if self.tags or "rubric" in self.fields else (), by_user)
        self.claimed = {
            name: column for name, column in claimed.items() if folded(name) not in known or name == "rubric"
        }

    def _take_task(self, names: dict[str, str], by_user: dict[str, str], replies: bool) -> list[str]:
        """The columns that are then no field. A word such as "subject" is both the theme and a part of the task."""
        taken, words = [], self.words
        replies = replies or {"model", "reply"} <= {_REPLY_WORDS.get(word, ("",))[0] for word in words.values()}
        for column in (column for column in words if column not in by_user and column not in self.data.values()):
            field = (_REPLY_WORDS if replies else ITEM_WORDS).get(words[column], ("",))[0]
            if replies and words[column] in ("reward", "score", "conversation"):
                self.outcome[words[column]] = column
            elif not field or field in _OF_THE_KEY:
                self.task[trimmed(names[column])] = column
            else:
                if words[column] != field and field in ITEM_COLUMNS and field not in _ASKED:
                    self.task[trimmed(names[column])] = column
                continue
            taken.append(column)
        return taken

    def _named(self, names: Iterable[str], by_user: dict[str, str]) -> dict[str, str]:
        """The column for each of these names that the header has."""
        columns = {word: column for column, word in reversed(self.words.items()) if column not in by_user}
        columns |= {folded(meaning): column for column, meaning in by_user.items()}
        return {name: columns[folded(name)] for name in names if folded(name) in columns}

    def _published_meanings(self, by_user: dict[str, str], replies: bool) -> dict[str, str]:
        taken = set(by_user.values()) - {TAG}
        meanings = self.published.meanings if self.published else {}
        return {
            column: meanings[word]
            for column, word in self.words.items()
            if word in meanings and meanings[word] not in taken and not (replies and word == "reply")
        }

    def _take_passage(self, words: dict[str, str]) -> str | None:
        # An input means nothing without its instruction.
        is_input = "question" in self.fields and words.get(self.fields["question"]) == "input"
        instruction = next((column for column, word in words.items() if is_input and word == "instruction"), None)
        return self.fields.pop("passage", instruction)

    def _settle_answer_columns(self, words: dict[str, str]) -> None:
        fields = self.fields
        if self.options and words.get(fields.get("options", "")) == "option":
            del fields["options"]
        if has_options := bool(self.options or "options" in fields):
            fields.pop("labels", None)
        if not self.has_replies and fields.keys().isdisjoint(("reference", "answer_index", "label", "blanks")):
            wanted = LAST_RESORT_KEYS if has_options else LAST_RESORT_KEYS[:1]
            if key := next((column for column, word in words.items() if word in wanted), None):
                fields["reference"] = key
        # Wrong answers have a column each, or share one.
        if len(self.distractors) > 1:
            fields.pop("distractors", None)
        elif "distractors" in fields:
            self.distractors = []
        answer = self.words[fields["reference"]] or "answer" if "reference" in fields else ""
        self.answer_column = "" if answer in ("reference", "references") else answer


layout_of = lru_cache(maxsize=256)(Layout)


def _is_unknown(name: str, word: str, known: dict[str, tuple[str, int]]) -> bool:
    """A second name for what is asked, such as `input` beside `question`, may hold more of it."""
    if word in known:
        return known[word][0] in _ASKED
    return word not in METADATA and not is_note(name)


def _field_columns(
    words: dict[str, str], known: dict[str, tuple[str, int]], told: dict[str, str]
) -> tuple[dict[str, str], list[tuple[str, str, str]]]:
    named = {m: c for c, m in told.items() if m != "passage" and (m in ITEM_COLUMNS or m in REPLY_COLUMNS)}
    fields: dict[str, str] = {}
    rivals = []
    for column in sorted((c for c in words if words[c] in known), key=lambda c: known[words[c]][1]):
        field = known[words[column]][0]
        first = fields.setdefault(field, column)
        decisive = field in ("question", "reference", "passage") and words[column] not in LOOSE_NAMES
        if first != column and field not in named and (decisive or words[first] == words[column]):
            rivals.append((field, first, column))
    return fields | named, rivals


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


def doubtful_points(layout: Layout, hints: Hints) -> str:
    """The column of points, if beside a reply its name could also mean the marks that the reply got."""
    column = layout.fields.get("points", "")
    return column if column and layout.words[column] in LOOSE_NAMES and not hints.meaning_of(column) else ""
