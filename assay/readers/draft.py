"""A row's question, type, options and answers, whichever layout it has."""

import re

from assay.domain.json_values import RowError
from assay.domain.limits import ITEM_BYTES, KB
from assay.domain.text import folded, quoted, trimmed
from assay.domain.vocabulary import ItemType, ListKeys
from assay.readers.answer_forms import BLANK, UNDERLINE, blanks_in, final_answer, list_meaning, with_unit
from assay.readers.columns import Fields
from assay.readers.hints import Hints
from assay.readers.inline import runs_in, small_options, split_options
from assay.readers.keys import letters_of
from assay.readers.labels import label_named, listed_labels, stated_labels
from assay.readers.names import LABELS, MULTIPLE_SELECT, PLAIN_TRUTH, TYPES
from assay.readers.options import options_of, shuffled
from assay.readers.references import answers_of, calls_of, is_list
from assay.readers.stray_options import refuse_key_without_options, refuse_options_as_answers
from assay.readers.values import text_of, text_or_json

_TYPE_NAMES = {kind.value: kind.value for kind in ItemType} | TYPES
_STATED_KEY = re.compile(r"(?:\b[Aa]nswer\s*[:：]|答案\s*[:：】])\s*[(（]?[A-J]+\b")
TOO_LARGE = f"the item is over {ITEM_BYTES // KB} KB. Shorten it, or remove columns that are not needed."


class Draft:
    """What a row says by itself: all but which options its answers name."""

    __slots__ = ("all_needed", "answers", "keyed", "kind", "labels", "open", "options", "question", "working")

    def __init__(self, fields: Fields, hints: Hints) -> None:
        if "question" not in fields:
            raise RowError('there is no question. Fill in the "question" (题目) column, or remove the row.')
        if "reference" not in fields and "blanks" not in fields:
            raise RowError('there is no answer. Give one in a column named "reference" or "answer" (答案).')
        self.question = text_of(fields["question"], "question")
        if len(self.question) > ITEM_BYTES:
            raise RowError(TOO_LARGE)
        self.options, numbers = options_of(fields["options"]) if "options" in fields else ({}, {})
        self.kind = _stated_type(fields["type"], hints) if "type" in fields else hints.type
        self.kind = self.kind or str(fields.get("usual_type", ""))
        self.labels: list[str] = []
        # The row has one answer and leaves its type open, so the file's other keys may show it to be a label.
        self.open = False
        self.working = ""
        self.all_needed = False
        # The answers are letters already, whatever form the file's other keys take.
        self.keyed = False
        self.answers: list[list[str]]
        if self.kind == ItemType.TOOL_CALL:
            if "blanks" in fields:
                raise RowError('the type is tool_call but the row has "blanks". Give the call as the answer.')
            self.answers = [calls_of(fields["reference"])]
            return
        if "distractors" in fields and "reference" in fields and not self.options:
            self.options, key = shuffled(self.question, fields["reference"], fields["distractors"], hints.option_seed)
            self.answers, self.keyed, self.kind = [key], True, self.kind or ItemType.CHOICE
            return
        self.answers = answers_of(fields.get("reference"), fields.get("blanks"))
        if "labels" in fields and not self.options and self._read_labels(stated_labels(fields["labels"])):
            return
        if len(self.answers[0]) > 1 and is_list(fields.get("reference")):
            self._read_list(fields, hints)
        if self.options:
            self._read_options(numbers)
        elif "blanks" in fields or len(self.answers) > 1:
            self.kind = self.kind or ItemType.FILL_BLANK
        elif self.kind not in ("", ItemType.CHOICE) or not self._split_options():
            self._read_open_answer(fields)

    def _read_labels(self, labels: list[str]) -> bool:
        """False for a plain true and false, which have a type of their own."""
        if self.kind == ItemType.TRUE_FALSE or (not self.kind and sorted(map(folded, labels)) == ["false", "true"]):
            return False
        if len(self.answers) > 1:
            raise RowError('the row has both blanks and "labels". Keep one of the two.')
        self.answers = [list(dict.fromkeys(label_named(answer, labels) for answer in self.answers[0]))]
        self.labels, self.kind = labels, ItemType.CHOICE
        return True

    def _read_list(self, fields: Fields, hints: Hints) -> None:
        meaning = hints.list_keys
        if not meaning and "answer_column" in fields:
            if not self.options:
                refuse_options_as_answers(fields)
            stated = folded(text_of(fields.get("type", ""), "type"))
            several = fields["answer_column"] == "label" or stated in MULTIPLE_SELECT
            meaning = list_meaning(self.answers[0], self.question, bool(self.options), several)
        self.all_needed = meaning == ListKeys.ALL
        if meaning == ListKeys.BLANKS:
            self.answers = [[answer] for answer in self.answers[0]]

    def _read_options(self, numbers: dict[str, str]) -> None:
        self.kind = self.kind or ItemType.CHOICE
        if numbers:
            self.answers = [[numbers.get(answer, answer) for answer in blank] for blank in self.answers]
            self.keyed = all(answer in self.options for answer in self.answers[0])
        # Some files have the options twice, and the model should not.
        repeats = self.question.rstrip().endswith(self.options[next(reversed(self.options))].rstrip())
        split = split_options(self.question) if repeats else None
        if split and split[0] and split[1] == {label: text.strip() for label, text in self.options.items()}:
            self.question = split[0]

    def _split_options(self) -> bool:
        """Takes the options out of the question, if they are there and the answer is one of them."""
        answer = self.answers[0][0]
        if len(answer) == 1 and (listed := small_options(self.question)) and answer.upper() in listed[1]:
            (self.question, self.options), self.kind = listed, ItemType.CHOICE
            return True
        if ("B" not in self.question and "Ｂ" not in self.question) or not runs_in(self.question):
            return False
        letters = letters_of(answer)
        lettered = bool(letters) and max(letters) <= "J" and (len(letters) == 1 or answer.isupper())
        stem, options = split_options(self.question) or ("", {})
        named = answer in options.values() or (letters and set(letters) <= options.keys())
        if stem and (self.kind or lettered or named):
            if _STATED_KEY.search(options[max(options)]):
                raise RowError("the question ends in its answer, which the model would see. Remove it from there.")
            self.question, self.options, self.kind = stem, options, ItemType.CHOICE
            return True
        if self.kind or lettered:
            raise RowError(
                "the options seem to be inside the question, but there is no one way to cut them out. Put each on a "
                "line of its own or in columns A, B and so on, or give the row a type other than choice (--type)."
            )
        if stem and answer.isdecimal() and int(answer) <= len(options):
            raise RowError(
                f"the question seems to hold options, and the answer {quoted(answer)} may name one. "
                "Give --type choice if it does, or --type short_answer if not."
            )
        return False

    def _read_open_answer(self, fields: Fields) -> None:
        first, column = self.answers[0][0], fields.get("answer_column")
        self.open = self.kind in ("", ItemType.CHOICE) and len(self.answers[0]) == 1
        if self.open and (listed := listed_labels(self.question, first)) and self._read_labels(listed):
            return
        if column == "label" and not self.kind and first.lower() not in PLAIN_TRUTH and _is_code(first):
            raise RowError(
                f"there is no answer, and the label {quoted(first)} may be a verdict or a code. "
                "If it is the answer, give its type, as in --type true_false."
            )
        if column and not self.kind:
            refuse_key_without_options(first, fields)
        if column and len(self.answers[0]) == 1:
            if "####" in first and (final := final_answer(first)):
                self.answers, self.working = [[final[0]]], final[1]
                self.kind = self.kind or ItemType.REASONING
            elif column in ("answernumber", "solution"):
                self.kind = self.kind or ItemType.REASONING
            elif self.kind in ("", ItemType.FILL_BLANK) and (";" in first or "；" in first):
                literal = is_list(fields["reference"])
                self.answers = [[part] for part in blanks_in(first, self.question) if not literal] or self.answers
        self.kind = self.kind or _inferred_type(self.question, self.answers)
        if "unit" in fields and self.kind != ItemType.TRUE_FALSE and len(self.answers) == 1:
            unit = trimmed(text_or_json(fields["unit"], "unit"))
            self.answers = [[with_unit(answer, unit) for answer in self.answers[0]]]


