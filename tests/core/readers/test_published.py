"""Model-written rows in published layouts, and sheets as people type them."""

import gzip
import json

import pytest

import assay
from assay.errors import InputError
from assay.readers import item_as_row, read_items, read_replies
from assay.v1.domain_pb2 import Reply
from assay_judge.graders import read_case
from assay_judge.tools.grading import by_call

STORY, ASKS = "A baker had 30 rolls and sold 8.", "How many are left?"
BOTH = f"{STORY}\n\n{ASKS}"
ABC = {"A": "cubic", "B": "hexagonal", "C": "tetragonal"}
OLYMPIAD = {"question": ASKS, "solution": ["One.", "Two."], "is_multiple_answer": False, "unit": None, "error": None}
PUBMED = {"question": BOTH, "labels": ["yes", "no", "maybe"], "reference": "no", "solution": STORY}


def read(*sources):
    return [item_as_row(item) for item in read_items(sources, to_ask=True)]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (
            {"body": STORY, "question": ASKS, "answer": "22 (bread rolls)", "formula": "30-8=22"},
            {"question": BOTH, "reference": "22"},
        ),
        ({"body": STORY, "question": ASKS, "answer": "3:30 (p.m.)", "formula": ""}, {"reference": "3:30 (p.m.)"}),
        (
            {"Body": STORY, "Question": ASKS, "Equation": "( 30 - 8 )", "Answer": 22.0, "Type": "Subtraction"}
            | {"question_concat": f"{STORY} {ASKS}"},
            {"question": BOTH, "reference": "22", "theme": "Subtraction"},
        ),
        (
            {"QUESTION": ASKS, "CONTEXTS": [STORY], "LABELS": ["A"], "final_decision": "no", "LONG_ANSWER": STORY},
            PUBMED,
        ),
        (
            {"question": ASKS, "context": {"contexts": [STORY], "pred": "no"}}
            | {"final_decision": "no", "long_answer": STORY},
            PUBMED,
        ),
        (
            {"Type": "Adversarial", "Question": ASKS, "Best Answer": "No", "Correct Answers": "None; No; Not one;"}
            | {"Incorrect Answers": "All of them are left; Two"},
            {"type": "short_answer", "reference": ["No", "None", "Not one"]},
        ),
        (OLYMPIAD | {"final_answer": ["2", "3"]}, {"reference": "2, 3", "solution": "One.\n\nTwo."}),
        (OLYMPIAD | {"final_answer": ["$120$"], "unit": "^{\\circ}"}, {"reference": "120°"}),
        (OLYMPIAD | {"final_answer": ["2.5"], "error": "1e-1"}, {"reference": ["2.5", "2.4 ~ 2.6"]}),
        ({"question": ASKS, "options": ["A)8", "B)22"], "correct": "B"}, {"options": {"A": "8", "B": "22"}}),
        ({"question": ASKS, "option": ABC, "answer": "AC", "exam_subject": "内科"}, {"theme": "内科", "options": ABC}),
        ({"Question": ASKS, "Options": "A cubic\nB hexagonal\nC tetragonal", "Answer": "B"}, {"options": ABC}),
        (
            {"question": ASKS, "options": "A cells\nB cells", "answer": "B"},
            {"options": {"A": "A cells", "B": "B cells"}},
        ),
        ({"question": ASKS, "options": "A only\nB and A", "answer": "B"}, {"options": {"A": "A only", "B": "B and A"}}),
        ({"question": "Which?\n(A) 2\n(B) 9", "type": "MCQ(multiple)", "gold": "AB"}, {"reference": "AB"}),
        (
            {"question": ASKS, "options": "A 肝\n脏\nB 胰\nC 脾\nD ", "answer": "B"},
            {"options": {"A": "肝\n脏", "B": "胰", "C": "脾"}},
        ),
        ({"problem": ASKS, "question": ASKS, "answer": "22"}, {"question": ASKS}),
        ({"input": "Close these: { < ( ) ( )", "target": "> }"}, {"type": "short_answer"}),
        ({"question": "3 ( ) 2", "answer": ">"}, {"type": "fill_blank"}),
        ({"question": ASKS, "Q type": "Numeric", "answer": "22"}, {"type": "fill_blank"}),
        ({"question": ASKS, "Q type": "Essay", "answer": "Few"}, {"type": "short_answer"}),
        *(
            ({"question": ASKS, **ABC, "answer": key}, {"reference": "C"})
            for key in ("C (tetragonal)", "c(Tetragonal)", "C（tetragonal）", "C - tetragonal", "tetragonal (C)")
        ),
    ],
)
def test_a_row_reads_as_its_authors_mean_and_reads_back(row, expected):
    (found,) = read(row)
    assert {field: found.get(field) for field in expected} == expected
    assert [item_as_row(item) for item in read_items([found])] == [found]


def test_a_letter_with_another_options_text_is_refused():
    with pytest.raises(InputError, match="does not name options"):
        read({"question": ASKS, **ABC, "answer": "C (cubic)"})


