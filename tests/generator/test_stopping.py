import asyncio
from collections import Counter

import numpy as np
import pytest

from assay.store import order
from assay.v1.analytics_pb2 import GetReportRequest
from assay.v1.comparisons_pb2 import GetComparisonRequest, GetGateRequest, GetLeaderboardRequest
from assay_analytics.analysis.frame import OUTCOME_CODES, PENDING
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.unfinished import narrowed
from assay_analytics.api.analytics import AnalyticsApi
from assay_analytics.api.comparisons import ComparisonApi
from tests.support.backbone import CALLER, choices, number_in, until


def graded(sizes=(120, 60, 20), salt=""):
    """Themes t0, t1, ... one after the other, each in a file of its own."""
    items = choices(sum(sizes))
    for item, theme in zip(items, np.repeat(range(len(sizes)), sizes), strict=True):
        item.theme, item.key, item.question = f"t{theme}", f"{salt}f{theme}:{item.id}", item.question + salt
    return items


def order_of(backbone, name="run"):
    with backbone.database.reading() as connection:
        return list(order.asking_order(connection, backbone.run(name)))


def report_of(backbone):
    return AnalyticsApi(backbone.database).get_report(GetReportRequest(run="run"), CALLER).report


async def stop_after(shop, endpoint, calls, items, **settings):
    """Cancels a run whose model knows only the first 120 items, and hangs after so many calls."""

    async def script(request):
        if sum(call["model"] == request["model"] for call in endpoint.calls) > calls:
            await asyncio.Event().wait()
        return "Answer: A" if number_in(request) < 120 else "Answer: B"

    endpoint.script, settings = script, {"models": ["m"], "concurrency": 1, **settings}
    async with shop.working():
        shop.submit(items, **settings)
        await until(lambda: shop.progress().scored == calls * len(settings["models"]))
        shop.cancel(force=True)
        assert (await shop.ended()).state == "cancelled"


def test_every_beginning_of_the_order_has_each_file_and_theme_in_proportion(shop, database):
    items = graded()
    for item in items[:120:2]:
        item.theme = "other"
    shop.submit(items, models=["m"])
    asked, sizes = order_of(shop), Counter(item.theme for item in items)
    assert sorted(asked) == list(range(200))
    for length in range(1, 200):
        seen = Counter(items[number].theme for number in asked[:length])
        assert all(abs(seen[theme] - length * size / 200) < 2 for theme, size in sizes.items())


def test_neither_the_rows_order_nor_new_items_change_a_themes_order(shop):
    items = graded()
    shop.submit(items[:100], models=["m"])
    shop.submit(items[::-1], models=["m"], name="reversed")
    assert [199 - number for number in order_of(shop, "reversed") if number >= 100] == order_of(shop)


async def test_a_stopped_run_gives_an_estimate_in_every_view_and_passes_no_gate(shop, endpoint):
    shop.offer("n")
    await stop_after(shop, endpoint, 50, graded(), models=["m", "n"])
    for model in "mn":
        assert [number_in(call) for call in endpoint.calls if call["model"] == model][:50] == order_of(shop)[:50]
    report, api = report_of(shop), ComparisonApi(shop.database)
    assert (report.difficulty.unsampled, report.difficulty.unsettled) == (150, 0)
    for model in report.models:
        assert (model.total, model.unreached, model.provisional) == (50, 150, False)
        assert model.accuracy == pytest.approx(0.6, abs=0.021)
        assert 0.4 < model.interval[0] < 0.6 < model.interval[1] < 0.8
    comparison = api.get_comparison(GetComparisonRequest(run="run"), CALLER).comparison
    board = api.get_leaderboard(GetLeaderboardRequest(runs=["run"]), CALLER).leaderboard
    for view in (report, comparison, board):
        assert sum("estimates from a fair sample, 100 of 400 answers" in note for note in view.notes) == 1
    gate = api.get_gate(GetGateRequest(run="run", min_accuracy=0.1), CALLER).gate
    assert "300 of its answers have no verdict" in next(one.message for one in gate.checks if not one.passed)


async def test_a_run_that_was_asked_in_file_order_gives_no_estimate(shop, endpoint, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(order, "asking_order", lambda connection, run: range(run.item_count))
        await stop_after(shop, endpoint, 100, graded())
    report = report_of(shop)
    (model,) = report.models
    assert (model.unreached, model.provisional, list(model.accuracy_range)) == (0, True, [0.5, 1])
    assert report.notes[0].startswith("No estimate")


def estimate(frame, asked, outcomes):
    codes = np.array([OUTCOME_CODES.get(outcome, PENDING) for outcome in outcomes], np.int8)
    frame.outcome[:] = PENDING
    frame.outcome[asked[: len(codes)]] = codes
    return build_report(narrowed(frame, asked, [True])).models[0]


def test_an_estimate_hides_no_failure_and_no_call_that_is_still_out(shop):
    shop.submit(graded(), models=["m"])
    frame, asked = shop.frame(), order_of(shop)
    model = estimate(frame, asked, ["correct", "correct", "undecided", "generation_failed"] * 10)
    assert (model.total, model.coverage, model.provisional, list(model.accuracy_range)) == (40, 0.5, True, [0.5, 1])
    model = estimate(frame, asked, ["correct", "out", *["correct"] * 58, *["out"] * 20, "judge_failed", "correct"])
    assert (model.total, model.outcomes.pending, model.outcomes.judge_failed) == (61, 1, 1)


def test_the_interval_holds_the_full_runs_score_though_themes_differ_and_hard_items_are_slow(shop):
    random, held, errors = np.random.default_rng(0), [], []
    for trial in range(20):
        shop.submit(graded((200, 150, 50), salt=f" {trial}"), models=["m"], name=f"r{trial}")
        frame, asked = shop.frame(f"r{trial}"), order_of(shop, f"r{trial}")
        for _ in range(15):
            right = (random.random(400) < np.array([0.95, 0.5, 0.05])[frame.items.theme])[asked]
            # Eight calls are out at a time, and a wrong answer takes three times as long.
            scored = np.arange(400) + 8 * random.exponential(np.where(right, 0.5, 1.5)) < random.integers(40, 300)
            model = estimate(frame, asked, np.where(scored, np.where(right, "correct", "incorrect"), "out"))
            held.append(model.interval[0] <= right.mean() <= model.interval[1])
            errors += [model.accuracy - right.mean()] * bool(model.unreached)
    assert np.mean(held) >= 0.95
    assert len(errors) > 280
    assert abs(np.mean(errors)) < 0.01


async def test_a_cancel_shows_that_it_waits_and_can_be_forced(shop, endpoint, database):
    hung_up = []

    async def script(request):
        try:
            await asyncio.Event().wait()
        finally:
            hung_up.append(request)

    endpoint.script = script
    async with shop.working():
        shop.submit(choices(9), models=["m"], concurrency=2)
        await until(lambda: len(endpoint.calls) == 2)
        shop.cancel()
        await asyncio.sleep(0.2)
        assert (shop.progress().state, hung_up) == ("cancelling", [])
        shop.cancel(force=True)
        progress = await shop.ended()
        assert (progress.state, progress.failed, list(progress.problems)) == ("cancelled", 0, [])
        await until(lambda: len(hung_up) == 2)
        assert progress.spent > 0, "abandoned calls may be billed"
        endpoint.script = lambda request: "Answer: A"
        assert (await shop.finish(choices(9), models=["m"], concurrency=2)).state == "complete"
    assert len(endpoint.calls) == 2 + 9
