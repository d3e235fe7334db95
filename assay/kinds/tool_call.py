"""Requests that the model must answer with the right calls to tools."""

from types import MappingProxyType

from assay.domain.json_values import RowError, json_text, parse_json
from assay.domain.language import Language
from assay.domain.text import quoted
from assay.domain.tool_calls import ANY_CALL, NO_CALL, calls_in
from assay.domain.tool_schemas import tool_specs
from assay.kinds.base import Kind, prompts_beside
from assay.v1.domain_pb2 import Item, ToolSpec

_CALL_FORM = 'Write it as {"name": "tool", "arguments": {"key": "value"}}, with no other keys.'
_DECLINES = {"en": "None of the tools fits this request.", "zh": "没有适合这个请求的工具。"}


class ToolCall(Kind):
    name = "tool_call"
    aliases = ("functioncall", "工具调用")
    prompts = prompts_beside(__file__)
    question_tags = MappingProxyType({"tools": ("tools", "functions", "function", "availabletools", "工具")})
    json_reference = True
    judge_prompt = "tool_call"

    def check(self, item: Item) -> None:
        for text in item.references[:]:
            try:
                value = parse_json(text)
            except RowError as error:
                cause = str(error).partition(". ")[0]
                raise RowError(f"the answer {quoted(text)} is no tool call: {cause}. {_CALL_FORM}") from None
            if value in (NO_CALL, ANY_CALL):
                if len(item.references) > 1:
                    raise RowError(f"the answer {quoted(text)} cannot have alternatives. Remove them.")
            elif not calls_in(value):
                raise RowError(f"the answer {quoted(text)} is no tool call. {_CALL_FORM}")
        super().check(item)

    def values(self, item: Item) -> dict[str, str]:
        tools = item.tags.get("tools")
        return {"question": f"<tools>\n{tools}\n</tools>\n\n{item.question}" if tools else item.question}

    def asks_for_format(self, template: str) -> bool:
        return all(word in template for word in ("JSON", "name", "arguments"))

    def example_answer(self, item: Item, language: Language) -> str:
        """A reference may spell its calls in any provider's way, and the prompt asks for one."""
        try:
            if (value := parse_json(item.references[0])) in (NO_CALL, ANY_CALL):
                return _DECLINES[language] if value == NO_CALL else ""
            calls = [call._asdict() for call in calls_in(value)]
            return json_text(calls[0] if len(calls) == 1 else calls) if calls else item.references[0]
        except (RowError, TypeError):
            return item.references[0]

    def example_reply(self, template: str, language: Language) -> str:
        return "{answer}"


def native_tools(item: Item) -> tuple[ToolSpec, ...]:
    """What `--tools native` offers with a `tool_call` item. Raises `RowError` with the cause if it cannot."""
    specs = tool_specs(item.tags.get("tools") or "[]")
    if not specs and parse_json(item.references[0]) != NO_CALL:
        raise RowError('it has no "tools"')
    return specs
