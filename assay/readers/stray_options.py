"""Choice items whose options lie in a column that was read as something else."""

import re

from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.readers.columns import Fields, column_word
from assay.readers.literals import literal_of
from assay.readers.values import is_blank

_KEY_COLUMN = re.compile(r"(?:correct|right)(?:answer|option|choice)?(?:index|idx|id)?")
_OPTION_COLUMN = re.compile(r"(?:answer|ans|opt|答案)(?:1|a)")
_OPTIONS_COLUMN = re.compile("opt|choice|alternative|candidate|选")


def refuse_options_as_answers(fields: Fields) -> None:
    """Read as alternatives, every option would be right."""
    if "reply" in fields:
        return
    keys: list[str] = [name for name in ("answer_index", "label") if name in fields]
    keys += [name for name in _tags(fields) if _KEY_COLUMN.fullmatch(column_word(name))]
    if keys:
        raise RowError(
            f"the answer is a list, and {quoted(keys[0])} may pick one of it. If the list holds options, give --column "
            f"{quoted(str(fields['answer_column']) + '=options')} --column {quoted(keys[0] + '=reference')}. "
            "If all are right, give --list-keys any."
        )


def refuse_key_without_options(answer: str, fields: Fields) -> None:
    """The model would be asked for a letter without seeing what it stands for."""
    if len(answer) > 1 or answer.upper() not in "ABCDE012345":
        return
    for name, value in _tags(fields).items():
        word = column_word(name)
        listed = isinstance(literal_of(value) if isinstance(value, str) else value, list | dict)
        if (listed and _OPTIONS_COLUMN.search(word)) or _OPTION_COLUMN.fullmatch(word):
            flag = quoted(f"{name}=options") if listed else quoted(f"{name}=A") + " and so on"
            raise RowError(
                f"the answer {quoted(answer)} looks like a key, and {quoted(name)} may hold options. "
                f"If it does, give --column {flag}. If not, give --type short_answer."
            )


def _tags(fields: Fields) -> Fields:
    tags = fields.get("tags")
    return {name: value for name, value in tags.items() if not is_blank(value)} if isinstance(tags, dict) else {}
