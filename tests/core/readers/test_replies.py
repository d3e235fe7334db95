import json

import pytest

from assay.errors import InputError
from assay.readers import read_replies
from assay.v1.domain_pb2 import Reply

ITEM = {"id": "q1", "question": "Lighter?", "options": {"A": "La", "B": "Lu"}, "reference": "A"}
ROW = {**ITEM, "model": "m", "reply": "A"}


def test_files_join_on_the_id_and_give_the_item_once(save):
    first = save("a.jsonl", [ROW | {"question": "Lighter?\n", "batch": 1}, {"id": "q1", "model": "n", "reply": ""}])
    second = save("b.csv", "id,question,A,B,answer,batch,model,repeat,reply\nq1,Lighter?,La,Lu,a,2,m,1,\n")
    read = list(read_replies([first, second]))
    assert [item and (item.id, item.key, dict(item.tags)) for item, _ in read] == [
        ("q1", "q1", {"batch": "1"}),
        None,
        None,
    ]
    assert [(g.item_key, g.model, g.repeat, g.reply.text) for _, g in read] == [
        ("q1", "m", 0, "A"),
        ("q1", "n", 0, ""),
        ("q1", "m", 1, ""),
    ]


def test_without_an_id_rows_join_on_what_was_asked_not_on_their_index(save):
    path = save("a.csv", ",question,answer,model,reply\n0,q,a,m,x\n1,r,a,m,x\n2,q,a,n,x\n")
    first, second, third = (given.item_key for _, given in read_replies([path]))
    assert first == third != second


def test_reply_columns_go_to_the_reply_and_not_to_tags():
    extras = {"reasoning": "hm", "prompt_tokens": 9, "completion_tokens": 0, "cost": 0.5, "latency": 2}
    extras |= {"finish_reason": "length", "confidence": 0}
    ((item, given),) = read_replies([ROW | extras | {"Label": "Not attempted", "tags": {"label": "correct"}}])
    assert not item.tags
    assert given.reply == Reply(text="A", cut_off=True, label="not_attempted", **extras)


def test_a_blocked_reply_may_be_null():
    ((_, given),) = read_replies([ROW | {"reply": None, "finish_reason": "content_filter"}])
    assert given.reply == Reply(refused=True, finish_reason="content_filter")


@pytest.mark.parametrize(
    ("field", "written", "value"),
    [
        ("confidence", "85%", 0.85),
        ("confidence", "0,85", 0.85),
        ("latency", "1,200.5", 1200.5),
        ("prompt_tokens", "1,200", 1200),
        ("prompt_tokens", "12.0", 12),
    ],
)
def test_numbers_are_read_as_spreadsheets_write_them(field, written, value):
    ((_, given),) = read_replies([ROW | {field: written}])
    assert getattr(given.reply, field) == value


@pytest.mark.parametrize(
    "change",
    [
        {"question": "Heavier?"},
        {"options": {"A": "Lu", "B": "La"}},
        {"reference": "B"},
        {"reference": "C"},
        {"model": "m"},
        {"model": "m", "repeat": 0},
    ],
)
def test_a_conflict_names_both_places(save, change):
    paths = [save("a.jsonl", [ROW]), save("b.jsonl", [ROW | {"model": "n"} | change])]
    with pytest.raises(InputError, match=r"^b\.jsonl, line 1: .* a\.jsonl, line 1"):
        list(read_replies(paths))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"confidence": 85}, "from 0 to 1"),
        ({"confidence": True}, "from 0 to 1"),
        ({"repeat": 4096}, "from 0 to 4095"),
        ({"repeat": 1.5}, "whole number"),
        ({"cost": -1}, "0 or more"),
        ({"latency": "1,200"}, "plain number"),
        ({"label": "partly"}, "correct, incorrect or not_attempted"),
        ({"tool_calls": "two of them"}, "a JSON list of calls"),
        ({"model": ""}, "no model"),
        ({"model": "a\nb"}, "control character"),
        ({"reply": None}, "the reply is null"),
        ({"reply": "稀" * 700_000}, "over 2 MB"),
        ({"question": None}, "is new but has no question"),
    ],
)
def test_a_bad_reply_is_refused(change, message):
    with pytest.raises(InputError, match=f"^row 1: .*{message}"):
        list(read_replies([ROW | change]))


def test_a_file_without_replies_is_refused(save):
    with pytest.raises(InputError, match="has no replies"):
        list(read_replies([save("a.csv", "id,model,reply\n")]))


CALL = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": '{"a": 1.5}'}}


@pytest.mark.parametrize(
    "calls", [[CALL], json.dumps([CALL]), str([CALL]), CALL, [{"name": "f", "args": {"a": 1.5}}]], ids=range(5)
)
def test_tool_calls_are_the_reply(save, calls):
    ((item, given),) = read_replies([save("a.jsonl", [ROW | {"reply": None, "tool_calls": calls, "reasoning": "hm"}])])
    assert given.reply == Reply(text='{"name": "f", "arguments": {"a": 1.5}}', reasoning="hm")
    assert not item.tags


@pytest.mark.parametrize("reply", ["", None])
@pytest.mark.parametrize(("finish_reason", "failed"), [(None, True), ("stop", True), ("MAX_TOKENS", False)])
def test_only_reasoning_is_a_failed_call_unless_it_was_cut_off(reply, finish_reason, failed):
    ((_, given),) = read_replies([ROW | {"reply": reply, "reasoning": "A", "finish_reason": finish_reason}])
    assert (given.reply.failed, given.reply.cut_off, given.reply.reasoning) == (failed, not failed, "A")


@pytest.mark.parametrize(
    ("name", "text", "reply"),
    [
        ("a.jsonl", r'{"question": "q\u0000", "answer": "a", "model": "m", "reply": "a\u0000b\ud83d"}', "ab\ufffd"),
        ("a.csv", "question,answer,model,reply\nq,a,m,a\0b\n", "ab"),
    ],
    ids=["jsonl", "csv"],
)
def test_a_character_that_cannot_be_stored_does_not_stop_the_import(save, name, text, reply):
    ((item, given),) = read_replies([save(name, text)])
    assert (item.question, given.reply.text) == ("q", reply)
