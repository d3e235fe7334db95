"""Counts how far a run has come, from the record."""

from collections import Counter
from collections.abc import Mapping

from sqlalchemy import Connection

from assay.store import replies, reuse, runs, scores
from assay.store.runs import Run
from assay.store.spending import Account, Charge
from assay.v1.domain_pb2 import Progress
from assay.vocabulary import FAILURES, Outcome, RunState
from assay_generator import notices
from assay_generator.costs import Costs


class Remarks:
    """The part of the progress that is about money and where the replies came from."""

    def __init__(self, connection: Connection, run: Run) -> None:
        self._run = run
        self.elsewhere = runs.asked_elsewhere(connection, run)
        self._before = notices.served_before(connection, run, self.elsewhere)
        self._reused: list[reuse.Reused] = []
        self._of_reuse: list[str] = []

    def count_reused(self, connection: Connection) -> None:
        self._reused = reuse.summary(connection, self._run.id)
        self._of_reuse = notices.of_reuse(self._reused)

    def add_to(self, progress: Progress, charges: Mapping[Account, Charge]) -> None:
        run, costs = self._run, Costs(self._run, charges)
        if costs.prices or costs.spent:
            progress.spent = costs.spent
        if run.asking.HasField("budget"):
            progress.budget = run.asking.budget
        progress.reused = sum(part.replies for part in self._reused)
        progress.notices[:] = [
            *self._of_reuse,
            *notices.of_serving(run, charges, self._reused, self._before),
            *notices.of_estimates(run, costs),
        ]


def at_start(connection: Connection, run: Run) -> Progress:
    """The counts without the failures, which are about to be tried again."""
    progress = _count(connection, run)
    progress.scored -= progress.failed
    progress.failed = 0
    progress.state = RunState.RUNNING
    del progress.problems[:]
    return progress


def at_end(connection: Connection, run: Run, pauses: list[str], *, cancelled: bool) -> Progress:
    progress = _count(connection, run)
    progress.problems.extend(pauses)
    if cancelled:
        progress.state = RunState.CANCELLED
    elif progress.problems or progress.scored < progress.total:
        progress.state = RunState.INCOMPLETE
    else:
        progress.state = RunState.COMPLETE
    return progress


def _count(connection: Connection, run: Run) -> Progress:
    progress = Progress()
    outcomes: Counter[str] = Counter()
    for model in run.models:
        succeeded, failed = replies.count(connection, run.id, model.number)
        # The failures of a model that this submission does not ask are in the report, and are not its to mend.
        left_out = model.endpoint is not None and not model.wanted
        needed = run.item_count * run.repeats if model.endpoint else succeeded + failed
        progress.total += succeeded if left_out else needed
        progress.replied += succeeded
        if failed and not left_out:
            cause = replies.first_error(connection, run.id, model.number)
            progress.problems.append(f'{failed} of the calls to "{model.name}" failed. The first: {cause}')
        for outcome, answers in scores.outcomes(connection, run.id, run.grading, model.number).items():
            if not (left_out and outcome == Outcome.GENERATION_FAILED):
                outcomes[outcome] += answers
    if failed := outcomes[Outcome.JUDGE_FAILED]:
        judge = run.gradings[run.grading].judge.name
        cause = scores.first_judge_error(connection, run.id, run.grading)
        progress.problems.append(f'The judge "{judge}" gave no verdict on {failed} of the replies. The first: {cause}')
    progress.scored = outcomes.total()
    progress.failed = sum(outcomes[outcome] for outcome in FAILURES)
    return progress
