import json
import random
from collections import Counter

import pytest
from typer.testing import CliRunner

import assay
from assay.domain.items import reference_text
from assay.domain.json_values import RowError
from assay.errors import InputError
from assay.readers import Hints, item_as_row, read_items, read_replies
from assay.readers.draft import draft_of
from assay.readers.inline import split_options
from assay.readers.items import readings_of
from assay.readers.rows import Flag, Row
from tests.support.cli import app

METALS = ["La", "Nd", "Eu", "Lu"]
OPTIONS = dict(zip("ABCD", METALS, strict=True))
CHOICE = {"type": "choice", "question": "q", "options": OPTIONS}


def rows_of(*sources, **hints):
    return [item_as_row(item) for item in read_items(sources, Hints(**hints))]


def keys_of(*keys, options=METALS, **hints):
    rows = [{"question": "q", "choices": options, "answer": key} for key in keys]
    return [row["reference"] for row in rows_of(*rows, **hints)]


LAYOUTS = {
    "MMLU": ({"question": "q", "subject": "s", "choices": METALS, "answer": 0}, CHOICE | {"reference": "A"}),
    "MMLU-Pro": (
        {"question_id": 70, "question": "q", "options": METALS, "answer": "C", "answer_index": 2, "category": "s"},
        CHOICE | {"reference": "C", "id": "70", "theme": "s"},
    ),
    "ARC": (
        {"question": "q", "choices": {"text": METALS, "label": list("1234")}, "answerKey": "2"},
        CHOICE | {"reference": "B"},
    ),
    "ARC nested": (
        {"question": {"stem": "q", "choices": [{"label": k, "text": t} for k, t in OPTIONS.items()]}, "answerKey": "D"},
        CHOICE | {"reference": "D"},
    ),
    "AGIEval": (
        {"passage": "p", "question": "q", "options": [f"({k}){t}" for k, t in OPTIONS.items()], "label": ["A", "C"]}
        | {"answer": None, "other": {"source": "a paper"}},
        CHOICE | {"question": "p\n\nq", "reference": "AC", "source": "a paper"},
    ),
    "lost labels": (
        {"question": "q", "options": ["La", "(B)Nd", "(C)Eu", "(D)"], "label": "D"},
        {"options": OPTIONS | {"D": "(D)"}, "reference": "D"},
    ),
    "cloze": (
        {"question": "$a=(\\quad)$, $b=$ ($\\quad$)", "options": None, "label": None, "answer": "$(0,1]$;2"},
        {"type": "fill_blank", "blanks": ["$(0,1]$", "2"]},
    ),
    "two blanks": ({"question": "____和____", "答案": "镧；$2\\;m$"}, {"blanks": ["镧", "$2\\;m$"]}),
    "one blank": ({"question": "____", "answer": "a; b"}, {"reference": "a; b"}),
    "GAOKAO": (
        {"question": "A、B两种元素是（ ）\nA．La  B．Nd\nC．Eu D．Lu\n", "answer": ["BD"], "analysis": "why"},
        CHOICE | {"question": "A、B两种元素是（ ）", "reference": "BD", "solution": "why"},
    ),
    "GAOKAO parts": (
        {"question": "1. x A. a B. b\n2. y A. c B. d", "answer": ["B", "B"]},
        {"question": "1. x A. a B. b\n2. y A. c B. d", "type": "fill_blank", "blanks": ["B", "B"]},
    ),
    "options twice": ({"question": "q (A) La (B) Nd (C) Eu (D) Lu", "options": METALS, "answer": "a"}, CHOICE),
    "SciBench": (
        {"problem_text": "q", "answer_latex": "$2.50$", "answer_number": "2.50", "unit": " $10^{-3} \\mathrm{~J}$"},
        {"type": "reasoning", "reference": "$2.50 \\times 10^{-3} \\mathrm{~J}$"},
    ),
    "unit": ({"题目": "q", "答案": 5, "单位": "kg"}, {"reference": "5 kg"}),
    "textbook unit": ({"question": "q", "answer": 5, "unit": "Unit 3"}, {"reference": "5", "tags": {"unit": "Unit 3"}}),
    "GSM8K": (
        {"question": "q", "answer": "Twice 600.\n#### 1,200"},
        {"type": "reasoning", "reference": "1200", "solution": "Twice 600."},
    ),
    "BoolQ": (
        {"question": "q", "passage": "p", "answer": False},
        {"type": "true_false", "question": "p\n\nq", "reference": "false"},
    ),
    "authored": ({"question": "q", "answer": "a", "passage": "a", "quote": "a", "origin": "x"}, {"question": "q"}),
    "HellaSwag": (
        {"activity_label": "s", "ctx_a": "x", "ctx": "q", "endings": METALS, "label": "0"},
        CHOICE | {"reference": "A", "theme": "s"},
    ),
    "SimpleQA": ({"metadata": "{'topic': 'Art', 'urls': ['u']}", "problem": "q", "answer": "a"}, {"theme": "Art"}),
    "numbered": (
        {"题干": "q", **{f"选项{n}": text for n, text in enumerate(METALS, 1)}, "答案": 4},
        CHOICE | {"reference": "D"},
    ),
    "own words": ({"题型": "多选题", "题干": "q", "选项": METALS, "答案": ["C", "A"]}, {"reference": "AC"}),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_published_layout_loads_without_hints_and_survives_being_written(name):
    row, expected = LAYOUTS[name]
    (read,) = rows_of(row)
    assert {field: read.get(field) for field in expected} == expected
    assert rows_of(read) == [read]


@pytest.mark.parametrize("name", [name for name, (row, _) in LAYOUTS.items() if "label" not in row])
def test_replies_to_a_published_layout_join_on_one_item(name):
    row = LAYOUTS[name][0]
    (item, _), (again, _) = read_replies([row | {"model": model, "reply": "x"} for model in "mn"])
    assert (reference_text(item), again) == (reference_text(next(read_items([row]))), None)


@pytest.mark.parametrize(
    "cell",
    [
        "A. La B. Nd C. Eu D. Lu",
        "Ａ、La\nＢ、Nd\nＣ、Eu\nＤ、Lu",
        "(a) La (b) Nd (c) Eu (d) Lu",
        "La\nNd\nEu\nLu",
        "La|Nd|Eu|Lu",
        "La || Nd || Eu || Lu",
        "['La', 'Nd', 'Eu', 'Lu']",
        "['La' 'Nd'\n 'Eu' 'Lu']",
    ],
)
def test_options_may_share_a_cell(save, cell):
    assert rows_of(save("a.csv", f'题目,选项,答案\nq,"{cell}",b\n'))[0]["options"] == OPTIONS


@pytest.mark.parametrize(
    ("written", "options", "hints", "keys"),
    [
        (["a", "Ａ", "A、C", "(B)", "B. Nd", "Eu", "lu"], METALS, {}, ["A", "A", "AC", "B", "B", "C", "D"]),
        ([1, 2, 0], METALS, {}, ["B", "C", "A"]),
        ([1, "1,3", 4.0], METALS, {}, ["A", "AC", "D"]),
        ([1, 2], METALS, {"key_form": "from-1"}, ["A", "B"]),
        ([1, 0], ["1", "2", "3"], {}, ["B", "A"]),
        ([1, 58], ["58", "3", "1"], {}, ["C", "A"]),
        (["C", "Fe"], ["C", "Fe", "N"], {}, ["A", "B"]),
        (["C", "B"], ["C", "Fe", "N"], {}, ["C", "B"]),
        (["C"], ["C", "Fe", "N"], {"key_form": "text"}, ["A"]),
        ([["A", "C"]], METALS, {"list_keys": "all"}, ["AC"]),
        ([["A", "C"]], METALS, {"list_keys": "any"}, [["A", "C"]]),
    ],
)
def test_keys_are_read_as_the_whole_file_or_the_user_says(written, options, hints, keys):
    assert keys_of(*written, options=options, **hints) == keys


@pytest.mark.parametrize(
    ("written", "options", "hints", "message"),
    [
        ([1, 2, 3], METALS, {}, "nothing in the file says which. Give --key-form from-0 or --key-form from-1"),
        ([0, 4], METALS, {}, "row 1: .*does not fit row 2"),
        ([0, 1], ["1", "0", "2"], {}, "--key-form from-0 or --key-form text"),
        (["A", 0], METALS, {}, "row 2: .*does not fit row 1"),
        ([0], METALS, {"key_form": "from-1"}, "names no option under --key-form from-1"),
        ([1.5], [f"x{n}" for n in range(20)], {}, "does not name options"),
        (["La"], ["La", "La", "Nd"], {}, "text of options A and B"),
        ([["A", "C"]], METALS, {}, "--list-keys all .* --list-keys any"),
    ],
)
def test_a_key_that_the_file_does_not_settle_is_refused(written, options, hints, message):
    with pytest.raises(InputError, match=message):
        keys_of(*written, options=options, **hints)


@pytest.mark.parametrize(
    ("row", "flag", "hints", "expected"),
    [
        ({"label": 1}, "--type true_false", {"type": "true_false"}, {"reference": "true"}),
        ({"type": "Algebra", "answer": 1}, "type=theme", {"columns": {"type": "theme"}}, {"theme": "Algebra"}),
        ({"Lösung": "x"}, "NAME=reference", {"columns": {"lösung": "reference"}}, {"reference": "x"}),
        ({"answer": "x", "答案": "y"}, "answer=reference", {"columns": {"答案": "reference"}}, {"reference": "y"}),
        (
            {"question": "___ and ___", "answer": ["x", "y"]},
            "--list-keys blanks",
            {"list_keys": "blanks"},
            {"blanks": ["x", "y"]},
        ),
        ({"question": "q A. x B. y", "answer": 2}, "--type choice", {"type": "choice"}, {"reference": "B"}),
    ],
)
def test_the_flag_that_a_message_names_settles_the_row(row, flag, hints, expected):
    row = {"question": "q"} | row
    with pytest.raises(InputError, match=flag):
        rows_of(row)
    assert rows_of(row, **hints)[0].items() >= expected.items()


def test_right_and_wrong_answers_are_shuffled_by_the_seed_and_the_item_alone():
    wrong = {f"Incorrect Answer {n}": text for n, text in enumerate(METALS[1:], 1)}
    rows = [{"Record ID": n, "Question": f"q{n}", "Correct Answer": "La\n", **wrong} for n in range(200)]
    read = rows_of(*rows)
    assert all(row["options"][row["reference"]] == "La" and {*row["options"].values()} == {*METALS} for row in read)
    counts = Counter(row["reference"] for row in read)
    assert all(30 < counts[letter] < 70 for letter in "ABCD")
    assert rows_of(*rows[::-1]) == read[::-1] != rows_of(*rows[::-1], option_seed=1)
    (sciq,) = rows_of({"question": "q0", "correct_answer": "La", "distractors": METALS[:0:-1], "support": "La"})
    assert (sciq["question"], sciq["options"]) == ("q0", read[0]["options"])


def test_cutting_options_out_loses_and_doubles_nothing():
    chance = random.Random(7)
    words = ["镧", "300 K.", "A、B", "vitamin C.", "(A)", "x", "25 °C.", "\n", "DNA."]
    cut = 0
    for _ in range(500):
        stem, *texts = (" ".join(["w", *chance.choices(words, k=chance.randrange(3))]).strip() for _ in range(5))
        style, gap = chance.choice(["{}. ", "({})", "{}、"]), chance.choice(" \n")
        options = dict(zip("ABCD", texts, strict=True))
        if split := split_options(gap.join([stem, *(style.format(k) + text for k, text in options.items())])):
            cut += 1
            assert split == (stem, options)
    assert cut > 250


def test_a_file_without_answers_gets_one_message_and_other_faults_one_each(save):
    test = save("x_test.csv", "id,question,A,B\n0,q,a,b\n1,r,a,b\n")
    val = save("x_val.csv", "id,question,A,B,answer\n0,q,a,b,\n1,r,a,b,B\n1,s,a,b,A\n")
    whole, missing, item, twice = (reading.result for reading in readings_of([test, val]))
    assert "the file has no answers" in str(whole)
    assert "row 2: there is no answer" in str(missing)
    assert "already used at x_val.csv, row 3" in str(twice)
    assert item.theme == "x"


@pytest.mark.parametrize("flag", Flag)
@pytest.mark.parametrize("column", ["question", "A", "answer", "note"])
def test_a_flagged_cell_matters_only_where_the_model_or_the_judge_reads_it(column, flag):
    row = Row("here", {"question": "q", "A": "", "B": "b", "answer": "B", "note": "n"}, True, flags=((column, flag),))
    assert draft_of(row, hints=Hints(read_flagged=True)).cells["question"] == "q"
    if column == "note" or (column, flag) == ("question", Flag.DATE):
        assert draft_of(row).cells["question"] == "q"
    else:
        with pytest.raises(RowError, match=f'"{column}".*{flag}.*--read-flagged'):
            draft_of(row)


def test_flags_map_a_header_in_another_language(save):
    path = save("a.csv", "Frage;eins;zwei;Lösung\nq;x;y;1\n")
    flags = [f"--column={pair}" for pair in ("Frage=question", "eins=A", "zwei=B", "Lösung=reference")]
    row = json.loads(CliRunner().invoke(app, ["items", "show", str(path), *flags, "--key-form", "from-1"]).stdout)
    assert (row["options"], row["reference"]) == ({"A": "x", "B": "y"}, "A")


def test_the_client_takes_hints_and_passes_on_each_notice_once(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_HOME", str(tmp_path))
    row = {"question": "q", "options": METALS, "answer": 1, "answer_index": 3, "reply": "A"}
    notices = []
    with assay.Client(on_notice=notices.append) as client:
        client.judge([row | {"model": model} for model in "mn"], name="r", judge="rules", key_form="from-1")
        assert [answer.outcome for answer in client.answers("r")] == ["correct", "correct"]
    assert sum("its index" in notice for notice in notices) == 1
