"""Counts how far a run has come, from the record."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from assay.domain.ids import item_of
from assay.domain.vocabulary import FAILURES, Outcome, RunState
from assay.messages import msg
from assay.messages.wire import add_notices, add_problems
from assay.store import replies, reuse, runs, scores
from assay.store.costs import Costs
from assay.store.runs import Run
from assay.store.spending import Account, Charge
from assay.v1.domain_pb2 import Progress
from assay.v1.work_pb2 import MeterReading
from assay_generator import notices

if TYPE_CHECKING:
    from assay_generator.rounds import Rounds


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

    def add_to(self, progress: Progress, charges: Mapping[Account, Charge], lost: Iterable[MeterReading] = ()) -> None:
        run, costs = self._run, Costs(self._run, charges)
        costs.add(costs.of_lost(lost))
        if costs.known:
            progress.spent = costs.spent
        if run.asking.HasField("budget"):
            progress.budget = run.asking.budget
        progress.reused = sum(part.replies for part in self._reused)
        serving = notices.of_serving(run, charges, self._reused, self._before)
        add_notices(progress, *self._of_reuse, *serving, *costs.notices())


def at_start(connection: Connection, run: Run, rounds: "Rounds | None") -> Progress:
    """The counts without the failures, which are about to be tried again."""
    progress = under_way(connection, run, rounds)
    progress.scored -= progress.failed
    progress.failed = 0
    return progress


def under_way(connection: Connection, run: Run, rounds: "Rounds | None") -> Progress:
    progress = _count(connection, run, rounds)
    progress.state = RunState.RUNNING
    del progress.problems[:]
    return progress


def at_end(
    connection: Connection, run: Run, rounds: "Rounds | None", pauses: list[str], *, cancelled: bool
) -> Progress:
    progress = _count(connection, run, rounds)
    add_problems(progress, *pauses)
    if cancelled:
        progress.state = RunState.CANCELLED
    elif progress.problems or progress.scored < progress.total:
        progress.state = RunState.INCOMPLETE
    else:
        progress.state = RunState.COMPLETE
    return progress


def _count(connection: Connection, run: Run, rounds: "Rounds | None") -> Progress:
    progress = Progress(round=rounds.number if rounds else 0)
    samples = rounds.items() if rounds else None
    outcomes: Counter[str] = Counter()
    for model in run.models:
        sample = None if samples is None else set(samples[model.number])
        succeeded, failed = replies.count(connection, run.id, model.number, sample)
        # The failures of a model that this submission does not ask are in the report, and are not its to mend.
        left_out = model.endpoint is not None and not model.wanted
        items = run.item_count if sample is None else len(sample)
        needed = items * run.repeats if model.endpoint else succeeded + failed
        progress.total += succeeded if left_out else needed
        progress.replied += succeeded
        if failed and not left_out:
            cause = replies.first_error(connection, run.id, model.number)
            add_problems(
                progress,
                msg(
                    '{failed} of the calls to "{model}" failed. The first: {cause}',
                    failed=failed,
                    model=model.name,
                    cause=cause,
                ),
            )
        for outcome, answers in _outcomes(connection, run, model.number, sample).items():
            if not (left_out and outcome == Outcome.GENERATION_FAILED):
                outcomes[outcome] += answers
    if failed := outcomes[Outcome.JUDGE_FAILED]:
        judge = run.gradings[run.grading].judge.name
        cause = scores.first_judge_error(connection, run.id, run.grading)
        add_problems(
            progress,
            msg(
                'The judge "{judge}" gave no verdict on {failed} of the replies. The first: {cause}',
                judge=judge,
                failed=failed,
                cause=cause,
            ),
        )
    progress.scored = outcomes.total()
    progress.failed = sum(outcomes[outcome] for outcome in FAILURES)
    return progress


def _outcomes(connection: Connection, run: Run, model: int, sample: set[int] | None) -> Mapping[str, int]:
    if sample is None:
        return scores.outcomes(connection, run.id, run.grading, model)
    rows = scores.current_outcomes(connection, run.id, run.grading, model)
    return Counter(outcome for slot, outcome in rows if item_of(slot) in sample)
