"""An endpoint that keeps its own bill, and ways of replying that a mean cost does not foresee."""

import asyncio
import random

from tests.support.endpoint import Raw, completion

PRICES = {"input_price": 2.0, "output_price": 8.0}
PROMPT = 100


def lognormal(number):
    tokens = min(int(random.Random(number).lognormvariate(7.5, 1.2)), 60_000)
    return {"tokens": tokens, "seconds": tokens / 1e6}


def jump(number, at=40):
    return {"tokens": 60} if number < at else {"tokens": 8000, "seconds": 0.01}


def thinking(number):
    return {"tokens": 5, "hidden": 2000}


def aborted(number):
    return {"tokens": 3000, "reason": "aborted" if random.Random(number).random() < 0.5 else "stop"}


CASES = [lognormal, jump, thinking, aborted]


class Bill:
    """A script. `case` is given each call's number. With `recovers`, a request that is sent again does not fail."""

    def __init__(self, case, text=lambda request: "Answer: A", *, recovers=False):
        self._case, self._text, self.costs = case, text, []
        self._recovers, self._seen = recovers, []

    async def __call__(self, request):
        again = {"reason": "stop"} if self._recovers and request in self._seen else {}
        self._seen.append(request)
        return await self._reply(request, **self._case(len(self.costs)) | again)

    async def _reply(self, request, tokens, hidden=0, seconds=0.0, reason="stop"):
        self.costs.append((PROMPT * 2 + (tokens + hidden) * 8) / 1e6)
        await asyncio.sleep(seconds)
        usage = {"prompt_tokens": PROMPT, "completion_tokens": tokens, "total_tokens": PROMPT + tokens + hidden}
        return Raw(body=completion(self._text(request), reason) | {"usage": usage})

    @property
    def total(self):
        return sum(self.costs)

    def keeps_to(self, budget):
        return 0.8 * budget <= self.total <= budget + max(self.costs)
