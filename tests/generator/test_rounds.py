import asyncio
import random
from collections import Counter

import numpy as np
import pytest

from assay.store import samples
from assay.v1.comparisons_pb2 import GetComparisonRequest, GetGateRequest, GetLeaderboardRequest
from assay.v1.domain_pb2 import Item
from assay.v1.events_pb2 import ModelTotalled
from assay_analytics.api.comparisons import ComparisonApi
from tests.generator.quiz import Quiz, calls, plan_of
from tests.generator.shop import costing
from tests.generator.test_stopping import report_of
from tests.support.backbone import CALLER, number_in, quicken, until
from tests.support.endpoint import Raw
from tests.support.judges import PROSE


@pytest.fixture
def quiz(shop, endpoint):
    endpoint.script = quiz = Quiz()
    for model in quiz.models:
        shop.offer(model)
    return quiz


async def sample(shop, quiz, share=0.0, name="run", settings=None, **sampling):
    sampling = {"share": share, "seed": 7, **sampling}
    return await shop.finish(quiz.items, name=name, models=quiz.models, sampling=sampling, **settings or {})


async def test_the_calls_are_those_of_a_replay_whatever_the_timing(shop, quiz, endpoint, database):
    delays = random.Random(0)

    async def unevenly(request):
        await asyncio.sleep(delays.random() * 0.01)
        return quiz(request)

    endpoint.script = unevenly
    shop.bus.copies = lambda queue, event: 2
    async with shop.working(replicas=2):
        progress = await sample(shop, quiz, 0.25, settings={"concurrency": 16})
    played = quiz.played(shop)
    assert calls(endpoint) == quiz.calls_of(played)
    assert played.rounds == 2
    assert (progress.state, progress.round, progress.total, progress.scored) == ("complete", played.rounds, 90, 90)
    assert plan_of(shop).stop == "share"
    assert "90 of a full run's 360 answers: its share of the calls is spent" in progress.notices[-1]


async def test_one_call_at_a_time_and_no_signals_ask_the_same_in_the_samples_order(shop, quiz, endpoint):
    shop.bus.deaf = True
    async with shop.working():
        await sample(shop, quiz, 0.2, settings={"concurrency": 1})
    played = quiz.played(shop)
    assert calls(endpoint) == quiz.calls_of(played)
    assert [number_in(call) for call in endpoint.calls if call["model"] == "m1"] == played.items_of(1).tolist()


async def test_a_run_killed_within_a_round_resumes_to_the_same_sample(shop, quiz, endpoint, monkeypatch):
    quicken(monkeypatch, lease=0.3)
    held = []

    async def hanging(request):
        if len(endpoint.calls) > 64:
            held.append((request["model"], number_in(request)))
            await asyncio.sleep(60)
        return quiz(request)

    async def work():
        async with shop.working():
            await sample(shop, quiz, 0.25)

    endpoint.script, task = hanging, asyncio.create_task(work())
    await until(lambda: held and sum(shop.frame().reply_length > 0) == 64)
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    assert (plan_of(shop).rounds, plan_of(shop).stop) == (2, "")
    endpoint.script, shop.bus = quiz, type(shop.bus)()
    async with shop.working():
        assert (await sample(shop, quiz, 0.25)).state == "complete"
    assert sorted(set(calls(endpoint))) == quiz.calls_of(quiz.played(shop))
    assert {call for call, times in Counter(calls(endpoint)).items() if times > 1} <= set(held)


async def test_a_run_stopped_within_an_uneven_round_finishes_it_and_levels_the_rest(shop, quiz, endpoint):
    async with shop.working():
        await sample(shop, quiz, 0.1)
        with shop.database.writing() as connection:
            samples.put_round(connection, shop.run(), 2, plan_of(shop).design.counts_of(np.array([20, 45, 24])))
        progress = await sample(shop, quiz, 0.3)
    plan = plan_of(shop)
    assert (progress.state, plan.counts.sum(axis=1).tolist(), plan.stop) == ("complete", [31, 45, 31], "share")
    assert calls(endpoint) == quiz.calls_of(plan)


