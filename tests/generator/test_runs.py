import asyncio
from collections import Counter

from assay.store import spending
from assay_analytics.analysis.frame import OUTCOMES, PENDING
from assay_generator.planner import Planner
from tests.support.backbone import choices, given, number_in
from tests.support.endpoint import Raw


def outcomes(backbone, **which):
    return Counter((answer.outcome, answer.revision) for answer in backbone.answers(**which))


async def test_replicas_give_the_known_scores_and_ask_each_question_once(backbone, endpoint):
    every = {"half": 2, "third": 3}
    endpoint.script = lambda r: f"Answer: {'B' if number_in(r) % every[r['model']] else 'A'}\nConfidence: 80"
    async with backbone.working(replicas=3):
        progress = await backbone.finish(choices(60), models=every, base_url=endpoint.url, concurrency=8)
    assert (progress.state, progress.total, progress.scored, progress.failed) == ("complete", 120, 120, 0)
    assert len(endpoint.calls) == 120
    expected = [(m, f"q{n}", "incorrect" if n % k else "correct") for m, k in every.items() for n in range(60)]
    assert [(a.model, a.item_id, a.outcome) for a in backbone.answers()] == expected
    frame = backbone.frame()
    rows = zip(frame.model, frame.item, frame.outcome, strict=True)
    assert [(frame.models[m], frame.items.ids[i], OUTCOMES[o]) for m, i, o in rows] == expected
    assert set(frame.confidence) == {0.8}


async def test_only_failures_are_asked_again_and_become_a_new_revision(backbone, endpoint):
    refusal = Raw(400, {"error": {"message": "maximum context length exceeded"}})
    endpoint.script = lambda request: refusal if number_in(request) == 3 else "Answer: A"
    settings = {"models": ["m"], "base_url": endpoint.url, "concurrency": 1}
    async with backbone.working():
        progress = await backbone.finish(choices(5), **settings)
        assert (progress.state, progress.failed) == ("incomplete", 1)
        assert outcomes(backbone) == {("correct", 1): 4, ("generation_failed", 1): 1}
        endpoint.script = lambda request: "Answer: A"
        endpoint.calls.clear()
        assert (await backbone.finish(choices(5), **settings)).state == "complete"
    assert list(map(number_in, endpoint.calls)) == [3]
    assert outcomes(backbone) == {("correct", 1): 4, ("correct", 2): 1}


async def test_failures_of_a_model_that_is_no_longer_named_leave_the_run_complete(backbone, endpoint):
    refusal = Raw(400, {"error": {"message": "maximum context length exceeded"}})
    endpoint.script = lambda request: refusal if (request["model"], number_in(request)) == ("a", 3) else "Answer: A"
    async with backbone.working():
        await backbone.finish(choices(5), models=["a"], base_url=endpoint.url, concurrency=1)
        progress = await backbone.finish(choices(5), models=["b"], base_url=endpoint.url)
    assert (progress.state, progress.scored, progress.total) == ("complete", 9, 9)
    assert outcomes(backbone) == {("correct", 1): 9, ("generation_failed", 1): 1}


async def test_a_paused_model_lets_the_others_finish(backbone, endpoint):
    refusal = Raw(401, {"error": {"code": "invalid_api_key", "message": "Incorrect\0 key"}})
    endpoint.script = lambda request: refusal if request["model"] == "locked" else "Answer: A"
    async with backbone.working():
        progress = await backbone.finish(choices(20), models=["locked", "m"], base_url=endpoint.url, concurrency=2)
    assert (progress.state, progress.scored, progress.total) == ("incomplete", 20, 40)
    assert ["locked" in problem for problem in progress.problems] == [True]
    assert list(backbone.frame().outcome[:20]) == [PENDING] * 20


async def test_a_run_that_ends_while_its_progress_is_being_reported_stays_ended(backbone, endpoint, monkeypatch):
    read = backbone.database.read
    finishing = asyncio.Event()

    async def slow_to_report(function, *arguments, **options):
        # The periodic report's read returns just as the run ends.
        if function is spending.load and endpoint.calls and not finishing.is_set():
            await finishing.wait()
        return await read(function, *arguments, **options)

    async def end(planner, stop, end=Planner._end):
        await asyncio.sleep(0.1)
        await end(planner, stop)
        finishing.set()
        await asyncio.sleep(0.1)

    monkeypatch.setattr(backbone.database, "read", slow_to_report)
    monkeypatch.setattr(Planner, "_end", end)
    refusal = Raw(401, {"error": {"code": "invalid_api_key", "message": "Incorrect key"}})
    endpoint.script = lambda request: refusal
    async with backbone.working():
        progress = await backbone.finish(choices(2), models=["locked"], base_url=endpoint.url, concurrency=1)
    assert (progress.state, len(endpoint.calls)) == ("incomplete", 1)


async def test_adding_a_model_and_items_asks_only_what_is_new(backbone, endpoint):
    async with backbone.working():
        await backbone.finish(choices(3), models=["a"], base_url=endpoint.url)
        progress = await backbone.finish(choices(4), models=["a", "b"], base_url=endpoint.url)
    assert progress.state == "complete"
    assert sorted((call["model"], number_in(call)) for call in endpoint.calls) == [
        (model, n) for model in "ab" for n in range(4)
    ]
    assert outcomes(backbone) == {("correct", 1): 8}


async def test_a_corrected_key_is_judged_again_without_asking(backbone, endpoint):
    async with backbone.working():
        for revision, (key, outcome) in enumerate([("A", "correct"), ("B", "incorrect"), ("A", "correct")], 1):
            backbone.submit(choices(3, key), models=["m"], base_url=endpoint.url)
            assert not backbone.answers()
            assert set(backbone.frame().outcome) == {PENDING}
            await backbone.ended()
            assert outcomes(backbone) == {(outcome, revision): 3}
    assert len(endpoint.calls) == 3


async def test_gradings_stand_side_by_side(backbone):
    items = choices(3)
    async with backbone.working():
        await backbone.finish(items, replies=given(items, label="incorrect"))
        backbone.rejudge(shadow=True, policy="paper")
        await backbone.ended()
        assert {answer.grading for answer in backbone.answers()} == {"rules"}
        await backbone.finish(items, replies=given(items, label="incorrect"), judge={"name": "labels"})
    assert outcomes(backbone) == {("incorrect", 1): 3}
    assert outcomes(backbone, grading="rules") == outcomes(backbone, grading="rules+paper") == {("correct", 1): 3}
