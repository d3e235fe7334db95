"""Items whose answer is a term or a value, for one blank or for each of several."""

from assay.domain.json_values import RowError
from assay.domain.language import Language
from assay.kinds.base import Kind, prompts_beside
from assay.v1.domain_pb2 import Item

_ALIASES = (
    "fillinblank fillintheblank fillintheblanks fillin fill blank cloze 填空 填空题 "
    "numeric numerical number integer 数值题"
)
_BETWEEN_BLANKS = {"en": "; ", "zh": "；"}


class FillBlank(Kind):
    name = "fill_blank"
    aliases = _ALIASES.split()
    prompts = prompts_beside(__file__)
    has_blanks = True
    free_text = True
    ability = "objective"
    judge_prompt = "fill_blank"

    def check(self, item: Item) -> None:
        super().check(item)
        if not all(blank.references for blank in item.blanks[:]):
            raise RowError("a blank has no answer. Give one for each.")

    def template_name(self, item: Item) -> str:
        return "several_blanks" if item.blanks else self.name

    def values(self, item: Item) -> dict[str, str]:
        return {"question": item.question, "blanks": str(len(item.blanks))}

    def placeholders(self, template_name: str) -> tuple[list[str], list[str]]:
        return ["question"], ["blanks"] * (template_name == "several_blanks")

    def example_answer(self, item: Item, language: Language) -> str:
        return _BETWEEN_BLANKS[language].join([blank.references[0] for blank in item.blanks]) or item.references[0]
