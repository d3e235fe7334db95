"""A live server in the test's process: gRPC on a socket, and a shared installation's workers in a thread."""

import asyncio
import threading
from contextlib import ExitStack

import pytest

import assay
from assay.bus.memory import MemoryBus
from assay.models.client import ModelClient
from assay.store.database import Database
from assay.tasks import together
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_generator.service import Generator
from assay_judge.service import JudgeService
from assay_scorer.service import Scorer
from tests.support.backbone import HASTY, quicken
from tests.support.endpoint import ScriptedEndpoint
from tests.support.judges import PROSE, says

PASSES = says("correct")
A_CALL_COSTS_ONE = "input_price = 100000\noutput_price = 0"


class Held:
    """A script that answers only once it is opened."""

    def __init__(self, answer):
        self._answer, self._open = answer, threading.Event()
        self.open = self._open.set

    async def __call__(self, request):
        while not self._open.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.005)
        return self._answer


class Live:
    def __init__(self, database, config, stack, *, generator=None, scorer=None):
        """Given its own connection to the database, the scorer also publishes."""
        self.database, self.config, self._stack = database, config, stack
        self._generator, self._scorer = generator, scorer
        config.write_text("")
        server = Server("127.0.0.1:0", routes(database, config))
        stack.callback(server.stop, 0)
        started = threading.Event()
        thread = threading.Thread(target=asyncio.run, args=[self._work(started)])
        thread.start()
        started.wait()
        stack.callback(thread.join)
        stack.callback(self._stop)
        self.client = stack.enter_context(assay.Client(f"127.0.0.1:{server.port}", on_notice=lambda _: None))

    async def _work(self, started):
        bus, stop, models, loop = MemoryBus(), asyncio.Event(), ModelClient(HASTY), asyncio.get_running_loop()
        self._stop = lambda: loop.call_soon_threadsafe(stop.set)
        self.signal = lambda *signal: asyncio.run_coroutine_threadsafe(bus.signal(*signal), loop).result()
        started.set()
        await together(
            Generator(bus, self._generator or self.database, models).serve(stop),
            JudgeService(bus, models, stop).serve(),
            Scorer(bus, self._scorer or self.database, publish=bool(self._scorer)).serve(stop),
        )
        await models.close()

    def model(self, alias, script=PASSES, settings=A_CALL_COSTS_ONE):
        endpoint = self._stack.enter_context(ScriptedEndpoint(script if callable(script) else lambda _: script))
        if isinstance(script, Held):
            self._stack.callback(script.open)
        self.config.write_text(
            f'{self.config.read_text()}\n[models.{alias}]\nbase_url = "{endpoint.url}"\n{settings}\n'
        )
        return endpoint

    def default(self, judge):
        lines = [line for line in self.config.read_text().splitlines() if not line.startswith("default_judge")]
        self.config.write_text("\n".join([f'default_judge = "{judge}"', *lines, ""]))

    def judged(self, name, count=2, **options):
        """A run of replies that only a judge can settle."""
        return self.client.judge(
            [item | {"model": "m", "reply": PROSE} for item in items(name, count)], name=name, **options
        )

    def primary(self, run):
        return next(grading.name for grading in self.client.status(run).gradings if grading.primary)


def items(run, count):
    return [
        {
            "id": f"q{n}",
            "type": "short_answer",
            "theme": "t",
            "question": f"Who found {run} {n}?",
            "reference": "Jacob Marinsky",
        }
        for n in range(count)
    ]


def states(swap):
    return {row.run: row.state for row in swap.runs}


@pytest.fixture
def live_on(tmp_path, monkeypatch):
    quicken(monkeypatch)
    for module in ("api.runs", "api.watching", "control.swapping.shadowing"):
        monkeypatch.setattr(f"assay_analytics.{module}.POLL_SECONDS", 0.01)
    with ExitStack() as stack:

        def start(url):
            database = Database(url)
            stack.callback(database.close)
            return Live(database, tmp_path / "assay.toml", stack)

        yield start


@pytest.fixture
def live(live_on, tmp_path):
    return live_on(f"sqlite:///{tmp_path / 'assay.db'}")
