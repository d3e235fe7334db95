"""Say how the replies that record_sample.py recorded take to the prompts, as rows of a Markdown table."""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path

from assay.domain.vocabulary import ItemType, Outcome, Policy
from assay.prompts import Templates
from assay.prompts.custom import read_custom, with_custom
from assay.prompts.templates import template_for
from assay.readers import read_items
from assay.sample import items_path, recorded_path
from assay.v1.domain_pb2 import Item, Reply
from assay_judge.graders import grader_for, read_case

COLUMNS = ("Copy the template", "State a confidence", "Closed: answer read", "Closed: right")
COPIED_WORDS = 4
COPIED_CHINESE_CHARACTERS = 6


def copies(reply: str, template: str, question: str) -> bool:
    """Whether the reply holds a <slot> of the template, or a run of its words that the question lacks."""
    if any(slot in reply for slot in re.findall("<[^<>]+>", template)):
        return True
    length = COPIED_WORDS if template.isascii() else COPIED_CHINESE_CHARACTERS
    return bool((runs_in(reply, length) & runs_in(template, length)) - runs_in(question, length))


def runs_in(text: str, length: int) -> set[tuple[str, ...]]:
    words = re.findall(r"[a-z0-9]+|[\u4e00-\u9fff]", text.lower())
    return {tuple(words[start : start + length]) for start in range(len(words) - length + 1)}


def findings(item: Item, reply: Reply, templates: Templates) -> list[bool]:
    """One for each of the columns, as far as they apply to the item."""
    found = [copies(reply.text, template_for(item, templates), item.question)]
    case = read_case(item, reply)
    if item.type != ItemType.TOOL_CALL:
        found.append(case.confidence is not None)
    if item.type in (ItemType.CHOICE, ItemType.TRUE_FALSE):
        verdict = grader_for(case.item.type).by_rule(case, Policy.DEFAULT)
        found.append(verdict is not None and bool(verdict.extracted))
        found.append(verdict is not None and verdict.outcome == Outcome.CORRECT)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recorded", nargs="?", type=Path, default=recorded_path())
    parser.add_argument("--items", type=Path, default=items_path())
    parser.add_argument("--prompts", type=Path, help="the templates that were tried in place of the built-in ones")
    args = parser.parse_args()
    items = {item.id: item for item in read_items([args.items])}
    templates = with_custom(read_custom(args.prompts) if args.prompts else {})
    models: dict[str, dict[str, list[bool]]] = defaultdict(lambda: {column: [] for column in COLUMNS})
    for row in map(json.loads, args.recorded.read_bytes().splitlines()):
        reply = Reply(text=row["reply"], finish_reason=row["finish_reason"])
        for column, found in zip(COLUMNS, findings(items[row["id"]], reply, templates), strict=False):
            models[row["model"]][column].append(found)
    print("| Model |", " | ".join(COLUMNS), "|")
    for model, columns in models.items():
        print(f"| {model} |", " | ".join(f"{sum(found)} of {len(found)}" for found in columns.values()), "|")


if __name__ == "__main__":
    main()
