"""Which models give the most for their price."""

from assay.domain.money import money
from assay.reporting.findings.phrases import MOST_NAMES, Finding, Models, Phrase, counted, joined, percent, say
from assay.v1.profiles_pb2 import Portfolio, PortfolioModel


def value(portfolio: Portfolio, models: Models) -> Finding:
    finding = Finding("value", say("Value", "性价比"))
    priced = {model.model: model for model in portfolio.models if model.HasField("price")}
    if len(priced) < 2 or not portfolio.frontier:
        return finding
    offers = [_offer(priced[model], models) for model in portfolio.frontier]
    if len(offers) > MOST_NAMES:
        finding.add(
            "{count} offer the highest score at their price, from {cheapest} to {dearest}.",
            "有 {count}在各自价位上得分最高，从 {cheapest}到 {dearest}。",
            count=counted(len(offers), "model", "个模型"),
            cheapest=offers[0],
            dearest=offers[-1],
        )
        finding.more += offers
    else:
        finding.add("Best for the price: {offers}.", "各自价位上得分最高：{offers}。", offers=joined(offers))
    finding.add(
        "Prices are for 1,000 answers. Scores here {weigh}, and the gaps between them are not tested.",
        "价格按每 1,000 条回答计。此处得分{weigh}，其差距未经检验。",
        weigh=say("weigh the domains equally", "对各领域等权").to("weights"),
    )
    fit = {name for name, model in priced.items() if model.score.HasField("accuracy") and not model.score.provisional}
    if left_out := [model.model for model in portfolio.models if model.model not in fit]:
        finding.add(
            "Left out, for lack of a price or a settled score: {who}.",
            "因缺少价格或有定论的得分而未计入：{who}。",
            who=models.some(left_out),
        )
    return finding


def _offer(model: PortfolioModel, models: Models) -> Phrase:
    return say(
        "{who} ({score} for {price})",
        "{who}（{score}，价格 {price}）",
        who=models.one(model.model),
        score="–".join(dict.fromkeys(map(percent, model.score.accuracy_range))),
        price=money(model.price),
    )
