"""Shares a run's budget among its models and their judging. No I/O.

This decides what is worth releasing, partly by the means so far. It is the ledger that keeps the budget.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from assay.store.costs import Costs, Payer
from assay.store.runs import Run
from assay.store.spending import Account, Charge, Payee
from assay.v1.work_pb2 import CallsFunded, MeterReading
from assay_generator.costs import worst_case
from assay_generator.ledger import ROUNDING, Ledger
from assay_generator.pending_queries import AskingLane
from assay_generator.pending_verdicts import GradingLane

LEAST_USED = 0.8
"""Below this share of its budget, a run makes one more call even if that is likely to pass it."""
_CAUTION = 2.0


class Allowance:
    """Serves one step of the planner. Whatever it allows, it sets aside. `used` is spent, and not yet in `costs`."""

    def __init__(
        self, budget: float, costs: Costs, used: float, asking: Collection[AskingLane], grading: Collection[GradingLane]
    ) -> None:
        self._budget, self._costs, self._asking = budget, costs, asking
        self._left = budget - costs.spent - used
        self._judges = {(Payee.JUDGE, lane.number): lane for lane in grading if not lane.problem}
        self._judges = {payer: lane for payer, lane in self._judges.items() if costs.charges(payer)}
        self._worst = cache(self._worst_of)
        self._unpaid = 0.0
        self._level: float | None = None
        for lane in asking:
            for item_type, count in Counter(lane.out.values()).items():
                self._set_aside(lane, item_type, count)
        for payer, judging in self._judges.items():
            for item_type, count in judging.types_unjudged().items():
                self._unpaid += count * self._of_verdict(payer, item_type)

    def may_ask(self, lane: AskingLane, item_type: str) -> bool:
        if not (self._judges or any(self._costs.charges((payee, lane.number)) for payee in (Payee.MODEL, Payee.USER))):
            return True
        slack = self._budget * ROUNDING
        # What judging will take is not known before the judge has had the stored replies.
        if self._left <= slack or any(one.walking for one in self._judges.values()):
            return False
        fits = self._of_answer(lane, item_type) <= self._left - self._unpaid + slack
        too_little_used = not self._unpaid and self._left > (1 - LEAST_USED) * self._budget + slack
        # A first call may cost far less than its worst case, and only making it can tell.
        first = not self._unpaid and not self._costs.tally((Payee.MODEL, lane.number), item_type).answers
        if not (fits or too_little_used or first) or lane.reached >= self._fair_level():
            return False
        self._set_aside(lane, item_type, 1)
        return True

    def _set_aside(self, lane: AskingLane, item_type: str, count: int) -> None:
        # An answer of several calls can cost more than the worst of one.
        worst = self._worst((Payee.MODEL, lane.number)) + self._of_judging(item_type)
        self._unpaid += count * max(worst, self._of_answer(lane, item_type))

    def _worst_of(self, payer: Payer) -> float:
        seen = self._costs.tally(payer)
        prompt = seen.prompt_tokens // max(seen.paid, 1)
        return sum(worst_case(endpoint, prompt, seen) for endpoint in self._costs.endpoints(payer))

    def _of_verdict(self, payer: Payer, item_type: str) -> float:
        """The mean over all verdicts, of which rules give many for nothing."""
        tally = self._costs.tally(payer, item_type)
        return tally.cost / tally.answers if tally.answers else self._worst(payer)

    def _of_judging(self, item_type: str) -> float:
        return sum(self._of_verdict(payer, item_type) for payer in self._judges)

    def _of_answer(self, lane: AskingLane, item_type: str) -> float:
        payer = Payee.MODEL, lane.number
        tally = self._costs.tally(payer, item_type)
        tally = tally if tally.paid else self._costs.tally(payer)
        cost = tally.cost + self._costs.tally((Payee.USER, lane.number), item_type).cost
        return (cost / tally.paid if tally.paid else self._worst(payer)) + self._of_judging(item_type)

    def _fair_level(self) -> float:
        """The number of answers up to which the money would bring every model. Those furthest behind may always go on.

        So a fast model takes its share without waiting for a slow one, and no more than its share.
        """
        if self._level is None:
            lanes = [(lane.reached, self._of_answer(lane, lane.next_type)) for lane in self._asking if lane.has_more]
            behind = sorted(pair for pair in lanes if pair[1])
            money, rate, level = (self._left - self._unpaid) / _CAUTION, 0.0, math.inf
            for reached, cost in behind:
                if reached > level:
                    break
                money, rate = money + reached * cost, rate + cost
                level = money / rate
            self._level = max(math.floor(level), behind[0][0] + 1) if len(behind) > 1 else math.inf
        return self._level


def fund(
    run: Run,
    ledger: Ledger,
    charges: Mapping[Account, Charge],
    lost: Sequence[MeterReading],
    asking: Collection[AskingLane],
    grading: Mapping[int, GradingLane],
) -> tuple[list[CallsFunded], Allowance | None]:
    """The answers to the calls that wait for money, and what is then left for new queries."""
    if not run.asking.HasField("budget"):
        return [], None
    costs = Costs(run, charges)
    costs.add(costs.of_lost(lost))
    funded, refused = ledger.fund(run.asking.budget, costs)
    for number, slot in refused:
        if number is not None and number in grading:
            grading[number].unfunded.add(slot)
    return funded, Allowance(run.asking.budget, costs, ledger.used, asking, grading.values())