def _is_code(label: str) -> bool:
    return label.lstrip("-").isdecimal() or folded(label) in LABELS


def _stated_type(value: object, hints: Hints) -> str:
    word = text_of(value, "type")
    if kind := _TYPE_NAMES.get(word) or _TYPE_NAMES.get(folded(word)) or hints.type:
        return kind
    raise RowError(
        f"the type {quoted(word)} is unknown. Use one of {', '.join(ItemType)}, or give one with --type. "
        "If the column means something else, say so, as in --column type=theme or --column type=tag."
    )


def _inferred_type(question: str, answers: list[list[str]]) -> str:
    if len(answers) > 1:
        return ItemType.FILL_BLANK
    if answers[0][0].lower() in PLAIN_TRUTH and all(answer.lower() in PLAIN_TRUTH for answer in answers[0]):
        underlined = UNDERLINE.search(question)
        # A line within the sentence is a blank (对 also means para-); one after it is room for the verdict.
        within = underlined and question[underlined.end() :].strip("_＿\\ \n.。)）")
        return ItemType.FILL_BLANK if within else ItemType.TRUE_FALSE
    key = answers[0][0]
    # Where the answer closes brackets, "( )" is a pair of them. A lone > may also fill "3 ( ) 2".
    closes = not key.strip(")]}> ") and (key != ">" or "<" in question.split())
    blank = UNDERLINE if closes else BLANK
    return ItemType.FILL_BLANK if blank.search(question) else ItemType.SHORT_ANSWER
