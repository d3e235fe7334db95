import gzip
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import assay
from assay.store import runs
from assay.store.database import sql
from assay.v1.gradings_pb2 import ShadowJudgeRequest
from assay.v1.gradings_pb2_grpc import GradingServiceStub
from assay_analytics.store import shadow_requests
from tests.support.cli import until
from tests.support.endpoint import Raw
from tests.support.judges import PROSE, says
from tests.support.live import A_CALL_COSTS_ONE, Held, items, states

RELEASE = Path(__file__).parents[3] / "releases" / "0.1.0"


def test_one_budget_covers_the_job_and_the_same_call_resumes_it(live_on, database_url):
    live = live_on(database_url)
    judge = live.model("big")
    for name in "abc":
        live.judged(name, 3)
    rehearsed = live.client.shadow_judge("big", all_runs=True, budget=4, dry_run=True)
    assert (rehearsed.estimate.judges[0].calls, rehearsed.estimate.budget, judge.calls) == (9, 4, [])
    assert len(live.client.status("a").gradings) == 1

    first = live.client.shadow_judge("big", all_runs=True, budget=4)
    assert states(first) == {"c": "done", "b": "left", "a": "left"}
    again = live.client.shadow_judge("big", all_runs=True, budget=4)
    assert (first.spent, again.spent, len(judge.calls)) == (4, 4, 4)
    assert "higher --budget" in again.runs[1].note
    rehearsed = live.client.shadow_judge("big", all_runs=True, dry_run=True)
    assert (rehearsed.estimate.judges[0].calls, rehearsed.estimate.spent) == (5, 4)

    last = live.client.shadow_judge("big", all_runs=True, budget=20)
    assert states(last) == {"c": "skipped", "b": "done", "a": "done"}
    assert (last.spent, len(judge.calls), live.primary("a")) == (9, 9, "rules")
    assert (
        states(live.client.promote_judge("big", "a"))
        == states(live.client.roll_back_judge("big", "a"))
        == {"a": "done"}
    )


def test_a_run_stays_as_it_stood_with_all_of_its_budget(live):
    examinee, _ = live.model("m", PROSE), live.model("big")
    before = live.client.run(items("r", 8), "m", name="r", budget=3)
    asked = len(examinee.calls)
    assert before.progress.state == "incomplete"
    assert live.client.shadow_judge("big", "r").spent == asked == len(examinee.calls)
    after = live.client.status("r")
    assert (after.progress, after.latest_grading) == (before.progress, "rules")
    assert live.client.run(items("r", 8), "m", name="r").progress.budget == 3
    finished = live.client.run(items("r", 8), "m", name="r", budget=9).progress
    assert (finished.state, finished.spent) == ("complete", 8)
    assert live.client.shadow_judge("big", "r").spent == 8


def test_a_team_pays_for_its_own_use_of_the_grading(live):
    live.model("big")
    live.judged("r", 2)
    live.client.shadow_judge("big", "r")
    assert live.judged("r", 5, judge="big").progress.spent == 3
    assert live.judged("r", 5).progress.spent == 3
    assert live.client.shadow_judge("big", "r").spent == 2


def test_an_outage_fails_no_run_and_ends_the_job_early(live):
    judge = live.model("big", Raw(402, {"error": {"message": "Insufficient Balance"}}))
    for name in "abc":
        live.judged(name)
    swap = live.client.shadow_judge("big", all_runs=True)
    assert set(states(swap).values()) == {"left"}
    assert "Not tried" in swap.runs[2].note
    assert {run.progress.state for run in live.client.runs()} == {"complete"}
    judge.script = lambda _: says("correct")
    assert set(states(live.client.shadow_judge("big", all_runs=True)).values()) == {"done"}


def test_a_run_under_way_is_left_alone(live):
    held = Held(PROSE)
    examinee, _ = live.model("m", held), live.model("big")
    live.client.run(items("r", 1), "m", name="r", wait=False)
    until(lambda: examinee.calls)
    assert states(live.client.shadow_judge("big", all_runs=True)) == {"r": "left"}
    held.open()
    assert list(live.client.follow("r"))[-1].state == "complete"
    assert (len(live.client.status("r").gradings), len(examinee.calls)) == (1, 1)


def test_a_teams_submission_does_not_wait_for_a_shadow_that_hangs(live):
    judge = live.model("big", Held(says("correct")))
    live.judged("r", budget=7)
    with ThreadPoolExecutor() as pool:
        shadow = pool.submit(live.client.shadow_judge, "big", "r", budget=100)
        until(lambda: judge.calls)
        progress = live.judged("r", 3).progress
        assert (progress.state, progress.scored, progress.budget) == ("complete", 3, 7)
        assert states(shadow.result()) == {"r": "left"}


def test_a_run_shows_its_own_state_while_it_is_shadowed(live_on, database_url, tmp_path):
    live, held = live_on(database_url), Held(says("correct"))
    live.model("m", PROSE)
    judge = live.model("big", held)
    before = live.client.run(items("r", 8), "m", name="r", budget=3).progress
    with ThreadPoolExecutor() as pool:
        shadow = pool.submit(live.client.shadow_judge, "big", "r", budget=100)
        until(lambda: judge.calls)
        during = live.client.status("r")
        assert (during.progress, during.latest_grading) == (before, "rules")
        live.client.archive("r", tmp_path / "r.assay")
        assert live.client.status(live.client.restore(tmp_path / "r.assay", name="copy")).progress == before
        with pytest.raises(assay.ConflictError, match="under way"):
            live.client.delete("r")
        held.open()
        assert (shadow.result().spent, live.client.status("r").progress) == (before.replied, before)


