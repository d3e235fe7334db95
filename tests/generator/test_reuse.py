from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import pytest

import assay
from assay.errors import ConflictError, InputError
from assay.store import replies, tables
from assay.v1.comparisons_pb2 import GetComparisonRequest, GetGateRequest
from assay.v1.domain_pb2 import Item
from assay_analytics.analysis.profiles.usage import recorded_prices
from assay_analytics.api.comparisons import ComparisonApi
from assay_generator.notices import of_reuse
from tests.generator.shop import costing
from tests.support.backbone import CALLER, choices, given, number_in
from tests.support.endpoint import Raw


@pytest.fixture(autouse=True)
def numbered(endpoint):
    """No two calls get the same reply."""
    calls = count()
    endpoint.script = lambda request: costing(2, f"Call {next(calls)}.\nAnswer: A")


def said(shop, name):
    return [answer.reply for answer in shop.answers(name)]


def test_the_notice_dates_the_oldest_reply_since_an_age_would_go_stale():
    parts = [SimpleNamespace(run="first", replies=1, oldest=seconds) for seconds in (1_700_090_000, 1_700_000_000)]
    assert "The oldest is from 2023-11-14 22:13 UTC." in of_reuse(parts)[0]


async def test_a_new_run_takes_stored_replies_for_nothing_under_any_alias(shop, endpoint, database):
    shop.offer("alias", model="m")
    async with shop.working():
        await shop.finish(choices(4), name="first", models=["m"])
        progress = await shop.finish(choices(5), name="second", models=["alias"], repeats=2, reuse=True)
        again = await shop.finish(choices(5), name="second", models=["alias"], repeats=2)
    assert len(endpoint.calls) == 4 + 6
    assert (progress.state, progress.scored, progress.reused, progress.spent) == ("complete", 10, 4, 12)
    assert again == progress
    assert ['4 from "first"' in notice for notice in progress.notices] == [True]
    assert said(shop, "second")[0:8:2] == said(shop, "first")
    assert [answer.cost for answer in shop.answers("second")] == [0, 2] * 4 + [2, 2]
    with database.reading() as connection:
        assert replies.load(connection, shop.run("second").id, [0])[0].reused_from == "first"
    assert [answer.reused_from for answer in shop.answers("second")].count("first") == 4
    assert recorded_prices(shop.frame("second"), {})[0] == 2000


@pytest.mark.parametrize("change", [{"reuse": None}, {"temperature": 0.9}, {"models": ["other"]}, {"team": "other"}])
async def test_nothing_is_reused_unless_asked_or_for_another_request(shop, endpoint, monkeypatch, change):
    shop.offer("other")
    async with shop.working():
        await shop.finish(choices(2), name="first", models=["m"])
        if "team" in change:
            monkeypatch.setattr("tests.support.backbone.CALLER", replace(CALLER, **change))
            change = {}
        progress = await shop.finish(choices(2), name="second", **{"models": ["m"], "reuse": True, **change})
    assert (len(endpoint.calls), progress.reused, list(progress.notices)) == (4, 0, [])


async def test_a_failure_is_not_reused_and_is_mended_by_another_runs_success(shop, endpoint):
    refusal = Raw(400, {"error": {"message": "maximum context length exceeded"}})
    async with shop.working():
        endpoint.script = lambda request: refusal if number_in(request) else "Answer: A"
        await shop.finish(choices(2), name="first", models=["m"], concurrency=1)
        endpoint.script = lambda request: "Answer: A"
        assert (await shop.finish(choices(2), name="second", models=["m"], reuse=True)).reused == 1
        progress = await shop.finish(choices(2), name="first", models=["m"], reuse=True)
    assert (progress.state, progress.reused, len(endpoint.calls)) == ("complete", 1, 3)


async def test_equal_aliases_and_equal_questions_stay_separate_samples(shop, endpoint, monkeypatch):
    monkeypatch.setattr("assay_generator.reusing.PAGE", 2)
    items = choices(3)
    items[1].question = items[2].question = items[0].question
    shop.offer("twin", model="m")
    shop.offer("third", model="m")
    async with shop.working():
        await shop.finish(items, name="first", models=["m", "twin"], concurrency=1)
        progress = await shop.finish(items, name="second", models=["twin", "m", "third"], reuse=True)
    first, second = said(shop, "first"), said(shop, "second")
    assert (len(endpoint.calls), progress.reused, len(set(second))) == (9, 6, 9)
    assert second[:6] == first[3:] + first[:3]


async def test_the_gate_refuses_a_baseline_that_shares_a_reused_reply(shop):
    async with shop.working():
        for name in ("first", "second", "third", "fresh"):
            await shop.finish(choices(3), name=name, models=["m"], reuse=name != "fresh")
    api = ComparisonApi(shop.database)
    for baseline in ("first", "second"):
        with pytest.raises(ConflictError, match=r"3 of the replies .* without --reuse"):
            api.get_gate(GetGateRequest(run="third", baseline=baseline), CALLER)
    assert api.get_gate(GetGateRequest(run="fresh", baseline="first"), CALLER).gate.passed


