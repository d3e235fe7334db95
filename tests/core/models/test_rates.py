import asyncio
from contextlib import AsyncExitStack

import pytest

from assay.bus.jetstream import JetStreamBus
from assay.bus.memory import MemoryBus
from assay.models.client import ModelClient
from assay.models.faults import RetryPolicy, Withdrawn
from assay.settings import Settings
from assay.v1.domain_pb2 import ChatMessage, Endpoint
from tests.support.endpoint import ScriptedEndpoint
from tests.support.servers import nats_server
from tests.support.simulation import Provider, by_chance, run


def most_in_a_minute(times, amounts):
    pairs = list(zip(times, amounts, strict=True))
    return max(sum(amount for at, amount in pairs if start <= at < start + 60) for start in times)


@pytest.mark.parametrize("workers", [1, 4])
@pytest.mark.parametrize("rate", [10, 300])
def test_the_request_rate_holds_for_all_workers_and_counts_retries(workers, rate):
    provider = Provider(by_chance(0.02), latency=2, spread=0.8)
    run(provider, 2 * rate, workers=workers, bus=MemoryBus(), requests_per_minute=rate)
    calls = sorted(provider.accepted + provider.refused)
    assert most_in_a_minute(calls, [1] * len(calls)) <= rate + workers
    assert calls[-1] < 60 * len(calls) / rate / 0.95


@pytest.mark.parametrize("workers", [1, 4])
def test_the_token_rate_holds_for_all_workers(workers):
    provider = Provider(latency=5, spread=0.5)
    run(provider, 600, workers=workers, bus=MemoryBus(), tokens_per_minute=100_000)
    assert most_in_a_minute(provider.accepted, provider.tokens) < 107_000
    assert 0.95 < sum(provider.tokens) / provider.accepted[-1] * 60 / 100_000 < 1.02


async def test_what_one_worker_spends_holds_back_the_others_over_nats(tmp_path):
    question = [ChatMessage(role="user", content="Q")]
    with nats_server(tmp_path) as broker, ScriptedEndpoint(lambda request: "A") as server:
        async with AsyncExitStack() as stack:
            clients = [ModelClient(RetryPolicy(poll=0.01)) for _ in range(3)]
            for client in clients:
                bus = await JetStreamBus.open(Settings(nats_url=broker.url), "test")
                stack.push_async_callback(bus.close)
                stack.push_async_callback(client.close)
                await client.share_rates(bus)
            hourly = Endpoint(model="m", base_url=server.url, requests_per_minute=1 / 60)
            await clients[0].ask(hourly, question)
            for client in clients[1:]:
                while not client._rates._limits:  # noqa: ASYNC110 (hearing a signal sets no event)
                    await asyncio.sleep(0.002)
                with pytest.raises(Withdrawn):
                    await client.ask(hourly, question, iter([True, True, False, False]).__next__)
            await clients[1].ask(Endpoint(model="other", base_url=server.url, requests_per_minute=1 / 60), question)
    assert [call["model"] for call in server.calls] == ["m", "other"]
