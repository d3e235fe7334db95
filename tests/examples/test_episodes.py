"""The example environment, in processes of their own that are killed."""

import asyncio
import json
import os
import random
import threading

import pytest

from tests.support.cli import User, assay_up, finished
from tests.support.packages import install_extension
from tests.support.stockroom import agent, calls_needed, scores, tasks

TASKS, CONCURRENCY = 7, 2
CALL = 5


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    install_extension(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)


class Victim:
    """Says when to kill, at seeded calls, and leaves that call unanswered."""

    def __init__(self, seed, kills):
        self.at = sorted(random.Random(seed).sample(range(3, calls_needed(TASKS), 2 * CONCURRENCY), kills))
        self.due, self._calls = threading.Event(), 0

    async def __call__(self, request):
        self._calls += 1
        if self._calls in self.at:
            self.due.set()
        await asyncio.sleep(600 if self.due.is_set() else 0)
        return agent(request)

    def kill(self, how):
        assert self.due.wait(120)
        how()
        self.due.clear()


def command(user, victim):
    prices = {"input_price": 0, "output_price": 1e6, "max_tokens": CALL}
    endpoint = user.serve("m", script=victim, concurrency=CONCURRENCY, **prices)
    return endpoint, ("run", user.write(tasks(TASKS)), "--model", "m", "--budget", 1e9)


def check(user, endpoint, kills):
    client = user.client()
    assert {answer.item_id: answer.score for answer in client.answers(user.run)} == scores(TASKS)
    repeated = len(endpoint.calls) - len({json.dumps(call["messages"]) for call in endpoint.calls})
    assert kills <= repeated <= kills * CONCURRENCY and len(endpoint.calls) - repeated == calls_needed(TASKS)
    # A call that was funded and had not left yet is charged too.
    charged = client.report(user.run).progress.spent / CALL
    assert len(endpoint.calls) <= charged <= calls_needed(TASKS) + kills * CONCURRENCY


def test_a_killed_run_repeats_only_its_calls_in_flight(tmp_path):
    victim = Victim(seed=1, kills=2)
    with User(tmp_path) as user:
        endpoint, arguments = command(user, victim)
        for _ in victim.at:
            process = user.start(*arguments)
            victim.kill(lambda process=process: (process.kill(), process.wait()))
        user.assay(*arguments)
        check(user, endpoint, len(victim.at))


def test_a_killed_generator_repeats_only_its_calls_in_flight(tmp_path):
    victim = Victim(seed=2, kills=1)
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as user:
        endpoint, arguments = command(user, victim)
        process = user.start(*arguments)
        for _ in victim.at:
            victim.kill(lambda: backbone.kill("generator"))
        finished(process)
        check(user, endpoint, len(victim.at))
