"""The printed accounts on a real server."""

import asyncio
import re
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

import nats
import pytest
from typer.testing import CliRunner

from assay.bus import broker as broker_module
from assay.bus import streams, topics
from assay.bus.base import Announcement, Topic
from assay.bus.jetstream import JetStreamBus
from assay.bus.topics import public_subject
from assay.bus.users import API_PREFIX, Reader, readers
from assay.errors import InputError, UnavailableError
from assay.settings import Settings
from tests.core.bus.work import EVENTS, QUEUE, events, until
from tests.support.cli import app
from tests.support.servers import nats_cluster, nats_server

OURS, THEIRS = Reader("稀土 a.*"), Reader("vision")
TEAMS = ["--team", f"{OURS.team}/warehouse", "--team", THEIRS.team]
OUR_EVENT, THEIR_EVENT = public_subject("scored", OURS.team, "run"), public_subject("scored", THEIRS.team, "run")
OUR_ENDING = public_subject("completed", OURS.team, "run")


def assay(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def broker(request, tmp_path, monkeypatch):
    for variable in ("NATS_PASSWORD_SERVICES", OURS.password_variable, THEIRS.password_variable):
        monkeypatch.setenv(variable, "hunter2")
    config = assay("nats-users", *TEAMS)
    assert "hunter2" not in config
    with getattr(request, "param", nats_server)(tmp_path, config) as server:
        yield server


def url(server, user):
    return server.url.replace("://", f"://{user}:hunter2@")


@pytest.fixture
async def scene(broker, connect, monkeypatch):
    """The services' bus, a client with their rights, and our team's reader with what it was refused."""
    monkeypatch.setenv("ASSAY_NATS_URL", url(broker, "assay"))
    monkeypatch.setattr("assay.logs.configure_logs", lambda level: None)
    bus, refused = await connect(url(broker, "assay")), []
    assert (await asyncio.to_thread(assay, "nats-consumers", *TEAMS)).count(": made") == 3

    async def note(error):
        refused.append(str(error))

    async with AsyncExitStack() as stack:
        service = await nats.connect(url(broker, "assay").split(","))
        stack.push_async_callback(service.close)
        reader = await nats.connect(url(broker, OURS.user).split(","), error_cb=note)
        stack.push_async_callback(reader.close)
        yield SimpleNamespace(bus=bus, service=service, reader=reader, refused=refused)


async def heard(client, *subjects):
    messages = []

    async def keep(message):
        messages.append(message.subject)

    for subject in subjects:
        await client.subscribe(subject, cb=keep)
    await settled(client)
    return messages


async def settled(*clients):
    await asyncio.sleep(0.1)
    for client in clients * 2:
        await client.flush()


async def announce(bus, *subjects):
    await bus.announce([Announcement(subject, subject, *events(1)) for subject in subjects])


@pytest.mark.parametrize("broker", [nats_server, nats_cluster], indirect=True)
async def test_a_reader_follows_its_team_live_and_resumes_its_consumers(scene):
    live, progress = await heard(scene.reader, "assay.v1.>"), public_subject("progress", OURS.team, "run")
    await announce(scene.bus, OUR_EVENT, THEIR_EVENT, OUR_ENDING)
    await scene.bus.signal(Topic(progress, QUEUE.type), *events(1))
    await until(lambda: len(live) >= 3)
    assert live == [OUR_EVENT, OUR_ENDING, progress]

    async def read(consumer, count):
        subscription = await scene.reader.jetstream(prefix=API_PREFIX).pull_subscribe_bind(consumer, EVENTS)
        messages = []
        while len(messages) < count:
            messages += await subscription.fetch(count - len(messages))
        for message in messages:
            await message.ack_sync(timeout=10)
        return [message.subject for message in messages]

    assert await read(OURS.consumer, 1) == [OUR_EVENT]
    assert (await asyncio.to_thread(assay, "nats-consumers", *TEAMS)).count(": kept") == 3
    assert await read(OURS.consumer, 1) == [OUR_ENDING]
    assert await read(Reader(OURS.team, "warehouse").consumer, 2) == [OUR_EVENT, OUR_ENDING]
    info = await scene.reader.jetstream(prefix=API_PREFIX).consumer_info(EVENTS, OURS.consumer)
    assert (info.num_pending, info.num_ack_pending, scene.refused) == (0, 0, [])


async def test_the_documented_reader_runs(scene, broker, monkeypatch, capsys):
    page = Path(__file__).parents[3] / "docs/events.md"
    (example,) = re.findall(r"```python\n(import asyncio.*?)```", page.read_text(), re.DOTALL)
    await announce(scene.bus, OUR_EVENT, THEIR_EVENT)
    monkeypatch.setenv("ASSAY_NATS_URL", url(broker, THEIRS.user))
    await asyncio.to_thread(exec, example, {})
    assert capsys.readouterr().out == f"{THEIR_EVENT}\n"


async def test_a_reader_cannot_publish_even_by_naming_where_it_is_answered(scene):
    await announce(scene.bus, OUR_EVENT)
    seen = await heard(scene.service, "assay.>")
    targets = [OUR_EVENT, THEIR_EVENT, topics.VERDICTS.subject, topics.HALTED.subject]
    for subject in targets:
        await scene.reader.publish(subject, b"x")
        await scene.reader.publish(f"{API_PREFIX}.CONSUMER.INFO.{EVENTS}.{OURS.consumer}", b"", reply=subject)
        await scene.reader.publish(f"{API_PREFIX}.CONSUMER.MSG.NEXT.{EVENTS}.{OURS.consumer}", b"1", reply=subject)
    await until(lambda: len(scene.refused) == len(targets))
    await settled(scene.reader, scene.service)
    assert seen == [] and not any((await scene.bus.backlog()).values())
    assert (await scene.service.jetstream().stream_info(EVENTS)).state.messages == 1


async def test_a_reader_hears_no_other_team_no_work_and_no_other_inbox(scene):
    subjects = (">", "assay.>", "assay.v1.scored.>", THEIR_EVENT, "assay.work.*", "_INBOX.>")
    seen = await heard(scene.reader, *subjects)
    await announce(scene.bus, THEIR_EVENT)
    await scene.bus.send(topics.ENDINGS, [topics.ENDINGS.type(run_id=1)])
    theirs = await scene.service.jetstream().pull_subscribe_bind(THEIRS.consumer, EVENTS)
    assert [message.subject for message in await theirs.fetch()] == [THEIR_EVENT]
    await announce(scene.bus, OUR_EVENT)
    await until(lambda: seen)
    await settled(scene.reader)
    assert seen == [OUR_EVENT]


async def test_a_reader_gets_nothing_else_from_jetstream(scene):
    await announce(scene.bus, THEIR_EVENT)
    calls = [f"CONSUMER.{call}.{EVENTS}.{THEIRS.consumer}" for call in ("MSG.NEXT", "INFO", "DELETE")]
    calls += [f"CONSUMER.{call}.{EVENTS}.{OURS.consumer}" for call in ("CREATE", "DURABLE.CREATE", "DELETE")]
    calls += ["CONSUMER.MSG.NEXT.ASSAY_WORK_REPLY.workers", f"DIRECT.GET.{EVENTS}.{THEIR_EVENT}"]
    for call in ("STREAM.MSG.GET", "DIRECT.GET", "STREAM.INFO", "STREAM.PURGE", "STREAM.SNAPSHOT", "CONSUMER.CREATE"):
        calls += [f"{call}.{stream.name}" for stream in streams.ALL]
    answers = await heard(scene.reader, "_INBOX.>")
    calls = [f"{prefix}.{call}" for prefix in ("$JS.API", API_PREFIX) for call in calls]
    for call in calls:
        await scene.reader.publish(call, b'{"seq": 1}', reply="_INBOX.mine")
    await until(lambda: len(scene.refused) == len(calls))
    assert answers == [] and all("permissions violation" in error for error in scene.refused)


async def test_a_service_with_a_readers_login_is_told_what_it_lacks(broker, monkeypatch):
    monkeypatch.setattr(broker_module, "REQUEST_SECONDS", 0.3)
    with pytest.raises(UnavailableError, match=r"does not permit.*permissions violation.*nats-users") as caught:
        await JetStreamBus.open(Settings(nats_url=url(broker, THEIRS.user)), "test")
    assert "hunter2" not in str(caught.value)


async def test_a_consumer_that_reads_more_than_its_team_is_not_passed_as_made(scene):
    await scene.service.jetstream().add_consumer(EVENTS, durable_name="c")
    with pytest.raises(InputError, match="not confined"):
        await scene.bus.add_consumer(Reader("c"))


@pytest.mark.parametrize("teams", [[""], ["a/"], ["a/b/c"], ["a" * 201], ["a-b", "a_b"], ["a", "A"]])
def test_teams_that_cannot_be_told_apart_or_named_are_refused(teams):
    with pytest.raises(InputError):
        readers(teams)
