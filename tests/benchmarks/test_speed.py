import json
import sys
from collections import Counter
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

from benchmarks.speed import items
from benchmarks.speed.__main__ import main
from benchmarks.speed.endpoint import Script, Stats, serving
from benchmarks.speed.meter import BenchError, Cost, Shell, measure
from benchmarks.speed.runners import own_runners
from benchmarks.speed.scenarios import Bench, peers
from benchmarks.speed.trial import MODEL, Answer, Job, Output, Runner, Trial, count_amiss, known_accuracy

ASSAY = Path(sys.executable).with_name("assay")


def ask(endpoint, number, **fields):
    messages = [{"role": "user", "content": items.Item(number).question}]
    with closing(HTTPConnection("127.0.0.1", endpoint.port)) as connection:
        connection.request("POST", "/v1/chat/completions", json.dumps({"model": MODEL, "messages": messages, **fields}))
        response = connection.getresponse()
        return response.status, response.getheader("Retry-After"), response.read().decode()


def known_answers(size):
    for item in items.first(size):
        right = item.is_known_to(MODEL)
        yield Answer(item.number, f"ANSWER: {item.key if right else item.wrong_letter}", right)


def test_the_endpoint_refuses_beyond_its_rate_and_says_when_to_return():
    with serving(Script(rps=0.001)) as endpoint:
        assert [ask(endpoint, number)[:2] for number in range(3)] == [(200, None), (429, "1"), (429, "1")]
        assert endpoint.stats() == Stats(answered=1, distinct=1, refused=2)


def test_the_endpoint_varies_its_replies_and_counts_those_paid_for_twice():
    with serving(Script(vary=True)) as endpoint:
        replies = Counter(ask(endpoint, 7, stream=True)[2] for _ in range(20))
        assert endpoint.stats() == Stats(answered=20, distinct=1)
    assert len(replies) == 2
    assert all(reply.endswith("data: [DONE]\n\n") for reply in replies)


def test_assay_stores_the_known_answers_in_spite_of_faults(tmp_path):
    with serving(Script(faults=0.2)) as endpoint:
        output = own_runners(ASSAY)["assay"].run(Job(Shell(tmp_path, {}), endpoint, 60, 8))
        stats = endpoint.stats()
    assert (output.accuracy, count_amiss(output.answers, 60)) == (pytest.approx(known_accuracy(60)), 0)
    assert stats.answered == stats.distinct == 60
    assert stats.faults > 4


def test_a_lost_reply_a_lost_answer_and_a_wrong_verdict_are_each_amiss():
    first, second, _, *rest = known_answers(10)
    assert count_amiss(known_answers(10), 10) == 0
    assert count_amiss([first._replace(reply=""), second._replace(correct=not second.correct), *rest], 10) == 3


def test_a_runner_that_skips_the_calls_gets_no_time(tmp_path):
    idle = Runner("Idle", lambda job: Output(Cost(1, 1, 1), known_accuracy(job.size), known_answers(job.size)))
    with pytest.raises(BenchError, match="It asked 0"):
        Bench({"idle": idle}, ["idle"], ASSAY, tmp_path).timed("idle", 20)


def test_assay_is_held_against_the_fastest_peer(tmp_path):
    costs = {"bare": (1, 50), "assay": (4, 100), "assay-up": (12, 400), "evalscope": (90, 150), "lm-eval": (44, 300)}

    class Recorded(Bench):
        def timed(self, name, size):
            wall, memory = costs[name]
            return Trial(name, size, Cost(wall, wall, memory), Stats(), 0.7, 0)

    targets = [(target.measured, target.met) for target in peers(Recorded({}, list(costs), ASSAY, tmp_path))]
    assert targets == [("4.00×", False), ("12.00×", False), ("11.00×", True), ("0.33×", True), ("3.67×", False)]


def test_memory_counts_a_child_of_the_command(tmp_path):
    child = "import time; held = b'x' * 200_000_000; time.sleep(1)"
    parent = f"import subprocess, sys; held = b'x' * 200_000_000; subprocess.run([sys.executable, '-c', {child!r}])"
    assert measure(Shell(tmp_path, {}), [sys.executable, "-c", parent]).memory > 400_000_000


def test_the_command_prints_a_row_for_each_run(capsys):
    assert main(["--scenarios", "peers", "--runners", "bare", "--items", "200"]) == 0
    row = capsys.readouterr().out.splitlines()[-1]
    assert row.startswith("| Bare aiohttp loop, storing nothing | instant | 200 |")
    assert row.endswith(f"| 200 | {known_accuracy(200):.2%} |")
