import random

import pytest

from assay.models.client import ModelClient
from assay.v1.domain_pb2 import ChatMessage, Endpoint
from tests.support.endpoint import Raw, ScriptedEndpoint, completion


def english(words, seed=0):
    vocabulary = ["the", "oxide", "of", "cerium", "is", "reduced", "at", "high", "temperature", "by", "hydrogen."]
    return " ".join(random.Random(seed).choices(vocabulary, k=words))


def chinese(characters):
    return "".join(random.Random(0).choices("稀土元素的氧化物在高温下被氢气还原", k=characters))


@pytest.fixture(scope="module")
def server():
    with ScriptedEndpoint(lambda request: "A") as scripted:
        yield scripted


@pytest.fixture
async def ask(server):
    client = ModelClient()

    def ask(prompt, counted, fingerprint="", **usage):
        usage |= {"prompt_tokens": counted, "completion_tokens": 5}
        server.script = lambda request: Raw(body=completion("A") | {"usage": usage, "system_fingerprint": fingerprint})
        server.calls.clear()
        return client.ask(Endpoint(model="m", base_url=server.url), [ChatMessage(role="user", content=prompt)])

    yield ask
    await client.close()


@pytest.mark.parametrize(
    ("prompt", "counted"),
    [(english(6000), 4096), (english(3400), 2050), (chinese(7000), 2050), (english(6000), 1500)],
    ids=["to the context", "to half of it", "Chinese", "to any size"],
)
async def test_a_trimmed_prompt_is_a_failed_call_that_keeps_its_usage(ask, server, prompt, counted):
    reply = await ask(prompt, counted)
    assert (reply.failed, reply.text, reply.prompt_tokens, len(server.calls)) == (True, "", counted, 1)
    assert f"read {counted:,} tokens" in reply.error and "OLLAMA_CONTEXT_LENGTH" in reply.error


GOOD = {
    "a token a word": (english(4096), 4096, {}),
    "two characters a token": (chinese(8192), 4096, {}),
    "a gateway's guess": (chinese(8000), 2000, {}),
    "repeated characters": (english(1000) + "=" * 50_000 + " " * 50_000 + "哈" * 9000 + "ab" * 9000, 2048, {}),
    "no count": (english(6000), 0, {}),
    "a placeholder": (english(6000), 10, {}),
    "cached, in the details": (english(6000), 1024, {"prompt_tokens_details": {"cached_tokens": 5500}}),
    "cached, as Anthropic says it": (english(6000), 1024, {"cache_read_input_tokens": 5500}),
}


@pytest.mark.parametrize("case", GOOD)
async def test_a_low_count_alone_fails_no_call(ask, case):
    prompt, counted, usage = GOOD[case]
    assert (await ask(prompt, counted, **usage)).text == "A"


async def test_a_beginning_that_was_sent_before_may_go_uncounted_except_at_ollama(ask):
    passage = english(6000)
    assert not (await ask(passage + english(600, 1), 7200)).failed
    assert not (await ask(passage + english(600, 2), 700)).failed
    assert (await ask(passage + english(600, 3), 700, "fp_ollama")).failed
    assert (await ask(passage + english(600, 4), 4096)).failed
