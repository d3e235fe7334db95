import json

import pytest

from assay.errors import InputError
from assay.readers import Hints, read_replies


def line(key, body, status=200):
    return {"id": "batch_req_1", "custom_id": key, "response": {"status_code": status, "body": body}, "error": None}


def chat(key, text, finish="stop", model="gpt", **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": finish}
    return line(key, {"model": model, "choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 2}})


def expired(key):
    return {"id": "batch_req_2", "custom_id": key, "response": None, "error": {"code": "batch_expired"}}


def request(key, **body):
    return {"custom_id": key, "method": "POST", "url": "/v1/responses", "body": {"model": "gpt", **body}}


@pytest.fixture
def read(tmp_path):
    def read(notices=None, **files):
        paths = []
        for name, rows in files.items():
            paths.append(tmp_path / (name + (".csv" if isinstance(rows, str) else ".jsonl")))
            paths[-1].write_text(rows if isinstance(rows, str) else "".join(json.dumps(row) + "\n" for row in rows))
        pairs = list(read_replies(paths, Hints(on_notice=([] if notices is None else notices).append)))
        return {item.id: item for item, _ in pairs if item}, {(g.model, g.item_key): g.reply for _, g in pairs}

    return read


ITEMS = "题号,题目,答案\n" + "".join(f"{n},{n} + {n}?,{2 * n}\n" for n in range(1, 7))


def test_lines_in_any_order_meet_their_items_and_errors_are_failures(read):
    notices = []
    items, replies = read(
        notices,
        errors=[expired("4"), line("5", {"error": {"message": "Too long."}}, 400)],
        output=[chat("3", None, refusal="No."), chat("1", "2"), chat("2", "It is", "length")],
        items=ITEMS,
    )
    assert {key: item.references[0] for key, item in items.items()} == {str(n): str(2 * n) for n in range(1, 6)}
    one, two, three, four, five = (replies["gpt", str(n)] for n in range(1, 6))
    assert (one.text, one.prompt_tokens, one.completion_tokens, one.failed) == ("2", 9, 2, False)
    assert (two.cut_off, three.refused) == (True, True)
    assert [(reply.failed, reply.error) for reply in (four, five)] == [(True, "batch_expired"), (True, "Too long.")]
    assert "1 of the items are in none" in notices[0]


def test_a_failure_goes_to_the_model_that_lacks_the_reply_until_a_retry_gives_it(read):
    files = {"items": ITEMS, "a": [chat("1", "2"), chat("2", "4")], "b": [chat("1", "2", model="b")]}
    _, replies = read(**files, errors=[expired("2")])
    assert [key for key, reply in replies.items() if reply.failed] == [("b", "2")]
    _, replies = read(**files, errors=[expired("2")], retry=[chat("2", "4", model="b")])
    assert [reply.failed for reply in replies.values()] == [False] * 4


def test_a_batch_that_is_served_under_two_names_has_no_failures(read):
    asked = [request(key, input="?") for key in "12"]
    _, replies = read(items=ITEMS, input=asked, output=[chat("1", "2", model="v1"), chat("2", "4", model="v2")])
    assert list(replies) == [("v1", "1"), ("v2", "2")]


@pytest.mark.parametrize("keys", [{}, {"keys": "custom_id,answer\nq1,B\nq2,B\n"}])
def test_the_input_gives_the_questions_and_shows_a_lost_request(read, keys):
    asked = [{"role": "user", "content": [{"type": "input_text", "text": "Which is a gas?\nA. iron\nB. neon"}]}]
    own = {} if keys else {"metadata": {"answer": "B"}}
    said = {"type": "message", "content": [{"type": "output_text", "text": "B"}]}
    body = {
        "model": "gpt",
        "status": "completed",
        "top_p": 0.9,
        "output": [said],
        "usage": {"input_tokens": 5, "output_tokens": 1},
    }
    items, replies = read(
        input=[request(key, input=asked, instructions="Be brief.", **own) for key in ("q1", "q2")],
        output=[line("q1", body)],
        **keys,
    )
    assert (items["q1"].type, items["q1"].question, items["q1"].references) == ("choice", "Which is a gas?", ["B"])
    assert (replies["gpt", "q1"].text, replies["gpt", "q1"].prompt_tokens) == ("B", 5)
    assert replies["gpt", "q2"].failed


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"output": [chat("1", "2")], "input": [request("1", input="1 + 1?")]}, "hold no keys"),
        ({"input": [request("1", input="1 + 1?")], "items": ITEMS}, "Name its output file"),
        ({"errors": [expired("1")], "items": ITEMS}, "no request has a reply"),
        ({"output": [line("1", {"data": []})], "items": ITEMS}, "neither a chat completion"),
        ({"output": [chat("1", "2"), chat("1", "3")], "items": ITEMS}, "already has a reply"),
    ],
)
def test_what_cannot_be_judged_is_refused(read, files, cause):
    with pytest.raises(InputError, match=cause):
        read(**files)


def test_each_of_several_choices_is_a_repeat_and_the_tokens_count_once(tmp_path):
    row = chat("1", "2")
    row["response"]["body"]["choices"] += chat("1", "3")["response"]["body"]["choices"]
    asked = request("1", input="1 + 1?", metadata={"answer": "2"})
    for name, one in (("input", asked), ("output", row)):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(one))
    given = [one for _, one in read_replies(sorted(tmp_path.glob("*.jsonl")))]
    found = [(one.repeat, one.reply.text, one.reply.completion_tokens) for one in given]
    assert found == [(0, "2", 2), (1, "3", 0)]
