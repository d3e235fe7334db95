import asyncio
import gzip
import re
from contextlib import asynccontextmanager, closing, suppress

import orjson
import pytest

from assay.targets.base import Attempt
from assay.targets.chat import ChatTarget
from assay.targets.connections import open_session
from assay.targets.faults import FaultKind
from assay.v1.domain_pb2 import ChatMessage, Endpoint


def said(text):
    return orjson.dumps({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})


def response(body, *headers, status=b"200 OK"):
    return b"\r\n".join([b"HTTP/1.1 " + status, b"Content-Length: %d" % len(body), *headers, b"", body])


async def question_in(head, reader):
    body = await reader.readexactly(int(re.search(rb"Content-Length: (\d+)", head)[1]))
    return orjson.loads(body)["messages"][0]["content"]


async def echo(head, reader, writer):
    writer.write(response(said(await question_in(head, reader))))


@asynccontextmanager
async def serving(respond, url=None, monkeypatch=None):
    """Gives a way to ask, and the requests' heads by connection. With a `url`, the server is its proxy."""
    heads, conversations = [], []

    async def converse(reader, writer):
        heads.append(own := [])
        conversations.append(asyncio.current_task())
        with closing(writer), suppress(EOFError, ConnectionError, asyncio.CancelledError):
            while True:
                own.append(await reader.readuntil(b"\r\n\r\n"))
                await respond(own[-1], reader, writer)

    async with await asyncio.start_server(converse, "127.0.0.1", 0) as server, open_session() as session:
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        if url:
            monkeypatch.setattr("assay.targets.transport.proxy_for", lambda _: f"http://me:pw@{address}")
        target = ChatTarget(Endpoint(model="m", base_url=url or f"http://{address}/v1"))

        def ask(question, key="", timeout=10):
            return target.ask([ChatMessage(role="user", content=question)], Attempt(key, timeout, 5, lambda: session))

        yield ask, heads
        for conversation in conversations:
            conversation.cancel()
        await asyncio.gather(*conversations)


async def test_one_connection_serves_calls_of_any_length_and_key():
    calls = [("短", "one"), ("long " * 100_000 + ".", "two"), ("Q", "")]
    async with serving(echo) as (ask, heads):
        for question, key in calls:
            assert (await ask(question, key)).text == question
    (sent,) = heads
    assert [re.findall(rb"Authorization: Bearer (\w+)", head) for head in sent] == [[b"one"], [b"two"], []]
    assert all(head.count(b"Content-Length") == head.count(b"Content-Type: application/json") == 1 for head in sent)


@pytest.mark.parametrize("sent", [0, 60])
@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_late_reply_is_never_taken_for_the_next_questions(sent, cancelled):
    stalled = asyncio.Event()

    async def stall_once(head, reader, writer):
        whole = response(said(await question_in(head, reader)))
        writer.write(whole[:sent])
        if not stalled.is_set():
            stalled.set()
            await reader.readuntil(b"\r\n\r\n")
        writer.write(whole[sent:])

    async with serving(stall_once) as (ask, heads):
        first = asyncio.create_task(ask("first", timeout=10 if cancelled else 0.2))
        await stalled.wait()
        if cancelled:
            first.cancel()
        await asyncio.wait([first])
        assert first.cancelled() if cancelled else first.result().kind is FaultKind.TIMEOUT
        assert (await ask("second")).text == "second"
    assert list(map(len, heads)) == [1, 1]


@pytest.mark.parametrize(
    "raw",
    [
        response(gzip.compress(said("A")), b"Content-Encoding: gzip"),
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\n\r\n" + response(said("A"), b"Connection: close"),
        b"HTTP/1.0 200 OK\r\n\r\n" + said("A"),
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n" % (len(said("A")), said("A")),
    ],
    ids=["gzip", "interim", "until closed", "chunked"],
)
async def test_every_framing_of_a_response_is_read(raw):
    async def respond(head, reader, writer):
        await question_in(head, reader)
        writer.write(raw)
        writer.close()

    async with serving(respond) as (ask, _):
        assert (await ask("Q")).text == "A"


async def test_a_refusal_is_heard_while_the_request_is_still_being_sent():
    async def refuse_unread(head, reader, writer):
        if len(heads) > 1:
            await echo(head, reader, writer)
            return
        writer.write(response(b'{"error": {"message": "far too long"}}', status=b"413 Content Too Large"))
        await asyncio.Event().wait()

    async with serving(refuse_unread) as (ask, heads):
        assert "far too long" in (await ask("x" * 30_000_000)).detail
        assert (await ask("Q")).text == "Q"


async def test_a_proxy_gets_the_whole_address_and_its_password_each_time(monkeypatch):
    async with serving(echo, "http://models.invalid/v1", monkeypatch) as (ask, heads):
        assert [(await ask(question)).text for question in "AB"] == ["A", "B"]
    for head in heads[0]:
        assert head.startswith(b"POST http://models.invalid/v1/chat/completions HTTP/1.1\r\n")
        assert b"Proxy-Authorization: Basic bWU6cHc=" in head


async def test_a_tunnel_is_asked_for_without_the_key(monkeypatch):
    async def refuse(head, reader, writer):
        writer.write(response(b"", status=b"407 Proxy Authentication Required"))

    async with serving(refuse, "https://models.invalid/v1", monkeypatch) as (ask, heads):
        assert (await ask("Q", "secret")).kind is FaultKind.PROXY
    assert heads[0][0].startswith(b"CONNECT models.invalid:443 ")
    assert b"secret" not in heads[0][0]


async def test_a_line_break_cannot_add_a_header():
    async with serving(echo) as (ask, heads):
        with pytest.raises(ValueError, match="line break"):
            await ask("Q", "key\r\nX-Other: 1")
    assert not any(heads)
