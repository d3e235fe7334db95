from itertools import islice

import pytest

import assay
from assay.errors import InputError
from assay.sample import demo_rows
from assay.v1.audit_pb2 import LabelOverride
from assay.v1.domain_pb2 import Item, Judge, Option, Verdict
from assay_analytics.control.rekeying import by_new_key
from tests.analytics.access.teams import replies, serving
from tests.support.judges import says
from tests.support.live import live as live
from tests.support.live import live_on as live_on

BLIND = LabelOverride(reason="Labelled.", author="ann")
ITEM = {"id": "q", "type": "choice", "question": "Which?", "options": {"A": "x", "B": "y", "C": "z"}, "reference": "A"}
CHOSEN = {"a": "Answer: B", "b": "Answer: B", "c": "Answer: A", "d": "Answer: C", "e": "Answer: B", "f": ""}
ROWS = [ITEM | {"model": model, "reply": reply} for model, reply in CHOSEN.items()]


def outcomes(client, run="r", **filters):
    return {answer.model: answer.outcome for answer in client.answers(run, **filters)}


def right(client, run="r", **filters):
    return "".join(model for model, outcome in outcomes(client, run, **filters).items() if outcome == "correct")


def test_in_the_demo_a_corrected_key_outranks_the_labels_and_reaches_every_queue(tmp_path):
    with assay.Client("", home=tmp_path, on_notice=lambda _: None) as client:
        client.judge(list(demo_rows()), name="demo", judge="lexical")
        client.rejudge("demo", "rules", shadow=True)
        client.sample("demo", 180)
        item = client.answer("demo", "sim/lopsided", "hydrogen-04").item
        shown = list(client.sampled_answers("demo"))
        labels = [{"sample_id": one.sample_id, "label": "incorrect"} for one in shown]
        client.label("demo", labels, override=BLIND)
        assert client.answer("demo", "sim/lopsided", "hydrogen-04").answer.decided_by == "person"
    # A new client runs no judge, as under `assay view`.
    with assay.Client("", home=tmp_path, on_notice=lambda _: None) as client:
        done = client.review_key("demo", "hydrogen-04", "D", author="bo")

        for grading in ("lexical", "rules"):
            answers = [one for one in client.answers("demo", grading=grading) if one.item_id == "hydrogen-04"]
            assert {one.reference for one in answers} == {"D"}
            chose = {one.model for one in answers if one.extracted == "D"}
            assert "sim/lopsided" in chose and chose == {one.model for one in answers if one.outcome == "correct"}
        back = list(client.sampled_answers("demo", unlabelled=True))
        assert {(one.question, one.reference) for one in back} == {(item.question, "D")}
        assert done.lapsed == len(back) == client.label("demo", labels, override=BLIND).outdated
        review = client.answer("demo", "sim/lopsided", "hydrogen-04").item.key_review
        assert (review.original, review.author) == (item.references, "bo")

        client.review_key("demo", "hydrogen-04", undo=True)
        assert client.backlog("demo").sample.labelled == 180


