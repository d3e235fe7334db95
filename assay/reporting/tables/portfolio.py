"""ReLE's tables: one group of models against another, and price bands."""

from collections.abc import Callable, Iterator
from statistics import fmean

from assay.messages import joined, msg
from assay.messages.wire import restored
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import SCORE, range_note
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.profiles_pb2 import Portfolio, PriceBand, ScoreGap

_REAL = msg("Real")
# These are about picks, which the tables lack, or tell the author what to do.
_NOT_FOR_READERS = ("Best", "No price for")


def groups(portfolio: Portfolio) -> Table:
    """Groups that share models are compared only if all do: "all against open" is not what a reader looks for."""
    members = {group.name: set(group.models) for group in portfolio.groups}
    pairs = [one for one in portfolio.group_comparisons if not members[one.first] & members[one.second]]
    pairs = pairs or list(portfolio.group_comparisons)
    compared = {name for one in pairs for name in (one.first, one.second)}
    shown = [group for group in portfolio.groups if group.name in compared]

    def gap(one: ScoreGap | None) -> list[Cell | str]:
        return [f.gap(one.difference, one.interval), f.yes_or_no(one.real)] if one else [MISSING, MISSING]

    rows = [[msg("Overall"), *(f.share.of(g, "score") for g in shown), *(c for one in pairs for c in gap(one.gap))]]
    for domain in sorted({domain for group in shown for domain in group.by_domain}):
        gaps = (cell for one in pairs for cell in gap(one.by_domain.get(domain)))
        rows.append([f.group_name(domain), *(f.share(g.by_domain.get(domain)) for g in shown), *gaps])
    heads = [msg("Domain") if portfolio.grading else msg("Suite"), *(group.name for group in shown)]
    for one in pairs:
        heads += [msg("{first} against {second}", first=one.first, second=one.second), _REAL]
    names = {model.model: f.model(model).text for model in portfolio.models}
    notes = [
        msg("A gap is in points, with its 95% interval. Real: neither chance nor unsettled answers explain it."),
        *(msg("{group}: {models}.", group=g.name, models=joined(map(names.__getitem__, g.models))) for g in shown),
    ]
    return Table(msg("Mean score by group of models"), heads, rows, notes)


def price_bands(portfolio: Portfolio) -> Table:
    def row(band: PriceBand) -> Row:
        picked, led = band.HasField("best"), band.best.HasField("lead")
        scores = [models[name].score for name in band.models]
        sure = not any(score.provisional for score in scores)
        return {
            msg("Price"): _prices(band),
            msg("Number of models"): f.count(len(band.models)),
            msg("Mean score"): f.share(fmean(f.headline(score).value or 0 for score in scores)) if sure else MISSING,
            msg("Best model"): f.model(models[band.best.model]) if picked else MISSING,
            SCORE: f.score(band.best.score, interval=True) if picked else MISSING,
            _REAL: f.yes_or_no(band.best.lead.real) if led else MISSING,
        }

    models = {model.model: model for model in portfolio.models}
    note = msg("Prices are per 1,000 answers. Real: the best beats the rest of its band by more than chance explains.")
    notes = [
        note,
        msg("Beside a score: its 95% interval."),
        range_note(band.best.score for band in portfolio.price_bands),
    ]
    if unpriced := [f.model(m).text for m in portfolio.models if not m.HasField("price")]:
        notes.append(msg("Left out, with no price: {models}.", models=joined(unpriced)))
    return Table.of(msg("Price bands"), map(row, portfolio.price_bands), notes)


def _prices(band: PriceBand) -> str:
    if not band.HasField("upper"):
        return msg("{lower} or more", lower=f"{band.lower:g}")
    if not band.upper:
        return msg("free")
    return msg("{lower} to under {upper}", lower=f"{band.lower:g}", upper=f"{band.upper:g}")


def weights_note(portfolio: Portfolio) -> str:
    weights = sorted((-weight, f.group_name(domain)) for domain, weight in portfolio.weights.items() if weight)
    shares = joined(f"{domain} {f.share(-weight)}" for weight, domain in weights)
    if len(weights) < len(portfolio.weights):
        return msg("Weights: {shares}; no other domain counts.", shares=shares)
    if len(set(portfolio.weights.values())) == 1:
        return msg("Weights: equal for every domain.")
    return msg("Weights: {shares}.", shares=shares)


TABLES: dict[str, Callable[[Portfolio], Table]] = {"groups": groups, "price-bands": price_bands}


def caveats(portfolio: Portfolio, name: str) -> Iterator[str]:
    yield weights_note(portfolio)
    if portfolio.grading and portfolio.progress.state != "complete":
        yield msg("The run is not complete.")
    unwanted = _NOT_FOR_READERS if name == "groups" else (*_NOT_FOR_READERS, "Groups: ")
    yield from (restored(note, portfolio.translatable) for note in portfolio.notes if not note.startswith(unwanted))
    if portfolio.grading:
        yield msg("Run {run}, grading {grading}.", run=portfolio.run, grading=portfolio.grading)
    else:
        yield msg("Board {board}.", board=portfolio.run.removeprefix("board:"))


def why_empty(portfolio: Portfolio, name: str) -> str:
    if not any(model.rank for model in portfolio.models):
        return "No model has a score."
    if name == "price-bands":
        return (
            "No model with a score has a price. Give --price MODEL=P for 1,000 answers, or set input_price and "
            "output_price in assay.toml before a run."
        )
    if len(portfolio.groups) > 1:
        return "It takes two groups, each with a model that has a score that is 95% settled."
    return (
        "It takes two groups of models. Give them as --group commercial=M1,M2 --group open=M3,M4, or set "
        'groups = ["open"] for a model in assay.toml before a run.'
    )
