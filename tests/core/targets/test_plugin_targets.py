import asyncio
import json
import sys

import pytest

from assay.errors import InputError
from assay.models.client import ModelClient
from assay.models.config import load_config, resolve
from assay.models.faults import EndpointDown
from assay.models.meter import Meter
from assay.v1.domain_pb2 import ChatMessage, Endpoint, RequestContext
from assay_analytics.control.submission.name_resolution import Catalogue
from assay_analytics.control.upkeep.sanitising import settle_model
from tests.support.backbone import HASTY
from tests.support.packages import register

MODULE = """
import asyncio, threading
from assay.plugins import Fault, FaultKind
from assay.v1.domain_pb2 import Reply
built, asked = [], []
class Target:
    def __init__(self, endpoint, start="None", turns=("'Hi'",)):
        built.append(threading.current_thread())
        eval(start)
        self.turns = turns
    async def ask(self, messages, attempt):
        asked.append(messages)
        outcome = eval(self.turns[min(len(asked), len(self.turns)) - 1])
        return await outcome if asyncio.iscoroutine(outcome) else outcome
class Able(Target):
    takes_pictures = takes_tools = True
class Blocking:
    def ask(self, messages, attempt): ...
def throw(error):
    raise error
"""
QUESTION = [ChatMessage(role="user", content="Q")]


@pytest.fixture
def install(tmp_path, monkeypatch):
    (tmp_path / "scripted_target.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)

    def install(value="scripted_target:Target", version="1"):
        register(tmp_path, {"assay.targets": {"mine": value}}, version=version)

    install()
    yield install
    sys.modules.pop("scripted_target", None)


@pytest.fixture
def endpoint(install, tmp_path):
    def endpoint(**settings):
        lines = [f"{name} = {json.dumps(value)}" for name, value in ({"api": "mine"} | settings).items()]
        (tmp_path / "assay.toml").write_text("\n".join(["[models.m]", *lines]))
        return resolve("m", load_config(tmp_path / "assay.toml"))

    return endpoint


@pytest.fixture
async def client():
    client = ModelClient(HASTY)
    yield client
    await client.close()


def plugin():
    return sys.modules["scripted_target"]


async def test_a_target_is_built_once_off_the_loop_and_gets_the_system_prompt(client, endpoint):
    model = endpoint(system_prompt="Be brief")
    replies = await asyncio.gather(*(client.ask(model, QUESTION) for _ in range(20)))
    assert {reply.text for reply in replies} == {"Hi"}
    [thread] = plugin().built
    assert thread.name != "MainThread"
    assert [(one.role, one.content) for one in plugin().asked[0]] == [("system", "Be brief"), ("user", "Q")]


@pytest.mark.parametrize("fault", ["Fault(FaultKind.TRANSIENT, 'busy')", "throw(Fault('throttled', 'wait', 0.01))"])
async def test_a_fault_is_retried_and_the_reply_is_priced(client, endpoint, fault):
    reply = "Reply(text='A', prompt_tokens=3, completion_tokens=2, cost=9, label='correct', reused_from='x')"
    model, meter = endpoint(turns=[fault, reply], input_price=1e6, output_price=2e6), Meter()
    reply = await client.ask(model, QUESTION, meter=meter)
    assert (reply.text, reply.cost, reply.label, reply.reused_from) == ("A", 7, "", "")
    assert (len(plugin().asked), meter.used.cost) == (2, 7)


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("1 / 0", "raised ZeroDivisionError"),
        ("throw(SystemExit(3))", "raised SystemExit"),
        ("throw(asyncio.CancelledError())", "raised CancelledError"),
        ("throw(TimeoutError('its own'))", "raised TimeoutError: its own"),
        ("throw(ValueError('bad ' + attempt.key))", "bad [key]"),
        ("Reply(text='A', error='bad ' + attempt.key)", "bad [key]"),
        ("Fault('odd', 'x')", "not a valid FaultKind"),
        ("None", "returned NoneType"),
        ("{'text': 'A'}", "returned dict"),
        ("'A' * 2_000_001", "over 2 MB"),
        ("Reply(reasoning='A')", "reasoning field"),
        ("asyncio.sleep(60)", "no reply came within 0.05 s (tried 2 times)"),
    ],
)
async def test_anything_else_is_a_failed_call(client, endpoint, monkeypatch, code, error):
    monkeypatch.setenv("M_KEY", "sk-0123456789abcdef")
    reply = await client.ask(endpoint(turns=[code], api_key_env="M_KEY", timeout=0.05), QUESTION)
    assert reply.failed and error in reply.error


