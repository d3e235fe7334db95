import asyncio

import pytest

from assay.domain.cutoffs import reply_limits
from assay.models.client import ModelClient
from assay.models.faults import RetryPolicy
from assay.models.meter import Meter
from assay.targets.body import read_usage
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply
from tests.support.endpoint import Raw, ScriptedEndpoint, completion

USED = {"prompt_tokens": 10, "completion_tokens": 7}


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        ({"total_tokens": 17}, (10, 0, 7)),
        ({"total_tokens": 126}, (10, 0, 116)),
        ({"total_tokens": 3}, (10, 0, 7)),
        ({"total_tokens": "many", "prompt_tokens_details": 4}, (10, 0, 7)),
        ({"completion_tokens": None, "total_tokens": 50}, (10, 0, 40)),
        ({"completion_tokens_details": {"reasoning_tokens": 5}, "total_tokens": 17}, (10, 0, 7)),
        ({"completion_tokens_details": {"reasoning_tokens": 90}, "total_tokens": 107}, (10, 0, 97)),
        ({"completion_tokens_details": {"reasoning_tokens": 90}}, (10, 0, 97)),
        ({"prompt_tokens_details": {"cached_tokens": 8}}, (10, 8, 7)),
        ({"prompt_cache_hit_tokens": 99}, (10, 10, 7)),
    ],
)
def test_thinking_is_output_wherever_it_is_counted_and_the_cache_is_part_of_the_prompt(usage, counts):
    read_usage({"usage": USED | usage}, reply := Reply())
    assert (reply.prompt_tokens, reply.cached_tokens, reply.completion_tokens) == counts


def test_a_limit_is_found_under_either_name():
    bodies = ["", '{"max_tokens":5}', '{"max_completion_tokens":6,"n":3}', '{"max_tokens":-1}']
    assert [reply_limits(body)[1:] for body in bodies] == [(None, 1), (5, 1), (6, 3), (None, 1)]


def ending(reason, usage, text="123456789"):
    body = completion(text) | {"usage": usage}
    body["choices"][0]["finish_reason"] = reason
    return Raw(body=body)


async def hang(request):
    await asyncio.sleep(5)


@pytest.mark.parametrize(
    ("script", "calls", "estimated", "prompt", "written"),
    [
        (lambda request: ending("stop", USED), 1, 0, 10, 7),
        (lambda request: ending("aborted", USED), 3, 0, 30, 21),
        (lambda request: ending("aborted", None), 3, 3, 6, 9),
        (lambda request: Raw(status=500, body={"error": "oops", "usage": USED}), 3, 0, 30, 21),
        (lambda request: Raw(body={"error": "oops", "usage": USED}), 3, 0, 30, 21),
        (lambda request: Raw(status=500, body={"error": "oops"}), 0, 0, 0, 0),
        (lambda request: Raw(body=b'{"choices": [{"mess'), 3, 3, 6, 1200),
        (hang, 2, 2, 4, 800),
    ],
)
async def test_every_attempt_that_may_be_billed_is_counted(script, calls, estimated, prompt, written):
    client, meter = ModelClient(RetryPolicy(attempts=3, first_delay=0.001)), Meter()
    with ScriptedEndpoint(script) as server:
        endpoint = Endpoint(name="m", base_url=server.url, body_json='{"max_tokens":400}')
        endpoint.timeout = 0.1 if script is hang else 20
        endpoint.prices.input, endpoint.prices.output = 1e6, 2e6
        await client.ask(endpoint, [ChatMessage(role="user", content="123456")], meter=meter)
        await client.close()
    used = meter.used
    assert (used.calls, used.estimated, used.prompt_tokens, used.completion_tokens) == (
        calls,
        estimated,
        prompt,
        written,
    )
    assert used.cost == prompt + 2 * written
