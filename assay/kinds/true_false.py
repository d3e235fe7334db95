"""Statements that are true or false."""

from collections.abc import Callable, Mapping, Sequence

from assay.domain.json_values import RowError
from assay.domain.language import Language
from assay.domain.text import folded, quoted
from assay.kinds.base import Kind, prompts_beside
from assay.v1.domain_pb2 import Item

TRUTHS = ("true", "false")
_ALIASES = "true/false trueorfalse tf t/f boolean yesno yes/no judgment judgement 判断 判断题 是非题 对错题 正误题"

PLAIN_TRUTH = dict.fromkeys(("true", "对", "正确", "√", "✓", "✔", "✅"), "true")
"""Only these words make an untyped item true/false: F is also fluorine, and 1 a number."""
PLAIN_TRUTH |= dict.fromkeys(("false", "错", "错误", "×", "✗", "✘", "✕", "❌"), "false")
_OTHER_WORDS = {
    "true": "t yes y 1 1.0 right correct 是 真 对的 是的",
    "false": "f no n 0 0.0 x wrong incorrect 否 假 不对 不是 不正确 错的",
}
_TRUTH = PLAIN_TRUTH | {word: truth for truth, words in _OTHER_WORDS.items() for word in words.split()}
_IN_CHINESE = {"true": "正确", "false": "错误"}


class TrueFalse(Kind):
    name = "true_false"
    aliases = _ALIASES.split()
    prompts = prompts_beside(__file__)
    closed = True
    ability = "objective"
    judge_prompt = "closed"

    def read_key(self, answers: list[str], options: Mapping[str, str], letters_of: Callable[[str], str]) -> list[str]:
        """Papers often set a true/false item as A 对, B 错, with a letter for the answer."""
        if not all(map(_truth, options.values())):
            raise RowError("the type is true_false but the options are not true and false. Make the type choice.")
        truths = set()
        for answer in answers:
            if options and (answer.isdecimal() or not _truth(answer)):
                answer = options.get(letters_of(answer), answer)
            if not (truth := _truth(answer)):
                raise RowError(f"the answer is {quoted(answer)} but the type is true_false. Write true or false.")
            truths.add(truth)
        if len(truths) > 1:
            raise RowError("the answer is both true and false. Keep one.")
        return list(truths)

    def check(self, item: Item) -> None:
        super().check(item)
        if not set(item.references[:]).issubset(TRUTHS):
            raise RowError('the answer is neither "true" nor "false". Write one of the two.')

    def example_answer(self, item: Item, language: Language) -> str:
        return _IN_CHINESE[item.references[0]] if language == "zh" else item.references[0]

    def choices(self, item: Item) -> Sequence[str]:
        return TRUTHS


def _truth(text: str) -> str | None:
    return _TRUTH.get(text) or _TRUTH.get(folded(text).strip(".。()\ufe0f"))
