import asyncio
import socket
from contextlib import nullcontext
from dataclasses import replace

import aiohappyeyeballs
import aiohttp
import pytest
from structlog.testing import capture_logs

from assay.models.client import ModelClient
from assay.models.faults import EndpointDown, RetryPolicy, Withdrawn
from assay.targets.connections import open_session, proxy_for
from assay.v1.domain_pb2 import ChatMessage, Endpoint
from tests.support.endpoint import Raw, ScriptedEndpoint, completion, delta, in_turn, sse

QUICK = RetryPolicy(attempts=4, first_delay=0.001, max_delay=0.004, unreachable=0.05, outage=0.2, poll=0.01)
KEY = "sk-Zq81LmN4xW0pR7tYb2Vc9Hd3"


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """No name resolves and no proxy is set, so only the tests' own servers can be reached."""

    class NoNames(aiohttp.ThreadedResolver):
        async def resolve(self, *args, **kwargs):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr("aiohttp.connector.DefaultResolver", NoNames)
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def policy():
    return QUICK


@pytest.fixture
def server():
    with ScriptedEndpoint(lambda request: "A") as scripted:
        yield scripted


@pytest.fixture
async def ask(policy):
    client = ModelClient(policy)

    def ask(server, question="Q", wanted=lambda: True, **fields):
        fields = {"name": "mine", "model": "m", "base_url": getattr(server, "url", server), **fields}
        return client.ask(Endpoint(**fields), [ChatMessage(role="user", content=question)], wanted)

    yield ask
    await client.close()


def error(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, headers)


def question(request):
    return request["messages"][-1]["content"]


async def until(condition):
    while not condition():  # noqa: ASYNC110 (the server's thread sets no event)
        await asyncio.sleep(0.002)


@pytest.mark.parametrize("body", ['{"max_tokens":5}', '{"max_tokens":5,"stream":true}'])
async def test_a_request_carries_the_settings_and_the_reply_its_facts(ask, server, body):
    server.script = lambda request: "铈 Ce"
    reply = await ask(server, "哪个？", body_json=body, system_prompt="Be brief.")
    assert (reply.text, reply.finish_reason, reply.served_model) == ("铈 Ce", "stop", "m")
    assert (reply.prompt_tokens, reply.completion_tokens, reply.failed) == (10, 5, False)
    assert reply.latency > 0
    (call,) = server.calls
    assert (call["model"], call["max_tokens"], server.tokens) == ("m", 5, [None])
    assert [tuple(turn.values()) for turn in call["messages"]] == [
        ("system", "Be brief."),
        ("user", "哪个？"),
    ]


async def test_aliases_of_a_model_share_its_limit_and_other_models_do_not(ask, server):
    async def when_full(request):
        await until(lambda: server.peak >= 6)
        await asyncio.sleep(0.01)
        return question(request)

    server.script = when_full
    asks = [ask(server, str(n), name=f"alias{n % 3}", model=f"m{n % 2}", concurrency=3) for n in range(24)]
    assert [reply.text for reply in await asyncio.gather(*asks)] == [str(n) for n in range(24)]
    assert server.peak == 6


async def test_cancelled_calls_give_their_slots_back(ask, server):
    server.latency = 60
    tasks = [asyncio.create_task(ask(server, concurrency=2)) for _ in range(6)]
    await until(lambda: server.peak == 2)
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    server.latency = 0
    assert (await ask(server, concurrency=1)).text == "A"


@pytest.mark.parametrize(
    "fault",
    [
        Raw(drop=True),
        Raw(body=b'{"choices": [', drop=True),
        Raw(body=b'{"choices": ['),
        Raw(body=sse(delta("B")), drop=True),
        Raw(body=completion("B", "aborted")),
        Raw(502, "<html>Bad gateway</html>"),
        error(500, "oops"),
        error(200, "oops"),
    ],
)
async def test_passing_faults_are_retried_a_bounded_number_of_times(ask, server, fault):
    server.script = lambda request: fault
    reply = await ask(server)
    assert (reply.failed, reply.text, len(server.calls)) == (True, "", 4)
    assert "tried 4 times" in reply.error
    server.script = in_turn(fault, fault, fault, "A")
    assert (await ask(server)).text == "A"


@pytest.mark.parametrize("ending", [{"drop": True}, {"drip": b"\n"}])
async def test_a_finished_stream_is_not_paid_for_twice(ask, server, ending):
    done = ["[DONE]"] if "drip" in ending else []
    server.script = lambda request: Raw(body=sse(delta("A", "stop"), *done), **ending)
    assert ((await ask(server)).text, len(server.calls)) == ("A", 1)


