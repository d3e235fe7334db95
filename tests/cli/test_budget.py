import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from assay.v1.work_pb2 import OpenMeters
from tests.support.bills import CASES, PRICES, Bill
from tests.support.cli import Gate, questions, until
from tests.support.judges import PROSE, says


@pytest.mark.parametrize("case", CASES)
def test_the_backbone_keeps_a_budget_and_reports_the_bill(shared_user, case):
    user, bill = shared_user, Bill(case)
    user.serve("m", script=bill, **PRICES)
    client = user.client()
    client.run(user.write(questions(300)), ["m"], name=user.run, budget=1.2)
    report = client.report(user.run)
    assert bill.keeps_to(1.2), bill.total
    assert report.progress.spent == pytest.approx(bill.total) == report.models[0].usage.cost


def test_calls_lost_in_a_kill_count_alike_in_status_report_and_the_next_submission(embedded_user):
    user, gate = embedded_user, Gate(10)
    user.serve("knows-7", script=gate, input_price=0, output_price=1e4, concurrency=4, max_tokens=5)
    process = user.start("run", user.write(questions(20)), "--model", "knows-7", "--budget", 9)
    gate.wait_until_holding(4)
    client = user.client()
    until(lambda: client.status(user.run).progress.replied == 10)
    process.kill()
    process.wait()
    gate.open()

    assert client.status(user.run).progress.spent == pytest.approx(14 * 0.05)
    assert "estimate" in client.status(user.run).progress.notices[0]
    assert "Spent 0.70 of a budget of 9.00." in user.assay("report", user.run).stdout
    report = json.loads(user.assay("run", user.write(questions(20)), "--model", "knows-7", "--json").stdout)
    assert report["progress"]["spent"] == pytest.approx(24 * 0.05) == report["models"][0]["usage"]["cost"]


def test_a_lost_call_that_had_outlasted_every_reply_counts_as_its_limit(embedded_user):
    user, gate = embedded_user, Gate(10)
    user.serve("knows-7", script=gate, input_price=0, output_price=1e4, concurrency=4, max_tokens=100)
    process = user.start("run", user.write(questions(20)), "--model", "knows-7", "--budget", 99)
    gate.wait_until_holding(4)
    until(lambda: [reading.likely_tokens for reading in open_meters(user)] == [100] * 4)
    process.kill()
    process.wait()
    gate.open()
    assert user.client().status(user.run).progress.spent == pytest.approx(10 * 0.05 + 4 * 1.0)


def open_meters(user):
    with closing(sqlite3.connect(user.folder / "home" / "assay.db")) as database:
        return OpenMeters.FromString(database.execute("SELECT meters FROM plans").fetchone()[0] or b"").readings


def test_so_do_those_of_a_judge(embedded_user):
    async def script(request):
        await asyncio.sleep(60 * (len(endpoint.calls) > 5))
        return says("correct")

    user = embedded_user
    endpoint = user.serve("j", script=script, input_price=0, output_price=1e4, concurrency=1, max_tokens=5)
    row = {"type": "short_answer", "reference": "Jacob Marinsky", "model": "m", "reply": PROSE}
    replies = user.write([row | {"id": f"q{n}", "question": f"Who, {n}?"} for n in range(9)])
    process = user.start("judge", replies, "--judge", "j", "--budget", 9)
    client = user.client()
    until(lambda: len(endpoint.calls) == 6 and client.status(user.run).progress.scored == 5)
    process.kill()
    process.wait()
    assert client.status(user.run).progress.spent == pytest.approx(6 * 0.05)
