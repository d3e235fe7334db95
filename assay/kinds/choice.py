"""Items whose answer is one or more lettered options, or one of a few labels such as yes and no."""

from collections.abc import Callable, Mapping, Sequence

from assay.domain.json_values import RowError
from assay.kinds.base import Kind, prompts_beside
from assay.v1.domain_pb2 import Item

_MULTIPLE = (
    "multipleselect multiselect multipleanswer multipleresponse mcq(multiple) msq "
    "多选 多选题 多项选择 多项选择题 不定项 不定项选择题"
)
MULTIPLE_SELECT = frozenset(_MULTIPLE.split())
"""The aliases which say that several options may be right."""
_SINGLE = (
    "multiplechoice multiplechoicequestion multichoice singlechoice singleselect single multiple mc mcq "
    "mcq(single) c型选择题 选择 选择题 单选 单选题 单项选择 单项选择题"
)


class Choice(Kind):
    name = "choice"
    aliases = (*_SINGLE.split(), *_MULTIPLE.split())
    prompts = prompts_beside(__file__)
    has_options = True
    closed = True
    ability = "objective"
    judge_prompt = "closed"

    def read_key(self, answers: list[str], options: Mapping[str, str], letters_of: Callable[[str], str]) -> list[str]:
        return list(map(letters_of, answers)) if options else answers

    def check(self, item: Item) -> None:
        super().check(item)
        references, choices = item.references[:], self.choices(item)
        if not choices:
            raise RowError(
                "the type is choice but there are no options. Put them in columns A, B and so on, "
                'or list the possible answers under "labels".'
            )
        if not item.labels:
            for key in references:
                if key not in choices and (not key or key != "".join(sorted(set(choices) & set(key)))):
                    raise RowError("the answer is not sorted letters from the options. Correct it.")
        elif item.options:
            raise RowError('the row has both options and "labels". Keep one of the two.')
        elif len(set(choices) - {""}) != max(len(choices), 2) or not set(choices).issuperset(references):
            raise RowError("the labels must be two or more, all different, with the answer among them. Correct them.")

    def template_name(self, item: Item) -> str:
        return "labels" if item.labels else "multiple_select" if is_multiple_select(item) else self.name

    def values(self, item: Item) -> dict[str, str]:
        if item.labels:
            return {"question": item.question, "labels": ", ".join([f'"{label}"' for label in item.labels[:]])}
        return {"question": item.question, "options": "\n".join([f"{o.label}. {o.text}" for o in item.options[:]])}

    def placeholders(self, template_name: str) -> tuple[list[str], list[str]]:
        return (["question"], ["labels"]) if template_name == "labels" else (["question", "options"], [])

    def choices(self, item: Item) -> Sequence[str]:
        return [option.label for option in item.options[:]] or item.labels[:]

    def chance(self, item: Item) -> float:
        count = len(item.options) or len(item.labels)
        # A guess at a multiple-select item is any non-empty set of options.
        return len(set(item.references[:])) / ((1 << count) - 1 if is_multiple_select(item) else count)

    def key_named(self, item: Item, typed: str) -> str | None:
        if item.labels:
            return super().key_named(item, typed)
        letters = set(typed.upper()) - set(", ")
        return "".join(sorted(letters)) if letters and letters.issubset(self.choices(item)) else None


def is_multiple_select(item: Item) -> bool:
    several = max(map(len, item.references[:]), default=0) > 1 or item.withheld_key.multiple_select
    return several and not item.labels
