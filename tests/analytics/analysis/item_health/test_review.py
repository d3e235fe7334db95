import pytest

import assay
from assay.v1.item_health_pb2 import ListItemHealthRequest
from assay.v1.item_health_pb2_grpc import ItemHealthServiceStub
from assay_analytics.analysis.item_health.review import review_items
from tests.analytics.analysis.audit.exam import row
from tests.analytics.analysis.report.frames import Answer, answers, frame_of

TRUTH = {"type": "true_false", "options": None, "reference": "true", "reply": "Answer: false"}


def exam(wrong=(2,)):
    return [row(n, model, passed=n not in wrong and (model, n) != ("c", 0)) for model in "abc" for n in range(6)]


def test_three_models_expose_wrong_keys_until_they_are_corrected(client):
    client.judge([*exam(), *(row(9, model, **TRUTH) for model in "abc")], name="r")
    health = client.item_health("r")
    found = [(item.item_id, item.reference, item.suspected_key.favoured, item.difficulty) for item in health.items]
    assert found == [("q2", "A", "B", 1), ("q9", "true", "false", 1)]
    assert (health.items[0].question, health.items[0].options[1].text) == ("第 2 题?", "yttrium")
    assert (health.keys_checked, health.keys_suspected, health.all_right, health.all_wrong) == (7, 2, 4, 2)
    assert not health.items[0].HasField("discrimination")

    corrected = [one | {"reference": "B"} if one["id"] == "q2" else one for one in exam()]
    client.judge([*corrected, *(row(9, model, **TRUTH) for model in "abc")], name="r")
    assert [item.item_id for item in client.item_health("r").items] == ["q9"]


def test_pages_keep_the_first_one_s_order_while_verdicts_change(client, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.paging.PAGE_ROWS", 2)
    client.judge(exam(), name="r")
    assert [len(client.item_health("r", by="difficulty", limit=n).items) for n in (0, 3, 99)] == [0, 3, 6]

    stub = ItemHealthServiceStub(client._api.backend.channel)
    request = ListItemHealthRequest(run="r", by="difficulty")
    first = stub.ListItemHealth(request)
    for model in "ab":
        client.override("r", model, "q5", "incorrect", reason="Read again.")
    request.page_token = first.next_page_token
    assert [item.item_id for item in (*first.items, *stub.ListItemHealth(request).items)] == ["q2", "q0", "q1", "q3"]
    assert [item.item_id for item in client.item_health("r", by="difficulty", limit=3).items] == ["q2", "q5", "q0"]
    request.page_token = "1.2"
    with pytest.raises(assay.ConflictError, match="Start again"):
        stub.ListItemHealth(request)


@pytest.mark.parametrize(
    ("rows", "notes"),
    [
        ([], ["No answer is settled"]),
        (answers(pending=2), ["No answer is settled"]),
        (answers("sim/m", correct=2), ["Simulated", "at least 5 models", "fewer than 3 models"]),
        (answers(type="short_answer", correct=1, undecided=1), ["is settled: 1", "at least 5", "neither choice nor"]),
        ([Answer(model, "q", "correct") for model in "abcde"], ["only 5 models", "all scored alike"]),
    ],
)
@pytest.mark.parametrize("by", ["suspicion", "discrimination"])
def test_what_cannot_be_computed_is_explained(rows, notes, by):
    summary = review_items(frame_of(rows), by=by).summary
    assert all(part in note for part, note in zip(notes, summary.notes, strict=True))
    assert summary.keys_suspected == 0


def test_an_unfinished_model_can_be_left_out():
    frame = frame_of(answers("done", correct=1, incorrect=1) + answers("late", pending=2))
    assert review_items(frame, ["done"]).statistics.difficulty.tolist() == [0, 1]
    with pytest.raises(assay.InputError, match='no model "x"'):
        review_items(frame, ["x"])
    with pytest.raises(assay.InputError, match="Choose from suspicion"):
        review_items(frame, by="size")
