import asyncio

import pytest

import assay
from assay.v1 import runs_pb2 as pb
from assay.v1.domain_pb2 import Verdict
from assay_analytics.control.overriding import Decision, overridden
from tests.support.backbone import CALLER, Backbone, choices, given, quicken, until

ANSWER = {"run": "run", "model": "m", "item_id": "q0"}


@pytest.fixture
def backbone(database, monkeypatch):
    quicken(monkeypatch)
    return Backbone(database)


async def override(backbone, outcome="incorrect", answer=ANSWER, reason="It hedges.", author="lin"):
    request = pb.OverrideVerdictRequest(answer=answer, outcome=outcome, reason=reason, author=author)
    return await asyncio.to_thread(backbone.api.override_verdict, request, CALLER)


def history(backbone):
    listed = backbone.api.list_revisions(pb.ListRevisionsRequest(answer=ANSWER), CALLER).revisions
    return [(each.revision, each.verdict.outcome, each.verdict.decided_by) for each in listed]


async def test_an_override_is_a_new_revision_that_scores_and_events_follow(backbone):
    items = choices(2)
    async with backbone.working():
        await backbone.finish(items, replies=given(items, "Answer: A\nConfidence: 80"))
        done = await override(backbone)
        assert (done.pending, done.replaced_outcome) == (False, "correct")
        first, second = backbone.answers()
        assert (first.outcome, first.author, first.reason, first.revision) == ("incorrect", "lin", "It hedges.", 2)
        assert (first.extracted, first.confidence, second.outcome) == ("A", 0.8, "correct")
        await until(lambda: first.id in [announced.id for announced in backbone.bus.announced])
        await override(backbone, "correct")
    assert history(backbone) == [(1, "correct", "rule"), (2, "incorrect", "person"), (3, "correct", "person")]


async def test_an_override_outlasts_a_new_theme_but_not_a_new_key(backbone):
    async with backbone.working():
        await backbone.finish(choices(1), replies=given(choices(1)))
        await override(backbone, "not_attempted")
        await backbone.finish(choices(1, theme="other"), replies=given(choices(1)))
        assert [(a.theme, a.outcome) for a in backbone.answers()] == [("other", "not_attempted")]
        await backbone.finish(choices(1, key="B"), replies=given(choices(1)))
        assert [(a.outcome, a.decided_by) for a in backbone.answers()] == [("incorrect", "rule")]


async def test_a_new_primary_grading_says_that_it_leaves_overrides_behind(backbone):
    async with backbone.working():
        await backbone.finish(choices(1), replies=given(choices(1)))
        await override(backbone)
    assert 'The overrides of 1 of the answers stay with "rules".' in backbone.rejudge(name="lexical").notices


async def test_an_override_waits_for_a_scorer(backbone, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.overrides.OVERRIDE_SECONDS", 0)
    async with backbone.working():
        await backbone.finish(choices(1), replies=given(choices(1)))
    assert (await override(backbone)).pending
    async with backbone.working():
        await until(lambda: backbone.answers()[0].outcome == "incorrect")


async def test_a_bad_override_is_refused_with_its_cause(backbone):
    items = choices(3)
    async with backbone.working():
        await backbone.finish(items, replies=given(items[:1]) + given(items[1:2], "", failed=True))
    for change, cause in [
        ({"outcome": "undecided"}, "cannot give the outcome"),
        ({"reason": " "}, "needs a reason"),
        ({"author": ""}, "cannot name an author"),
        ({"answer": ANSWER | {"model": "x"}}, 'no model "x"'),
        ({"answer": ANSWER | {"item_id": "q\0"}}, "no item"),
        ({"answer": ANSWER | {"repeat": 4096}}, "no repeat"),
        ({"answer": ANSWER | {"item_id": "q1"}}, "the call failed"),
        ({"answer": ANSWER | {"item_id": "q2"}}, "has no verdict"),
    ]:
        with pytest.raises(assay.InputError, match=cause):
            await override(backbone, **change)
    assert history(backbone) == [(1, "correct", "rule")]


def test_an_override_moves_the_final_mark_and_keeps_that_for_the_process():
    (item,) = choices(1)
    item.type = "reasoning"
    old = Verdict(outcome="incorrect", marks={"process": 4, "final": 0, "combined": 2}, judge_calls=1)
    new = overridden(old, item, Decision("correct", "", ""))
    assert (new.marks.process, new.marks.final, new.marks.combined, new.judge_calls) == (4, 5, 4.5, 0)


def test_an_embedded_client_overrides_a_run_of_an_earlier_process():
    row = {
        "id": "q",
        "type": "short_answer",
        "question": "Who?",
        "reference": "Mosander",
        "model": "m",
        "reply": "Carl",
    }
    with assay.Client() as client:
        client.judge([row], name="r")
    with assay.Client() as client:
        client.override("r", "m", "q", "correct", reason="His first name.", author="lin")
        assert client.report("r").models[0].accuracy == 1
        assert [each.verdict.outcome for each in client.revisions("r", "m", "q")] == ["undecided", "correct"]
        assert [item.question for item in client.items("r")] == ["Who?"]
