"""Takes a sampled run from round to round. It loads NumPy, so import it only for a run that has `asking.sampling`."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from assay.domain.ids import item_of, slot_of
from assay.domain.vocabulary import MIN_COVERAGE_PERCENT, SETTLED, Outcome, RunState
from assay.messages import msg
from assay.messages.wire import add_notices, add_problems
from assay.models.prices import PRICED_TOKENS
from assay.sampling.design import Counts, Floats
from assay.sampling.goals import Stop
from assay.sampling.plan import Plan
from assay.sampling.scheduler import State, next_round
from assay.store import figures, replies, runs, samples, scores
from assay.store.database import Database
from assay.store.runs import Model, Run
from assay.v1.domain_pb2 import Progress
from assay_generator.store import planning

_REPLY, _SCORE = (
    np.dtype([(name, f"<{code}") for name, code in fields.items()])
    for fields in (figures.REPLY_FIELDS, figures.SCORE_FIELDS)
)
_CORRECT, _SETTLED = figures.OUTCOME_CODES[Outcome.CORRECT], [figures.OUTCOME_CODES[outcome] for outcome in SETTLED]
_REASONS = {
    Stop.SHARE: msg("its share of the calls is spent"),
    Stop.PRECISION: msg("the scores are as precise as was asked"),
    Stop.DECISION: msg("the decision is settled"),
    Stop.OPEN: msg(
        "the decision is still open, and more calls to these models would not settle it. It turns on a model "
        "that has too few settled answers, or that the command does not name"
    ),
    Stop.PRUNED: msg("every theme and type is measured closely enough"),
    Stop.FULL: msg("these models have been asked every item"),
}
_NOTHING_SETTLED = msg(
    "Sampling stopped because none of the answers so far is settled as right or wrong, so more calls "
    "would show nothing. If they are undecided, run the same command with a --judge that can grade them."
)


class _Standing(NamedTuple):
    """Of one model. `scores` and `unsettled` are as in `State`."""

    scores: Floats
    judged: bool
    """All its sample has verdicts."""
    unsettled: float
    uncovered: float
    """The unsettled share of its answers, or of their points if that is more."""


class Rounds:
    """Of one submission. Each round is stored before any of it is asked."""

    def __init__(self, connection: Connection, run: Run) -> None:
        plan = samples.load(connection, run)
        if plan is None:
            raise RuntimeError(f'The sampled run "{run.name}" has no design.')
        self._run, self._plan = run, plan
        self._standings: dict[int, _Standing] = {}
        self._problem = ""
        self.lost = False
        """Another planner or a later submission has the run."""

    @property
    def number(self) -> int:
        return self._plan.rounds

    def items(self) -> list[list[int]]:
        """Each model's sample, in the order in which it is asked."""
        return [self._plan.items_of(model.number).tolist() for model in self._run.models]

    async def resume(self, database: Database, holder: str) -> None:
        """An earlier stop does not hold for a submission that may ask more."""
        if self._plan.stop and self._plan.sampled.any():
            await self._adopt(database, holder, replace(self._plan, stop=""))

    async def advance(self, database: Database, holder: str) -> list[list[int]] | None:
        """Store the next round and give the items that it adds for each model, unless this one is open or the last."""
        plan = self._plan
        if not plan.sampled.any() or (state := await self._state(database)) is None:
            return None
        counts = await asyncio.to_thread(next_round, plan.design, plan.goal, state)
        # The scheduler sees items, not answers, and a report decides nothing on low coverage.
        if counts is Stop.DECISION and self._is_thin():
            counts = Stop.OPEN
        if self._is_blind(state, counts):
            self._problem = _NOTHING_SETTLED
        elif isinstance(counts, Stop):
            await self._adopt(database, holder, replace(plan, rounds=max(plan.rounds, 1), stop=counts))
        elif await self._adopt(database, holder, replace(plan, counts=counts, rounds=plan.rounds + 1, stop="")):
            samples_now = [(self._plan.items_of(model), plan.items_of(model)) for model in range(len(counts))]
            return [now[~np.isin(now, before)].tolist() for now, before in samples_now]
        return None

    def close(self, final: Progress) -> None:
        """Say why there is no further round."""
        plan, run = self._plan, self._run
        if not plan.sampled.any():
            return
        if self._problem:
            add_problems(final, self._problem)
        if not plan.stop:
            final.state = RunState.INCOMPLETE if final.state == RunState.COMPLETE else final.state
            return
        reason = _REASONS[Stop(plan.stop)]
        if plan.stop == Stop.SHARE and (plan.goal.decision or plan.goal.precision):
            missed = msg("the decision is not settled") if plan.goal.decision else msg("the precision is not reached")
            reason = msg("{reason}, and {missed}. A higher --adaptive goes on from here", reason=reason, missed=missed)
        asked, full = int(plan.counts[plan.sampled].sum()), int(plan.sampled.sum()) * plan.design.size
        add_notices(
            final,
            msg(
                "Sampling stopped after round {rounds}, with {asked:,} of a full run's {full:,} answers: {reason}.",
                rounds=plan.rounds,
                asked=asked * run.repeats,
                full=full * run.repeats,
                reason=reason,
            ),
        )
        add_notices(
            final,
            *(
                msg(
                    'No answer of "{name}" is settled, so the sample says nothing about it.',
                    name=run.models[model].name,
                )
                for model, own in self._standings.items()
                if plan.sampled[model] and np.isnan(own.scores).all()
            ),
        )

    def _is_blind(self, state: State, counts: Counts | Stop) -> bool:
        """Whether the scheduler would spend more, or declare its goal met, with nothing to go by."""
        goal = self._plan.goal
        wants_all = goal.share >= 1 and not (goal.precision or goal.decision)
        if wants_all or (isinstance(counts, Stop) and counts in (Stop.SHARE, Stop.FULL)):
            return False
        asked = np.concatenate([own for own, sampled in zip(state.scores, state.sampled, strict=True) if sampled])
        return bool(len(asked) and np.isnan(asked).all())

    async def _adopt(self, database: Database, holder: str, plan: Plan) -> bool:
        if await database.write(self._store, holder, plan):
            self._plan = plan
        else:
            self.lost = True
        return not self.lost

    def _store(self, connection: Connection, holder: str, plan: Plan) -> bool:
        run = self._run
        runs.hold_still(connection, run.id)
        if held := planning.keep(connection, run, holder) and runs.epoch_of(connection, run.id) == run.epoch:
            samples.put_round(connection, run, plan.rounds, plan.counts, plan.stop)
        return held

    async def _state(self, database: Database) -> State | None:
        """None while an answer of the present round lacks a current verdict."""
        plan, models = self._plan, self._run.models
        for model in models:
            # This submission adds nothing to a model that it does not ask, which may have a great many answers.
            if plan.sampled[model.number] or model.number not in self._standings:
                own = await database.read(self._standing_of, model.number)
                if plan.sampled[model.number] and not own.judged:
                    return None
                self._standings[model.number] = own
        costs = None
        if not plan.design.proportional:
            costs = np.array([await database.read(self._costs_of, model) for model in models])
        # On low coverage nothing is decided, so no calls are spent on outweighing what is unsettled.
        standings = [self._standings[model.number] for model in models]
        unsettled = 0.0 if self._is_thin() else np.array([own.unsettled for own in standings])
        return State(plan.counts, [own.scores for own in standings], plan.sampled, costs, unsettled)

    def _is_thin(self) -> bool:
        return any(100 - MIN_COVERAGE_PERCENT < round(100 * own.uncovered, 9) < 100 for own in self._standings.values())

    def _standing_of(self, connection: Connection, model: int) -> _Standing:
        run, plan = self._run, self._plan
        rows = np.frombuffer(scores.current_figures(connection, run.id, run.grading, model), _SCORE)
        # Partial scores add up alike only in one order.
        rows = rows[np.argsort(rows["slot"])]
        item = np.array([item_of(slot) for slot in rows["slot"].tolist()], np.int64)
        score = np.where(np.isnan(rows["score"]), rows["outcome"] == _CORRECT, rows["score"])
        cut = scores.cut_by_provider(connection, run.id, run.grading, run.models[model])
        settled = np.isin(rows["outcome"], _SETTLED) & ~np.isin(rows["slot"], list(cut))
        verdicts, decided = (
            np.bincount(own, minlength=plan.design.size)[plan.items_of(model)] for own in (item, item[settled])
        )
        answers = np.maximum(verdicts, run.repeats if run.models[model].endpoint else 1)
        points = plan.design.worth[plan.design.positions(plan.counts[model])]
        return _Standing(
            scores=plan.scores_of(model, item, score, settled),
            judged=bool((verdicts >= run.repeats).all()),
            unsettled=plan.unsettled_of(model, answers, decided),
            uncovered=max(
                float(by @ (answers - decided) / (by @ answers or 1)) for by in (points, np.ones(len(points)))
            ),
        )

    def _costs_of(self, connection: Connection, model: Model) -> Floats:
        """The mean cost of a call in each stratum. It goes by tokens, so a reused reply counts as a new one."""
        design, number = self._plan.design, model.number
        if not self._plan.sampled[number] or not (model.endpoint and model.endpoint.HasField("prices")):
            return np.full(len(design.sizes), np.nan)
        packed, _ = replies.packed(connection, self._run.id, range(slot_of(number), slot_of(number + 1)))
        rows = np.frombuffer(packed, _REPLY)
        rows = rows[(rows["prompt_tokens"] >= 0) & (rows["completion_tokens"] >= 0)]
        positions, by_item = design.positions(self._plan.counts[number]), np.full(design.size, -1)
        by_item[design.item[positions]] = design.stratum[positions]
        stratum = by_item[[item_of(slot) for slot in rows["slot"].tolist()]]
        rows, stratum = rows[stratum >= 0], stratum[stratum >= 0]
        # Whole tokens add up alike in any order of rows, as prices would not.
        calls, prompt, completion = (
            np.bincount(stratum, term, len(design.sizes))
            for term in (None, rows["prompt_tokens"], rows["completion_tokens"])
        )
        prices = model.endpoint.prices
        cost = (prompt * prices.input + completion * prices.output) / PRICED_TOKENS
        return np.asarray(cost / np.where(calls, calls, np.nan))
