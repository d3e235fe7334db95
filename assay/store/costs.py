"""What a run has spent. The budget, the progress and the report all take it from here. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from assay.domain.cutoffs import reply_limits
from assay.domain.ids import model_of
from assay.domain.vocabulary import MeterState
from assay.messages import msg
from assay.models.prices import priced
from assay.models.usage import ASSUMED_TOKENS, BYTES_PER_TOKEN
from assay.store.runs import Run
from assay.store.spending import Account, Charge, Payee, charge_of
from assay.v1.domain_pb2 import Endpoint, TokenPrices
from assay.v1.work_pb2 import MeterReading, Usage

Payer = tuple[str, int]
"""A `Payee`, and the number of the model or grading."""


@dataclass(slots=True)
class Tally:
    answers: int = 0
    paid: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    longest: int = 0
    cost: float = 0.0


def payer_of(reading: MeterReading) -> Payer:
    if reading.HasField("grading"):
        return Payee.JUDGE, reading.grading
    return Payee.USER if reading.of_user else Payee.MODEL, model_of(reading.slot)


class Costs:
    def __init__(self, run: Run, charges: Mapping[Account, Charge]) -> None:
        self._run = run
        self.prices = _prices(run)
        self.spent = 0.0
        self.estimated: set[Payer] = set()
        self._tallies: dict[tuple[Payer, str | None], Tally] = defaultdict(Tally)
        self.add(charges.items())

    def add(self, charges: Iterable[tuple[Account, Charge]]) -> None:
        for (payee, number, item_type, _), charge in charges:
            payer, cost = (payee, number), 0.0
            if prices := self.prices.get(payer):
                cost = priced(prices, charge.prompt_tokens, charge.completion_tokens, charge.cached_tokens)
            if payee == Payee.JUDGE or payer not in self.prices:
                cost += charge.cost
            self.spent += cost
            for tally in (self.tally(payer), self.tally(payer, item_type)):
                tally.answers += charge.answers
                tally.paid += charge.paid
                tally.prompt_tokens += charge.prompt_tokens
                tally.completion_tokens += charge.completion_tokens
                tally.longest = max(tally.longest, charge.longest)
                tally.cost += cost
            if charge.estimated and self.charges(payer):
                self.estimated.add(payer)

    @property
    def known(self) -> bool:
        return bool(self.prices or self.spent)

    def charges(self, payer: Payer) -> bool:
        prices = self.prices.get(payer)
        return prices is not None and bool(prices.input or prices.output)

    def tally(self, payer: Payer, item_type: str | None = None) -> Tally:
        return self._tallies[payer, item_type]

    def endpoints(self, payer: Payer) -> list[Endpoint]:
        payee, number = payer
        if payee == Payee.JUDGE:
            return [one for grading in self._run.gradings[number : number + 1] for one in grading.judge.endpoints]
        if payee == Payee.USER:
            return [self._run.asking.episodes.user]
        return [model.endpoint for model in self._run.models[number : number + 1] if model.endpoint]

    def endpoint_of(self, reading: MeterReading) -> Endpoint:
        return next((one for one in self.endpoints(payer_of(reading)) if one.name == reading.endpoint), Endpoint())

    def notices(self) -> Iterator[str]:
        named = {
            (payee == Payee.JUDGE, self._name_of((payee, number))): None for payee, number in sorted(self.estimated)
        }
        for judges, name in named:
            yield msg(
                'Some calls to the {payee} "{name}" timed out, were lost or reported no usage, so their cost is an '
                "estimate.",
                payee=msg("judge") if judges else msg("model"),
                name=name,
            )

    def _name_of(self, payer: Payer) -> str:
        payee, number = payer
        return self._run.gradings[number].judge.name if payee == Payee.JUDGE else self.endpoints(payer)[0].name

    def of_lost(self, readings: Iterable[MeterReading]) -> list[tuple[Account, Charge]]:
        """The charges for meters whose reply or verdict will never be stored."""
        charges = []
        for reading in readings:
            payee, number = payer_of(reading)
            usages = [reading.used, *([self._in_flight(reading)] * (reading.state == MeterState.CALLING))]
            account = Account(str(payee), number, reading.item_type)
            charges += [(account, charge_of(payee, usage, answered=False)) for usage in usages if usage.calls]
        return charges

    def _in_flight(self, reading: MeterReading) -> Usage:
        endpoint, tally = self.endpoint_of(reading), self.tally(payer_of(reading), reading.item_type)
        _, limit, replies = reply_limits(endpoint.body_json)
        written = tally.longest or min(ASSUMED_TOKENS, limit or ASSUMED_TOKENS) * replies
        if tally.paid and not reading.HasField("grading"):
            # Long replies take longer, so more of them are in flight at any moment.
            written = min(written, 2 * tally.completion_tokens // tally.paid)
        written = max(written, reading.likely_tokens * replies)
        prompt = reading.request_bytes // BYTES_PER_TOKEN
        cost = priced(endpoint.prices, prompt, written)
        return Usage(calls=1, estimated=1, prompt_tokens=prompt, completion_tokens=written, cost=cost)


def _prices(run: Run) -> dict[Payer, TokenPrices]:
    """The run's latest. A panel has the highest of its members'."""
    prices: dict[Payer, TokenPrices] = {
        (Payee.MODEL, model.number): model.endpoint.prices
        for model in run.models
        if model.endpoint and model.endpoint.HasField("prices")
    }
    if (user := run.asking.episodes.user).HasField("prices"):
        prices |= {(Payee.USER, model.number): user.prices for model in run.models}
    for grading in run.gradings:
        if members := [one.prices for one in grading.judge.endpoints if one.HasField("prices")]:
            prompt = max(one.input for one in members)
            completion = max(prompt, *(one.output for one in members))
            prices[Payee.JUDGE, grading.number] = TokenPrices(input=prompt, output=completion)
    return prices
