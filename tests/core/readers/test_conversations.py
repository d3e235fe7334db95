import csv
import json
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from assay.domain.conversations import as_json, exchange, with_system_prompt
from assay.errors import InputError
from assay.kinds import as_shown
from assay.prompts import built_in_templates, context_for, messages_for, prompt_for
from assay.readers import item_as_row, read_items, read_replies
from assay.readers.checking import check_items
from assay.v1.domain_pb2 import Asking, Endpoint

TEMPLATES = built_in_templates()
CALL = {"id": "c1", "type": "function", "function": {"name": "add", "arguments": '{"a":2}'}}
CALLED = [
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "4"},
]


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def system(content):
    return {"role": "system", "content": content}


def one(**row):
    (item,) = read_items([{"answer": "4"} | row])
    return item


def sent(item, asking=None):
    return as_json(messages_for(item, TEMPLATES, asking or Asking()))


EARLIER = [user("Think of 2."), assistant("Done.")]
ASKED = user("Double it.")


@pytest.mark.parametrize(
    "row",
    [
        {"messages": [system("Be brief."), *EARLIER, ASKED]},
        {"System Prompt": "Be brief.", "messages": EARLIER, "question": "Double it."},
        {"system": "Be brief.", "messages": [*EARLIER, ASKED], "question": "Double it."},
        {"system": "Be brief.", "history": [["Think of 2.", "Done."]], "question": "Double it."},
        {"system": "Be brief.", "history": [{"user": "Think of 2.", "bot": "Done."}], "question": "Double it."},
        {"system": "Be brief.", "history": [["human", "Think of 2."], ["ai", "Done."]], "question": "Double it."},
        {"system": "Be brief.", "messages": [*EARLIER, ASKED, assistant("4")], "question": "Double it."},
        {"system": "Be brief.", "conversations": [*EARLIER, {"from": "human", "value": "Double it."}]},
        {"prompt": [{"role": "developer", "content": "Be brief."}, *EARLIER, ASKED]},
        {"system": "Be brief.", "messages": [*EARLIER, ASKED, assistant("4")]},
        {"system": "Be brief.", "messages": [*EARLIER, user([{"type": "text", "text": "Double it."}])]},
    ],
)
@pytest.mark.parametrize("form", ["jsonl", "yaml", "csv", "python.csv"])
def test_every_way_to_write_a_conversation_asks_the_same(row, form, tmp_path):
    path, row = tmp_path / f"a.{form}", row | {"answer": "4"}
    with path.open("w", newline="") as file:
        if form in ("jsonl", "yaml"):
            json.dump(row, file)
        else:
            write = json.dumps if form == "csv" else repr
            csv.writer(file).writerows([row, [write(v) if isinstance(v, list) else v for v in row.values()]])
    (item,) = read_items([path])
    assert (item.question, item.references, dict(item.tags)) == ("Double it.", ["4"], {})
    assert sent(item) == [system("Be brief."), *EARLIER, user(prompt_for(item))]
    assert context_for(item, TEMPLATES, Asking(), Endpoint()) is None


def test_tool_calls_and_results_are_sent_as_written_even_after_the_question(tmp_path):
    rows = [{"messages": [user("Add."), *CALLED, assistant("Four."), ASKED]}, {"messages": [ASKED, *CALLED]}]
    pq.write_table(pa.Table.from_pylist([row | {"answer": "4"} for row in rows]), tmp_path / "a.parquet")
    before, after = read_items([tmp_path / "a.parquet"])
    assert sent(before) == [user("Add."), *CALLED, assistant("Four."), user(prompt_for(before))]
    assert sent(after) == [user(prompt_for(after)), *CALLED]


def test_a_null_content_in_yaml_is_no_doubtful_cell(tmp_path):
    (tmp_path / "a.yaml").write_text(json.dumps([{"messages": [ASKED, *CALLED], "answer": "4"}]))
    assert sent(*read_items([tmp_path / "a.yaml"]))[1:] == CALLED


def test_calls_without_ids_are_paired_in_order_and_keep_their_numbers(tmp_path):
    calls = '[{"function": {"name": "f", "arguments": {"x": 1.50}}}, {"name": "g"}]'
    results = '{"role": "tool", "content": {"y": 2}}, {"role": "tool", "content": "ok"}'
    messages = f'[{json.dumps(ASKED)}, {{"role": "assistant", "tool_calls": {calls}}}, {results}]'
    (tmp_path / "a.jsonl").write_text(f'{{"answer": "4", "messages": {messages}}}')
    _, called, *answered = sent(*read_items([tmp_path / "a.jsonl"]))
    assert "1.50" in called["tool_calls"][0]["function"]["arguments"]
    assert [call["id"] for call in called["tool_calls"]] == [result["tool_call_id"] for result in answered]


def test_only_the_last_turn_asks_for_a_format():
    item = one(turns=["Think of 1.", "Add 1.", "Double it."], passage="A game.")
    assert sent(item) == [user("A game.\n\nThink of 1.")]
    later = context_for(item, TEMPLATES, Asking(), Endpoint()).later_turns
    assert as_json(later) == [user("Add 1."), user(prompt_for(item))]


def test_mt_benchs_references_are_one_for_each_turn():
    (item,) = read_items([{"question_id": 1, "category": "math", "turns": ["1+1?", "Twice?"], "reference": ["2", "4"]}])
    assert item.references == ["4"]


