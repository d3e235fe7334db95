"""A model client that counts its calls."""

from functools import cache
from typing import Any

from assay.models.client import ModelClient
from assay.models.faults import EndpointDown
from assay.monitoring import metrics
from assay.targets.faults import Fault
from assay.v1.domain_pb2 import Endpoint, Reply


@cache
class _Counters:
    """One model's counters, cached because a label lookup costs more than an increment."""

    def __init__(self, model: str) -> None:
        self.replied, self.failed, self.paused = (
            metrics.REPLIES.labels(model, result) for result in ("replied", "failed", "paused")
        )
        self.prompt, self.completion = (metrics.TOKENS.labels(model, kind) for kind in ("prompt", "completion"))
        self.calls, self.spend = metrics.CALLS.labels(model), metrics.SPEND.labels(model)


class CountedClient(ModelClient):
    def _attempt_began(self, endpoint: Endpoint) -> None:
        _Counters(metrics.model_label(endpoint.name)).calls.inc()
        metrics.IN_FLIGHT.inc()

    def _attempt_ended(self, outcome: Reply | Fault | None) -> None:
        metrics.IN_FLIGHT.dec()
        if isinstance(outcome, Fault):
            metrics.ERRORS.labels("model", outcome.kind.value).inc()

    async def ask(self, endpoint: Endpoint, *question: Any, **terms: Any) -> Reply:
        counters = _Counters(metrics.model_label(endpoint.name))
        try:
            reply = await super().ask(endpoint, *question, **terms)
        except EndpointDown:
            counters.paused.inc()
            raise
        (counters.failed if reply.failed else counters.replied).inc()
        counters.prompt.inc(reply.prompt_tokens)
        counters.completion.inc(reply.completion_tokens)
        if reply.cost > 0:
            counters.spend.inc(reply.cost)
        return reply