async def test_extending_to_a_full_run_asks_nothing_twice(shop, quiz, endpoint):
    async with shop.working():
        for share, total in ((0.05, 18), (0.05, 18), (0.2, 72), (1, 360)):
            progress = await sample(shop, quiz, share)
            assert (progress.state, progress.total, progress.scored) == ("complete", total, total)
            assert len(endpoint.calls) == len(set(calls(endpoint))) == total
    frame = shop.frame()
    assert (frame.weight, frame.sample, plan_of(shop).stop) == (None, None, "full")
    answers = shop.answers()
    assert {answer.weight for answer in answers} == {1}
    assert [answer.outcome == "correct" for answer in answers] == quiz.results.ravel().tolist()


async def test_an_item_is_asked_with_all_its_repeats_and_another_run_reuses_only_its_sample(shop, quiz, endpoint):
    async with shop.working():
        await sample(shop, quiz, 0.2, settings={"repeats": 2})
        progress = await sample(shop, quiz, 0.1, name="small", settings={"repeats": 2, "reuse": True})
    assert calls(endpoint) == quiz.calls_of(quiz.played(shop), repeats=2)
    assert (progress.state, progress.total, progress.reused, len(shop.answers("small"))) == ("complete", 72, 72, 72)


async def test_rele_goes_by_the_observed_costs_and_events_carry_its_weights(shop, quiz, endpoint):
    def tokens(model, hard):
        return (100 if model == "m0" else 4) * (9 if hard else 1)

    endpoint.script = lambda request: costing(tokens(request["model"], number_in(request) >= 40), quiz(request))
    async with shop.working():
        assert (await sample(shop, quiz, 0.25, strategy="rele")).state == "complete"
        await until(lambda: any(".completed." in sent.subject for sent in shop.bus.announced))
    design = plan_of(shop).design
    costs = np.array([[tokens(model, size == 80) for size in design.sizes] for model in quiz.models], float)
    assert calls(endpoint) == quiz.calls_of(quiz.played(shop, costs=costs)) != quiz.calls_of(quiz.played(shop))

    answers, sizes = shop.answers(), {"t": 40, "u": 80}
    asked = Counter((answer.model, answer.theme) for answer in answers)
    weights = {(model, theme): sizes[theme] / count for (model, theme), count in asked.items()}
    assert [answer.weight for answer in answers] == [weights[answer.model, answer.theme] for answer in answers]
    totalled = [sent.event for sent in shop.bus.announced if isinstance(sent.event, ModelTotalled)]
    assert {(one.model, total.theme): total.weight for one in totalled for total in one.totals} == weights
    scores = [sum(total.weight * total.outcomes["correct"] for total in one.totals) / 120 for one in totalled]
    assert scores == pytest.approx(shop.frame().sample.estimates.means)


async def test_a_decision_stops_the_run_once_it_is_settled(shop, quiz, endpoint):
    endpoint.script = quiz = Quiz(300, (1.1, 0.4))
    async with shop.working():
        progress = await sample(shop, quiz, decision="best")
    assert calls(endpoint) == quiz.calls_of(quiz.played(shop))
    assert (progress.state, progress.total) == ("complete", 100)
    assert progress.notices[-1].endswith("the decision is settled.")


async def test_a_share_too_small_for_the_precision_says_so(shop, quiz):
    async with shop.working():
        progress = await sample(shop, quiz, 0.05, precision=0.01)
    assert "the precision is not reached" in progress.notices[-1]


async def test_a_spent_budget_ends_the_round_and_the_same_command_resumes_it(shop, quiz, endpoint):
    endpoint.script = lambda request: costing(1, quiz(request))
    async with shop.working():
        progress = await sample(shop, quiz, 0.2, settings={"budget": 15})
        assert (progress.state, progress.round, progress.total, plan_of(shop).stop) == ("incomplete", 1, 60, "")
        asked = [number_in(call) for call in endpoint.calls if call["model"] == "m0"]
        assert asked and sorted(asked) == sorted(plan_of(shop).items_of(0)[: len(asked)])
        assert (await sample(shop, quiz, 0.2, settings={"budget": 1000})).state == "complete"
    assert calls(endpoint) == quiz.calls_of(quiz.played(shop))


