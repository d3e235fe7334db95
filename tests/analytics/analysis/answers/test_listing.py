import io
import json

import pytest

import assay
from assay.v1 import answers_pb2 as pb
from assay_analytics.api.answers import AnswerApi
from tests.analytics.analysis.audit.exam import row
from tests.support.backbone import CALLER, Backbone, choices, given

ITEMS = [
    {"theme": "磁性", "year": "2020", "source": "book"},
    {"theme": "磁性", "year": "2021", "domain": "physics", "subtheme": "spin"},
    {"theme": "optics", "capability": "recall"},
    {"theme": "optics", "type": "short_answer", "options": None, "reference": "a lens", "reply": "Glass, bent."},
]
ROWS = [row(n, model, passed=model == "a" or n == 0, **item) for model in "ab" for n, item in enumerate(ITEMS)]


def names(answers):
    return " ".join(answer.model + answer.item_id[1:] for answer in answers)


def test_filters_combine_and_page_alike(each_database, client):
    client.judge(ROWS, name="r")
    for filters, expected in [
        ({}, "a0 a1 a2 a3 b0 b1 b2 b3"),
        ({"models": "b", "themes": ["磁性"]}, "b0 b1"),
        ({"item_ids": ["q2", "q0"]}, "a0 a2 b0 b2"),
        ({"types": "short_answer"}, "a3 b3"),
        ({"types": "tool_call"}, ""),
        ({"outcomes": ["incorrect", "undecided"]}, "a3 b1 b2 b3"),
        ({"decided_by": "none"}, "a3 b3"),
        ({"decided_by": "rule", "models": "a"}, "a0 a1 a2"),
        ({"tags": {"year": 2021}}, "a1 b1"),
        ({"tags": {"year": ["2020", ""]}, "models": "a"}, "a0 a2 a3"),
        ({"tags": {"year": ["2020", "2021"], "source": "book"}}, "a0 b0"),
        ({"tags": {"subtheme": "spin"}}, "a1 b1"),
        ({"tags": {"domain": "磁性", "capability": "choice"}}, "a0 b0"),
    ]:
        pages = list(client.answer_pages("r", page_size=3, **filters))
        assert names(answer for page in pages for answer in page.answers) == expected, filters
        assert {(page.total, page.pending) for page in pages} == {(len(expected.split()), 0)}


def test_an_unknown_value_is_an_error_that_offers_known_ones(client):
    client.judge(ROWS, name="r")
    for filters, message in [
        ({"models": ["a", "c"]}, 'no model "c". Choose from "a", "b"'),
        ({"item_ids": "q9"}, 'no item "q9"'),
        ({"themes": "Optics"}, '"optics"'),
        ({"types": "essay"}, '"short_answer"'),
        ({"outcomes": "wrong"}, '"incorrect"'),
        ({"outcomes": "pending"}, "counted and not listed"),
        ({"decided_by": "me"}, '"person"'),
        ({"tags": {"yaer": "2020"}}, 'no tag "yaer".*"year"'),
        ({"tags": {"year": "1999"}}, '"year" is "1999". Choose from "2020", "2021"'),
        ({"tags": {"year": []}}, "no value"),
        ({"tags": {"domain": "law"}}, 'no domain "law"'),
    ]:
        with pytest.raises(assay.InputError, match=message):
            list(client.answers("r", **filters))
    with pytest.raises(TypeError, match="no option 'model'"):
        list(client.answers("r", model="a"))


def test_format_is_filtered_apart_from_the_outcome(client):
    call = '{"name": "f", "arguments": {}}'
    item = {"id": "q0", "type": "tool_call", "question": "Call f.", "reference": call}
    replies = [item | {"model": "a", "reply": call}, item | {"model": "b", "reply": f"Gladly: {call}"}]
    client.judge([*replies, row(1, "a")], name="r")
    assert [names(client.answers("r", format_ok=ok)) for ok in (True, False)] == ["a0", "b0"]


def test_corrected_tags_are_read_again(client):
    client.judge([row(0, year="2020")], name="r")
    assert names(client.answers("r", tags={"year": "2020"})) == "m0"
    client.judge([row(0, year="2021")], name="r")
    assert names(client.answers("r", tags={"year": "2021"})) == "m0"


def test_verdicts_revised_between_pages_neither_shift_the_list_nor_break_the_filter(client):
    client.judge([row(n) for n in range(5)], name="r")
    pages = client.answer_pages("r", page_size=2, outcomes="correct")
    assert names(next(pages).answers) == "m0 m1"
    for item in ("q0", "q3"):
        client.override("r", "m", item, "incorrect", reason="Read again.")
    assert [names(page.answers) for page in pages] == ["m2", "m4"]


def test_long_replies_end_a_page_early_and_none_is_skipped(each_database, client, monkeypatch):
    monkeypatch.setattr("assay.store.pages.PAGE_BYTES", 5000)
    client.judge([row(n, model, reply="Hm. " * 700 + "Answer: A") for model in "ab" for n in range(3)], name="r")
    assert [names(page.answers) for page in client.answer_pages("r")] == ["a0 a1", "a2 b0", "b1 b2"]


async def test_another_server_takes_up_a_listing_and_pending_answers_are_counted(database):
    backbone, items = Backbone(database), choices(3)
    async with backbone.working():
        await backbone.finish(items, replies=given(items))
    backbone.submit(items, replies=given(items, model="late"))

    def page(**fields):
        return AnswerApi(database).list_answers(pb.ListAnswersRequest(run="run", **fields), CALLER)

    first = page(page_size=2)
    assert (names(first.answers), first.total, first.pending) == ("m0 m1", 3, 3)
    assert names(page(page_token=first.next_page_token).answers) == "m2"
    assert page(filter={"models": ["m"]}).pending == 0
    for token in ("x", "1", "1.", ".1", "1.2.3", "1.-2"):
        with pytest.raises(assay.InputError, match="page_token"):
            page(page_token=token)


def test_an_export_says_what_it_lacks(client, notices, monkeypatch):
    client.judge(ROWS, name="r")
    file = io.BytesIO()
    assert client.export("r", file, outcomes="incorrect") == 2
    assert [json.loads(line)["item_id"] for line in file.getvalue().splitlines()] == ["q1", "q2"]

    notices.clear()
    monkeypatch.setattr(client, "answer_pages", lambda *_, **__: iter([pb.ListAnswersResponse(total=1, pending=7)]))
    client.export("r", file)
    assert ("no verdict yet: 7" in notices[0], "0 answers where 1 matched" in notices[1]) == (True, True)