def test_a_chat_that_holds_the_answer_does_not_give_it_away():
    item = one(problem="Double 2.", messages=[user("Double 2."), assistant("It is 4.")])
    assert sent(item) == [user(prompt_for(item))]


def test_both_system_prompts_come_first_and_examples_stay_out_of_the_conversation():
    item = one(system="Be brief.", messages=[*EARLIER, ASKED])
    examples = [one(messages=[*EARLIER, ASKED]), one(system="Be brief.", history=[["Say 1.", "1"]], question="Add 3.")]
    messages = messages_for(item, TEMPLATES, Asking(examples=examples, shots=2))
    first, example, answer, *rest = as_json(with_system_prompt(messages, "You are a tutor."))
    assert first == system("You are a tutor.\n\nBe brief.")
    assert example == user(f"user: Say 1.\n\nassistant: 1\n\n{prompt_for(examples[1])}")
    assert (answer["role"], rest) == ("assistant", [*EARLIER, user(prompt_for(item))])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"history": "A cough for a week.", "question": "Why?"}, "not a JSON list.*history=passage"),
        ({"history": [["a", "b", "c"]], "question": "Why?"}, 'entry 1 of "history".*pair'),
        ({"messages": [ASKED, {"role": "narrator", "content": "x"}]}, 'entry 2 of "messages".*"narrator"'),
        ({"messages": [user("")]}, 'no "content"'),
        ({"messages": [user([{"type": "input_audio"}])]}, "input_audio"),
        ({"messages": EARLIER}, "nothing to answer"),
        ({"messages": [*EARLIER, ASKED, assistant("It is 4.")], "question": "Double it."}, "give the answer away"),
        ({"messages": [ASKED], "question": "Halve it."}, "another question"),
        ({"turns": ["a", "b"], "question": "c"}, "another question"),
        ({"turns": ["a", " ", "b"]}, 'entry 2 of "turns"'),
        ({"turns": EARLIER}, "only what the user says"),
        ({"messages": [ASKED, CALLED[0], ASKED]}, '"c1" has no result'),
        ({"messages": [ASKED, CALLED[1], ASKED]}, "follows no call"),
        ({"messages": [system("Be brief.")]}, "no question"),
    ],
)
def test_a_bad_shape_is_named_with_its_place(row, message):
    with pytest.raises(InputError, match=f"row 1: .*{message}"):
        one(**row)


def test_items_that_differ_only_in_their_conversation_are_different_items():
    shared = {"question": "Is it even?", "options": ["yes", "no"]}
    rows = [shared | {"history": [[f"Think of {word}.", "Done."]], "answer": key} for word, key in ("aA", "bB")]
    assert len({repr(as_shown(item)) for item in read_items(rows)}) == 2
    assert not check_items(rows).problems
    assert check_items([rows[0], rows[0] | {"answer": "B"}]).errors == 1
    assert len({item.id for item, _ in read_replies([row | {"model": "m", "reply": "A"} for row in rows])}) == 2


def test_any_conversation_reads_back_from_its_row():
    rng = random.Random(1)
    pieces = [EARLIER, [ASKED], [ASKED, assistant("4")], [user("Add."), *CALLED], [system("Later.")]]
    for _ in range(200):
        history = [message for piece in rng.choices(pieces, k=rng.randrange(4)) for message in piece]
        last = rng.choice([{"messages": [ASKED]}, {"messages": [ASKED, *CALLED]}, {"turns": ["Hi.", "Double it."]}])
        item = one(system=rng.choice(["", "Be brief."]), history=history, **last)
        assert list(read_items([item_as_row(item)])) == [item]


def test_each_reply_in_a_file_keeps_the_conversation_that_it_answered():
    def row(model, said, first="Think of a number."):
        messages = [user(first), assistant(said), ASKED, assistant(f"Twice {said}.")]
        return {"id": 1, "model": model, "answer": "4", "messages": messages}

    (item, first), (_, second) = read_replies([row("a", "2"), row("b", "3")])
    assert (first.reply.text, second.reply.text) == ("Twice 2.", "Twice 3.")
    assert [exchange(item, given.reply)[1].content for given in (first, second)] == ["2", "3"]
    with pytest.raises(InputError, match=r"row 2.*differs in the user's turns"):
        list(read_replies([row("a", "2"), row("b", "2", "Think of a prime.")]))


def test_an_inspect_log_keeps_its_earlier_messages(tmp_path):
    call = {"id": "c1", "function": "add", "arguments": {"a": 2}}
    earlier = [user("Add."), {"role": "assistant", "content": "", "tool_calls": [call]}, CALLED[1]]
    sample = {"id": 1, "epoch": 1, "input": [system("Be brief."), *earlier, ASKED], "target": "4"}
    sample["output"] = {"choices": [{"message": assistant("4"), "stop_reason": "stop"}]}
    spec = {"model": "m", "task": "t", "dataset": {}, "config": {}}
    (tmp_path / "a.json").write_text(json.dumps({"version": 2, "status": "success", "eval": spec, "samples": [sample]}))
    ((item, _),) = read_replies([tmp_path / "a.json"])
    assert (item.system, as_json(item.messages), item.question) == ("Be brief.", [user("Add."), *CALLED], "Double it.")