@pytest.mark.parametrize(
    ("share", "budget", "sampling"),
    [(0.2, 45, {}), (0.25, 75, {}), (1.0, 300, {}), (0.5, 45, {"decision": "best"}), (0.5, 45, {"strategy": "rele"})],
)
async def test_a_run_stopped_within_a_round_is_estimated_on_what_it_asked(
    shop, quiz, endpoint, share, budget, sampling
):
    endpoint.script = lambda request: costing(1, quiz(request))
    async with shop.working():
        progress = await sample(shop, quiz, share, settings={"budget": budget}, **sampling)
    assert 0 < progress.scored < progress.total
    report, api = report_of(shop), ComparisonApi(shop.database)
    assert (report.sampling.calls, report.sampling.full_calls) == (len(endpoint.calls), 360)
    assert not report.sampling.decision.settled
    for model, own in zip(report.models, report.sampling.models, strict=True):
        asked = [item for name, item in calls(endpoint) if name == model.model]
        results = quiz.results[quiz.models.index(model.model)]
        assert (own.items, model.total, model.coverage) == (len(asked), len(asked), 1)
        assert own.full_run_accuracy == pytest.approx(model.accuracy)
        assert model.accuracy == pytest.approx(results[asked].mean(), abs=0.1)
        assert own.full_run_interval[0] < results.mean() < own.full_run_interval[1]
    comparison = api.get_comparison(GetComparisonRequest(run="run"), CALLER).comparison
    board = api.get_leaderboard(GetLeaderboardRequest(runs=["run"]), CALLER).leaderboard
    assert all(any(note.startswith("Estimate:") for note in view.notes) for view in (report, comparison, board))
    gate = api.get_gate(GetGateRequest(run="run", min_accuracy=0.01, min_coverage=0), CALLER).gate
    assert "finished" in [check.kind for check in gate.checks if not check.passed]


async def test_a_paused_model_ends_the_run_within_the_round(shop, quiz, endpoint):
    refusal = Raw(401, {"error": {"code": "invalid_api_key", "message": "Incorrect API key"}})
    endpoint.script = lambda request: refusal if request["model"] == "m2" else quiz(request)
    async with shop.working():
        progress = await sample(shop, quiz, 0.2)
        assert (progress.state, progress.round, progress.scored) == ("incomplete", 1, 40)
        endpoint.script = quiz
        assert (await sample(shop, quiz, 0.2)).state == "complete"
    assert sorted(set(calls(endpoint))) == quiz.calls_of(quiz.played(shop))


async def test_a_failed_call_is_unsettled_and_the_rounds_go_on(shop, quiz, endpoint):
    def failing(request):
        unlucky = request["model"] == "m1" and number_in(request) == plan_of(shop).design.item[15]
        return Raw(500, "down") if unlucky else quiz(request)

    endpoint.script = failing
    async with shop.working():
        progress = await sample(shop, quiz, 0.2)
    quiz.results[1, plan_of(shop).design.item[15]] = np.nan
    assert sorted(set(calls(endpoint))) == quiz.calls_of(quiz.played(shop))
    assert (progress.state, progress.scored, progress.failed, plan_of(shop).stop) == ("incomplete", 72, 1, "share")


@pytest.mark.parametrize("goal", [{"share": 0.9}, {"precision": 0.05}])
async def test_a_sample_in_which_nothing_is_settled_stops_spending(shop, endpoint, goal):
    items = [
        Item(id=f"q{n}", type="short_answer", theme="t", question=f"Question {n}?", references=["Jacob Marinsky"])
        for n in range(100)
    ]
    endpoint.script = lambda request: PROSE
    async with shop.working():
        progress = await shop.finish(items, models=["m"], sampling=goal)
    assert (progress.state, progress.round, len(endpoint.calls)) == ("incomplete", 1, progress.total)
    assert "none of the answers so far is settled" in progress.problems[0]


@pytest.mark.parametrize("shadow", [False, True])
async def test_judging_again_asks_nothing(shop, quiz, endpoint, shadow):
    async with shop.working():
        await sample(shop, quiz, 0.05)
        shop.rejudge(shadow=shadow, name="rules", policy="paper")
        progress = await shop.ended()
    assert (progress.state, progress.total, progress.scored, len(endpoint.calls)) == ("complete", 18, 18, 18)
    assert (len(shop.run().gradings), plan_of(shop).stop) == (2, "share")


async def test_a_decision_on_low_coverage_is_not_called_settled(shop, quiz, endpoint):
    quiz = Quiz(300, (1.3, 0.2))
    endpoint.script = lambda request: quiz(request) if number_in(request) % 5 else Raw(400, "no")
    async with shop.working():
        progress = await sample(shop, quiz, decision="best")
    assert plan_of(shop).stop == "open"
    assert "the decision is still open" in progress.notices[-1]