def test_calls_in_flight_when_the_team_submits_are_the_swaps_to_pay(live):
    held = Held(says("correct"))
    judge = live.model("big", held)
    live.judged("r", 1, budget=7)
    with ThreadPoolExecutor() as pool:
        shadow = pool.submit(live.client.shadow_judge, "big", "r")
        until(lambda: judge.calls)
        live.judged("r", 1)
        shadow.result()
    held.open()
    until(lambda: list(live.client.answers("r", grading="big")))
    assert live.judged("r", 1).progress.spent == 0
    assert (live.client.shadow_judge("big", "r").spent, len(judge.calls)) == (1, 1)


def test_ending_the_call_stops_the_shadow(live):
    held = Held(says("correct"))
    judge = live.model("big", held, f"{A_CALL_COSTS_ONE}\nconcurrency = 1")
    live.judged("r", 4)
    call = GradingServiceStub(live.client._api.backend.channel).ShadowJudge(
        ShadowJudgeRequest(judge="big", runs={"all": True})
    )
    until(lambda: judge.calls)
    call.cancel()

    def planned():
        with live.database.reading() as connection:
            return connection.scalar(sql("SELECT count(holder) FROM plans"))

    until(lambda: not planned())
    held.open()
    until(lambda: list(live.client.answers("r", grading="big")))
    assert live.client.shadow_judge("big", "r", budget=0).spent == len(judge.calls) == 1
    assert live.client.shadow_judge("big", "r").spent == len(judge.calls) == 4


def test_a_cancelled_run_is_shadowed_and_stays_cancelled(live):
    answers = iter([PROSE])
    held = Held(PROSE)

    async def once(request):
        return next(answers, None) or await held(request)

    examinee, _ = live.model("m", once, f"{A_CALL_COSTS_ONE}\nconcurrency = 1"), live.model("big")
    live.client.run(items("r", 3), "m", name="r", wait=False)
    until(lambda: len(examinee.calls) == 2 and live.client.status("r").progress.scored)
    live.client.cancel("r", force=True)
    before = list(live.client.follow("r"))[-1]
    assert states(live.client.shadow_judge("big", "r")) == {"r": "done"}
    assert (live.client.status("r").progress, before.state, len(examinee.calls)) == (before, "cancelled", 2)
    held.open()


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_run_that_a_release_had_lent_to_a_swap_opens_as_its_team_left_it(live_on, kind, tmp_path, request):
    """The team paid 6 for replies and 1 for a verdict of "big". The swap then paid for 2, and for 2 in another run."""
    dump = gzip.decompress((RELEASE / f"mid_swap.{kind}.sql.gz").read_bytes()).decode()
    if kind == "sqlite":
        with closing(sqlite3.connect(tmp_path / "assay.db")) as database:
            database.executescript(dump)
        live = live_on(f"sqlite:///{tmp_path / 'assay.db'}")
    else:
        live = live_on(request.getfixturevalue("postgres").load(dump))
    lent = live.client.status("lent")
    progress = lent.progress
    assert (lent.latest_grading, progress.state, progress.scored, progress.budget) == ("rules", "complete", 6, 9)
    assert len(list(live.client.answers("lent", grading="big"))) == 3
    with live.database.reading() as connection:
        found = [runs.find(connection, "default", name) for name in ("lent", "returned")]
        assert [shadow_requests.costs(connection, run).spent for run in found] == [2, 2]
    assert [live.client.rejudge(name, "rules").progress.spent for name in ("lent", "returned")] == [7, 0]
    assert set(states(live.client.shadow_judge("lexical", all_runs=True)).values()) == {"done"}


def test_two_calls_at_once_share_the_budget(live):
    judge = live.model("big")
    for name in "abc":
        live.judged(name)
    with ThreadPoolExecutor() as pool:
        for call in [pool.submit(live.client.shadow_judge, "big", all_runs=True, budget=3) for _ in range(2)]:
            call.result()
    assert len(judge.calls) == 3


def test_a_run_keeps_its_policy(live):
    live.judged("r", policy="paper")
    assert live.client.shadow_judge("lexical", "r", budget=0).runs[0].grading == "lexical+paper"


@pytest.mark.parametrize(
    ("judge", "options", "message"),
    [
        ("lexical", {}, "Choose the runs in one way"),
        ("lexical", {"runs": "r", "all_runs": True}, "Choose the runs in one way"),
        ("lexical", {"runs": "nowhere"}, 'no run named "nowhere"'),
        ("lexical", {"all_runs": True, "budget": float("nan")}, "The budget cannot be nan"),
        ("", {"all_runs": True}, "cannot name a judge"),
        ("unpriced", {"all_runs": True, "budget": 1}, 'without the prices of "unpriced"'),
    ],
)
def test_bad_input_is_refused(tmp_path, judge, options, message):
    (config := tmp_path / "assay.toml").write_text('[models.unpriced]\nbase_url = "http://127.0.0.1:9/v1"')
    with assay.Client(config=config) as client, pytest.raises(assay.InputError, match=message):
        client.shadow_judge(judge, **options)
