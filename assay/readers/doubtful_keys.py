"""Answers that are refused because they may be keys to options which were not read as such."""

import re

from assay.domain.column_names import LABELS, column_word
from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted
from assay.kinds.true_false import PLAIN_TRUTH
from assay.readers.draft import Draft
from assay.readers.literals import literal_of
from assay.readers.values import is_blank

_KEY_COLUMN = re.compile(r"(?:correct|right)(?:answer|option|choice)?(?:index|idx|id)?")
_OPTION_COLUMN = re.compile(r"(?:answer|ans|opt|答案)(?:1|a)")
_OPTIONS_COLUMN = re.compile("opt|choice|alternative|candidate|选")


def refuse_options_as_answers(draft: Draft) -> None:
    """Read as alternatives, every option would be right."""
    if "reply" in draft.cells:
        return
    keys: list[str] = [name for name in ("answer_index", "label") if name in draft.cells]
    keys += [
        name for name, value in draft.tags.items() if not is_blank(value) and _KEY_COLUMN.fullmatch(column_word(name))
    ]
    if keys:
        raise RowError(
            f"the answer is a list, and {quoted(keys[0])} may pick one of it. If the list holds options, give --column "
            f"{quoted(draft.answer_column + '=options')} --column {quoted(keys[0] + '=reference')}. "
            "If all are right, give --list-keys any."
        )


def refuse_doubtful_key(answer: str, draft: Draft) -> None:
    """The model would be asked for a code or a letter without seeing what it stands for."""
    is_label = draft.answer_column == "label" and answer.lower() not in PLAIN_TRUTH
    if is_label and (answer.lstrip("-").isdecimal() or folded(answer) in LABELS):
        raise RowError(
            f"there is no answer, and the label {quoted(answer)} may be a verdict or a code. "
            "If it is the answer, give its type, as in --type true_false."
        )
    if len(answer) > 1 or answer.upper() not in "ABCDE012345":
        return
    for name, value in draft.tags.items():
        word = column_word(name)
        listed = isinstance(literal_of(value) if isinstance(value, str) else value, list | dict)
        if not is_blank(value) and ((listed and _OPTIONS_COLUMN.search(word)) or _OPTION_COLUMN.fullmatch(word)):
            flag = quoted(f"{name}=options") if listed else quoted(f"{name}=A") + " and so on"
            raise RowError(
                f"the answer {quoted(answer)} looks like a key, and {quoted(name)} may hold options. "
                f"If it does, give --column {flag}. If not, give --type short_answer."
            )
