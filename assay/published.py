"""The scoring rules that a benchmark can name. `assay_judge.published` applies them."""

from typing import NamedTuple

from assay.domain.text import quoted
from assay.errors import InputError

PUBLISHED = "published"
"""The judge that applies a benchmark's own rule."""
NO_RULE = ("", "none")
"""Assay's grading alone."""
GUESSING_RULES = ("mmlu_pro", "mmmu", "cmmlu")
"""Where they read no answer, they pick an option at random."""


class Rule(NamedTuple):
    form: str
    """What a prompt must ask for, so that the rule can read the reply."""
    needs_model: bool = False
    is_assays: bool = False
    """Assay's grader gives the same verdicts, so a second grading would only repeat the work."""


_BOXED = r"the answer in \boxed{…}"
_ANSWER_LETTER = 'a last line "Answer: C", with no brackets or bold'

RULES = {
    "gsm8k": Rule('a last line "#### 42", with no unit or full stop'),
    "math": Rule(_BOXED),
    "aime": Rule(_BOXED),
    "mmlu": Rule(_ANSWER_LETTER),
    "mmlu_pro": Rule('the ending "The answer is (C)"'),
    "gpqa": Rule(_ANSWER_LETTER),
    "bbh": Rule('the ending "So the answer is X.", with an option written as (C)'),
    "simpleqa": Rule("any form", needs_model=True),
    "ifeval": Rule("only what the item itself asks"),
    "humaneval": Rule("the function, in a code block", is_assays=True),
    "bfcl": Rule("tool calls, for items with match = bfcl"),
    "mmmu": Rule('the letter alone or as "(C)"; for an open question, a word or number alone'),
    "ceval": Rule('the letter alone, or the ending "答案：C"'),
    "cmmlu": Rule('the letter alone, or the ending "答案是：C"'),
    "chinese_simpleqa": Rule("any form", needs_model=True),
    "cmb": Rule('the letters alone, or the ending "答案：AC", in alphabetical order'),
    "exact_match": Rule("the answer alone"),
    "last_number": Rule("the answer as the reply's last number"),
    "letter": Rule("the option's capital letter, as the last one that stands alone"),
}


def check_rule(name: str) -> None:
    if name not in (*RULES, *NO_RULE):
        raise InputError(
            f"There is no scoring rule {quoted(name)}. Use one of {', '.join(RULES)}, "
            "or none for Assay's grading alone."
        )
