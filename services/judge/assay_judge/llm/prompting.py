"""The prompt that asks a model for a verdict."""

import json
from functools import cache
from importlib.resources import files
from string import Template

from assay.domain.vocabulary import ItemType, Policy
from assay.v1.domain_pb2 import Judge, Verdict
from assay_judge.case import Case
from assay_judge.rules import CLOSED_TYPES

_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
"""Those that JSON would leave as they are."""


@cache
def _template(name: str) -> Template:
    return Template(files(__package__).joinpath("prompts", f"{name}.txt").read_text(encoding="utf-8"))


def grading_prompt(case: Case, judge: Judge, sure: Verdict | None = None) -> str:
    """`sure` is what rules made of a reasoning item's final answer, which the feedback should not contradict."""
    item = case.item
    data: dict[str, object] = {"question": item.question}
    if item.options:
        data["options"] = {option.label: option.text for option in item.options}
    if item.labels:
        data["possible_answers"] = list(item.labels)
    if item.blanks or item.type == ItemType.FILL_BLANK:
        data["blanks"] = [list(blank.references) for blank in item.blanks] or [list(item.references)]
    else:
        data["references"] = list(item.references)
    if judge.policy == Policy.PAPER and item.type == ItemType.SHORT_ANSWER:
        del data["question"]
    if item.type == ItemType.REASONING and item.solution:
        data["worked_solution"] = item.solution
    if judge.HasField("tolerance") and item.type not in (*CLOSED_TYPES, ItemType.TOOL_CALL):
        data["relative_tolerance_for_numbers"] = judge.tolerance
    if sure is not None:
        data["final_answer_verified_as"] = sure.outcome
    data["reply"] = case.answer_text
    name = "closed" if item.type in CLOSED_TYPES else item.type
    template = Template(judge.prompts[name]) if name in judge.prompts else _template(name)
    # As a JSON string, a reply cannot end its own quotation or start a line of the prompt.
    return template.substitute(case=json.dumps(data, ensure_ascii=False, indent=1).translate(_LINE_BREAKS))