@pytest.mark.parametrize("drip", [b": keep-alive\n\n", b"\n", sse(delta(""))])
async def test_keep_alives_do_not_extend_the_deadline(ask, server, drip):
    server.script = lambda request: Raw(drip=drip)
    reply = await ask(server, timeout=0.1)
    assert reply.failed and "within 0.1 s (tried 2 times)" in reply.error


@pytest.mark.parametrize("event", [delta("x"), delta(reasoning_content="x")])
async def test_tokens_extend_the_deadline_up_to_an_overall_limit(ask, server, event, monkeypatch):
    monkeypatch.setattr("assay.targets.transport.LONGEST_CALL_SECONDS", 0.8)
    server.script = in_turn(Raw(drip=sse(event)), error(400, "maximum context length"))
    with capture_logs() as logs:
        await ask(server, timeout=0.5)
    assert logs[0]["cause"] == "the reply had not ended after 0.8 s"


@pytest.mark.skipif(not hasattr(socket, "TCP_KEEPIDLE"), reason="needs Linux's name for the option")
async def test_a_silent_connection_is_kept_alive(server):
    server.script = lambda request: Raw(drip=b"\n")
    async with open_session() as session, session.post(f"{server.url}/chat/completions", json={}) as response:
        option = response.connection.transport.get_extra_info("socket").getsockopt
        assert option(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert option(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == 60


@pytest.mark.parametrize("drip", [sse(delta("x" * 500_000)), b"x" * 2**22], ids=["stream", "plain"])
async def test_an_endless_reply_is_abandoned(ask, server, drip):
    server.script = lambda request: Raw(drip=drip)
    reply = await ask(server)
    assert reply.failed and "over 2 MB" in reply.error and len(server.calls) == 1


async def test_overflow_fails_and_moderation_refuses_without_a_retry(ask, server):
    server.script = in_turn(error(400, "maximum context length is 8"), error(400, "Content Exists Risk"))
    long, blocked = await ask(server), await ask(server)
    assert (long.failed, long.refused, long.text) == (True, False, "")
    assert (blocked.failed, blocked.refused, blocked.text) == (False, True, "")
    assert len(server.calls) == 2


async def test_throttling_uses_up_no_attempts(ask, server):
    server.script = in_turn(*[error(429, "slow down")] * 10, error(500, "oops"), "A")
    assert (await ask(server)).text == "A"


async def test_retry_after_is_honoured_until_the_call_is_withdrawn(ask, server):
    server.script = in_turn(error(429, "slow down", **{"Retry-After": "600"}), "A")
    with pytest.raises(Withdrawn):
        await ask(server, wanted=iter([True] * 5 + [False]).__next__)
    assert len(server.calls) == 1


@pytest.mark.parametrize("policy", [replace(QUICK, throttled=0.05)])
async def test_throttling_has_a_deadline(ask, server):
    server.script = lambda request: error(429, "slow down")
    with pytest.raises(EndpointDown, match="throttles every call"):
        await ask(server)


async def test_a_call_withdrawn_while_it_waits_is_never_made(ask, server):
    asks = [ask(server, concurrency=1, wanted=lambda: not server.calls) for _ in range(3)]
    first, *rest = await asyncio.gather(*asks, return_exceptions=True)
    assert (first.text, [type(r) for r in rest], len(server.calls)) == ("A", [Withdrawn] * 2, 1)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (error(401, "who are you"), "needs a key.*ASSAY_API_KEY"),
        (error(402, "no money"), "balance.*Top up"),
        (error(403, "no"), "needs a key"),
        (error(404, "no such thing"), "not found.*model's name"),
        (error(400, "Unsupported value: temperature"), "rejected the settings"),
        (Raw(422, {"detail": "Unexpected fields: x"}), "rejected the settings"),
        (Raw(307, headers={"Location": "/v1/chat/completions"}), "redirects"),
        (Raw(body="<html>Welcome</html>"), "not a chat API"),
    ],
)
async def test_an_endpoints_fault_stops_waiting_calls_but_not_later_ones(ask, server, response, cause):
    server.script = lambda request: response
    results = await asyncio.gather(*(ask(server, concurrency=2) for _ in range(20)), return_exceptions=True)
    assert {(type(result), str(result)) for result in results} == {(EndpointDown, str(results[0]))}
    with pytest.raises(EndpointDown, match=f"^mine at {server.url} .*{cause}"):
        raise results[0]
    assert len(server.calls) <= 2
    server.script = lambda request: "A"
    assert (await ask(server, concurrency=2)).text == "A"


