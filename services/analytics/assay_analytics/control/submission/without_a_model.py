"""Warns, before anything is spent, where a judge that is no model is likely to leave much undecided."""

import re
from collections.abc import Iterator
from random import Random

from sqlalchemy import Connection

from assay.domain.vocabulary import MIN_COVERAGE_PERCENT, Policy
from assay.judges import JudgeKind
from assay.kinds import traits_of
from assay.store import items
from assay.v1.domain_pb2 import Item, Judge

_MANY_IN_SAMPLE = 0.1
_ITEMS_READ = 400
# A LaTeX command is no word.
_WORD = re.compile(r"(?<![\\A-Za-z])[A-Za-z]{3}|[^\W\d_A-Za-zΑ-ω]")
_QUANTITY = re.compile(r"\W*\d[\d.,/]*\s*\S{0,12}")


def left_out_without_a_model(connection: Connection, run_id: int, judge: Judge) -> Iterator[str]:
    if 100 * (share := _share_at_risk(connection, run_id, judge)) > 100 - MIN_COVERAGE_PERCENT:
        why = (
            "have free-text answers, which the paper policy leaves undecided"
            if judge.policy == Policy.PAPER
            else "have an answer in words, so a reply that words it differently may stay undecided"
        )
        yield (
            f"There is no LLM judge, and about {share:.0%} of the items {why}. Add --judge MODEL or --judge lexical, "
            "now or later with `assay rejudge`, which asks no model again."
        )
    if any(traits_of(name).has_marks for name in items.count_by_type(connection, run_id)):
        yield "Reasoning items get only their final-answer mark. The process mark needs --judge MODEL."


def undecided_in_sample(connection: Connection, run_id: int, judge: Judge) -> Iterator[str]:
    if not judge.rule and (share := _share_at_risk(connection, run_id, judge)) >= _MANY_IN_SAMPLE:
        yield (
            f"The sample is steered by settled answers alone, and this judge may leave {share:.0%} of the items "
            "undecided. The run may then ask more, or stop on what the other items show. Add --judge MODEL."
        )


def _share_at_risk(connection: Connection, run_id: int, judge: Judge) -> float:
    by_type = items.count_by_type(connection, run_id)
    total, free = sum(by_type.values()), sum(count for name, count in by_type.items() if traits_of(name).free_text)
    if judge.kind != JudgeKind.RULES or not free:
        return 0
    if judge.policy == Policy.PAPER:
        return free / total
    some = items.load(connection, run_id, Random(0).sample(range(total), min(total, _ITEMS_READ)))
    return sum(map(_keyed_in_words, some.values())) / len(some)


def _keyed_in_words(item: Item) -> bool:
    """Rules can tell that a number or a formula is wrong, but not that other words mean something else."""
    if item.match or not traits_of(item.type).free_text:
        return False
    keys = [*item.references[:1], *(blank.references[0] for blank in item.blanks)]
    return any(_WORD.search(key) and not _QUANTITY.fullmatch(key) for key in keys)
