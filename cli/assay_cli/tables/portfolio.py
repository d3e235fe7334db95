"""A portfolio, as tables."""

from collections.abc import Mapping

from rich.console import Console

from assay.v1.profiles_pb2 import Pick, Portfolio, PortfolioModel, ScoreGap
from assay_cli.tables.figures import MISSING, PROVISIONAL_RANK, field, money
from assay_cli.tables.grid import Grid, print_grid, print_notes
from assay_cli.tables.profile import SCORE_LEGEND, label, name_of, print_heading, score_text
from assay_cli.tables.usage import print_usage

Models = Mapping[str, PortfolioModel]


def print_portfolio(portfolio: Portfolio, console: Console) -> None:
    print_heading("Portfolio", portfolio, console)
    models = {model.model: model for model in portfolio.models}
    if models:
        _print_ranking(portfolio, console)
        _print_picks(portfolio, models, console)
        _print_frontier(portfolio, models, console)
        _print_groups(portfolio, console)
        usages = [(name_of(model), model.usage) for model in portfolio.models]
        print_usage(console, usages, reused=portfolio.progress.reused > 0)
    print_notes(console, portfolio.notes)


def _price(model: PortfolioModel) -> str:
    return money(model.price, model.HasField("price"))


def _gap(gap: ScoreGap) -> list[str]:
    low, high = gap.interval
    return [f"{100 * gap.difference:+z.1f} [{100 * low:+z.1f}, {100 * high:+z.1f}]", "yes" if gap.real else "no"]


def _print_ranking(portfolio: Portfolio, console: Console) -> None:
    def row(model: PortfolioModel) -> list[str]:
        rank = MISSING
        if model.HasField("rank"):
            rank = f"{model.rank}{'?' * portfolio.ranks_provisional} [{model.rank_range[0]}-{model.rank_range[1]}]"
        over = "*" * (model.HasField("price") and not model.within_limit)
        return [rank, score_text(model.score), field(model, "unweighted_rank", "d"), over + _price(model)]

    weights = sorted(((-weight, label(domain)) for domain, weight in portfolio.weights.items() if weight))
    shares = ", ".join(f"{domain} {-weight:.1%}" for weight, domain in weights)
    if len(weights) < len(portfolio.weights):
        shares += "; no other domain counts"
    elif len(set(portfolio.weights.values())) == 1:
        shares = "equal for every domain"
    legend = [
        f"Weights: {shares}.",
        SCORE_LEGEND,
        "Beside a rank: the best and the worst that chance allows. Prices are per 1,000 answers.",
    ]
    if portfolio.ranks_provisional and any(model.HasField("rank") for model in portfolio.models):
        legend.append(PROVISIONAL_RANK)
    if portfolio.HasField("max_price"):
        legend.append(f"* marks a price over the limit of {money(portfolio.max_price)}.")
    headings = ["Rank", "Score", "Unweighted\nrank", "Price"]
    grid = Grid("Model", list(map(name_of, portfolio.models)), headings, list(map(row, portfolio.models)))
    print_grid(console, "Ranking", grid, legend="\n".join(legend))


def _print_picks(portfolio: Portfolio, models: Models, console: Console) -> None:
    def row(pick: Pick) -> list[str]:
        lead, real = _gap(pick.lead) if pick.HasField("lead") else (MISSING, MISSING)
        runner_up = f"\nover {name_of(models[pick.runner_up])}" if pick.HasField("runner_up") else ""
        return [name_of(models[pick.model]) + runner_up, f"{score_text(pick.score)}\n{lead}", real]

    picks = [("Overall", portfolio.best)] * portfolio.HasField("best")
    picks += [(label(domain), pick) for domain, pick in sorted(portfolio.best_by_domain.items())]
    if picks:
        title = "Best" + f" at a price of {money(portfolio.max_price)} or less" * portfolio.HasField("max_price")
        grid = Grid("For", [name for name, _ in picks], ["Model", "Score\nLead", "Real"], [row(p) for _, p in picks])
        legend = "Real: it beats every rival by more than chance explains."
        if any(model.score.settled < model.score.total for model in models.values()):
            legend += "\nPicks and leads go by the least score, as ranks do."
        print_grid(console, title, grid, legend=legend)


def _print_frontier(portfolio: Portfolio, models: Models, console: Console) -> None:
    if kept := [models[name] for name in portfolio.frontier]:
        rows = [[_price(model), score_text(model.score)] for model in kept]
        legend = "No other model scores as well for less, or better for as much."
        print_grid(
            console, "Frontier", Grid("Model", list(map(name_of, kept)), ["Price", "Score"], rows), legend=legend
        )


def _print_groups(portfolio: Portfolio, console: Console) -> None:
    simulated = {model.model for model in portfolio.models if model.simulated}
    groups = {group.name: group for group in portfolio.groups}
    names = {n: label(n) + " (with simulated)" * bool(simulated & set(group.models)) for n, group in groups.items()}
    if groups:
        rows = [
            [str(len(g.models)), field(g, "score", ".1%"), money(g.median_price, g.HasField("median_price"))]
            for g in groups.values()
        ]
        print_grid(
            console, "Groups", Grid("Group", list(names.values()), ["Models", "Mean score", "Median price"], rows)
        )
    for comparison in portfolio.group_comparisons:
        first, second = groups[comparison.first], groups[comparison.second]
        domains = sorted(comparison.by_domain)
        rows = [[f"{first.score:.1%}", f"{second.score:.1%}", *_gap(comparison.gap)]]
        rows += [
            [f"{first.by_domain[d]:.1%}", f"{second.by_domain[d]:.1%}", *_gap(comparison.by_domain[d])] for d in domains
        ]
        headings = [label(first.name), label(second.name), "Gap", "Real"]
        grid = Grid("Domain", ["Overall", *map(label, domains)], headings, rows)
        print_grid(console, f"{names[first.name]} against {names[second.name]}", grid)
