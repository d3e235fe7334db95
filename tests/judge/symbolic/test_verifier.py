import asyncio
import os
import signal
import subprocess
import sys
import time

import pytest

from assay.v1.domain_pb2 import Item, Reply
from assay_judge import process
from assay_judge.graders import read_case
from assay_judge.symbolic.comparison import Pair
from assay_judge.symbolic.verifier import Verifier

# Within every limit of size, and still far more work than is allowed.
ENDLESS = Pair("(w+x+y+z)^{150}=1", "w+x+y+z=2")


def case(reference, reply, kind="fill_blank", blanks=(), cut_off=False):
    item = Item(type=kind, references=[reference] if isinstance(reference, str) else reference)
    for references in blanks:
        item.blanks.add(references=references)
    return read_case(item, Reply(text=reply, cut_off=cut_off))


@pytest.fixture
async def verifier():
    verifier = Verifier()
    yield verifier
    verifier.close()


@pytest.fixture
def workers(monkeypatch):
    started, start = [], process._start
    monkeypatch.setattr(process, "_start", lambda module: started.append(start(module)) or started[-1])
    return started


async def outcome(verifier, *arguments, **options):
    verdict = await verifier.verdict(case(*arguments, **options), in_prose=options.get("kind") == "short_answer")
    return verdict and verdict.outcome


@pytest.mark.parametrize(
    ("reference", "reply", "expected"),
    [
        ("46", "答案：46.00", "correct"),
        ("12", "答案：312", "incorrect"),
        ("60", "钕的原子序数是（60）！", "correct"),
        ("35%", "每 200 份里有 70 份，所以是 35%", "correct"),
        ("58", "核对：29 × 2 = 58，另一式得 116。\n最终答案：**58**", "correct"),
        ("312", "So \\boxed{312}. Checking again gives the same.\n\\boxed{312}", "correct"),
        (r"\frac{1}{3^{70}}", r"$\frac{1}{3^{71}}$", "incorrect"),
        (r"1.6\times10^{-19}", r"$3.2\times10^{-19}$", "incorrect"),
        ("3, 8, 20", "5, 9, 20", "incorrect"),
        ("5/8", r"$\frac{5}{8}$", "correct"),
        (["1/2", "1/4"], "Answer: 0.25", "correct"),
        (["1/2", "a quarter of it"], "Answer: 0.25", None),
        ("1/8##0.125", "答案：2/16", "correct"),
        ("(1) 1/2; (2) 3", "答案：0.5；3", "correct"),
        ("60", "Its mass is 144", None),
        ("60", "It might be 59, or perhaps it is 60", None),
        ("cerium", "Answer: Ce", None),
    ],
)
async def test_plain_cases_are_settled_without_a_process(verifier, workers, reference, reply, expected):
    assert await outcome(verifier, reference, reply) == expected
    assert not workers


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("答案：0.5；Nd₂O₃；磁性", "correct"),
        ("答案：0.5；Nd₂O₃；铁磁性", None),
        ("答案：0.7；Nd₂O₃；铁磁性", "incorrect"),
        ("答案：Nd₂O₃；0.5；磁性", None),
        ("答案：0.5", None),
    ],
)
async def test_every_blank_must_match_in_its_place(verifier, reply, expected):
    assert await outcome(verifier, [], reply, blanks=[["1/2"], ["Nd2O3"], ["磁性"]]) == expected


async def test_an_unmarked_value_counts_only_where_it_ends_a_whole_reply(verifier):
    reply = "Neodymium is 61. Promethium is 60"
    assert await outcome(verifier, "60", reply, kind="short_answer") is None
    assert await outcome(verifier, "60", "So the number is 60", cut_off=True) is None


async def test_the_reason_names_both_values_and_the_tolerance(verifier):
    verdict = await verifier.verdict(case("38.25%", "Answer: 12.31%"), 0.05)
    assert verdict.decided_by == "symbolic"
    assert verdict.reason == "The answer 12.31% differs from the reference 38.25%, at a relative tolerance of 0.05."


async def test_one_worker_serves_a_crowd_and_is_replaced_when_it_dies(verifier, workers, monkeypatch):
    monkeypatch.setattr(process, "PROCESSOR_SECONDS", 1.0)
    rows = [("2x+y-5=0", "x-3y+1=0", "incorrect"), ("7", r"$7\sqrt(3)$", "incorrect"), ("1 km", "1000 m", "correct")]
    outcomes = await asyncio.gather(*(outcome(verifier, reference, reply) for reference, reply, _ in rows * 300))
    assert outcomes == [expected for *_, expected in rows * 300]
    workers[0].kill()
    assert await verifier.compare(Pair("√8", "2√2")) == "equal"
    assert await verifier.compare(ENDLESS) == "unknown"
    assert [worker.poll() for worker in workers] == [-signal.SIGKILL, -signal.SIGPROF]


async def test_the_reply_to_a_cancelled_comparison_is_not_taken_for_the_next(verifier, workers):
    cancelled = asyncio.create_task(verifier.compare(Pair("√8", "2√2")))
    await asyncio.sleep(0)
    assert workers
    cancelled.cancel()
    assert await verifier.compare(Pair("√8", "3√2")) == "different"


async def test_a_worker_that_cannot_start_is_an_error_and_no_verdict(verifier, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(process.WorkerError):
        await verifier.compare(Pair("√8", "2√2"))


PARENT = """
import asyncio, sys, threading, uvloop
from assay_judge import process
from assay_judge.symbolic.comparison import Pair
from assay_judge.symbolic.verifier import Verifier

async def main():
    process.PROCESSOR_SECONDS = 60
    verifier = Verifier()
    result = await verifier.compare(Pair("x+x", "2x"))
    busy = asyncio.create_task(verifier.compare(Pair(*sys.argv[1:])))
    await asyncio.sleep(0.05)
    print(result, "sympy" in sys.modules, verifier._worker._process.pid, flush=True)
    await busy

thread = threading.Thread(target=lambda: uvloop.run(main()))
thread.start()
thread.join()
"""


def test_a_busy_worker_does_not_outlive_a_killed_parent(tmp_path):
    (script := tmp_path / "unguarded.py").write_text(PARENT)
    with subprocess.Popen([sys.executable, script, *ENDLESS[:2]], stdout=subprocess.PIPE, text=True) as parent:
        result, imported, worker = parent.stdout.readline().split()
        parent.kill()
    assert (result, imported) == ("equal", "False")
    for _ in range(300):
        state = subprocess.run(["ps", "-o", "stat=", "-p", worker], capture_output=True, text=True).stdout.strip()
        if state[:1] in ("", "Z"):
            return
        time.sleep(0.05)
    os.kill(int(worker), signal.SIGKILL)
    pytest.fail("The worker is still running.")
