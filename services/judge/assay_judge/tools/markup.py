"""Calls in the markup of chat templates and agent frameworks, which puts a tool's name outside its arguments."""

import re
from collections.abc import Iterator, Sequence

from assay.domain.tool_calls import Call
from assay_judge.tools.literals import Literal, add_argument, literal_of

_NAME = r"(?P<name>[A-Za-z_][\w.-]*+)"
_TOKEN = r"<[|｜][^<>\n]{1,40}[|｜]>"
# What stands before the name: in Mistral, Llama, Hermes, ReAct, Qwen-Agent, gpt-oss, Kimi and DeepSeek.
_OPENING = (
    r"\[TOOL_CALLS\]|<function=|<tool_call>|(?:\b(?:Action|Tool|Function)|✿FUNCTION✿|行动|动作|工具)\**+[:：]\**+"
    rf"|(?:(?:assistant|commentary) ?)?\bto=|\bfunctions\.|{_TOKEN}"
)
# What stands between the name and the arguments.
_JOINT = (
    rf"[\s>`*:：(]|{_TOKEN}|\[ARGS\]|\[CALL_ID\]\w*+|(?<=:)\d|json|commentary|✿ARGS✿"
    r"|(?:Action |Tool )?Input|Arguments|Parameters|(?:行动|动作|工具)?输入|参数"
)
_HEAD = re.compile(rf"(?:(?P<opening>{_OPENING})[\s`]*+|(?<![\w.-])){_NAME}(?:{_JOINT})*+\Z", re.IGNORECASE)
_LONGEST_HEAD = 200
_ELEMENT = re.compile(
    rf"""(?:<function=|<(?:invoke|function)\ name=|<tool_call>\s*+)["']?{_NAME}["']?>?
    (?=\s*+(?:<parameter|<arg_key>|</(?:function|invoke|tool_call)>))""",
    re.VERBOSE,
)
_ARGUMENT = re.compile(
    r"""\s*+(?:<parameter(?:=|\ name=)["']?([\w.-]++)["']?[^<>]*+>|<arg_key>([^<>]++)</arg_key>\s*+<arg_value>)
    ((?:[^<]|<(?!/?(?:parameter|arg_key|arg_value)\b))*+)</(?:parameter|arg_value)>""",
    re.VERBOSE,
)
_ELEMENT_END = re.compile(r"\s*+</(?:function|invoke|tool_call)>")
PACKAGING = re.compile(
    rf"(?:[\s,;)]|```\w*+|</?(?:[\w]+:)?(?:tool_calls?|function_calls?|function)>|\[TOOL_CALLS\]|{_TOKEN}(?:function)?)*+"
)


def headed(text: str, start: int, literal: Literal, tools: set[str]) -> Literal | None:
    """The call whose arguments are `literal`, if a tool is named right before it and after `start`."""
    if not isinstance(literal.value, dict):
        return None
    place = max(start, literal.start - _LONGEST_HEAD)
    while head := _HEAD.search(text, place, literal.start):
        # Without markup, only a name that opens its line is more than a mention.
        bare = head["name"] in tools and (text[head.start() - 1 : head.start()] in "\n" or text[head.end() - 1] == "(")
        if bare or (head["opening"] and head["name"] not in ("function", "json", "assistant", "commentary", "final")):
            return Literal(head.start(), literal.end, Call(head["name"], literal.value))
        place = head.start() + 1
    return None


def keyed(value: object, tools: set[str]) -> list[Call]:
    """The calls in {"weather": {"city": "Paris"}}, or in a list of such."""
    members = value if isinstance(value, list) else [value]
    pairs = [pair for member in members if isinstance(member, dict) and len(member) == 1 for pair in member.items()]
    calls = [Call(name, arguments) for name, arguments in pairs if name in tools and isinstance(arguments, dict)]
    return calls if len(calls) == len(members) else []


def elements_in(text: str, wanted: Sequence[Call]) -> Iterator[Literal]:
    """Each call written as XML. Its values have no types, so they take those of the reference, as of a schema."""
    strings = {(call.name, key) for call in wanted for key, value in call.arguments.items() if isinstance(value, str)}
    place = 0
    while element := _ELEMENT.search(text, place):
        arguments: dict[str, object] = {}
        place = element.end()
        while argument := _ARGUMENT.match(text, place):
            key, place = (argument[1] or argument[2]).strip(), argument.end()
            add_argument(arguments, key, _typed(argument[3].strip(), (element["name"], key) in strings))
        if end := _ELEMENT_END.match(text, place):
            yield Literal(element.start(), end.end(), Call(element["name"], arguments))


def _typed(text: str, is_string: bool) -> object:
    values = literal_of(f"[{text}]")
    if not isinstance(values, list) or len(values) != 1 or isinstance(values[0], Call):
        return text
    return text if is_string and not isinstance(values[0], str) else values[0]
