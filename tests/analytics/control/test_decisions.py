"""Overrides and labels by two people, sent twice, and undone."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from assay.client.connection import calls_through
from assay.v1.audit_pb2 import Label, LabelOverride, PutLabelsRequest
from assay.v1.domain_pb2 import Seen
from tests.analytics.access.teams import replies, serving


@pytest.fixture
def shared(database_url, monkeypatch):
    with serving(database_url) as shared:
        shared.ann, shared.bo = (shared.member("t", name=name) for name in ("ann", "bo"))
        rows = replies(8)
        rows[6] |= {"reply": "Let me see", "finish_reason": "length"}
        rows[7] |= {"reply": "One of them, surely."}
        with shared.working():
            shared.ann.judge(rows, name="r")
        # From here on no call waits for the scorer, so that decisions also meet those that it has yet to take.
        monkeypatch.setattr("assay_analytics.api.overrides.OVERRIDE_SECONDS", 0)
        yield shared


def label(client, item, value, seen):
    labels = [Label(item_id=item, model="m", label=value, seen=seen)]
    request = PutLabelsRequest(run="r", labels=labels, override=LabelOverride(reason="Blind."))
    return calls_through(client)("PutLabels", request)


def history(shared, item):
    """Once the scorer has taken everything."""
    with shared.working():
        while shared.ann.override("r", "m", "q5", "correct", reason="Last.").pending:
            pass
    return [one.verdict for one in shared.ann.revisions("r", "m", item)]


def test_of_two_people_who_decide_at_once_one_is_told_and_may_then_replace(shared):
    def decide(client, item, seen):
        outcome = "incorrect" if client is shared.ann else "not_attempted"
        return client.override("r", "m", item, outcome, reason=f"It is {outcome}.", seen=seen)

    people = (shared.ann, shared.bo)
    with shared.working(), ThreadPoolExecutor(2) as pool:
        for item in ("q0", "q1", "q2"):
            both = list(pool.map(decide, people, [item] * 2, [Seen(revision=1)] * 2))
            assert sorted(one.HasField("conflict") for one in both) == [False, True]
        labelled = list(pool.map(label, people, ["q3"] * 2, ["correct"] * 2, [Seen()] * 2))
    assert sorted((one.stored, len(one.conflicts)) for one in labelled) == [(0, 1), (1, 0)]
    assert "(token " in max(labelled, key=lambda one: len(one.conflicts)).conflicts[0].verdict.author

    second = both[1].HasField("conflict")
    won, conflict = both[not second], both[second].conflict
    assert (conflict.verdict.outcome, conflict.verdict.reason) == (won.outcome, f"It is {won.outcome}.")
    again = decide(people[not second], "q2", Seen(revision=1))
    assert (again.unchanged, again.revision, again.replaced_outcome) == (True, 2, "correct")
    assert decide(people[second], "q2", conflict.seen).revision == 3 == len(history(shared, "q2"))


def test_an_undo_restores_the_judges_verdict_and_withdraws_the_label_that_made_the_override(shared, tmp_path):
    ann = shared.ann
    ann.sample("r", 8)
    ann.override("r", "m", "q6", "correct", reason="It would have.")
    assert label(ann, "q7", "correct", Seen()).overridden == label(ann, "q7", "correct", Seen()).overridden == 1
    assert ann.backlog("r").sample.labelled == 1
    for item, outcome in (("q6", "truncated"), ("q7", "undecided")):
        assert ann.override("r", "m", item, undo=True).outcome == outcome
        assert ann.override("r", "m", item, undo=True).unchanged
    for item in ("q6", "q7"):
        judged, _, restored = history(shared, item)
        assert restored.revised_by.endswith("(token ann)")
        restored.ClearField("revised_by")
        assert restored == judged
    assert (ann.backlog("r").sample.labelled, ann.backlog("r").undecided) == (0, 1)
    ann.archive("r", tmp_path / "r.assay")
    assert ann.answer(ann.restore(tmp_path / "r.assay", name="copy"), "m", "q6").answer.outcome == "truncated"


def test_a_blind_label_leaves_an_override_with_a_reason_until_it_is_sent_knowingly(shared):
    for item in ("q0", "q1"):
        shared.ann.override("r", "m", item, "incorrect", reason="A lucky guess.")
    assert not label(shared.bo, "q1", "incorrect", Seen()).conflicts
    (conflict,) = label(shared.bo, "q0", "correct", Seen()).conflicts
    assert (conflict.label_stored, conflict.verdict.reason) == (True, "A lucky guess.")
    assert label(shared.bo, "q0", "correct", Seen()).conflicts == [conflict]
    assert label(shared.bo, "q0", "correct", None).conflicts == [conflict]
    assert label(shared.bo, "q0", "correct", conflict.seen).overridden == 1
    label(shared.bo, "q0", "", Seen(label="correct"))
    assert [one.author for one in history(shared, "q0")] == [
        "",
        shared.ann.revisions("r", "m", "q1")[1].verdict.author,
        "(token bo)",
        "",
    ]
    assert len(shared.ann.revisions("r", "m", "q1")) == 2
