import pytest

import assay
from assay.errors import InputError

CHOSEN = {"a": "Answer: B", "b": "Answer: B", "c": "Answer: A", "d": "Answer: C", "e": "Answer: B", "f": ""}


@pytest.fixture(scope="module")
def reviewer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    (folder / "assay.toml").touch()
    item = {"id": "q", "type": "choice", "question": "Which?", "options": {"A": "x", "B": "y", "C": "z"}}
    rows = [item | {"reference": "A", "model": model, "reply": reply} for model, reply in CHOSEN.items()]
    with assay.Client("", home=folder / "home", config=folder / "assay.toml") as client:
        client.judge(rows, name="r")
    # A new client, whose scorer has yet to start.
    with assay.Client("", home=folder / "home", config=folder / "assay.toml") as client:
        yield client


def right(client):
    return "".join(answer.model for answer in client.answers("r") if answer.outcome == "correct")


def test_an_embedded_client_starts_its_scorer_for_a_review(reviewer):
    assert not reviewer.review_key("r", "q", author="tester").pending


def test_a_key_is_previewed_applied_and_taken_back_without_touching_a_single_override(reviewer):
    reviewer.override("r", "e", "q", "correct", reason="It means A.", author="tester")
    preview = reviewer.review_key("r", "q", "b", author="tester", dry_run=True)
    assert (preview.to_correct, preview.to_incorrect, preview.confirmed, preview.kept, preview.unread) == (
        2,
        1,
        1,
        1,
        1,
    )
    assert right(reviewer) == "ce"

    assert reviewer.review_key("r", "q", "b", author="tester") == preview
    assert right(reviewer) == "abe"
    reviewer.review_key("r", "q", "C", author="tester")
    assert right(reviewer) == "de"
    reviewer.review_key("r", "q", author="tester")
    assert right(reviewer) == "ce"


@pytest.mark.parametrize("key", ["D", "true", "A,B"])
def test_a_key_that_the_item_cannot_have_is_refused(reviewer, key):
    with pytest.raises(InputError, match="one or more of ABC"):
        reviewer.review_key("r", "q", key, author="tester")
