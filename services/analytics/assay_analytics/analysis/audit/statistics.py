"""An audit's statistics: agreement, κ, the confusion matrix, rank changes and the judge's biases."""

import math
from collections.abc import Sequence
from copy import copy

import numpy as np

from assay.domain.vocabulary import Outcome
from assay.messages import msg
from assay.v1.analytics_pb2 import Score
from assay.v1.audit_pb2 import Agreement, Audit, ConfusionCell, Favour, JudgeErrors, RankChange
from assay_analytics.analysis.audit.criteria import criteria_agreement
from assay_analytics.analysis.audit.paired_outcomes import PairedOutcomes, three_way
from assay_analytics.analysis.frame import DECIDERS, OUTCOME_CODES, OUTCOME_NAMES
from assay_analytics.analysis.metrics.accuracy import accuracy, mean_score, point_sums
from assay_analytics.analysis.metrics.agreement import agreement
from assay_analytics.analysis.metrics.counts import CODES, IS_SETTLED, Flags, Floats, Indexes, as_named, tally
from assay_analytics.analysis.metrics.favour import favour, is_long
from assay_analytics.analysis.metrics.ranks import ranks
from assay_analytics.analysis.report.metric_messages import accuracy_messages, figure, ranks_provisional

NO_OWN_MODEL = msg("the judge is none of the run's models")
ONLY_OWN_MODELS = msg("every model of the run is also the judge")


def audit_figures(
    pairs: PairedOutcomes,
    types: Sequence[str],
    models: Sequence[str],
    simulated: Sequence[bool],
    own: Flags,
    weight: Floats | None = None,
) -> Audit:
    """`own` flags the models that are also the judge. `weight`, of a sampled run, is for scores and ranks."""
    settled = pairs.where(pairs.settled)
    has_reply = pairs.outcome != OUTCOME_CODES[Outcome.GENERATION_FAILED]
    confusion = tally(as_named(pairs.outcome), as_named(pairs.against), (CODES, CODES))
    changes = _rank_changes(pairs, models, simulated, weight)
    return Audit(
        audited=len(pairs.item),
        overall=_agreement(pairs, pairs.settled),
        three_way=_agreement(pairs, pairs.settled, (three_way(pairs.outcome), three_way(pairs.against))),
        unsettled_as_wrong=_agreement(pairs, IS_SETTLED[pairs.against] & has_reply),
        by_criterion=criteria_agreement(pairs.criteria, pairs.item),
        by_decided_by=_by(pairs, pairs.decided_by, [decider or "nobody" for decider in DECIDERS]),
        by_type=_by(pairs, pairs.type, types),
        confusion=[
            ConfusionCell(
                outcome=OUTCOME_NAMES[row], against_outcome=OUTCOME_NAMES[column], count=int(confusion[row, column])
            )
            for row, column in np.argwhere(confusion)
        ],
        ranks=changes,
        ranks_provisional=ranks_provisional([change.score for change in changes])
        or ranks_provisional([change.against_score for change in changes]),
        own_models=[models[model] for model in np.flatnonzero(own).tolist()],
        own_model=_own_model(settled, own),
        long_replies=_favour(settled, is_long(settled.reply_length, settled.type)),
    )


def _agreement(pairs: PairedOutcomes, compared: Flags, classes: tuple[Indexes, Indexes] | None = None) -> Agreement:
    one, other = classes or (pairs.passed.astype(np.int8), pairs.right.astype(np.int8))
    result = agreement(one[compared], other[compared], pairs.item[compared])
    errors = _errors(pairs, compared)
    result.compared, result.unsettled = int(compared.sum()), int((~compared).sum())
    result.false_passes, result.false_fails = errors.false_passes, errors.false_fails
    return result


def _by(pairs: PairedOutcomes, codes: Indexes, names: Sequence[str]) -> dict[str, Agreement]:
    groups = ((str(names[code]), pairs.where(codes == code)) for code in np.unique(codes))
    return {name: _agreement(group, group.settled) for name, group in groups}


def _errors(pairs: PairedOutcomes, among: Flags) -> JudgeErrors:
    passed, right = pairs.passed[among], pairs.right[among]
    return JudgeErrors(
        wrong=int((~right).sum()),
        false_passes=int((passed & ~right).sum()),
        right=int(right.sum()),
        false_fails=int((~passed & right).sum()),
    )


def _rank_changes(
    pairs: PairedOutcomes, models: Sequence[str], simulated: Sequence[bool], weight: Floats | None
) -> list[RankChange]:
    known = not np.isnan(pairs.against_score).any()
    (scores, places), (against_scores, against_places) = (
        _standings(pairs, outcome, score if known else None, len(models), weight)
        for outcome, score in ((pairs.outcome, pairs.score), (pairs.against, pairs.against_score))
    )
    changes = [
        RankChange(
            model=name,
            simulated=simulated[model],
            rank=places[model],
            against_rank=against_places[model],
            score=scores[model],
            against_score=against_scores[model],
        )
        for model, name in enumerate(models)
    ]
    return sorted(changes, key=lambda change: change.rank or math.inf)


def _standings(
    pairs: PairedOutcomes, outcome: Indexes, score: Floats | None, models: int, weight: Floats | None
) -> tuple[list[Score], list[int | None]]:
    """One side's figures and ranks: by score, or without one by accuracy."""
    counts, weighted = (tally(pairs.model, outcome, (models, CODES), by) for by in (None, weight))
    messages, ranked = list(map(copy, accuracy_messages(counts, weighted))), accuracy(counts, weighted)
    if score is not None:
        ranked = mean_score(counts, point_sums(pairs.model, outcome, score, pairs.points, models, weight))
        for message, mean, covered, lowest, highest, provisional in zip(messages, *ranked, strict=True):
            message.MergeFrom(Score(score=figure(mean), score_coverage=figure(covered), score_range=(lowest, highest)))
            message.provisional = bool(provisional)
    return messages, [None if math.isnan(rank) else int(rank) for rank in ranks(ranked.for_ranking)]


def _own_model(settled: PairedOutcomes, own: Flags) -> Favour:
    if not own.any() or own.all():
        return Favour(reason=ONLY_OWN_MODELS if own.any() else NO_OWN_MODEL)
    return _favour(settled, own[settled.model])


def _favour(settled: PairedOutcomes, group: Flags) -> Favour:
    result = favour(settled.passed, settled.right, group, settled.type, settled.item)
    result.MergeFrom(Favour(group=_errors(settled, group), rest=_errors(settled, ~group)))
    return result
