"""A person's view of a rubric's criteria, as a verdict."""

from collections.abc import Collection

from assay.domain.scores import rubric_result
from assay.errors import InputError
from assay.kinds import traits_of
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Verdict


def by_criterion(item: Item, met: Collection[int], outcome: str = "") -> Verdict:
    """`met` counts from 1. `outcome`, if the person also gave one, must be what follows from it."""
    kind = traits_of(item.type)
    if not kind.has_criteria:
        raise InputError(msg('the item "{item}" has no rubric. Give an outcome, and no criteria.', item=item.id))
    checks = kind.checks(item)
    if unknown := [number for number in met if not 0 < number <= len(checks)]:
        raise InputError(
            msg(
                "there is no criterion {number}. Give numbers from 1 to {last}, with spaces between them.",
                number=unknown[0],
                last=len(checks),
            )
        )
    for number, check in enumerate(checks, 1):
        check.passed = (number in met) == (check.points > 0)
    score, follows = rubric_result(checks)
    if outcome not in ("", follows):
        raise InputError(
            msg(
                'these criteria make the answer "{follows}", and not "{outcome}". Leave out one of the two.',
                follows=follows.value,
                outcome=outcome,
            )
        )
    return Verdict(outcome=follows, score=score, checks=checks)
