"""`assay up` with default settings, as its owner, a team and another account meet it."""

import asyncio
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import nats
import psutil
import pytest
from nats.js.api import AckPolicy

import assay
from assay.bus.streams import EVENTS
from assay.errors import UnauthenticatedError
from tests.analytics.access.teams import replies
from tests.support import cli, warehouse
from tests.support.backbone import until
from tests.support.cli import User, assay_up
from tests.support.servers import nats_server
from tests.web.test_http import call


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    with assay_up(tmp_path_factory.mktemp("backbone"), ASSAY_LOG_LEVEL="debug") as running:
        yield running


@pytest.fixture
def owner(backbone):
    with assay.Client(backbone.server, home=backbone.folder / "home") as client:
        yield client


@pytest.fixture
def outsider(tmp_path, backbone):
    """Knows the addresses, and has none of the owner's files."""
    with User(tmp_path) as user:
        user.environment |= {"ASSAY_SERVER": backbone.server, "ASSAY_NATS_URL": backbone.nats_address}
        yield user


async def connect(url, errors=None):
    async def note(error):
        (errors if errors is not None else []).append(str(error))

    return await nats.connect(url, allow_reconnect=False, error_cb=note)


def judge(backbone, token, name):
    with assay.Client(backbone.server, token=token) as client:
        client.judge(replies(2), name=name)


async def fetched(connection, consumer, count):
    """The teams and runs of the next scored answers."""
    subscription = await connection.jetstream(prefix="ASSAY.API").pull_subscribe_bind(consumer, EVENTS.name)
    found = []
    while len(found) < count:
        [message] = await subscription.fetch(1, timeout=30)
        await message.ack_sync(timeout=30)
        kind, team, run = message.subject.split(".")[2:5]
        found += [f"{team}/{run}"] * (kind == "scored")
    return found


async def test_a_caller_without_the_owners_files_gets_nothing(backbone, owner, outsider):
    await asyncio.to_thread(owner.judge, replies(), name="exam")
    with assay.Client(backbone.server) as stranger, pytest.raises(UnauthenticatedError):
        list(stranger.answers("exam"))
    assert call(backbone.url, "ListAnswers", {"run": "exam"})[0] == 401
    assert len(call(backbone.link, "ListAnswers", {"run": "exam"})[1]["answers"]) == 4
    for login in ("", "assay:@", "assay:assay@"):
        with pytest.raises(nats.errors.Error, match="Authorization"):
            await connect(backbone.nats_address.replace("://", f"://{login}"))
    assert "ASSAY_TOKEN" in outsider.assay("nats-login", status=2).stderr

    home = backbone.folder / "home"
    assert any(home.glob("nats/jetstream/**/*.blk"))
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []
    children = psutil.Process(backbone.pid).children()
    ports = {one.laddr.port for child in children for one in child.net_connections() if one.status == "LISTEN"}
    assert ports == {urlsplit(url).port for url in (backbone.url, backbone.nats_address, f"//{backbone.server}")}
    public = backbone.log + subprocess.check_output(["ps", "-Aww", "-o", "args="], text=True)  # noqa: ASYNC221
    assert [secret for secret in (backbone.secret, urlsplit(backbone.nats_url).password) if secret in public] == []


def test_the_owners_commands_find_the_brokers_login(backbone, tmp_path):
    with User(tmp_path, backbone) as user:
        user.environment["ASSAY_NATS_URL"] = backbone.nats_address.replace("127.0.0.1", "localhost")
        assert "Nothing is set aside" in user.assay("set-aside", "list").stderr
        assert user.assay("nats-login").stdout.strip() == backbone.nats_url


