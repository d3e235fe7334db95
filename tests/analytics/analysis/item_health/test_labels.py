"""Items with labels in place of options, once they are stored."""

from random import Random

import pytest

import assay
from assay.client.probes.answers import answers_to
from assay.errors import InputError
from assay.v1.domain_pb2 import Item
from assay_analytics.control.submission.upload import check_item

LABELS = ["Yes", "No", "Maybe"]


def test_a_key_is_suspected_and_reviewed_by_its_label(tmp_path):
    (tmp_path / "assay.toml").touch()
    item = {"id": "q", "question": "Is it?", "labels": LABELS, "reference": "Yes"}
    chosen = {"a": "No", "b": "No", "c": "No", "d": "Maybe"}
    with assay.Client("", home=tmp_path / "home", config=tmp_path / "assay.toml") as client:
        client.judge(
            [item | {"model": model, "reply": f"Answer: {label}"} for model, label in chosen.items()], name="r"
        )
        (suspect,) = client.item_health("r").items
        assert (suspect.suspected_key.favoured, suspect.suspected_key.favoured_models) == ("No", 3)
        with pytest.raises(InputError, match="Yes, No, Maybe"):
            client.review_key("r", "q", "B", author="tester")
        client.review_key("r", "q", "no", author="tester")
        assert [answer.model for answer in client.answers("r") if answer.outcome == "correct"] == ["a", "b", "c"]
        with pytest.raises(assay.ConflictError, match="options"):
            client.judge([item | {"labels": LABELS[:2], "model": "a", "reply": "Answer: No"}], name="r")


@pytest.mark.parametrize(
    "change",
    [{"references": ["yes"]}, {"labels": ["Yes"]}, {"labels": ["Yes", "Yes"]}, {"type": "reasoning"}, {"match": "x"}],
)
def test_a_submitted_item_must_agree_with_its_labels(change):
    fields = {"id": "q", "theme": "t", "type": "choice", "labels": LABELS, "references": ["Yes"], "match": "exact"}
    check_item(Item(**fields), set(), set())
    with pytest.raises(InputError, match='The item "q"'):
        check_item(Item(**fields | change), set(), set())


def test_a_probes_wrong_answer_is_another_label():
    answers = answers_to(Item(type="choice", labels=LABELS[:2], references=["Yes"]), {}, Random(0))
    assert (answers.right, answers.wrong) == ("Yes", "No")
