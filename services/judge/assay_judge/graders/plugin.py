"""Grades the kinds of other packages, with the kind's own `grade` method."""

from collections.abc import Callable

from assay.domain.vocabulary import Outcome
from assay.v1.domain_pb2 import Judge, Verdict
from assay_judge import rules
from assay_judge.case import Case
from assay_judge.graders.base import Checkers, Grader


class PluginGrader(Grader):
    has_slow_checks = True

    def by_rule(self, case: Case, policy: str) -> Verdict | None:
        return rules.truncated(case) if case.cut_off and case.answer is None else None

    async def check(self, case: Case, judge: Judge, checkers: Checkers, wanted: Callable[[], bool]) -> Verdict | None:
        return await checkers.plugins.by_kind(case, self.kind, judge.kind_versions.get(self.kind.name), wanted)

    def undecided(self, case: Case) -> Verdict:
        return case.verdict(Outcome.UNDECIDED, None, "Rules cannot settle it. Judge it with a model.")
