"""What a sampled run asked, saved and decided."""

from collections.abc import Mapping, Sequence

import numpy as np

from assay.domain.intervals import Z
from assay.messages import msg
from assay.sampling.goals import Decision, Goal, Stop, concerned, contenders, worse_or_not
from assay.v1.analytics_pb2 import SampleDecision, SampleReport
from assay.v1.domain_pb2 import Endpoint, Sampling
from assay_analytics.analysis.frame import PENDING, Frame
from assay_analytics.analysis.metrics.counts import CODES, Flags, first_answers, tally, total
from assay_analytics.analysis.profiles.usage import PRICED_ANSWERS, recorded_prices, usages
from assay_analytics.analysis.tallies import scores_by_model

UNDER_WAY = msg("a round is not finished")
THIN = msg("a model is under 95% settled")


def sampling_report(frame: Frame, shown: Sequence[str], endpoints: Mapping[str, Endpoint], seed: int) -> SampleReport:
    sample = frame.sample or frame.decisive
    assert sample
    plan, estimates = sample
    counts, items = tally(frame.model, frame.outcome, (len(frame.models), CODES)), plan.counts.sum(axis=1)
    asked = (plan.sampled | (items > 0)) & ~np.isin(np.arange(len(items)), plan.whole)
    repeats = max(round(int(total(counts)[asked].sum()) / max(int(items[asked].sum()), 1)), 1)
    made = (frame.whole.outcome != PENDING) | (frame.whole.origin > 0)
    caller = frame.whole.model[made]
    items_asked = np.bincount(caller[first_answers(caller, frame.whole.item[made])], minlength=len(items))
    report = SampleReport(
        settings=_settings(plan.goal, frame.models, seed),
        rounds=plan.rounds,
        stop=Stop.FULL if plan.is_full and not counts[:, PENDING].any() else plan.stop,
        calls=int(asked[caller].sum()),
        full_calls=int(asked.sum()) * plan.design.size * repeats,
    )
    if money := _money(frame, asked, endpoints, plan.design.size * repeats):
        report.spent, report.saved = money
    known, intervals = _known(frame), estimates.intervals(Z * frame.widening)
    for model in map(frame.models.index, shown):
        own = report.models.add(model=frame.models[model], items=int(items_asked[model]))
        if known[model]:
            own.full_run_score = estimates.means[model]
            if not frame.scored:
                own.full_run_accuracy = own.full_run_score
            own.full_run_interval.extend(intervals[model].tolist())
    if plan.goal.decision:
        report.decision.CopyFrom(_decision(frame.whole))
    return report


def _known(frame: Frame) -> Flags:
    scores = scores_by_model(frame)
    return ~scores.provisional & ~np.isnan(scores.accuracy)


def _settings(goal: Goal, models: Sequence[str], seed: int) -> Sampling:
    return Sampling(
        share=goal.share,
        strategy=goal.strategy,
        seed=seed,
        precision=goal.precision or 0,
        decision=goal.decision or "",
        baseline=models[goal.baseline] if goal.decision == Decision.WORSE else "",
        margin=goal.margin if goal.decision else None,
    )


def _money(frame: Frame, asked: Flags, endpoints: Mapping[str, Endpoint], answers: int) -> tuple[float, float] | None:
    """Spent, and saved against a full run in which each model gives so many answers."""
    full = recorded_prices(frame, endpoints)[asked] / PRICED_ANSWERS * answers
    if not asked.any() or np.isnan(full).any():
        return None
    spent = np.array([usage.cost for usage in usages(frame, endpoints)])[asked]
    partial = np.bincount(frame.model, minlength=len(asked))[asked] < answers
    return float(spent.sum()), float(np.maximum(full - spent, 0)[partial].sum())


def _decision(frame: Frame) -> SampleDecision:
    sample, models = frame.sample or frame.decisive, frame.models
    assert sample
    plan, estimates = sample
    counts = tally(frame.model, frame.outcome, (len(models), CODES))
    among = concerned(estimates, plan.goal, plan.sampled)
    if not (plan.stop or plan.is_full) or counts[among, PENDING].any():
        return SampleDecision(reason=UNDER_WAY)
    if not (among.any() and _known(frame)[among].all()):
        return SampleDecision(reason=THIN)
    order = np.argsort(-estimates.means, kind="stable")

    def names(flags: Flags) -> list[str]:
        return [models[model] for model in order if flags[model]]

    if plan.goal.decision == Decision.BEST:
        left = names(contenders(estimates, plan.goal, plan.design.size))
        if len(left) > 1:
            return SampleDecision(contenders=left, left_out=names(~among))
        best = models.index(left[0])
        tied = (np.abs(estimates.means - estimates.means[best]) < 1e-12) & (estimates.gap_variances[best] == 0)
        return SampleDecision(settled=True, best=left[0], contenders=names(tied), left_out=names(~among))
    worse, not_worse = worse_or_not(estimates, plan.goal, plan.design.size)
    others = among & (np.arange(len(models)) != plan.goal.baseline)
    undecided = names(others & ~worse & ~not_worse)
    return SampleDecision(
        settled=not undecided,
        worse=names(others & worse),
        not_worse=names(others & not_worse),
        open=undecided,
        left_out=names(~among),
    )
