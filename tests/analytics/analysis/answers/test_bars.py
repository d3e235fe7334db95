"""The answers behind a bar are those that the report counted."""

import random

import pytest

import assay
from assay.client.connection import calls_through
from assay.v1 import answers_pb2 as pb
from tests.analytics.analysis.answers.test_sampled import ITEMS, MODELS, leave_out_the_last
from tests.analytics.analysis.audit.exam import row
from tests.support.cli import embedded_user

__all__ = ["embedded_user"]


def first_page(client, **filters):
    return next(client.answer_pages("r", **filters))


def assert_bars_match(client):
    report = client.report("r")
    for model in report.models:
        assert len(model.calibration.bins) == 10
        for one in model.calibration.bins:
            page = first_page(client, models=model.model, confidence=(one.lower, one.upper))
            assert page.total == len(page.answers) == one.count
    bars = [({}, report.difficulty.overall)]
    bars += [({"themes": theme}, one.counts) for theme, one in report.difficulty.by_theme.items()]
    for filters, counts in bars:
        assert [first_page(client, right=k, **filters).items for k in range(len(counts))] == list(counts)
    return report


def test_bins_and_bars_match_with_repeats_and_unsettled_answers(each_database, client):
    rng = random.Random(3)
    stated = [0, 0.1, 0.1 + 0.2, 0.7000000000000001, 0.75, 0.9, 1, None]
    rows = [
        row(n, model, passed=rng.random() < 0.6, theme="xy"[n % 2], repeat=repeat, confidence=rng.choice(stated))
        for model in "abc"
        for n in range(30 - (model == "c"))
        for repeat in range(1 + n % 3)
    ]
    open_item = {"type": "short_answer", "options": None, "reference": "a lens", "reply": "Glass, bent."}
    rows += [row(99, model, passed=False, confidence=0.9, **open_item) for model in "abc"]
    client.judge(rows, name="r")
    report = assert_bars_match(client)
    assert report.difficulty.unsettled == 2
    assert all(model.outcomes.undecided == 1 and model.calibration.bins[0].count for model in report.models)
    for filters, message in [
        ({"right": 4}, "has 3"),
        ({"right": -1}, "whole number from 0"),
        ({"confidence": (80, 90)}, "from 0 to 1"),
        ({"confidence": (0.5, float("nan"))}, "no range"),
    ]:
        with pytest.raises(assay.InputError, match=message):
            first_page(client, **filters)


def test_bins_and_bars_match_in_a_sampled_run(embedded_user, monkeypatch):
    embedded_user.configure(MODELS[1], base_url=embedded_user.serve(MODELS[0]).url)
    client = embedded_user.client()
    client.run(ITEMS, MODELS, name="r", judge="rules", adaptive=0.5)
    leave_out_the_last(5, monkeypatch)
    report = assert_bars_match(client)
    assert report.difficulty.unsampled
    for model in report.models:
        page = first_page(client, models=model.model)
        assert (page.total - page.outside_sample, page.outside_sample) == (model.total, 5)
        outside = next(answer for answer in page.answers if not answer.weight)
        assert client.answer("r", model.model, outside.item_id).answer.weight == 0


def test_a_brief_page_is_full_whatever_its_replies_and_can_be_jumped_to(each_database, client):
    reply = "Hm. " * 150_000 + "\nAnswer: A"
    client.judge([row(n, "a", passed=True, reply=reply, question=f"{n}" + "?" * 400) for n in range(5)], name="r")
    assert len(first_page(client).answers) < 3

    def brief(skip):
        return calls_through(client)("ListAnswers", pb.ListAnswersRequest(run="r", skip=skip, page_size=3, brief=True))

    assert [(a.item_id, a.reply, len(a.question)) for a in brief(1).answers] == [(f"q{n}", "", 301) for n in (1, 2, 3)]
    assert (len(brief(2**64 - 1).answers), brief(5).total) == (0, 5)


def test_one_answer_comes_with_its_item_and_the_other_gradings(each_database, client):
    rows = [row(n, "a", passed=False, theme=f"t{n}", year=str(n)) for n in range(12)]
    client.judge([*rows, row(0, "b", passed=True, theme="t0", year="0")], name="r")
    client.override("r", "a", "q0", outcome="correct", reason="Both are right.", author="me")
    client.rejudge("r", "lexical")
    found = client.answer("r", "a", "q0")
    assert (found.answer.outcome, found.item.theme, found.item.options[0].label) == ("incorrect", "t0", "A")
    assert [(other.grading, other.verdict.outcome) for other in found.others] == [("rules", "correct")]
    with pytest.raises(assay.InputError, match='no answer of "b" to item "q1"'):
        client.answer("r", "b", "q1")
    themes, years = client.filter_values("r"), client.filter_values("r", "year")
    assert (len(themes.values), themes.more, len(years.values), years.more) == (12, False, 10, True)
