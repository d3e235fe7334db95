"""The example environment, in processes of their own that are killed."""

import asyncio
import json
import os
import random
import threading

import pytest

from assay.archives import read_archive
from assay.environments import load_environment
from tests.support.cli import User, assay_up, finished
from tests.support.packages import install_extension
from tests.support.stockroom import agent, calls_needed, install_here, scores, tasks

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


def test_the_users_model_keeps_its_address_and_key_out_of_records_and_archives(tmp_path, monkeypatch):
    install_here(tmp_path / "here", monkeypatch)
    monkeypatch.setenv("USER_KEY", "secret")
    with User(tmp_path) as user:
        user.serve("m", script=agent)
        played = user.serve("u", script=lambda _: "[END]", api_key_env="USER_KEY", input_price=1, output_price=1)
        client, rows = user.client(), tasks(3, user_instructions="Be brief.")
        spent = client.run(rows, "m", name="r", user_model="u").progress.spent
        record = str(client.record("r"))
        assert "stockroom" in record and played.url not in record and "USER_KEY" not in record
        client.run(rows, "m", name="short", user_model="u", episode_steps=2)
        assert "--episode-steps changed" in str(client.compare("r", "short"))

        client.archive("r", tmp_path / "r.assay")
        assert "USER_KEY" not in str(list(read_archive(tmp_path / "r.assay")))
        monkeypatch.setattr("assay.environments.load_entry_point", None)
        load_environment.cache_clear()
        client.restore(tmp_path / "r.assay", name="copy")
        client.rejudge("copy", "lexical")
        assert {answer.item_id: answer.score for answer in client.answers("copy")} == scores(3)
        assert client.report("copy").progress.spent == spent > 0