def test_the_example_warehouse_runs_with_a_teams_login(backbone, owner, outsider):
    token = outsider.environment["ASSAY_TOKEN"] = owner.create_token("ci", "submit", team="lab.one").secret
    environment = outsider.environment | {"ASSAY_NATS_URL": outsider.assay("nats-login").stdout.strip()}
    path = outsider.folder / "team.db"
    command = sys.executable, warehouse.EXAMPLES / "nats_warehouse.py", path
    with (
        assay.Client(backbone.server, token=token) as client,
        closing(warehouse.connect(path)) as database,
        subprocess.Popen([*command, "--team", "lab.one"], env=environment) as process,
    ):
        try:
            client.judge(replies(2), name="ours")
            rows = warehouse.exported(client)
            assert len(rows) == 2
            cli.until(lambda: warehouse.table(database) == rows, 20)
        finally:
            process.kill()
    refused = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60, check=False)
    assert (refused.returncode, "Give --team" in refused.stderr) == (1, True)


async def test_a_token_gives_a_login_for_its_teams_events_until_it_is_revoked(backbone, owner, outsider):
    def login(token, status=0):
        outsider.environment["ASSAY_TOKEN"] = token
        return outsider.assay("nats-login", status=status).stdout.strip()

    ours = owner.create_token("ci", "submit", team="magnets").secret
    url, heard, errors = login(ours), [], []
    assert ours.removeprefix("assay_") not in url
    team = await connect(url, errors)

    async def hear(message):
        heard.append(message.subject)

    for subject in ("assay.v1.>", "assay.work.>", ">"):
        await team.subscribe(subject, cb=hear)
    await asyncio.to_thread(judge, backbone, ours, "first")
    assert await fetched(team, "magnets", 2) == ["magnets/first"] * 2

    # The broker takes on other logins and consumers while this one stays connected.
    services = await connect(backbone.nats_url)
    await services.jetstream().add_consumer(EVENTS.name, durable_name="wide", ack_policy=AckPolicy.EXPLICIT)
    with User(outsider.folder, backbone) as operator:
        operator.environment["ASSAY_NATS_URL"] = backbone.nats_address
        operator.assay("nats-consumers", "--team", "magnets/warehouse")
    theirs = owner.create_token("ci", "submit", team="wide").secret
    other = await connect(await asyncio.to_thread(login, theirs), refused := [])
    await asyncio.to_thread(judge, backbone, theirs, "secret")
    await asyncio.to_thread(judge, backbone, ours, "second")
    assert await fetched(team, "magnets", 2) == ["magnets/second"] * 2
    assert await fetched(team, "magnets~warehouse", 4) == ["magnets/first"] * 2 + ["magnets/second"] * 2
    await until(lambda: sum(subject.startswith("assay.v1.scored.magnets.second.") for subject in heard) >= 2)
    assert {subject.split(".")[3] for subject in heard} == {"magnets"}
    assert sum("permissions violation" in error for error in errors) >= 2

    # A consumer that has a team's name and everybody's events is not that team's.
    await other.publish(f"ASSAY.API.CONSUMER.MSG.NEXT.{EVENTS.name}.wide", b"1", reply=other.new_inbox())
    await until(lambda: any("permissions violation" in error for error in refused))

    owner.revoke_token("ci", team="magnets")
    await until(lambda: team.is_closed)
    assert await asyncio.to_thread(login, ours, 1) == ""
    assert other.is_connected
    await other.close()
    await services.close()


async def test_a_broker_that_had_no_logins_keeps_its_events_and_consumers(tmp_path):
    (tmp_path / "old").mkdir()
    with nats_server(tmp_path / "old") as server:
        async with await connect(server.url) as connection:
            jetstream = connection.jetstream()
            await jetstream.add_stream(EVENTS)
            for run in ("read", "unread"):
                await jetstream.publish(f"assay.v1.scored.default.{run}", b"")
            subscription = await jetstream.pull_subscribe("assay.v1.scored.>", "warehouse")
            await (await subscription.fetch())[0].ack_sync()
        server.stop()
    (tmp_path / "home/nats").mkdir(parents=True)
    next((tmp_path / "old").rglob("jetstream")).rename(tmp_path / "home/nats/jetstream")
    with assay_up(tmp_path) as backbone:
        async with await connect(backbone.nats_url) as connection:
            subscription = await connection.jetstream().pull_subscribe_bind("warehouse", EVENTS.name)
            assert (await subscription.fetch())[0].subject == "assay.v1.scored.default.unread"
        home = tmp_path / "home"
        assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []
