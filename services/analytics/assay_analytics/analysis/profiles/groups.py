"""Groups of models, and the gaps between them."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from assay.messages import msg
from assay.v1 import profiles_pb2 as pb
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.accuracy import Accuracy
from assay_analytics.analysis.metrics.counts import Flags, Floats
from assay_analytics.analysis.profiles.standings import Standings
from assay_analytics.analysis.profiles.tallies import some_models
from assay_analytics.analysis.report.metric_messages import figure

MAX_COMPARED = 10
_MAX_DOMAIN_FIGURES = 20_000


def sure(scores: Accuracy) -> Flags:
    return ~np.isnan(scores.accuracy) & ~scores.provisional


def add_groups(
    portfolio: pb.Portfolio,
    frame: Frame,
    standings: Standings,
    weights: Floats,
    prices: Floats,
    groups: Mapping[str, list[int]],
) -> Iterator[str]:
    """Yields the notes."""
    scores = standings.scores(weights)
    counted = sure(scores)
    members = {name: [model for model in models if counted[model]] for name, models in groups.items()}
    if left_out := sorted({model for models in groups.values() for model in models if not counted[model]}):
        yield msg(
            "Groups: they leave out {frame}, without a score that is 95% settled.", frame=some_models(frame, left_out)
        )
    means = {name: float(scores.accuracy[models].mean()) for name, models in members.items() if models}
    least = {name: float(scores.lowest[members[name]].mean()) for name in means}
    compared = sorted(sorted(means, key=lambda name: -len(members[name]))[:MAX_COMPARED], key=lambda n: -least[n])
    pairs = list(combinations(compared, 2))
    domains = np.flatnonzero(weights).tolist()
    if len(domains) * (len(groups) + len(pairs)) > _MAX_DOMAIN_FIGURES:
        domains = []
        yield msg("Groups: there are too many domains to give each. Choose some with --weight.")
    by_domain = {domain: standings.scores(standings.only(domain)) for domain in domains}

    for name in sorted(members, key=lambda name: -least.get(name, -1)):
        models = members[name]
        group = portfolio.groups.add(
            name=name,
            models=[frame.models[model] for model in models],
            score=means.get(name),
            median_price=figure(float(np.median(prices[models]))) if models else None,
        )
        for domain, own in by_domain.items():
            if models and sure(own)[models].all():
                group.by_domain[standings.domains[domain]] = own.accuracy[models].mean()
    for first, second in pairs:
        a, b = members[first], members[second]
        [gap] = standings.tested([standings.gap(a, b, weights)], len(pairs))
        comparison = portfolio.group_comparisons.add(first=first, second=second, gap=gap)
        if tested := [domain for domain, own in by_domain.items() if sure(own)[a + b].all()]:
            gaps = [standings.gap(a, b, standings.only(domain)) for domain in tested]
            for domain, gap in zip(tested, standings.tested(gaps, len(pairs) * len(domains)), strict=True):
                comparison.by_domain[standings.domains[domain]].CopyFrom(gap)
    if len(means) > MAX_COMPARED:
        yield msg("Groups: only the {max_compared} largest are compared.", max_compared=MAX_COMPARED)
    elif groups and not pairs:
        yield msg("Groups: a comparison needs two that have scores. Add one with --group NAME=M1,M2.")
