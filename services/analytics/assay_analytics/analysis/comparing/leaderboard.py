"""One ranking of the models of several runs."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from assay.errors import ConflictError
from assay.v1 import comparisons_pb2 as pb
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.comparing import comparability
from assay_analytics.analysis.comparing.compared_run import Side, state_notes
from assay_analytics.analysis.comparing.matching import match_items
from assay_analytics.analysis.comparing.sampled_runs import sample_note, sampled_runs
from assay_analytics.analysis.comparing.standings import standings
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE, Floats, Indexes
from assay_analytics.analysis.metrics.ranks import ranks
from assay_analytics.analysis.provenance import unreached_by
from assay_analytics.analysis.report.metric_messages import ranks_provisional
from assay_analytics.analysis.report.notes import cut_by_provider_reason


def build_leaderboard(sides: Sequence[Side]) -> pb.Leaderboard:
    scores, spans = standings(sides, *_merged(sides))
    owners = [(side, name) for side in sides for name in side.frame.models]
    places, samples = ranks(np.concatenate([side.overall.for_ranking for side in sides])), list(sampled_runs(sides))
    uses = Counter(name for _, name in owners)
    entries = [
        pb.LeaderboardEntry(
            name=f"{name}@{side.name}" if uses[name] > 1 else name,
            run=side.name,
            model=name,
            simulated=side.simulated(name),
            rank=None if math.isnan(place) else int(place),
            rank_range=() if math.isnan(place) else span.astype(int).tolist(),
            score=score,
            sampled_items=int((~side.unasked(name)).sum()) if side.frame.sample else None,
        )
        for (side, name), score, place, span in zip(owners, scores, places, spans, strict=True)
    ]
    return pb.Leaderboard(
        runs=[side.name for side in sides],
        judge=sides[0].frame.judge,
        items=len(sides[0].frame.items.ids),
        entries=sorted(entries, key=lambda entry: entry.rank or math.inf),
        ranks_provisional=ranks_provisional(scores),
        notes=[*_notes(sides, entries), *map(sample_note, samples)],
        samples=samples,
    )


def _merged(sides: Sequence[Side]) -> tuple[Indexes, Indexes, Indexes, Floats]:
    """Every answer's model, item, outcome and score, with the items numbered as in the first run."""
    first, models, columns = sides[0], 0, []
    asking = next(filter(comparability.asks_models, sides), first)
    for side in sides:
        frame = side.frame
        match = match_items(first.frame.items, frame.items)
        cause = comparability.item_difference(first, side, match) or comparability.judge_difference(
            first, side, "--grading"
        )
        if cause:
            raise _refusal(first, side, cause)
        if cause := comparability.prompt_difference(asking, side):
            raise _refusal(asking, side, f"{cause} Ask the models alike, in a run with a new --name.")
        columns.append((frame.model + models, np.argsort(match.same[1])[frame.item], frame.outcome, frame.score))
        models += len(frame.models)
    model, item, outcome, score = (np.concatenate(column) for column in zip(*columns, strict=True))
    order = np.lexsort((item, model))
    return model[order], item[order], outcome[order], score[order]


def _refusal(side: Side, other: Side, cause: str) -> ConflictError:
    return ConflictError(f'"{side.name}" and "{other.name}" cannot share a leaderboard. {cause}')


def _notes(sides: Sequence[Side], entries: Sequence[pb.LeaderboardEntry]) -> Iterator[str]:
    yield from state_notes(sides)
    figure = "Score" if any(side.scored for side in sides) else "Accuracy"
    if not any(entry.score.settled for entry in entries):
        yield "No answer is settled, so nothing can be ranked."
    elif thin := [entry.name for entry in entries if entry.score.provisional]:
        yield f"{figure} of {listed(thin)}: {LOW_COVERAGE}, so only the range is certain."
    given = (
        unreached_by(side.frame, model) or side.scores(model).answers[~side.unasked(model)].all()
        for side in sides
        for model in side.frame.models
    )
    if cut := {entry.name: entry.score.cut_by_provider for entry in entries if entry.score.cut_by_provider}:
        yield f"{figure} of {listed(list(cut))}: {cut_by_provider_reason(sum(cut.values()))}."
    if partial := [entry.name for entry, whole in zip(entries, given, strict=True) if not whole]:
        yield f"Not given every item, so their scores may not compare: {listed(partial)}."
    imported = [side.name for side in sides if any(map(side.imported, side.frame.models))]
    if imported and len(sides) > 1:
        yield f"Imported replies may have had other prompts: {listed(imported)}."
    if shared := next(_shared(sides), ""):
        yield shared


def _shared(sides: Sequence[Side]) -> Iterator[str]:
    for side, other in combinations(sides, 2):
        if namesakes := list(filter(other.has, side.frame.models)):
            match = match_items(side.frame.items, other.frame.items)
            causes = (comparability.shared_replies(side, other, match, model, model) for model in namesakes)
            yield from (f'"{side.name}" and "{other.name}" are not independent. {cause}' for cause in causes if cause)