async def test_cancelling_a_call_is_not_a_failure(client, endpoint):
    call = asyncio.create_task(client.ask(endpoint(turns=["asyncio.sleep(60)"]), QUESTION))
    while not plugin().asked:  # noqa: ASYNC110
        await asyncio.sleep(0.001)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call


async def test_a_target_that_cannot_start_stops_its_calls_together(client, endpoint):
    model = endpoint(start="1 / 0")
    errors = await asyncio.gather(*(client.ask(model, QUESTION) for _ in range(5)), return_exceptions=True)
    assert all('m at api "mine" cannot start (ZeroDivisionError' in str(error) for error in errors)
    assert len(plugin().built) == 1


async def test_a_worker_with_another_version_makes_no_call(client, endpoint, install):
    model = endpoint()
    install(version="2")
    with pytest.raises(EndpointDown, match="asks for version 1, and this worker has 2"):
        await client.ask(model, QUESTION)


async def test_an_archive_loads_no_target(client, install):
    archived = Endpoint(name="m", model="m", api="mine", api_version="1")
    settle_model(archived, Catalogue.read(None, embedded=False))
    with pytest.raises(EndpointDown, match="withheld"):
        await client.ask(archived, QUESTION)
    assert "scripted_target" not in sys.modules


@pytest.mark.parametrize(
    ("value", "settings", "message"),
    [
        ("scripted_target:Target", {"api": "other"}, 'No installed package has the target "other".*mine'),
        ("scripted_target:Target", {"temprature": 1}, "models.m: the settings do not fit.*temprature"),
        ("scripted_target:Target", {"api_key": "sk-1"}, "`api_key` would be stored"),
        ("scripted_target:Target", {"api": "chat", "turns": []}, "models.m.turns: unknown setting"),
        ("scripted_target:Blocking", {}, "asynchronous ask method"),
        ("no_such_module:Target", {}, "cannot be imported: ModuleNotFoundError"),
    ],
)
def test_a_wrong_table_or_package_is_refused_before_any_call(endpoint, install, value, settings, message):
    install(value)
    with pytest.raises(InputError, match=message):
        endpoint(**settings)


def test_naming_the_default_api_changes_nothing(endpoint):
    url = "http://127.0.0.1:1/v1"
    assert not endpoint(api="chat", base_url=url).api


PICTURED = ChatMessage(role="user", parts=[{"picture": {"digest": "ab"}}])


@pytest.mark.parametrize(
    ("messages", "context", "lack"),
    [
        ([PICTURED], RequestContext(), "no pictures"),
        (QUESTION, RequestContext(later_turns=[PICTURED]), "no pictures"),
        (QUESTION, RequestContext(tools=[{"name": "mass"}]), "no native tools"),
    ],
)
async def test_only_a_target_that_says_so_gets_pictures_or_tools(client, install, endpoint, messages, context, lack):
    with pytest.raises(EndpointDown, match=f"cannot be asked these items .it takes {lack}"):
        await client.ask(endpoint(), messages, context=context)
    assert plugin().asked == []
    install("scripted_target:Able")
    assert (await client.ask(endpoint(seed=1), messages, context=context, pictures={"ab": b"x"})).text == "Hi"
