"""Statements that are true or false."""

from collections.abc import Sequence

from assay.domain.json_values import RowError
from assay.domain.language import Language
from assay.kinds.base import Kind, prompts_beside
from assay.v1.domain_pb2 import Item

TRUTHS = ("true", "false")
_ALIASES = "true/false trueorfalse tf t/f boolean yesno yes/no judgment judgement 判断 判断题 是非题 对错题 正误题"
_IN_CHINESE = {"true": "正确", "false": "错误"}


class TrueFalse(Kind):
    name = "true_false"
    aliases = _ALIASES.split()
    prompts = prompts_beside(__file__)
    closed = True
    ability = "objective"
    judge_prompt = "closed"

    def check(self, item: Item) -> None:
        super().check(item)
        if not set(item.references[:]).issubset(TRUTHS):
            raise RowError('the answer is neither "true" nor "false". Write one of the two.')

    def example_answer(self, item: Item, language: Language) -> str:
        return _IN_CHINESE[item.references[0]] if language == "zh" else item.references[0]

    def choices(self, item: Item) -> Sequence[str]:
        return TRUTHS
