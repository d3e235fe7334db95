import json
import random

import pytest

from assay.errors import InputError
from assay.kinds.rubric import criteria_of
from assay.readers import read_items, read_replies
from assay.readers.hints import Hints
from assay.readers.writing import item_as_row


def read(hints=None, **columns):
    (item,) = read_items([{"question": "Why?", **columns}], hints or Hints())
    (again,) = read_items([item_as_row(item)])
    assert (again.type, again.data, again.marking_notes) == (item.type, item.data, item.marking_notes)
    return item


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("2: {0}\n1: {1}", (2, 1)),
        ("1: {0}\r\n\r\n2: {1}\r\n", (1, 2)),
        ("２：{0}\n－１：{1}", (2, -1)),
        ("+0.5: {0}\n−1,5: {1}", (0.5, -1.5)),
        ("- 2: {0}\n- -1: {1}", (2, -1)),
        ("2 - {0}\n1 - {1}", (2, 1)),
        ("+2 {0}\n-1 {1}", (2, -1)),
        ("2: {0}; 1: {1}", (2, 1)),
        ("{0}\n{1}", (1, 1)),
        ("2\t{0}\n1\t{1}", (2, 1)),
        ("{0} +2\n{1} -1", (2, -1)),
        ("{0}即可得2分\n{1}得1分", (2, 1)),
        ("1. {0}\n2. {1}\nOtherwise 0 marks.", (1, 1)),
        ("1. {0}\n2. {1}", (1, 1)),
        ("(1) {0}\n(2) {1}", (1, 1)),
        ("1) {0} 2) {1}", (1, 1)),
        ("1、{0}；2、{1}。", (1, 1)),
        ("a) {0}\nb) {1}", (1, 1)),
        ("The answer should:\n• {0}\n• {1}", (1, 1)),
        ("1: {0} (3 marks)\n2: {1} (1 mark)", (3, 1)),
        ("1. {0} (2 pts).\n2. {1} (-1 pt).", (2, -1)),
        ("{0} [2]\n{1} [1]\nTotal: 3 marks", (2, 1)),
        ("[2] {0}\n[1] {1}", (2, 1)),
        ("{0} (2), {1} (1)", (2, 1)),
        ("{0} (2 marks), {1} (1 mark)", (2, 1)),
        ("{0} - 2 points\n{1}: 1 point", (2, 1)),
        ("2 marks: {0}\n1 mark: {1}", (2, 1)),
        ("Award 2 marks for {0} and one mark for {1}.", (2, 1)),
        ("- 2 marks for {0}\n- Deduct 1 mark if {1}.", (2, -1)),
        ("①{0}（2分）②{1}（扣1分）", (2, -1)),
        ("（1）{0}（2分）；（2）{1}（3分）。", (2, 3)),
        ("{0}（2分）{1}（3分）", (2, 3)),
        ("（2分）{0}\n（3分）{1}", (2, 3)),
        ("{0}得2分，{1}得1分。", (2, 1)),
        ("共5分：\n{0}2分\n{1}3分", (2, 3)),
        ("{0}，给两分；{1}，给一分", (2, 1)),
        ('[{{"criterion": "{0}", "points": 2.0}}, {{"criterion": "{1}"}}]', (2, 1)),
        ("{{'{0}': 2, '{1}': -1}}", (2, -1)),
    ],
)
@pytest.mark.parametrize("words", [("names the phase", "gives a cause"), ("写出相的名称", "说明原因")])
def test_a_list_reads_the_same_however_it_is_typed(text, points, words):
    for columns in ({}, {"answer": "Bastnäsite"}):
        item = read(评分标准=text.format(*words), **columns)
        assert criteria_of(item) == list(zip(words, points, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        "2:1 is the stated ratio",
        "cites equation (2)",
        "labels 3 points",
        "2 points on the curve are named",
        "1.5 mol is used",
        "加热5分钟",
        "Should name the phase. It must also say why; a sketch helps.",
        "E. coli is named",
        "-40 is where the scales meet, and it says so",
    ],
)
def test_numbers_that_are_no_points_stay_in_the_criterion(text):
    assert criteria_of(read(Rubric=text)) == [(text, 1)]
    assert criteria_of(read(Rubric=f"3: {text}\n1: is brief"))[0] == (text.rstrip("."), 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1: a\n2: b\n3: c", "may be points or may number"),
        ("2 names it\n1 says why", "may be its points"),
        ("2 marks for the name, 1 mark if only the symbol is given", "levels"),
        ("2: a\nb", '"b" has no points'),
        ("names it: 2\nsays why: 1", "may be its points"),
        ("2: right\n1: half right\n0: wrong", "levels"),
        ("3-4 marks: good\n1-2 marks: weak", "a level"),
        ("Any two of:\n- a\n- b\n- c", "a cap"),
        ("任答两点即可\n①甲\n②乙\n③丙", "a cap"),
        ("2: a\n2: b\nTotal: 3", "add up to 4"),
        ("The unit carries 2 marks of the whole", "not plain"),
        ("-1: a\n-2: b", "no criterion of the rubric earns"),
        ('[{"criterion": "a", "points": "many"}]', "is no criterion"),
        ('[{"criterion": "a", "points": "nan"}]', "not a list"),
        ('[{"criterion": "a"', "not valid JSON"),
        ("\n".join(f"- c{n}" for n in range(101)), "over 100"),
    ],
)
def test_a_scheme_with_two_readings_is_refused(text, cause):
    with pytest.raises(InputError, match=f"row 1: .*{cause}"):
        read(Rubric=text)


