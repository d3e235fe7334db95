"""Which models to choose, under the caller's weights and price limit."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from assay.messages import Topic, about, msg
from assay.messages.wire import add_notes
from assay.v1 import profiles_pb2 as pb
from assay.v1.domain_pb2 import Endpoint
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.metrics.accuracy import Accuracy
from assay_analytics.analysis.metrics.counts import LOW_COVERAGE, Flags, Floats
from assay_analytics.analysis.metrics.frontier import frontier
from assay_analytics.analysis.metrics.ranks import could_change, ranks
from assay_analytics.analysis.profiles.bands import price_bands
from assay_analytics.analysis.profiles.board_frame import BoardFrame
from assay_analytics.analysis.profiles.groups import add_groups, sure
from assay_analytics.analysis.profiles.request import check_amount, groups_of, prices_of, weights_of
from assay_analytics.analysis.profiles.standings import MIN_SAMPLED, Gap, Standings
from assay_analytics.analysis.profiles.tallies import caveats, interval_of, pooled, some_models
from assay_analytics.analysis.profiles.usage import recorded_prices, usages
from assay_analytics.analysis.report.metric_messages import figure


def build_portfolio(frame: Frame, endpoints: Mapping[str, Endpoint], request: pb.GetPortfolioRequest) -> pb.Portfolio:
    """`endpoints` are by name, for the models that the run asked. `progress` is left for the caller to fill."""
    standings, used = Standings(frame), usages(frame, endpoints)
    weights, groups = weights_of(frame, request.weights), groups_of(frame, endpoints, request)
    on_board = isinstance(frame, BoardFrame)
    # Models that lack different suites have prices that compare only over the suites that count.
    priced = frame.where((weights > 0)[frame.items.domain.code[frame.item]]) if on_board else frame
    prices = prices_of(frame, recorded_prices(priced, endpoints), request.prices)
    bands = list(price_bands(prices, request.bands))
    portfolio = pb.Portfolio(
        run=frame.run,
        grading=frame.grading,
        weights=dict(zip(standings.domains, weights.tolist(), strict=True)),
    )
    add_notes(portfolio, *caveats(frame, standings.tallies))
    within = np.ones(len(prices), np.bool_)
    if request.HasField("max_price"):
        check_amount(msg("The price limit"), request.max_price)
        portfolio.max_price = request.max_price
        # A mean of costs can pass the limit by a rounding error alone.
        within = prices <= request.max_price * (1 + 1e-12)
    if not len(frame.model):
        return portfolio

    scores = standings.scores(weights)
    present, places = ~np.isnan(scores.coverage), ranks(scores.for_ranking)
    if on_board:
        usual = standings.scores(frame.default_weights).for_ranking
    else:
        usual = pooled(standings.tallies).scores().for_ranking[:, 0]
    plain = ranks(np.where(np.isnan(places), np.nan, usual))
    # A model whose answers are still unsettled has no rank yet, but may take any other's.
    # So may one whose sample missed a domain.
    spans = standings.rank_ranges(present | (frame.sample is not None), scores, weights)
    for model in np.argsort(places, kind="stable").tolist():
        message = portfolio.models.add(
            model=frame.models[model],
            simulated=frame.simulated[model],
            score=standings.message(model, scores, weights),
            price=figure(prices[model]),
            within_limit=bool(within[model]),
            usage=used[model],
        )
        if not np.isnan(places[model]):
            message.rank = int(places[model])
            message.rank_range.extend(spans[model].astype(int).tolist())
        if not np.isnan(plain[model]):
            message.unweighted_rank = int(plain[model])
    contests = [(portfolio.best, weights, within)]
    contests += [
        (portfolio.best_by_domain[name], standings.only(n), within) for n, name in enumerate(standings.domains)
    ]
    for band, members in bands:
        if ranked := [m for m in np.argsort(places, kind="stable") if members[m] and not np.isnan(places[m])]:
            band.models.extend(frame.models[model] for model in ranked)
            portfolio.price_bands.append(band)
            contests.append((portfolio.price_bands[-1].best, weights, members))
    _fill_picks(contests, frame, standings, prices)
    for name in [name for name, pick in portfolio.best_by_domain.items() if not pick.model]:
        del portfolio.best_by_domain[name]
    ranges = np.column_stack([scores.lowest, scores.highest])[present]
    portfolio.ranks_provisional = bool(scores.provisional[present].any()) or could_change(ranges)
    fit = sure(scores) & ~standings.barely_sampled(weights)
    portfolio.frontier.extend(frame.models[m] for m in frontier(prices, np.where(fit, scores.for_ranking, np.nan)))
    add_notes(portfolio, *_score_notes(frame, portfolio, np.isnan(scores.accuracy), scores.provisional))
    add_notes(portfolio, *_price_notes(frame, portfolio, prices, used))
    add_notes(
        portfolio,
        *(about(Topic.TERMINAL, one) for one in add_groups(portfolio, frame, standings, weights, prices, groups)),
    )
    return portfolio


def _fill_picks(
    contests: Sequence[tuple[pb.Pick, Floats, Flags]], frame: Frame, standings: Standings, prices: Floats
) -> None:
    """Of equal scores, the cheaper. The lead is tested against every rival, which allows for having picked the best."""
    leads: list[tuple[pb.ScoreGap, Gap]] = []
    for pick, weights, within in contests:
        scores, barely = standings.scores(weights), standings.barely_sampled(weights)
        order = np.lexsort((prices, ranks(scores.for_ranking), barely))
        qualified = order[(within & sure(scores))[order]].tolist()
        if not qualified or barely[qualified[0]]:
            continue
        best, *rivals = qualified
        pick.MergeFrom(pb.Pick(model=frame.models[best], score=standings.message(best, scores, weights)))
        if rivals:
            gap = standings.gap([best], rivals[:1], weights)
            leads.append((pick.lead, gap))
            pick.runner_up = frame.models[rivals[0]]
            # The pick goes by the least score, so its lead does too. Rounding keeps a tie from falling below 0.
            pick.lead.difference = round(scores.for_ranking[best] - scores.for_ranking[rivals[0]], 12) + 0.0
            gaps = chain([gap], (standings.gap([best], [rival], weights) for rival in rivals[1:]))
            ceiling = _ceiling(frame, standings, scores, weights, within & ~sure(scores))
            pick.lead.real = ceiling < interval_of(pick.score)[0] and all(map(standings.is_ahead, gaps))
    for (lead, _), tested in zip(leads, standings.tested([gap for _, gap in leads]), strict=True):
        lead.interval.extend(tested.interval)


def _ceiling(frame: Frame, standings: Standings, scores: Accuracy, weights: Floats, unsure: Flags) -> float:
    """The most that any of those models may yet score. Where a sample missed a domain, nothing is ruled out."""
    if frame.sample is None:
        return float(scores.highest[unsure & ~np.isnan(scores.coverage)].max(initial=-1))
    intervals = (interval_of(standings.message(int(model), scores, weights)) for model in np.flatnonzero(unsure))
    return max((interval[1] if interval else 1.0 for interval in intervals), default=-1.0)


def _score_notes(frame: Frame, portfolio: pb.Portfolio, unscored: Flags, provisional: Flags) -> Iterator[str]:
    if frame.sampled_models.any():
        yield msg(
            "A score from a sample of under {min_sampled} items is neither picked nor on the frontier. The "
            "frontier takes the estimates as they are, so another sample may change it.",
            min_sampled=MIN_SAMPLED,
        )
    if isinstance(frame, BoardFrame):  # Its own note names them.
        unscored = unscored & ~np.isin(frame.models, list(frame.missing))
    if unscored.any():
        yield msg(
            "No score for {frame}: a weighted domain has no settled answer.",
            frame=some_models(frame, np.flatnonzero(unscored)),
        )
    if len(thin := np.flatnonzero(provisional & ~unscored)):
        yield msg(
            "Neither the best overall nor on the frontier, since {low_coverage}: {frame}. No lead is real while "
            "unsettled answers could put such a model ahead.",
            low_coverage=LOW_COVERAGE,
            frame=some_models(frame, thin),
        )
    if not any(model.within_limit for model in portfolio.models):
        yield msg("Best: no model is known to be within the price limit.")
    elif open_domains := [domain for domain in frame.items.domain.names if domain not in portfolio.best_by_domain]:
        limit = msg(" within the price limit") if portfolio.HasField("max_price") else ""
        enough = msg(" of a large enough sample") if frame.sample else ""
        yield about(
            Topic.TERMINAL,
            msg(
                "Best in {domains}: no model{limit} has 95% settled{enough}.",
                domains=listed(open_domains),
                limit=limit,
                enough=enough,
            ),
        )


def _price_notes(frame: Frame, portfolio: pb.Portfolio, prices: Floats, used: Sequence[pb.ModelUsage]) -> Iterator[str]:
    if len(unpriced := np.flatnonzero(np.isnan(prices))):
        who = msg("any model") if len(unpriced) == len(prices) else some_models(frame, unpriced)
        limit = msg(" and outside the price limit") if portfolio.HasField("max_price") else ""
        yield msg(
            "No price for {who}. A model without one is off the frontier{limit}. Set input_price and "
            "output_price in assay.toml for a model that the run asks, or use `assay portfolio --price MODEL=P`.",
            who=who,
            limit=limit,
        )
    if any(model.simulated and model.HasField("price") for model in portfolio.models):
        yield msg("The prices of simulated models are simulated too. Nothing was spent on them.")
    if partly := [model for model, usage in enumerate(used) if 0 < usage.costed < usage.replies]:
        yield msg(
            "Cost of {frame}: it leaves out replies without usage. No price is derived from fewer than 95% of "
            "the replies.",
            frame=some_models(frame, partly),
        )
