"""A portfolio in the terminal."""

from collections.abc import Iterator

from rich.console import Console

from assay.domain.money import money
from assay.reporting.tables import analytics, profiles
from assay.reporting.tables import figures as f
from assay.reporting.tables.portfolio import price_bands, weights_note
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.profiles_pb2 import Pick, Portfolio
from assay_cli.tables.drawing import in_words, print_notes, print_table
from assay_cli.tables.profile import print_title


def print_portfolio(portfolio: Portfolio, console: Console) -> None:
    print_title("Portfolio", portfolio, console)
    ranking = profiles.ranking(portfolio)
    ranking.notes.insert(0, weights_note(portfolio))
    usage = analytics.usage(portfolio.models, reused=portfolio.progress.reused > 0)
    bands = price_bands(portfolio)
    bands.notes.append("--band sets the limits of the bands.")
    for table in (ranking, _picks(portfolio), _frontier(portfolio), bands, *_groups(portfolio), usage):
        print_table(console, in_words(table, console))
    print_notes(console, portfolio.notes)


def _picks(portfolio: Portfolio) -> Table:
    def row(name: str, pick: Pick) -> Row:
        led = pick.HasField("lead")
        return {
            "For": name,
            "Model": Cell(names[pick.model], f"over {names[pick.runner_up]}" if pick.HasField("runner_up") else ""),
            "Score": f.score(pick.score, interval=True),
            "Lead": f.gap(pick.lead.difference, pick.lead.interval) if led else MISSING,
            "Real": f.yes_or_no(pick.lead.real) if led else MISSING,
        }

    names = {model.model: f.model(model).text for model in portfolio.models}
    rows = [row("Overall", portfolio.best)] if portfolio.HasField("best") else []
    rows += [row(f.group_name(domain), pick) for domain, pick in sorted(portfolio.best_by_domain.items())]
    title = "Best" + f" at a price of {money(portfolio.max_price)} or less" * portfolio.HasField("max_price")
    notes = ["In brackets: 95% intervals.", "Real: it beats every rival by more than chance explains."]
    if any(model.score.settled < model.score.total for model in portfolio.models):
        notes.append("Picks and leads go by the least score, as ranks do.")
    return Table.of(title, rows, notes)


def _frontier(portfolio: Portfolio) -> Table:
    models = map({model.model: model for model in portfolio.models}.__getitem__, portfolio.frontier)
    rows = ({"Model": f.model(m), "Price": f.cost(m.price), "Score": f.score(m.score, interval=True)} for m in models)
    return Table.of("Frontier", rows, ["No other model scores as well for less, or better for as much."])


def _groups(portfolio: Portfolio) -> Iterator[Table]:
    simulated = {model.model for model in portfolio.models if model.simulated}
    groups = {group.name: group for group in portfolio.groups}
    names = {n: f.group_name(n) + " (with simulated)" * bool(simulated & set(g.models)) for n, g in groups.items()}
    rows = (
        [Cell(names[name]), f.count(len(g.models)), f.share.of(g, "score"), f.cost(f.optional(g, "median_price"))]
        for name, g in groups.items()
    )
    yield Table("Groups", ["Group", "Models", "Mean score", "Median price"], rows)
    for comparison in portfolio.group_comparisons:
        first, second = groups[comparison.first], groups[comparison.second]
        scores = [("Overall", first.score, second.score, comparison.gap)]
        for domain, gap in sorted(comparison.by_domain.items()):
            scores.append((f.group_name(domain), first.by_domain[domain], second.by_domain[domain], gap))
        rows = (
            [Cell(name), f.share(one), f.share(other), f.gap(gap.difference, gap.interval), Cell(f.yes_or_no(gap.real))]
            for name, one, other, gap in scores
        )
        heads = ["Domain", f.group_name(first.name), f.group_name(second.name), "Gap", "Real"]
        yield Table(f"{names[first.name]} against {names[second.name]}", heads, rows)