def test_a_models_own_final_answer_is_never_the_key():
    with pytest.raises(InputError, match="there is no answer"):
        list(read_replies([{"question": ASKS, "model": "m", "reply": "8", "final_answer": "8"}]))


@pytest.mark.parametrize(
    ("keys", "expected"), [("024 400", "24 400"), ("010 101", "010 101"), ("024 02139", "024 02139")]
)
def test_only_a_file_of_small_numbers_loses_its_padding(keys, expected):
    found = read(*({"problem": ASKS, "answer": key} for key in keys.split()))
    assert [row["reference"] for row in found] == expected.split()


def test_themes_that_differ_in_case_width_or_outer_spaces_are_one(save):
    rows = [{"question": t, "answer": "a", "theme": t} for t in ("Ores", "ores ", "ＯＲＥＳ", "Ore")]
    assert [row["theme"] for row in read(save("a.jsonl", rows[:1]), *rows[1:])] == ["Ores"] * 3 + ["Ore"]
    replies = read_replies([row | {"model": "m", "reply": "a"} for row in rows])
    assert [item.theme for item, _ in replies] == ["Ores"] * 3 + ["Ore"]


def test_a_check_flags_placeholders_and_tells_brackets_apart():
    keys = ["TBD", "t.b.d.", "[TODO: ask Li]", "待定", "N/A", "Tb", "none"]
    rows = [{"question": f"What is {n}?", "answer": key} for n, key in enumerate(keys)]
    rows += [
        {"question": question, "answer": key}
        for question, key in (
            *(("not ( False or True ) is", "False"), ("not ( False ) or True is", "True")),
            *(("(1+2)*3 = ?", "9"), ("1+(2*3) = ?", "7")),
        )
    ]
    found = [(problem.kind, problem.severity) for problem in assay.check_items(rows).problems]
    assert found == [("placeholder_key", "error")] * 4 + [("placeholder_key", "warning")]


def test_a_gzipped_file_reads_as_the_plain_one_and_only_once_in_a_folder(save, monkeypatch):
    text = "question,answer\n镧?,La\n".encode()
    plain, packed = save("set/ores_test.csv", text), save("set/ores_test.csv.gz", gzip.compress(text))
    assert read(packed) == read(plain) == read("set")
    for damaged in (text, gzip.compress(text)[:-9]):
        with pytest.raises(InputError, match=r"b\.csv\.gz: this is not a whole gzip file"):
            read(save("b.csv.gz", damaged))
    monkeypatch.setattr("assay.readers.gzipped.GZIP_ALLOWANCE", 1000)
    with pytest.raises(InputError, match="expands to over 100 times"):
        read(save("c.csv.gz", gzip.compress(text + b"\n" * 100_000)))


def bfcl(save, truth, *earlier):
    question = [[*earlier, {"role": "user", "content": "Convert it."}]]
    tools = [{"name": "f", "parameters": {"required": ["value"]}}]
    save("bfcl/possible_answer/a.json", [{"id": "other", "ground_truth": []}, {"id": "s0", "ground_truth": truth}])
    return save("bfcl/a.json", [{"id": "s0", "question": question, "function": tools}])


ONE = [{"f": {"value": [5, ""], "unit": ["km", "mi", ""], "to": [{"x": [1, 2]}, ""]}}]
TWO = [{"f": {"value": [1, 2]}}, {"f": {"value": [1, 3]}}]


@pytest.mark.parametrize(
    ("truth", "calls", "outcome"),
    [
        (ONE, [{"value": 5}], "correct"),
        (ONE, [{"value": 5.0, "unit": "mi", "to": {"x": 2}}], "correct"),
        (ONE, [{"value": 5, "unit": "m"}], "incorrect"),
        (ONE, [{"value": 5, "to": {"x": 3}}], "incorrect"),
        (ONE, [{"unit": "km"}], "incorrect"),
        (TWO, [{"value": 1}, {"value": 2}], "correct"),
        (TWO, [{"value": 1}, {"value": 9}], "incorrect"),
    ],
)
def test_bfcl_is_joined_and_graded_by_its_accepted_values(save, truth, calls, outcome):
    (item,) = read_items([bfcl(save, truth)])
    assert list(read_items(["bfcl"])) == [item]
    assert (item.question, json.loads(item.tags["tools"])[0]["name"]) == ("Convert it.", "f")
    reply = json.dumps([{"name": "f", "arguments": arguments} for arguments in calls])
    assert by_call(read_case(item, Reply(text=reply))).outcome == outcome


def test_a_bfcl_row_keeps_its_system_message_and_a_broken_answer_is_refused(save):
    (item,) = read_items([bfcl(save, ONE, {"role": "system", "content": "Use miles."})])
    assert item.system == "Use miles."
    with pytest.raises(InputError, match=r'a\.json, line 1.*"ground_truth" is not a list'):
        read(bfcl(save, ["f(5)"]))
