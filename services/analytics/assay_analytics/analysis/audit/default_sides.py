"""Chooses which of a run's gradings is under test, and which one is the reference."""

from assay.judges import JudgeKind
from assay.store.runs import Run
from assay_analytics.analysis.audit.raters import LABELS


def default_sides(run: Run, previous_primary: str) -> tuple[str, str]:
    """The newest judge, and what was relied on before it came. A promotion does not make it the reference."""
    judges = [one for one in run.gradings if not one.judge.rule and one.judge.kind != JudgeKind.LABELS]
    tested = (judges[-1] if judges else run.own_grading).name
    relied_on = [run.own_grading.name, previous_primary]
    # Beside a published rule, the judge before this one is the nearer yardstick.
    candidates = [*relied_on, *(one.name for one in (*judges, *run.gradings))]
    return tested, next((name for name in candidates if name not in ("", tested)), LABELS)
