"""The tables of a profile and a portfolio that the report or the page shows too."""

from collections.abc import Iterable
from dataclasses import replace

from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import INTERVAL, MODEL, matrix, provisional_note, range_note, rank_notes
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.profiles_pb2 import ModelProfile, Portfolio, PortfolioModel, Profile


def domains(profile: Profile) -> Table:
    names = [f.group_name(domain) for domain in profile.domains]
    return matrix(
        msg("Score by domain") if profile.scored else msg("Accuracy by domain"),
        names,
        [(m, m.by_domain) for m in profile.models],
    )


def capabilities(profile: Profile) -> Table:
    names = [f.type_name(capability) for capability in profile.capabilities]
    return matrix(
        msg("Score by capability") if profile.scored else msg("Accuracy by capability"),
        names,
        [(m, m.by_capability) for m in profile.models],
    )


def stability_cells(model: ModelProfile, provisional: bool) -> Row:
    own = model.rank_stability
    return {
        msg("Rank"): f.rank(own.rank, provisional),
        msg("Best"): f.rank(own.best, provisional),
        msg("Worst"): f.rank(own.worst, provisional),
        msg("Amplitude"): f.count(own.amplitude) if own.rank else MISSING,
    }


def stability(profile: Profile) -> Table:
    rows = ({MODEL: f.model(m), **stability_cells(m, profile.ranks_provisional)} for m in profile.models)
    note = msg("Ranks with the domains weighted equally, and with each in turn given half the weight.")
    if not profile.grading:
        note = msg("Ranks under the board's weights, and with each suite in turn given half the weight.")
    return Table.of(msg("Rank stability"), rows, [note, provisional_note(profile.ranks_provisional)])


def cost(portfolio: Portfolio) -> Table:
    models = portfolio.models if any(m.HasField("price") for m in portfolio.models) else []
    rows: Iterable[Row] = (
        {
            MODEL: f.model(m),
            msg("Score"): f.score(m.score),
            INTERVAL: f.share.interval(f.headline(m.score).interval),
            msg("Cost"): f.cost(f.optional(m, "price")),
            msg("Frontier"): f.yes_or_no(m.model in portfolio.frontier) if m.HasField("price") else MISSING,
        }
        for m in models
    )
    note = msg(
        "The score weighs the domains equally. The cost is of 1,000 answers. Frontier: no other model is better or "
        "cheaper without being dearer or worse."
    )
    return Table.of(msg("Cost against score"), rows, [note, range_note(m.score for m in models)])


def ranking(portfolio: Portfolio) -> Table:
    rows: Iterable[Row] = (
        {
            MODEL: f.model(m),
            msg("Rank"): f.rank(m.rank, portfolio.ranks_provisional, m.rank_range),
            msg("Places gained"): f.places_gained(m.unweighted_rank, m.rank),
            msg("Score"): f.score(m.score, interval=True),
            msg("Price"): _price(m),
        }
        for m in portfolio.models
    )
    notes = [
        msg("Places are gained on the report's rank. Prices are per 1,000 answers.")
        if portfolio.grading
        else msg("Places are gained on the board's rank. Prices are per 1,000 answers."),
        msg("Beside a score: its 95% interval."),
        *rank_notes(portfolio.ranks_provisional and any(m.rank for m in portfolio.models)),
        range_note(m.score for m in portfolio.models),
    ]
    return Table.of(msg("Ranking"), rows, notes)


def _price(model: PortfolioModel) -> Cell:
    price = f.cost(f.optional(model, "price"))
    if model.within_limit:
        return price
    return replace(price, detail=msg("(no price)") if price == MISSING else msg("(over the limit)"), style="outside")
