import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.domain.items import reference_text
from assay.errors import InputError
from assay.readers import item_as_row, read_items

OPTIONS = {"A": "La", "B": "Ce", "C": "Pr", "D": "Nd"}


def item_of(**row):
    (item,) = read_items([{"question": "q", **row}])
    return item


@pytest.mark.parametrize(
    ("row", "kind", "reference"),
    [
        ({"options": OPTIONS, "answer": "d, a"}, "choice", "AD"),
        ({"options": OPTIONS, "answer": "A and C"}, "choice", "AC"),
        ({"options": OPTIONS, "reference": ["A", "cb"]}, "choice", "A | BC"),
        ({"options": ["C", "N", "B"], "answer": "B"}, "choice", "B"),
        ({"answer": False}, "true_false", "false"),
        ({"answer": "TRUE"}, "true_false", "true"),
        ({"question": "铕发红光（ ）", "answer": "√"}, "true_false", "true"),
        ({"question": "铕发红光。_____", "answer": "对"}, "true_false", "true"),
        ({"question": "____二甲苯最对称", "answer": "对"}, "fill_blank", "对"),
        ({"type": "判断题", "answer": "F"}, "true_false", "false"),
        ({"type": "True/False", "A": "对", "B": "错", "answer": "B"}, "true_false", "false"),
        ({"answer": "F"}, "short_answer", "F"),
        ({"answer": 0}, "short_answer", "0"),
        ({"question": "What does f() return?", "answer": "a || b"}, "short_answer", "a || b"),
        ({"blanks": [["镧", "La"], 58]}, "fill_blank", "镧 | La ; 58"),
    ],
)
def test_the_type_is_inferred_and_the_reference_normalised(row, kind, reference):
    item = item_of(**row)
    assert (item.type, reference_text(item)) == (kind, reference)


@pytest.mark.parametrize(
    ("cell", "field", "value"),
    [
        *((cell, "reference", cell) for cell in ("|x|", "a; b", "||x|| + ||y||", "AB||CD", "[1, 2]", "1/2")),
        ("镧 || La", "reference", ["镧", "La"]),
        ("镧 || La;;|x|", "blanks", [["镧", "La"], "|x|"]),
        ("镧；；铈", "blanks", ["镧", "铈"]),
        ('["a || b", "for(;;)"]', "reference", ["a || b", "for(;;)"]),
    ],
)
def test_a_cell_is_split_only_at_doubled_marks(save, cell, field, value):
    (item,) = read_items([save("a.tsv", f"question\tanswer\nq\t{cell}\n")])
    assert item_as_row(item)[field] == value


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (
            {"options": OPTIONS, "answer": "E"},
            'is "E" but the options are A to D. Add option E or correct the',
        ),
        ({"options": OPTIONS, "answer": 1}, "--key-form from-0 or --key-form from-1"),
        ({"options": OPTIONS | {"E": "Pm"}, "answer": "Ce"}, "CE as letters and B as an option's text"),
        ({"options": OPTIONS, "answer": "A/C"}, "does not name options"),
        ({"options": {"A": "La"}, "answer": "A"}, "only one option"),
        ({"options": OPTIONS, "type": "fill_blank", "answer": "A"}, "the row has options"),
        ({"question": "Lighter? A. La B. Lu D. Y", "answer": "A"}, "inside the question"),
        ({"type": "choice", "answer": "A"}, "no options"),
        ({"type": "true_false", "answer": "maybe"}, "Write true or false"),
        ({"type": "riddle", "answer": "a"}, 'the type "riddle" is unknown'),
        ({"answer": "a", "blanks": ["a", "b"]}, "both an answer"),
        ({"blanks": ["a", ""]}, "is empty"),
        ({"answer": {"name": "f"}}, "tool_call"),
        ({"answer": float("nan")}, "no answer"),
        ({"answer": "a\0"}, "NUL"),
        ({"answer": "a", "id": "x" * 201}, "over 200 characters"),
        ({"answer": "a", "theme": "\x1b[31mred"}, r'"\\x1b\[31mred" holds a line break or control'),
    ],
)
def test_an_ambiguous_or_impossible_row_is_refused(row, message):
    with pytest.raises(InputError, match=f"^row 1: .*{message}"):
        item_of(**row)


def test_listed_options_lose_their_letters_only_when_all_have_them():
    assert [o.text for o in item_of(options=["(A)La", "B. Ce"], answer="A").options] == ["La", "Ce"]
    assert [o.text for o in item_of(options=["A. niger", "E. coli"], answer="A").options] == [
        "A. niger",
        "E. coli",
    ]


def test_other_columns_are_tags_but_a_label_or_reply_never_is():
    item = item_of(answer="a", theme="t", topic="u", urls=["x"], Label="correct", model="m", reply="r")
    assert (item.theme, dict(item.tags)) == ("t", {"topic": "u", "urls": '["x"]'})


TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc"]), max_size=6).map("x{}".format) | st.sampled_from(
    ["AB", "true", "a || b", "a;;b", '["a"]', "(A)x", " 1.50\n"]
)
ALTERNATIVES = st.lists(TEXT, min_size=1, max_size=3)
CONTENT = st.one_of(
    st.fixed_dictionaries({"options": st.lists(TEXT, min_size=2, max_size=5), "answer": st.sampled_from(["b", "B,A"])}),
    st.fixed_dictionaries({"answer": ALTERNATIVES | st.booleans()}),
    st.fixed_dictionaries({"blanks": st.lists(ALTERNATIVES, min_size=1, max_size=3)}),
    st.fixed_dictionaries({"type": st.just("tool_call"), "answer": st.fixed_dictionaries({"name": TEXT})}),
)
TAGS = st.dictionaries(st.sampled_from(["note", "A", "B", "answer", "解析", "model", "reply", "tags", "序号"]), TEXT)


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(TEXT, CONTENT, TAGS)
def test_an_item_written_as_a_row_reads_back_the_same(save, question, content, tags):
    (item,) = read_items([save("a.jsonl", [{"question": question, "tags": tags, **content}])])
    assert (item.question, dict(item.tags)) == (question, tags)
    assert list(read_items([save("a.jsonl", json.dumps(item_as_row(item), ensure_ascii=False))])) == [item]