@pytest.mark.parametrize("rejection", [error(400, "InvalidParameter"), error(403, "no"), error(400, "no")])
async def test_requests_rejected_among_good_ones_fail_alone(ask, server, rejection):
    async def slow_unless_bad(request):
        if question(request) == "bad":
            return rejection
        await until(lambda: len(server.calls) >= 11)
        await asyncio.sleep(0.05)
        return "A"

    server.script = slow_unless_bad
    replies = await asyncio.gather(*(ask(server, q) for q in ["bad"] * 10 + ["good"]))
    assert [reply.failed for reply in replies] == [True] * 10 + [False]


async def test_an_endpoint_that_rejects_everything_is_given_up(ask, server):
    server.script = lambda request: error(400, "no")
    results = await asyncio.gather(*(ask(server, concurrency=1) for _ in range(50)), return_exceptions=True)
    assert "rejected every request" in str(results[-1]) and len(server.calls) == 8


async def test_keys_are_read_at_each_call_and_never_shown(ask, server, monkeypatch):
    server.key = "the-right-key"
    monkeypatch.delenv("MY_KEY", raising=False)
    with pytest.raises(EndpointDown, match="MY_KEY is not set"):
        await ask(server, api_key_env="MY_KEY")
    monkeypatch.setenv("MY_KEY", f"{KEY}\nmore")
    with pytest.raises(EndpointDown, match="MY_KEY holds characters"):
        await ask(server, api_key_env="MY_KEY")
    assert not server.calls

    monkeypatch.setenv("MY_KEY", KEY)
    with capture_logs() as logs:
        with pytest.raises(EndpointDown, match=r"provided: \[key\].*MY_KEY") as caught:
            await ask(server, api_key_env="MY_KEY")
        server.key, server.script = KEY, lambda request: error(500, f"crashed on {KEY}")
        reply = await ask(server, api_key_env="MY_KEY")
    assert "crashed on [key]" in reply.error
    assert KEY not in f"{caught.value} {logs}"


async def test_one_aliass_bad_key_does_not_stop_another(ask, server, monkeypatch):
    server.key = KEY
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    asks = ask(server, concurrency=1), ask(server, concurrency=1, api_key_env="MY_KEY")
    bad, good = await asyncio.gather(*asks, return_exceptions=True)
    assert (type(bad), good.text) == (EndpointDown, "A")


@pytest.mark.parametrize("policy", [replace(QUICK, outage=3600)])
async def test_an_endpoint_that_never_answered_gets_no_outages_patience(ask, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(EndpointDown, match="cannot be reached"):
            await ask(f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
    with pytest.raises(EndpointDown, match="Name or service not known"):
        await ask("http://models.invalid/v1")
    with pytest.raises(EndpointDown, match="TLS"):
        await ask(server.url.replace("http", "https"))


@pytest.mark.parametrize(("policy", "replies"), [(QUICK, True), (replace(QUICK, first_connect=0.05), False)])
async def test_a_slow_connection_gets_longer_than_a_refused_one(ask, server, monkeypatch, replies):
    connect = aiohappyeyeballs.start_connection

    async def slowly(*args, **kwargs):
        await asyncio.sleep(1.1)
        return await connect(*args, **kwargs)

    monkeypatch.setattr(aiohappyeyeballs, "start_connection", slowly)
    with nullcontext() if replies else pytest.raises(EndpointDown, match="connecting timed out"):
        assert (await ask(server)).text == "A"


@pytest.mark.parametrize("policy", [replace(QUICK, outage=3600)])
async def test_an_outage_is_waited_out(ask):
    with ScriptedEndpoint(lambda request: "A") as server:
        await ask(server)
    checks = []
    waiting = asyncio.create_task(ask(server, wanted=lambda: not checks.append(1)))
    await until(lambda: len(checks) > 60 or waiting.done())
    server.script = in_turn(*[error(503, "starting")] * 10, "B")
    with server:
        assert (await waiting).text == "B"


async def test_an_outage_that_lasts_brings_the_endpoint_down(ask):
    with ScriptedEndpoint(lambda request: "A") as server:
        await ask(server)
    with pytest.raises(EndpointDown, match="cannot be reached"):
        await ask(server)


async def test_a_proxy_serves_remote_hosts_and_never_loopback(ask, server, monkeypatch):
    with ScriptedEndpoint(lambda request: "proxied") as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "inside.invalid")
        assert (await ask("http://models.invalid/v1")).text == "proxied"
        assert (await ask(server)).text == "A"
        assert {proxy_for(f"http://{host}/v1") for host in ("localhost", "[::1]", "inside.invalid")} == {None}
