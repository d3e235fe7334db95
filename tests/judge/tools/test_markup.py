import json

import pytest

from assay.readers import read_items
from assay.v1.domain_pb2 import Reply
from assay_judge.graders import read_case
from assay_judge.tools.grading import by_call, format_ok

QUESTION = "Tools: book(name: string, zip: string, seats: integer, extras: array), cancel(name: string). Book for Ann."
ARGUMENTS = {"name": "Ann", "zip": "10115", "seats": 2, "extras": ["wifi"]}


def each(template, arguments):
    return "".join(template.format(k, v if isinstance(v, str) else json.dumps(v)) for k, v in arguments.items())


MARKUP = {
    "Qwen3-Coder": lambda name, arguments: (
        f"<tool_call>\n<function={name}>\n"
        + each("<parameter={}>\n{}\n</parameter>\n", arguments)
        + "</function>\n</tool_call>"
    ),
    "invoke": lambda name, arguments: (
        f'<function_calls><invoke name="{name}">'
        + each('<parameter name="{}">{}</parameter>', arguments)
        + "</invoke></function_calls>"
    ),
    "GLM-4.5": lambda name, arguments: (
        f"<tool_call>{name}\n" + each("<arg_key>{}</arg_key>\n<arg_value>{}</arg_value>\n", arguments) + "</tool_call>"
    ),
    **{
        template: lambda name, arguments, template=template: template.replace("NAME", name).replace(
            "@", json.dumps(arguments)
        )
        for template in (
            "<function=NAME>@</function>",
            "[TOOL_CALLS]NAME[ARGS]@",
            "[TOOL_CALLS]NAME[CALL_ID]a1B2c3D4e[ARGS]@",
            "[TOOL_CALLS]NAME@",
            "Thought: I should use a tool.\nAction: NAME\nAction Input: @\n",
            "**Action:** `NAME`\n**Action Input:**\n```json\n@\n```\n",
            "行动：NAME\n行动输入：@\n",
            "✿FUNCTION✿: NAME\n✿ARGS✿: @\n",
            "<｜tool▁call▁begin｜>function<｜tool▁sep｜>NAME\n```json\n@\n```<｜tool▁call▁end｜>",
            "<｜tool▁call▁begin｜>NAME<｜tool▁sep｜>@<｜tool▁call▁end｜>",
            "<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>@<|tool_call_end|>",
            "<|channel|>commentary to=functions.NAME <|constrain|>json<|message|>@",
            "NAME\n@\n",
            "NAME(@)\n",
            '[{"NAME": @}]',
            '{"NAME": @}',
        )
    },
}


def case_of(reply, *wanted):
    reference = json.dumps({"tool_calls": [{"name": name, "arguments": arguments} for name, arguments in wanted]})
    (item,) = read_items([{"type": "tool_call", "question": QUESTION, "reference": reference}])
    return read_case(item, Reply(text=reply))


def outcome(reply, *wanted):
    verdict = by_call(case_of(reply, *wanted))
    return verdict and verdict.outcome


@pytest.mark.parametrize("written", MARKUP.values(), ids=MARKUP)
def test_a_call_in_a_templates_markup_is_graded(written):
    booking, cancelling = ("book", ARGUMENTS), ("cancel", {"name": "Bob"})
    assert outcome(written(*booking), booking) == "correct"
    assert outcome(written(*cancelling), cancelling) == "correct"
    assert outcome(written(*cancelling) + written(*booking), booking, cancelling) == "correct"
    assert outcome(written("book", ARGUMENTS | {"seats": 3}), booking) == "incorrect"
    assert outcome(written("cancel", ARGUMENTS), booking) == "incorrect"
    assert not format_ok(case_of(written(*booking), booking))


@pytest.mark.parametrize(
    "reply",
    [
        'The result of book {"seats": 2} is unknown.',
        'Do not send this:\nAction: book\nAction Input: {"name": "Ann"}',
        "<function=book>\n<parameter=name>\nAnn",
    ],
)
def test_a_mention_or_a_broken_call_is_handed_over(reply):
    assert outcome(reply, ("book", {"name": "Ann"})) is None
