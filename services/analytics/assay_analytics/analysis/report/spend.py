"""Adds to a report the spend that the budget counts, which includes retries and lost calls."""

from sqlalchemy import Connection

from assay.domain.vocabulary import ACTIVE_STATES
from assay.store import meters, reuse, spending
from assay.store.costs import Costs, Tally
from assay.store.runs import Run
from assay.store.spending import Payee
from assay.v1.analytics_pb2 import Report


def spent_by_model(connection: Connection, run: Run, state: str) -> dict[str, Tally]:
    """Of the priced models that the run paid for alone. One with reused replies is priced by the original calls."""
    active = state in ACTIVE_STATES
    costs = Costs(run, spending.load(connection, run.id)) if active else meters.costs_at_rest(connection, run)
    payers = {model.name: (Payee.MODEL, model.number) for model in run.models}
    tallies = {name: costs.tally(payer) for name, payer in payers.items() if costs.charges(payer)}
    for part in reuse.summary(connection, run.id) if tallies else ():
        tallies.pop(run.models[part.model].name, None)
    return {name: tally for name, tally in tallies.items() if tally.cost}


def show_spend(report: Report, spent: dict[str, Tally]) -> None:
    for model in report.models:
        if tally := spent.get(model.model):
            usage = model.usage
            usage.cost, usage.costed = tally.cost, usage.replies
            usage.prompt_tokens, usage.completion_tokens = tally.prompt_tokens, tally.completion_tokens
    if report.sampling.HasField("spent") and spent and not report.progress.reused:
        report.sampling.spent = sum(tally.cost for tally in spent.values())
