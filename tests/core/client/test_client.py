import json
from itertools import islice

import pytest

import assay
from tests.support.cli import Gate, User, asked_about, assay_up, examinee, known_outcomes, outcomes, question, questions
from tests.support.endpoint import Raw


def test_adding_a_model_or_items_asks_only_what_is_new(user):
    endpoint, client = user.serve("knows-3", "knows-6"), user.client()
    assert client.run(questions(10), "knows-3", name=user.run).progress.state == "complete"
    run = client.run(questions(20), ["knows-3", "knows-6"], name=user.run)

    assert (run.progress.scored, run.progress.total, len(endpoint.calls)) == (40, 40, 40)
    assert user.outcomes() == known_outcomes(["knows-3", "knows-6"], 20)
    assert [model.accuracy for model in client.report(user.run, models=["knows-6"]).models] == [0.6]


def test_a_corrected_key_is_judged_again_without_asking_again(user):
    notices = []
    endpoint, client = user.serve("knows-3"), user.client(on_notice=notices.append)
    items = questions(10)
    client.run(items, "knows-3", name=user.run)
    items[5]["reference"] = "C"
    client.run(items, "knows-3", name=user.run)

    assert len(endpoint.calls) == 10
    assert "judged again" in notices[0]
    assert [(a.item_id, a.outcome) for a in client.answers(user.run) if a.revision > 1] == [("q5", "correct")]
    assert client.report(user.run).models[0].accuracy == 0.4


def test_changed_questions_or_settings_are_refused_and_nothing_is_mixed(user):
    endpoint, client = user.serve("knows-3"), user.client()
    items = questions(10)
    client.run(items, "knows-3", name=user.run)
    before = list(client.answers(user.run))

    reworded = [items[0] | {"reference": "D"}, *items[1:9], items[9] | {"question": "Who made crucible 9?"}]
    with pytest.raises(assay.ConflictError, match='item "q9" changed'):
        client.run(reworded, "knows-3", name=user.run)
    with pytest.raises(assay.ConflictError, match="temperature"):
        client.run(items, "knows-3", name=user.run, temperature=0.5)
    with pytest.raises(assay.ConflictError, match="missing"):
        client.run(items[:9], "knows-3", name=user.run)

    client.run(items, "knows-3", name=user.run)
    assert list(client.answers(user.run)) == before
    assert len(endpoint.calls) == 10


def test_a_failed_call_is_no_wrong_answer_and_is_all_that_is_asked_again(user):
    overflow = Raw(400, {"error": {"code": "context_length_exceeded", "message": "maximum context length"}})
    endpoint = user.serve("knows-9", script=lambda call: overflow if asked_about(call) == 4 else examinee(call))
    client = user.client()
    progress = client.run(questions(10), "knows-9", name=user.run).progress
    assert (progress.state, progress.failed) == ("incomplete", 1)
    assert client.report(user.run).models[0].accuracy == pytest.approx(8 / 9)

    endpoint.script = examinee
    assert client.run(questions(10), "knows-9", name=user.run).progress.state == "complete"
    assert [asked_about(call) for call in endpoint.calls[10:]] == [4]
    assert user.outcomes() == known_outcomes(["knows-9"], 10)


def test_a_judge_model_gets_only_what_rules_left_undecided(user):
    notices = []
    judge = user.serve("referee", script=lambda _: json.dumps({"reason": "The same metal.", "verdict": "correct"}))
    client = user.client(on_notice=notices.append)
    prose = {"id": "s", "type": "short_answer", "question": "What is Nd?", "reference": "neodymium"}
    replies = [question(0) | {"model": "m", "reply": "Answer: B"}, prose | {"model": "m", "reply": "Element sixty."}]
    client.judge(replies, name=user.run)
    assert "no LLM judge" in notices[0]

    client.rejudge(user.run, "referee")
    assert [(a.outcome, a.decided_by) for a in client.answers(user.run)] == [("incorrect", "rule"), ("correct", "llm")]
    assert len(judge.calls) == 1
    assert user.outcomes("rules") == [("m", "q0", "incorrect"), ("m", "s", "undecided")]


def test_many_answers_cross_uploads_and_pages_once_each(user):
    client = user.client()
    client.judge([row | {"model": "m", "reply": row["reference"]} for row in questions(2100)], name=user.run)
    expected = sorted(("m", f"q{number}", "correct") for number in range(2100))
    assert user.outcomes() == expected
    assert outcomes(islice(client.watch(user.run, from_start=True), 2100)) == expected


def test_every_call_on_an_unknown_run_raises_not_found(user):
    client = user.client()
    streams = (lambda run: list(client.answers(run)), lambda run: list(client.follow(run)))
    for call in (client.status, client.report, client.cancel, lambda run: client.rejudge(run, "rules"), *streams):
        with pytest.raises(assay.NotFoundError, match='"absent"'):
            call("absent")


def test_a_proxy_is_not_used_for_a_server_on_this_machine(shared_user, monkeypatch):
    monkeypatch.setenv("grpc_proxy", shared_user.serve().url.removesuffix("/v1"))
    monkeypatch.setenv("no_grpc_proxy", "")
    with pytest.raises(assay.NotFoundError):
        shared_user.client().status("absent")


def test_following_gives_up_on_a_server_that_stays_away(tmp_path, monkeypatch):
    monkeypatch.setattr("assay.client.streams.RECONNECT_SECONDS", 0.3)
    with assay_up(tmp_path) as backbone, User(tmp_path, backbone) as user:
        user.serve("knows-3", script=Gate(0))
        client = user.client()
        updates = client.follow(client.run(questions(5), "knows-3", name=user.run, wait=False).name)
        next(updates)
        backbone.stop()
        with pytest.raises(assay.UnavailableError, match="Lost sight of the run"):
            list(updates)
