import pytest

import assay
from assay.errors import InputError
from tests.analytics.access.teams import replies, serving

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


@pytest.mark.parametrize("key", ["D", "true", ","])
def test_a_key_that_the_item_cannot_have_is_refused(reviewer, key):
    with pytest.raises(InputError, match="A, B, C"):
        reviewer.review_key("r", "q", key, author="tester")


def test_a_review_sees_the_overrides_that_wait_for_a_scorer(database_url, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.overrides.OVERRIDE_SECONDS", 0)
    with serving(database_url) as shared:
        owner, reader = shared.member("magnets"), shared.member("other")
        with shared.working():
            owner.judge([*replies(1, model="a"), *replies(1, model="b")], name="r")
        assert owner.override("r", "a", "q0", "correct", reason="It argues for both.", author="first").pending
        done = owner.review_key("r", "q0", "B", author="second")
        assert (done.kept, done.to_incorrect, done.pending) == (1, 1, True)
        assert owner.review_key("r", "q0", author="second", dry_run=True).to_correct == 1

        owner.share("r", "other")
        assert reader.answer("magnets/r", "a", "q0").answer.outcome == "correct"
        assert reader.backlog("magnets/r").undecided == 0
        with pytest.raises(assay.AssayError, match="shared for reading"):
            reader.review_key("magnets/r", "q0", "B", author="third")
