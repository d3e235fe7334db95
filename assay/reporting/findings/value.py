"""Which models give the most for their price."""

from assay.domain.money import money
from assay.messages import plural
from assay.reporting.findings.phrases import MOST_NAMES, Finding, Models, Phrase, joined, percent, say
from assay.reporting.tables.figures import headline
from assay.v1.profiles_pb2 import Portfolio, PortfolioModel


def value(portfolio: Portfolio, models: Models) -> Finding:
    finding = Finding("value", say("Value"))
    priced = {model.model: model for model in portfolio.models if model.HasField("price")}
    if len(priced) < 2 or not portfolio.frontier:
        return finding
    offers = [_offer(priced[model], models) for model in portfolio.frontier]
    if len(offers) > MOST_NAMES:
        finding.say(
            "{count} offer the highest score at their price, from {cheapest} to {dearest}.",
            count=plural("{count:,} model", "{count:,} models", len(offers)),
            cheapest=offers[0],
            dearest=offers[-1],
        )
        finding.more += offers
    else:
        finding.say("Best for the price: {offers}.", offers=joined(offers))
    weigh = say("weigh the domains equally").to("weights")
    finding.gist = [*finding.lines, say("Prices are per 1,000 answers. Scores {weigh}.", weigh=weigh)]
    finding.say(
        "Prices are for 1,000 answers. Scores here {weigh}, and the gaps between them are not tested.",
        weigh=weigh,
    )
    if any(model.simulated for model in priced.values()):
        finding.say("The prices of simulated models are simulated too. Nothing was spent on them.")
    fit = {
        name
        for name, model in priced.items()
        if headline(model.score).value is not None and not model.score.provisional
    }
    if left_out := [model.model for model in portfolio.models if model.model not in fit]:
        finding.say("Left out, for lack of a price or a settled score: {who}.", who=models.some(left_out))
        number = plural("{count:,} model", "{count:,} models", len(left_out))
        finding.gist.append(say("Left out: {count}.", count=number))
    return finding


def _offer(model: PortfolioModel, models: Models) -> Phrase:
    return say(
        "{who} ({score} for {price})",
        who=models.one(model.model),
        score="–".join(dict.fromkeys(map(percent, headline(model.score).range))),
        price=money(model.price),
    )
