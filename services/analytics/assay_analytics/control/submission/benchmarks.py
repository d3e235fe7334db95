"""What a benchmark adds to a run: the judge that applies its rule, and the weights of its average."""

from collections import Counter

from sqlalchemy import Connection

from assay.domain.scores import points_of
from assay.domain.text import quoted
from assay.domain.vocabulary import Policy
from assay.errors import InputError
from assay.judges import RULES_VERSION, JudgeKind
from assay.published import PUBLISHED, RULES
from assay.store import items
from assay.store.runs import Run
from assay.v1.domain_pb2 import Item, Judge

_FIELDS = ("theme", "subtheme", "domain", "capability")


def published_judge(run: Run, careful: Judge, *, named: bool) -> Judge | None:
    """None unless the run's benchmark has a rule and keys. `named` says that the user chose `careful` now."""
    benchmark = run.asking.benchmark
    if benchmark.rule not in RULES or benchmark.keyless:
        return None
    judge = Judge(
        name=PUBLISHED, kind=JudgeKind.RULES, policy=Policy.DEFAULT, rules_version=RULES_VERSION, rule=benchmark.rule
    )
    if RULES[benchmark.rule].needs_model:
        endpoints = careful.endpoints
        if run.gradings and (before := run.grading_named("").judge).rule:
            # A swap replaces only the grading beside it, and going on with the run must not change that.
            swapped = not named and [one.name for one in endpoints] != [one.name for one in before.endpoints]
            endpoints = before.endpoints if swapped or not endpoints else endpoints
        if not endpoints:
            raise InputError(
                f"The published rule of {benchmark.name} is a model's grading, and the judge "
                f'"{careful.name}" is no model. Name one, as in --judge deepseek/deepseek-flash.'
            )
        judge.kind, judge.skip_rules = JudgeKind.LLM, True
        judge.endpoints.extend(endpoints)
    return judge


def weigh_groups_equally(connection: Connection, run: Run) -> set[int]:
    """Sets the points of all the run's items, with a mean of 1. Returns the numbers of those that changed."""
    if not (by := run.asking.benchmark.average_by):
        return set()

    def group(item: Item) -> str:
        return str(getattr(item, by) if by in _FIELDS else item.tags.get(by, ""))

    sizes = Counter(map(group, items.every(connection, run.id)))
    if set(sizes) == {""}:
        raise InputError(f"The benchmark averages by {quoted(by)}, which no item has. Correct its average_by.")
    changed, each_group = set(), sizes.total() / len(sizes)
    for number, item in enumerate(items.every(connection, run.id)):
        if (points := each_group / sizes[group(item)]) != points_of(item):
            item.points = points
            items.amend(connection, run.id, number, item)
            changed.add(number)
    return changed
