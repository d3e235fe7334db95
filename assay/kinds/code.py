"""Python that must pass an item's tests, as in HumanEval and MBPP."""

from collections.abc import Collection

from assay.domain.code_tests import Suite, suite_of
from assay.domain.json_values import RowError
from assay.domain.language import Language, language_of
from assay.kinds.base import Kind, prompts_beside
from assay.v1.domain_pb2 import Item, ReplyCheck

_NAMED = {"en": "The tests will call `{}`.", "zh": "测试将调用 `{}`。"}
_EXAMPLE = {"en": "It must pass tests such as this one:\n{}", "zh": "代码须通过测试，例如：\n{}"}


class Code(Kind):
    name = "code"
    aliases = ("coding", "programming", "代码", "编程", "编程题")
    prompts = prompts_beside(__file__)
    key_columns = ("test", "entry_point")
    needs_reference = False
    checked_by_program = True
    runs_code = True

    def is_implied_by(self, filled: Collection[str]) -> bool:
        return len(filled) == len(self.key_columns)

    def check(self, item: Item) -> None:
        if not item.data.get("test", "").strip():
            raise RowError('the code has no tests. Give asserts in a "test" column, or choose another type.')
        suite(item)
        super().check(item)

    def shown(self, item: Item) -> list[str]:
        return [_interface(item)]

    def asked(self, item: Item) -> str:
        return f"{super().asked(item)}\n{_interface(item)}"

    def values(self, item: Item) -> dict[str, str]:
        return {"question": "\n\n".join(filter(None, (item.question, _interface(item))))}

    def checks(self, item: Item) -> list[ReplyCheck]:
        return [ReplyCheck(name=test) for test in suite(item).tests]

    def template_name(self, item: Item) -> str:
        return "code_completion" if suite(item).prompt else "code"

    def asks_for_format(self, template: str) -> bool:
        return False

    def example_answer(self, item: Item, language: Language) -> str:
        code = super().example_answer(item, language)
        return suite(item).prompt + code if code.lstrip("\n")[:1].isspace() else code

    def example_reply(self, template: str, language: Language) -> str:
        return "```python\n{answer}\n```"


def own_solution(item: Item) -> str:
    return item.references[0] if item.references else item.solution


def suite(item: Item) -> Suite:
    return suite_of(
        item.question, item.data.get("test", ""), item.data.get("entry_point", "").strip(), own_solution(item)
    )


def _interface(item: Item) -> str:
    """How the model learns what to call its function, where the question is not the function's own beginning."""
    tests, language = suite(item), language_of(item)
    if tests.prompt:
        return ""
    example = next((test for test in tests.tests if any(name in test for name in tests.names)), "")
    if item.data.get("entry_point") or not example:
        return _NAMED[language].format(item.data.get("entry_point") or "`, `".join(tests.names))
    unnamed = [name for name in tests.names if name not in example]
    return _EXAMPLE[language].format(example) + "".join("\n" + _NAMED[language].format(name) for name in unnamed)
