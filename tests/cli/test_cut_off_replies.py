"""Replies cut off by the provider's limit and by the user's, from the call to every result."""

import csv
import json
from collections import Counter
from contextlib import closing

import pytest

from assay.domain.cutoffs import cut_by_provider
from assay.store import runs
from assay.store.database import Database
from assay.store.events import after
from assay.v1.domain_pb2 import Endpoint
from tests.support.backbone import quicken
from tests.support.cli import User, asked_about, examinee, question, questions
from tests.support.endpoint import Raw, completion

ROWS, USED = questions(100), 4096


def cut_off_half_the_time(request):
    if request["model"] != "knows-10" or asked_about(request) % 2:
        return examinee(request)
    usage = {"prompt_tokens": 10, "completion_tokens": USED}
    return Raw(body=completion("<think>Let me see", "length") | {"usage": usage})


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch, User(tmp_path_factory.mktemp("lab")) as user:
        quicken(monkeypatch)
        user.serve("knows-10", "knows-8", script=cut_off_half_the_time)
        client = user.client()
        for name, limit in (("unlimited", None), ("limited", USED), ("window", 2 * USED)):
            client.run(ROWS, ["knows-10", "knows-8"], name=name, max_tokens=limit)
        yield user, client


def cut_model(report):
    return next(model for model in report.models if model.model == "knows-10")


@pytest.mark.parametrize(
    ("body", "used", "unsettled"),
    [
        (None, 100, False),
        ({}, 4096, True),
        ({"temperature": 0, "max_tokens": None}, -1, True),
        ({"max_tokens": -1}, 4096, True),
        ({"max_tokens": 4096}, 4096, False),
        ({"max_tokens": 4096}, 4000, False),
        ({"max_tokens": 4096}, 9000, False),
        ({"max_tokens": 4096}, 3500, True),
        ({"max_tokens": 4096}, -1, False),
        ({"max_tokens": 4096}, 0, False),
        ({"max_tokens": 16}, 12, False),
        ({"max_completion_tokens": 500}, 500, False),
        ({"max_tokens": 4096, "max_completion_tokens": 500}, 500, False),
    ],
)
def test_whose_limit_it_was(body, used, unsettled):
    endpoint = None if body is None else Endpoint(body_json=json.dumps(body))
    assert cut_by_provider(endpoint, used) is unsettled


@pytest.mark.parametrize("run", ["unlimited", "window"])
def test_the_providers_limit_leaves_answers_unsettled(lab, run):
    _, client = lab
    report = client.report(run)
    cut = cut_model(report)
    assert (cut.accuracy, cut.accuracy_range, cut.provisional, report.ranks_provisional) == (1, [0.5, 1], True, True)
    assert (cut.outcomes.truncated, cut.cut_by_provider, cut.settled, cut.total) == (50, 50, 50, 100)
    assert sum(theme.cut_by_provider for theme in cut.by_theme.values()) == 50
    assert [pair.result for pair in client.compare(run).pairs] == ["provisional"]
    gate = client.gate(run, min_accuracy=0.4)
    assert [(check.model, check.kind) for check in gate.checks if not check.passed] == [("knows-10", "coverage")]
    for result in (report, client.compare(run), gate, client.leaderboard([run])):
        assert sum("Set --max-tokens" in note for note in result.notes) == 1
        assert not any("count as not correct" in note for note in result.notes)
    assert [answer.cut_by_provider for answer in client.answers(run, outcomes="truncated")] == [True] * 50


def test_the_users_limit_counts_against_the_model(lab):
    _, client = lab
    report = client.report("limited")
    cut = cut_model(report)
    assert (cut.accuracy, cut.coverage, cut.outcomes.truncated, cut.cut_by_provider) == (0.5, 1, 50, 0)
    assert not report.ranks_provisional
    assert [(pair.model, pair.result) for pair in client.compare("limited").pairs] == [("knows-8", "better")]


def test_a_cut_off_reply_from_a_file_counts_against_the_model(lab):
    _, client = lab
    client.judge([question(0) | {"model": "m", "reply": "<think>Hm", "finish_reason": "length"}], name="file")
    [model] = client.report("file").models
    assert (model.outcomes.truncated, model.settled, model.accuracy) == (1, 1, 0)


@pytest.mark.parametrize(("run", "unsettled"), [("unlimited", 50), ("limited", 0)])
def test_events_and_exports_keep_the_outcome_and_tell_the_two_apart(lab, run, unsettled):
    user, client = lab
    client.export(run, user.folder / f"{run}.csv")
    with (user.folder / f"{run}.csv").open(encoding="utf-8-sig") as file:
        rows = Counter((row["outcome"], row["cut_by_provider"].lower()) for row in csv.DictReader(file))
    assert (rows["truncated", "true"], rows["truncated", "false"]) == (unsettled, 50 - unsettled)
    database = Database(f"sqlite:///{user.folder / 'home' / 'assay.db'}")
    with closing(database), database.reading() as connection:
        events = after(connection, runs.find(connection, "default", run).id, 0).events
    assert sum(event.answer_scored.cut_by_provider for event in events) == unsettled
    assert sum(total.cut_by_provider for event in events for total in event.model_totalled.totals) == unsettled
    ending = events[-1].run_completed
    assert (ending.outcomes["truncated"], ending.cut_by_provider) == (50, unsettled)


def test_a_restored_run_is_scored_by_the_same_rule(lab):
    user, client = lab
    client.archive("window", user.folder / "window.assay")
    client.restore(user.folder / "window.assay", name="restored")
    assert cut_model(client.report("restored")).cut_by_provider == 50


def test_a_sample_decides_nothing_on_answers_that_the_provider_cut_off(lab):
    _, client = lab
    client.run(questions(400), ["knows-10", "knows-8"], name="sampled", decide="best")
    sampling = client.report("sampled").sampling
    assert (sampling.stop != "decision", sampling.decision.settled) == (True, False)
    assert [own.model for own in sampling.models if own.HasField("full_run_accuracy")] == ["knows-8"]