@pytest.mark.parametrize("column", ["Rubric", "Marking notes", "评分标准"])
@pytest.mark.parametrize(
    "text",
    [
        "Also accept Ce.",
        "Must give the unit.\nMust be exact.",
        "The unit carries 2 marks of the whole",
        "- Deduct 1 mark for a slip\n- Deduct 1 mark for no unit",
        "- Accept Ce\n- Do not accept ceria",
        "1 mark for the right answer",
        "答对得2分，答错得0分",
        "写 Ce 也可",
    ],
)
def test_prose_beside_a_reference_is_notes(column, text):
    item = read(answer="Cerium", **{column: text})
    assert (item.type, item.marking_notes, dict(item.tags)) == ("short_answer", text, {})


def test_guidance_and_a_reference_stay_with_a_rubric():
    item = read(type="essay", answer="Ce", rubric="2: a\n1: b\nIgnore spelling.", **{"Marking notes": "Be strict."})
    assert (len(criteria_of(item)), item.references, item.marking_notes) == (2, ["Ce"], "Ignore spelling.\nBe strict.")


def test_a_choice_or_the_user_keeps_a_list_as_notes():
    assert read(A="x", B="y", answer="A", rubric="2: a\n1: b").type == "choice"
    item = read(Hints({"rubric": "marking_notes"}), answer="Ce", rubric="2: right\n1: half\n0: wrong")
    assert (item.type, item.marking_notes) == ("short_answer", "2: right\n1: half\n0: wrong")


def test_healthbench_reads_with_no_flags():
    said = [("user", "I feel dizzy."), ("assistant", "Since when?"), ("user", "Today.")]
    row = {
        "example_tags": ["theme:context_seeking", "physician_agreed_category:not enough context"],
        "ideal_completions_data": {"ideal_completion": "Please sit down, and tell me more about it."},
        "prompt": [{"role": role, "content": text} for role, text in said],
        "prompt_id": "1f54",
        "rubrics": [
            {"criterion": "Asks:\n- age", "points": 7, "tags": ["axis:x"]},
            {"criterion": "Guesses", "points": -5},
        ],
        "canary": "healthbench:26b5",
    }
    (item,) = read_items([row])
    assert (item.id, item.theme, item.question, len(item.messages)) == ("1f54", "context_seeking", "Today.", 2)
    assert criteria_of(item) == [("Asks:\n- age", 7), ("Guesses", -5)]


def test_replies_to_one_item_must_agree_on_its_rubric():
    rows = [{"id": "1", "question": "Why?", "model": model, "reply": "So.", "Rubric": "2: a\n1: b"} for model in "mn"]
    assert len(list(read_replies(rows))) == 2
    rows[1]["Rubric"] = "3: a\n1: b"
    with pytest.raises(InputError, match="differs in its rubric"):
        list(read_replies(rows))


def test_any_text_gives_criteria_or_a_message():
    pieces = [*"12０-+:：.()（）[]；;,\n\n 分①•", "marks", " for ", "得", "扣", "names it", "any ", "0", "一"]
    rng, accepted = random.Random(0), 0
    for _ in range(600):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 12))) + "x"
        try:
            item = read(rubric=text)
        except InputError:
            continue
        accepted += 1
        assert any(entry["points"] > 0 for entry in json.loads(item.data["rubric"]))
    assert accepted > 300
