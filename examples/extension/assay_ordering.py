"""An example of a kind of item from another package. docs/extending.md describes it."""

import re
from itertools import combinations

from assay.plugins import JudgeCase, Kind, RowError, Ruling
from assay.v1.domain_pb2 import Item

ENGLISH = """{question}

{entries}

Finish with an "Answer:" line that lists all of them in order, separated by commas."""
CHINESE = """{question}

{entries}

最后用一行按顺序列出全部内容，用逗号隔开，行首写“答案：”。"""


class Ordering(Kind):
    """Asks for some entries to be put in order. Partial credit is the share of pairs that are in the right order."""

    name = "ordering"
    aliases = ("排序题",)
    question_columns = ("entries",)
    prompts = {"en": {"ordering": ENGLISH}, "zh": {"ordering": CHINESE}}  # noqa: RUF012

    def check(self, item: Item) -> None:
        super().check(item)
        entries = listed(item.data.get("entries", ""))
        if len(set(entries)) != max(len(entries), 2):
            raise RowError('"entries" must list two or more different things. Separate them by commas.')
        if len(item.references) > 1 or sorted(listed(item.references[0])) != sorted(entries):
            raise RowError("the answer must list each of the entries once. Correct it.")

    def grade(self, case: JudgeCase) -> Ruling | None:
        right, given = listed(case.item.references[0]), listed(case.extracted or "")
        if sorted(given) != sorted(right):
            return None  # Perhaps the same things in other words, which a judge can tell.
        pairs = [given.index(first) < given.index(second) for first, second in combinations(right, 2)]
        reason = f"{sum(pairs)} of {len(pairs)} pairs are in order."
        return Ruling("correct" if all(pairs) else "incorrect", reason, score=sum(pairs) / len(pairs))


def listed(text: str) -> list[str]:
    return [entry.strip().casefold() for entry in re.split("[,，、]", text) if entry.strip()]
