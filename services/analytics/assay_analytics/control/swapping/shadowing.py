"""Grades many runs under a candidate, one at a time, within one budget."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from assay.domain.money import money
from assay.domain.vocabulary import ACTIVE_STATES, RunState, SwapState
from assay.errors import InputError
from assay.store import plans, runs, shadows
from assay.store.database import Database
from assay.store.runs import Run
from assay.store.spending import Payee
from assay.v1.domain_pb2 import Progress
from assay.v1.gradings_pb2 import Swap, SwappedRun
from assay.v1.runs_pb2 import CallEstimate, Estimate
from assay_analytics.control.estimates.judging import estimate_judging
from assay_analytics.control.estimates.tokens import totalled
from assay_analytics.control.submission.storing import cannot_grade, grading_under
from assay_analytics.control.swapping.choosing import (
    DELETED,
    ONLY_PUBLISHED,
    Candidate,
    Chosen,
    already_in_place,
    is_finished,
)
from assay_analytics.store import run_writes, shadow_requests

POLL_SECONDS = 0.1
MAX_PAUSES = 2
"""After this many runs in a row, the fault is the judge's and not one run's."""

_UNDER_WAY = "It has not ended. The same command takes it up once it has, or is cancelled."
_NO_MONEY = "The budget is spent. The same command with a higher --budget goes on."
_JUDGE_DOWN = "Not tried, as the judge is not answering. The same command goes on."
_LACKING = " It lacks verdicts on some replies, which `assay rejudge` gives."
_OVERTAKEN = "Stopped for other work on the run. The same command goes on."


class Shadowing:
    """`own_runs` is as in `RunApi`."""

    def __init__(
        self,
        database: Database,
        candidate: Candidate,
        chosen: Sequence[Chosen],
        budget: float,
        own_runs: set[int] | None,
    ) -> None:
        self._database, self._candidate, self._chosen = database, candidate, chosen
        self._budget, self._own_runs = budget, own_runs
        self._spent: dict[int, float] = {}
        self._pauses = 0
        endpoints = candidate.judge.endpoints
        self._costs = any(endpoint.prices.input or endpoint.prices.output for endpoint in endpoints)
        if not budget >= 0:
            raise InputError(f"The budget cannot be {budget}. Give an amount of 0 or more.")
        if budget < math.inf and (unpriced := [one.name for one in endpoints if not one.HasField("prices")]):
            raise InputError(
                f'The budget of {money(budget)} cannot be kept without the prices of "{unpriced[0]}". '
                "Set input_price and output_price under [models.NAME] in assay.toml (0 for a free model)."
            )

    def _check_runs(self) -> None:
        """All of them, before any is paid for."""
        for chosen in self._chosen:
            with self._database.reading() as connection:
                if (run := chosen.load(connection)) and (
                    problem := cannot_grade(connection, run, self._candidate.judge)
                ):
                    raise InputError(f"{chosen.label}: {problem} Or leave this run out.")

    def rehearse(self) -> Iterator[Swap]:
        self._check_runs()
        total = Estimate(budget=self._budget if self._budget < math.inf else None)
        total.judges.extend(CallEstimate(name=one.name, cost=0) for one in self._candidate.judge.endpoints)
        for chosen in self._chosen:
            with self._database.reading() as connection:
                run = self._look_at(connection, chosen)
                row = self._passed_over(connection, run) if run else SwappedRun(state=SwapState.SKIPPED, note=DELETED)
                if run and row is None:
                    _add(total, estimate_judging(connection, run, self._candidate.for_run(run)))
            yield self._part(chosen, row or SwappedRun(state=SwapState.READY))
        total.spent = sum(self._spent.values())
        assumptions = list(dict.fromkeys(totalled(total).assumptions))
        total.assumptions[:] = assumptions
        yield Swap(spent=total.spent, estimate=total)

    def work(self, listening: Callable[[], bool]) -> Iterator[Swap]:
        self._check_runs()
        # What an earlier call left running may still spend, so it ends before the money is counted.
        for chosen in self._chosen:
            with self._database.reading() as connection:
                run = self._look_at(connection, chosen)
                earlier = run and shadows.wanted(connection, run)
            if earlier:
                self._see_through(chosen, earlier, listening)
        yield Swap(spent=sum(self._spent.values()))
        for chosen in self._chosen:
            if not listening():
                return
            yield self._part(chosen, self._shadow(chosen, listening))

    def _part(self, chosen: Chosen, row: SwappedRun) -> Swap:
        row.run = chosen.label
        return Swap(runs=[row], spent=sum(self._spent.values()))

    def _look_at(self, connection: Connection, chosen: Chosen) -> Run | None:
        """The run, with what the job has spent on it brought up to date."""
        run = chosen.load(connection)
        if run and (grading := self._candidate.grading_of(run)):
            self._spent[run.id] = shadow_requests.costs(connection, run).tally((Payee.JUDGE, grading.number)).cost
        return run

    def _passed_over(self, connection: Connection, run: Run) -> SwappedRun | None:
        grading = self._candidate.grading_of(run)
        if run.own_grading.judge.rule:
            return SwappedRun(state=SwapState.SKIPPED, note=ONLY_PUBLISHED)
        if grading and grading.number == run.own_grading.number:
            lacking = "" if is_finished(connection, run, grading) else _LACKING
            note = already_in_place(run) + lacking
            return SwappedRun(state=SwapState.SKIPPED, grading=grading.name, note=note)
        if plans.progress_of(connection, run).state in (*ACTIVE_STATES, RunState.INTERRUPTED):
            return SwappedRun(state=SwapState.LEFT, note=_UNDER_WAY)
        if grading and is_finished(connection, run, grading):
            return SwappedRun(state=SwapState.SKIPPED, grading=grading.name, note="It is already shadowed.")
        return None

    @property
    def _left(self) -> float:
        return self._budget - sum(self._spent.values()) if self._costs else math.inf

    @property
    def _out_of_money(self) -> bool:
        return self._left < math.inf and self._left <= self._budget * 1e-9

    def _shadow(self, chosen: Chosen, listening: Callable[[], bool]) -> SwappedRun:
        with self._database.reading() as connection:
            seen = self._look_at(connection, chosen)
            if seen is None:
                return SwappedRun(state=SwapState.SKIPPED, note=DELETED)
            if row := self._passed_over(connection, seen):
                return row
            shadow = shadows.wanted(connection, seen)
        if shadow:  # Another call has it. Going on to the next run would give both the same money to spend.
            self._see_through(chosen, shadow, listening)
        elif self._out_of_money or self._pauses >= MAX_PAUSES:
            return SwappedRun(state=SwapState.LEFT, note=_NO_MONEY if self._out_of_money else _JUDGE_DOWN)
        elif shadow := self._request(chosen, seen):
            return self._outcome(chosen, shadow, self._see_through(chosen, shadow, listening))
        return self._shadow(chosen, listening) if listening() else SwappedRun(state=SwapState.LEFT)

    def _request(self, chosen: Chosen, seen: Run) -> Run | None:
        """The shadow, unless the run has had other work since it was seen."""
        with self._database.writing() as connection:
            run = chosen.lock(connection)
            if run is None or run.epoch != seen.epoch or shadows.wanted(connection, run):
                return None
            grading = grading_under(connection, run, self._candidate.for_run(run))
            # `wanted` is about the run's own submission, which a retry may take up again.
            own = any(one.wanted for one in run.gradings if one.number == grading.number)
            run_writes.put_grading(connection, run.id, replace(grading, wanted=own))
            run = runs.load(connection, run.id)
            shadow_requests.put(connection, run, grading.number, self._left, embedded=self._own_runs is not None)
            if self._own_runs is not None:
                self._own_runs.add(run.id)
            return shadows.wanted(connection, run)

    def _see_through(self, chosen: Chosen, shadow: Run, listening: Callable[[], bool]) -> Progress:
        """Wait for the shadow's end, and withdraw it whatever happens."""
        progress = Progress()
        try:
            while listening():
                with self._database.reading() as connection:
                    run = chosen.load(connection)
                    now = run and shadows.wanted(connection, run)
                    if now is None or now.submitted != shadow.submitted:
                        return Progress()
                    progress = plans.progress_of(connection, now)
                # An embedded process's own run looks interrupted until its workers have started.
                starting = progress.state == RunState.INTERRUPTED and now.id in (self._own_runs or ())
                if progress.state not in ACTIVE_STATES and not starting:
                    break
                time.sleep(POLL_SECONDS)
        finally:
            with self._database.writing() as connection:
                shadow_requests.withdraw(connection, shadow)
                self._look_at(connection, chosen)
        return progress

    def _outcome(self, chosen: Chosen, shadow: Run, progress: Progress) -> SwappedRun:
        grading = shadow.gradings[shadow.grading]
        with self._database.reading() as connection:
            run = chosen.load(connection)
            if run is None:
                return SwappedRun(state=SwapState.SKIPPED, note=DELETED)
            finished = is_finished(connection, run, grading)
            all_tried = is_finished(connection, run, grading, failures_count=True)
        self._pauses = self._pauses + 1 if progress.state == RunState.INCOMPLETE and not all_tried else 0
        if finished:
            return SwappedRun(state=SwapState.DONE, grading=grading.name)
        note = _NO_MONEY if self._out_of_money else next(iter(progress.problems), _OVERTAKEN)
        return SwappedRun(state=SwapState.LEFT, grading=grading.name, note=note)


def _add(total: Estimate, part: Estimate) -> None:
    for sums, row in zip(total.judges, part.judges, strict=True):
        for field in ("calls", "stored", "prompt_tokens", "completion_tokens"):
            setattr(sums, field, getattr(sums, field) + getattr(row, field))
        if sums.HasField("cost") and row.HasField("cost"):
            sums.cost += row.cost
        else:
            sums.ClearField("cost")
        sums.basis = sums.basis or (row.basis if row.calls else "")
    # One run's count of replies would pass for the whole job's.
    total.assumptions.extend(text.partition(" If rules settled nothing")[0] for text in part.assumptions)
