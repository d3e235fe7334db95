"""Each model's matrix, weaknesses, rank stability, anisotropy and format compliance."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from assay.errors import InputError
from assay.messages import Topic, about, msg, plural
from assay.messages.wire import add_notes
from assay.v1 import profiles_pb2 as pb
from assay_analytics.analysis.answers.names import choose_models
from assay_analytics.analysis.frame import Frame, Grouping
from assay_analytics.analysis.metrics.counts import CORRECT, LOW_COVERAGE, Floats, Indexes, total
from assay_analytics.analysis.metrics.means import effective_sizes, item_sums, mean_intervals, means, widened
from assay_analytics.analysis.metrics.ranks import could_change
from assay_analytics.analysis.metrics.stability import anisotropy, ranks_by_weighting, scores_by_weighting
from assay_analytics.analysis.metrics.weakness import Cells, weaknesses
from assay_analytics.analysis.profiles.board_frame import BoardFrame
from assay_analytics.analysis.profiles.standings import Standings
from assay_analytics.analysis.profiles.tallies import by_group, caveats, group_scores, pooled, some_models
from assay_analytics.analysis.tallies import Tallies

MAX_BYTES = 4_100_000
"""gRPC's default limit on a message is 4 MiB."""
_LEAST_BYTES_PER_SCORE = 50
_MODELS_FOR_Z_SCORES = 3

Shown = Mapping[int, pb.ModelProfile]


def build_profile(frame: Frame, models: Sequence[str] = ()) -> pb.Profile:
    """Of the named models, or of all, best first. `progress` is left for the caller to fill."""
    chosen, domains, capabilities = choose_models(frame, models), frame.items.domain, frame.items.capability
    width = max(len(capabilities.names), 1)
    occupied, cell = np.unique(domains.code.astype(np.int64) * width + capabilities.code, return_inverse=True)
    row, column = np.divmod(occupied, width)
    cells = by_group(frame, cell, len(occupied))
    by_domain, by_capability = pooled(cells, row, len(domains.names)), pooled(cells, column, len(capabilities.names))
    score, overall = _overall(frame, cells)

    profile = pb.Profile(run=frame.run, grading=frame.grading, domains=domains.names, capabilities=capabilities.names)
    profile.domains_are_themes = _coincides(domains, frame.items.themes, frame.items.theme.tolist())
    profile.capabilities_are_types = _coincides(capabilities, frame.items.types, frame.items.type.tolist())
    profile.scored = frame.scored
    add_notes(profile, *caveats(frame, cells))
    shown = {
        model: profile.models.add(
            model=frame.models[model],
            simulated=frame.simulated[model],
            overall=overall(model),
            by_domain=group_scores(by_domain[model], scored=profile.scored),
            by_capability=group_scores(by_capability[model], scored=profile.scored),
        )
        for model in sorted(chosen, key=lambda model: -np.nan_to_num(score[model], nan=-1))
    }
    if not np.isnan(by_domain.scores().accuracy if isinstance(frame, BoardFrame) else score).all():
        add_notes(profile, *(about(Topic.WEAK_SPOTS, one) for one in _add_weaknesses(frame, shown, cells, row, column)))
        add_notes(profile, *_add_stability(frame, shown, by_domain, profile))
    if len(frame.model):
        add_notes(profile, *_add_formats(frame, shown))
    _add_cells(profile, shown, cells, row, column)
    return profile


def _overall(frame: Frame, cells: Tallies) -> tuple[Floats, Callable[[int], pb.ProfileScore]]:
    """What ranks the models, and each one's score: that of the report, or of the board."""
    if isinstance(frame, BoardFrame):
        standings, weights = Standings(frame), frame.default_weights
        scores = standings.scores(weights)
        return scores.for_ranking, lambda model: standings.message(model, scores, weights)
    whole, scored = pooled(cells), frame.scored
    return whole.scores().for_ranking[:, 0], lambda model: group_scores(whole[model], scored=scored)[0]


def _coincides(grouping: Grouping, names: Sequence[str], codes: Sequence[int]) -> bool:
    pairs = set(zip(grouping.code.tolist(), codes, strict=True))
    return all(grouping.names[own] == names[other] for own, other in pairs)


def _add_cells(profile: pb.Profile, shown: Shown, cells: Tallies, row: Indexes, column: Indexes) -> None:
    if np.count_nonzero(total(cells.counts[list(shown)])) * _LEAST_BYTES_PER_SCORE < MAX_BYTES:
        for model, message in shown.items():
            scores = group_scores(cells[model], scored=profile.scored)
            for domain, capability, score in zip(row.tolist(), column.tolist(), scores, strict=True):
                if score.total:
                    message.cells.add(domain=domain, capability=capability, score=score)
        if profile.ByteSize() <= MAX_BYTES:
            return
    for message in shown.values():
        del message.cells[:]
    if profile.ByteSize() > MAX_BYTES:
        raise InputError(
            msg("The profiles of {count:,} models do not fit one response. Choose some with --model.", count=len(shown))
        )
    profile.notes.append(msg("Matrix: there are too many cells for one response. Choose some models with --model."))


