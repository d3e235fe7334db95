"""Questions that are answered in a few words or sentences."""

from assay.kinds.base import Kind, prompts_beside

_ALIASES = (
    "short shorttext shortresponse saq essay longanswer freetext freeresponse openended open qa "
    "exactmatch 简答 简答题 问答 问答题 名词解释 论述 论述题"
)


class ShortAnswer(Kind):
    name = "short_answer"
    aliases = _ALIASES.split()
    prompts = prompts_beside(__file__)
    free_text = True
    ability = "subjective"
