"""Problems that are solved step by step, and end in a result."""

from assay.domain.language import Language
from assay.kinds.base import Kind, prompts_beside


class Reasoning(Kind):
    name = "reasoning"
    aliases = ("calculation", "推理", "推理题", "计算", "计算题", "解答题")
    prompts = prompts_beside(__file__)
    free_text = True
    has_marks = True
    judge_prompt = "reasoning"
    reply_tokens = 800

    def example_reply(self, template: str, language: Language) -> str:
        return "{solution}\n\n" + super().example_reply(template, language)