def _add_weaknesses(frame: Frame, shown: Shown, cells: Tallies, row: Indexes, column: Indexes) -> Iterator[str]:
    scores, items = cells.scores(), frame.items
    usable = ~scores.provisional & ~np.isnan(scores.accuracy)
    model, cell = np.nonzero(usable)
    size = effective_sizes(cells.sums[usable][:, 0]) * scores.coverage[usable]
    tested = Cells(model, row[cell], column[cell], scores.accuracy[usable], size)
    scored = frame.scored
    for number, weakness in weaknesses(tested, items.domain.names, items.capability.names):
        weakness.accuracy = 0 if scored else weakness.score
        if number in shown:
            shown[number].weaknesses.append(weakness)
    comparable = np.count_nonzero(usable & (usable.sum(axis=0) > 1), axis=1)
    for number, message in shown.items():
        message.checked_cells = comparable[number] if comparable[number] > 1 else 0
        message.unchecked_cells = len(row) - message.checked_cells
    if len(row) == 1:
        yield msg("Weak spots cannot be found with only one domain and one capability.")
    elif len(np.unique(model)) == 1:
        yield msg("Weak spots cannot be told from hard items without another model to compare.")
    elif alone := np.count_nonzero(usable[list(shown)] & (usable.sum(axis=0) == 1)):
        yield msg("Weak spots were not checked in {alone}, where no other model has a score.", alone=_cells(alone))
    if frame.sampled_models.any():
        yield msg("A sample shows only large weak spots, so a model with none listed may still have some.")
    if thin := np.count_nonzero(scores.provisional[list(shown)]):
        yield msg(
            "Weak spots were not checked in {thin}, where {low_coverage}.", thin=_cells(thin), low_coverage=LOW_COVERAGE
        )


def _cells(count: int | np.integer) -> str:
    return plural("{count:,} domain × capability cell", "{count:,} domain × capability cells", int(count))


def _add_stability(frame: Frame, shown: Shown, by_domain: Tallies, profile: pb.Profile) -> Iterator[str]:
    scores, weights, sampled = by_domain.scores(), frame.default_weights, frame.sampled_models
    if sampled.all():
        yield msg(
            "Rank stability and anisotropy: withheld, since sampling noise would inflate both, and most for the "
            "models asked least. Extend the run to a full one."
        )
        return
    if len(profile.domains) < 2:
        yield msg("Rank stability and anisotropy: they need two or more domains.")
        return
    complete, thin = ~np.isnan(scores.accuracy.sum(axis=1)), np.asarray(scores.provisional.any(axis=1))
    if missing := [model for model in shown if not complete[model]]:
        yield msg(
            "Rank stability and anisotropy of {models}: some domain has no settled answer.",
            models=some_models(frame, missing),
        )
    if noisy := [model for model in shown if complete[model] and sampled[model]]:
        yield msg(
            "Rank stability and anisotropy of {models}: withheld, since sampling noise would inflate both.",
            models=some_models(frame, noisy),
        )
    if complete.sum() < 2 or sampled[complete].all():
        yield msg("Rank stability: it needs two or more models with a score in every domain.")
    else:
        places = ranks_by_weighting(scores.lowest[complete], weights).astype(int)
        profile.mean_rank_amplitude = np.ptp(places[~sampled[complete]], axis=1).mean()
        present = ~np.isnan(scores.coverage.sum(axis=1))
        ranges = np.stack(
            [scores_by_weighting(end[present], weights).T for end in (scores.lowest, scores.highest)], axis=-1
        )
        profile.ranks_provisional = bool(thin[present].any()) or any(map(could_change, ranges))
        for model, own in zip(np.flatnonzero(complete).tolist(), places.tolist(), strict=True):
            if model in shown and not sampled[model]:
                shown[model].rank_stability.CopyFrom(
                    pb.RankStability(rank=own[0], best=min(own), worst=max(own), amplitude=max(own) - min(own))
                )
    if withheld := [model for model in shown if complete[model] and thin[model]]:
        yield about(
            Topic.TERMINAL,
            msg(
                "Anisotropy of {models}: {reason} in some domain.",
                models=some_models(frame, withheld),
                reason=LOW_COVERAGE,
            ),
        )
    sure = np.flatnonzero(complete & ~thin & ~sampled)
    if len(sure) < _MODELS_FOR_Z_SCORES:
        yield about(Topic.TERMINAL, msg("Anisotropy: z-scores need three or more models with a score in every domain."))
        return
    for model, value in zip(sure.tolist(), anisotropy(scores.accuracy[sure]).tolist(), strict=True):
        if model in shown:
            shown[model].anisotropy = value


def _add_formats(frame: Frame, shown: Shown) -> Iterator[str]:
    checked, models = frame.format_ok >= 0, len(frame.models)
    model, kept, right = frame.model[checked], frame.format_ok[checked] == 1, frame.outcome[checked] == CORRECT
    sums = widened(item_sums(model, frame.item[checked], kept, models, frame.weights(checked)), frame.widening)
    replies, correct, broken = (
        np.bincount(own, minlength=models) for own in (model, model[right], model[right & ~kept])
    )
    share, intervals = means(sums), mean_intervals(sums)
    for number, message in shown.items():
        if replies[number]:
            message.format.CopyFrom(
                pb.FormatCompliance(
                    share=share[number],
                    interval=intervals[number],
                    checked=replies[number],
                    correct=correct[number],
                    correct_but_broken=broken[number],
                )
            )
    if not checked.any():
        yield about(Topic.TERMINAL, msg("Format compliance: no reply was checked against a format."))