def test_a_key_is_previewed_corrected_kept_and_undone(database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_DATABASE_URL", database_url)
    notices = []
    with assay.Client("", home=tmp_path, on_notice=notices.append) as client:
        client.judge(ROWS, name="r")
        client.override("r", "d", "q", "correct", reason="It means A.", author="ann")
        client.sample("r", len(ROWS))
        client.label("r", [{"item_id": "q", "model": "d", "label": "correct"}], author="eve")
        preview = client.review_key("r", "q", "b", dry_run=True)
        assert (preview.to_correct, preview.to_incorrect, preview.confirmed, preview.lapsed) == (3, 2, 1, 1)
        assert right(client) == "cd"

        done = client.review_key("r", "q", "b", author="bo", seen=preview.seen)
        assert (done.to_correct, done.reference, right(client)) == (3, "B", "abe")
        assert client.review_key("r", "q", "b", author="bo", seen=preview.seen).unchanged
        late = client.review_key("r", "q", "C", author="cy", seen=preview.seen)
        assert (late.HasField("conflict"), late.key_review.author, right(client)) == (True, "bo", "abe")
        events = list(islice(client.watch("r", from_start=True), len(ROWS)))
        assert {event.model: event.outcome for event in events} == outcomes(client)

        client.judge([*ROWS, ITEM | {"model": "g", "reply": "Answer: B"}], name="r")
        assert right(client) == "abeg" and any("keeps the corrected key" in notice for notice in notices)
        client.archive("r", tmp_path / "r.assay")
        client.restore(tmp_path / "r.assay", name="copy")
        client.review_key("copy", "q", undo=True, author="di")
        assert right(client, "copy") == "cd" and client.backlog("copy").sample.labelled == 1
        assert [one.verdict.revised_by for one in client.revisions("copy", "a", "q")] == ["", "bo", "di"]
        assert [one.against_verdict.author for one in client.disagreements("copy")] == ["eve"]

        client.review_key("r", "q", "C", author="cy", seen=late.conflict.seen)
        assert right(client) == "d"
        client.review_key("r", "q", undo=True)
        assert right(client) == "cd" and client.answer("r", "d", "q").answer.author == "ann"
        assert client.review_key("r", "q", undo=True).unchanged
        assert client.override("r", "d", "q", undo=True, author="di").outcome == "incorrect"
        assert client.revisions("r", "d", "q")[-1].verdict.revised_by == "di"

        client.review_key("r", "q", "C", author="cy")
        client.judge(
            [row | {"reference": "B"} for row in ROWS]
            + [ITEM | {"reference": "B", "model": "g", "reply": "Answer: B"}],
            name="r",
        )
        assert right(client) == "abeg" and not client.answer("r", "a", "q").item.HasField("key_review")
        for key in ("D", "true", ","):
            with pytest.raises(InputError, match="A, B, C"):
                client.review_key("r", "q", key)


def test_a_key_that_stands_is_no_longer_suspected_and_keeps_its_verdicts(tmp_path):
    with assay.Client("", home=tmp_path, on_notice=lambda _: None) as client:
        client.judge([row for model in "abcde" for row in replies(12, right=11, model=model)], name="r")
        (suspect,) = client.item_health("r").items
        assert client.review_key("r", suspect.item_id, seen=suspect.seen).confirmed == 5
        assert (client.item_health("r").keys_suspected, client.backlog("r").suspected_keys) == (0, 0)
        assert len(client.revisions("r", "a", suspect.item_id)) == 1
        client.review_key("r", suspect.item_id, undo=True)
        assert client.backlog("r").suspected_keys == 1


def test_a_board_follows_a_corrected_key(tmp_path):
    with assay.Client("", home=tmp_path, on_notice=lambda _: None) as client:
        client.judge(replies(4, right=3), name="r", suite="s")
        before = client.board("s").models
        client.review_key("r", "q3", "B")
        assert client.board("s").models != before
        client.review_key("r", "q3", undo=True)
        assert client.board("s").models == before
        client.judge(replies(4, right=3, model="second"), name="later", suite="s")
        assert "other runs too: later." in client.review_key("r", "q3", "B").notices[0]
        assert not client.review_key("later", "q3", "B").notices


def test_labels_that_came_with_the_replies_lapse_with_their_key(tmp_path):
    with assay.Client("", home=tmp_path, on_notice=lambda _: None) as client:
        client.judge([row | {"label": row["model"] == "c"} for row in ROWS], name="r", judge="rules")
        assert client.audit("r").audited == len(ROWS)
        client.review_key("r", "q", "B")
        with pytest.raises(InputError, match="labels"):
            client.audit("r", against="labels")
        client.rejudge("r", "labels")
        assert right(client) == "abe"


def test_a_judging_model_is_asked_again_only_where_the_choice_is_unknown_and_a_later_model_meets_the_new_key(live):
    client, judge = live.client, live.model("big", says("incorrect"))
    for name, reply in (("b", "Answer: B"), ("vague", "One of them, surely."), ("later", "Answer: B")):
        live.model(name, reply)
    client.run([ITEM], ["b", "vague"], name="r", judge="big")
    calls = len(judge.calls)
    assert calls and client.review_key("r", "q", "B").unread == 1
    assert outcomes(client) == {"b": "correct", "vague": "undecided"} and len(judge.calls) == calls
    client.rejudge("r", "big")
    assert outcomes(client)["vague"] == "incorrect" and len(judge.calls) == calls + 1
    client.run([ITEM], ["b", "vague", "later"], name="r", judge="big")
    assert outcomes(client) == {"b": "correct", "vague": "incorrect", "later": "correct"}
    with pytest.raises(InputError, match="how many answers"):
        client.review_key("r", "q", "BC")
    client.review_key("r", "q", undo=True)
    assert set(outcomes(client).values()) == {"incorrect"} and len(judge.calls) == calls + 1


def test_an_override_that_waits_for_a_scorer_lapses_too_and_a_reader_reviews_nothing(database_url, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.overrides.OVERRIDE_SECONDS", 0)
    with serving(database_url) as shared:
        owner, reader = shared.member("magnets"), shared.member("other")
        with shared.working():
            owner.judge(replies(1, model="a"), name="r")
        assert owner.override("r", "a", "q0", "correct", reason="It argues for both.").pending
        assert owner.review_key("r", "q0", "B").lapsed == 1
        with shared.working():
            owner.judge(replies(1, model="a"), name="r")
        owner.share("r", "other")
        assert outcomes(reader, "magnets/r") == {"a": "incorrect"}
        with pytest.raises(assay.AssayError, match="shared for reading"):
            reader.review_key("magnets/r", "q0", "A")


@pytest.mark.parametrize(
    ("outcome", "decided_by", "extracted", "rule", "under_b"),
    [
        ("correct", "llm", None, "", "incorrect"),
        ("correct", "llm", "B", "", "undecided"),
        ("correct", "llm", "C", "", "incorrect"),
        ("incorrect", "llm", None, "", "undecided"),
        ("incorrect", "llm", "A", "", "undecided"),
        ("incorrect", "llm", "B", "", "correct"),
        ("incorrect", "rule", None, "mmlu", "incorrect"),
        ("incorrect", "rule", None, "mmlu_pro", "undecided"),
        ("incorrect", "rule", "(B)", "bbh", "undecided"),
        ("truncated", "rule", None, "", "truncated"),
    ],
)
def test_a_verdict_follows_a_new_key_only_where_it_shows_the_choice(outcome, decided_by, extracted, rule, under_b):
    item = Item(type="choice", options=[Option(label=label) for label in "ABC"], references=["A"])
    verdict, judge = Verdict(outcome=outcome, decided_by=decided_by, extracted=extracted), Judge(rule=rule)
    new = by_new_key(verdict, item, ["B"], judge)
    assert new.outcome == under_b
    item.references[:] = ["B"]
    assert by_new_key(new, item, ["A"], judge) == verdict