@pytest.mark.parametrize(
    ("second", "served", "warning"),
    [
        ({"name": "first"}, "v2", 'within this run: its replies came from "v1" and "v2"'),
        ({"name": "second", "reuse": True}, "v2", 'reused replies came from "v1", and its new ones from "v2"'),
        ({"name": "second"}, "v2", 'now "v2", and was "v1" in the run "first"'),
        ({"name": "second"}, "v1", None),
    ],
)
async def test_a_change_of_the_served_model_is_noticed(shop, endpoint, second, served, warning):
    async with shop.working():
        endpoint.script = lambda request: costing(1, served="v1\0")
        await shop.finish(choices(1), name="first", models=["m"])
        endpoint.script = lambda request: costing(1, served=served)
        progress = await shop.finish(choices(2), models=["m"], **second)
    assert [warning in notice for notice in progress.notices if "has changed" in notice] == [True] * bool(warning)


async def test_repeating_a_complete_run_says_that_nothing_was_asked_and_fresh_is_refused(shop, endpoint):
    shop.offer("other")
    async with shop.working():
        assert not shop.submit(choices(2), models=["m"], fresh=True).run.nothing_asked
        await shop.ended()
        for dry_run in (True, False):
            with pytest.raises(ConflictError, match=r"--fresh would ask nothing.*another --name"):
                shop.submit(choices(2), models=["m"], fresh=True, dry_run=dry_run)
            again = shop.submit(choices(2), models=["m"], dry_run=dry_run)
            assert again.run.nothing_asked
            assert again.notices[-1].startswith("Nothing was asked")
        await shop.ended()
        assert len(endpoint.calls) == 2
        wider = shop.submit(choices(2), models=["m", "other"], fresh=True)
        assert not wider.run.nothing_asked
        assert wider.notices[-1].startswith('Nothing is asked of "m"')
        await shop.ended()
        assert not shop.submit(choices(3), models=["m", "other"], fresh=True).notices[-1].startswith("Nothing")
    with pytest.raises(InputError, match="Give one of them"):
        shop.submit(choices(2), models=["m"], fresh=True, reuse=True)


async def test_a_sampled_run_is_repeated_only_with_the_same_goal(shop):
    async with shop.working():
        await shop.finish(choices(100), models=["m"], sampling={"share": 0.4})
        with pytest.raises(ConflictError, match="--fresh would ask nothing"):
            shop.submit(choices(100), models=["m"], sampling={"share": 0.4}, fresh=True)
        assert not shop.submit(choices(100), models=["m"], sampling={"share": 0.6}, fresh=True).run.nothing_asked


async def test_a_new_run_asks_its_judge_afresh_too(shop, endpoint):
    items = [Item(id="q", type="short_answer", theme="t", question="Why blue?", references=["Rayleigh scattering"])]
    shop.offer("judge")
    async with shop.working():
        for name, verdict in (("monday", "correct"), ("tuesday", "incorrect")):
            endpoint.script = lambda request, verdict=verdict: f'{{"verdict": "{verdict}", "reason": "So."}}'
            await shop.finish(items, replies=given(items, "Air bends light."), name=name, judge={"name": "judge"})
            assert [answer.outcome for answer in shop.answers(name)] == [verdict]


async def test_every_view_says_that_replies_were_copied(shop, tmp_path):
    async with shop.working():
        await shop.finish(choices(3), name="first", models=["m"])
        await shop.finish(choices(4), name="second", models=["m"], reuse=True)
    api = ComparisonApi(shop.database)
    with assay.Client("", home=tmp_path) as client:
        report = client.report("second")
        assert report.models[0].reused == 3
        for form in ("markdown", "latex"):
            assert "3 of the replies were copied" in client.tables("second", ["leaderboard"], format=form)
            assert "copied" not in client.tables("first", ["leaderboard"], format=form)
    gate = api.get_gate(GetGateRequest(run="second", min_accuracy=0.5), CALLER).gate
    comparison = api.get_comparison(GetComparisonRequest(run="first", other_run="second"), CALLER).comparison
    for view in (report, gate, comparison):
        assert any(note.startswith('Copied: 3 of the replies in "second"') for note in view.notes)


async def test_a_dry_run_finds_the_reusable_replies_among_millions_without_trying_each(shop, database):
    shop.offer("other")
    shop.offer("alias", model="m")
    async with shop.working():
        await shop.finish(choices(3), name="first", models=["m"], repeats=2)
        # It pays only for the repeats that "first" lacks, so most of its items have no first repeat to be found by.
        await shop.finish(choices(4), name="second", models=["m"], repeats=5, reuse=True)

    def estimate(name):
        wide = {"models": ["m", "alias", "other"], "repeats": 4096, "reuse": True, "dry_run": True}
        rows = shop.submit(choices(2000), name=name, **wide).run.estimate.models
        assert {row.calls + row.reused + row.stored for row in rows} == {2000 * 4096}
        return [(row.reused, row.stored) for row in rows]

    assert estimate("third") == [(20, 0), (0, 0), (0, 0)]
    assert estimate("first") == [(14, 6), (0, 0), (0, 0)]
    with shop.database.writing() as connection:
        tables.delete(connection, "replies", run_id=shop.run("first").id)
    assert estimate("third") == [(14, 0), (0, 0), (0, 0)]
