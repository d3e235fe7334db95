"""A model is never asked less than the item holds."""

import json

import pytest
from typer.testing import CliRunner

import assay
from assay.errors import InputError
from assay.readers import Hints, read_items, read_replies
from tests.support.cli import app

STORY = "A shelf holds 12 red books and 5 green books."
CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


def rows(count=3, **columns):
    return [{"question": f"How many in row {n}?", "answer": "17", **columns} for n in range(count)]


def asked(given, **hints):
    return list(read_items(given, Hints(**hints), to_ask=True))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("story", STORY),
        ("input", STORY),
        ("Patient Note", STORY),
        ("source_text", STORY),
        ("setup", "a shelf holds 12 red books"),
        ("背景", "书架上有12本红书。"),
        ("facts", ["Ann is tall.", "Bo is short."]),
        ("grid", [[1, 2], [3, 4]]),
        ("snippet", "x = 1\nprint(x + y)"),
        ("dialog", CHAT),
        ("dialog", json.dumps(CHAT)),
        ("figure", "figs/a 1.PNG"),
        ("scan", {"path": "https://example.org/a.jpg?size=2"}),
    ],
)
def test_an_unknown_column_of_content_is_refused_and_either_way_out_works(column, value):
    given = rows(**{column: value})
    with pytest.raises(InputError, match=f"{column}=passage.*{column}=tag.*--unknown-columns"):
        asked(given)
    for settled in ({"columns": {column: "passage"}}, {"unknown_columns": "passage"}):
        item = asked(given, **settled)[0]
        assert item.question.endswith("\n\nHow many in row 0?")
        assert not item.tags
    for settled in ({"columns": {column: "tag"}}, {"unknown_columns": "tag"}):
        item = asked(given, **settled)[0]
        assert (item.question, list(item.tags)) == ("How many in row 0?", [column])


@pytest.mark.parametrize(
    "columns",
    [
        *({name: STORY} for name in ("Notes", "reviewerComments", "cot_content", "Source URL", "备注", "citation")),
        {"Pre-Revision Question": STORY, "Post hoc agreement_EV_1": STORY, "Canary String": STORY},
        {"explanation": STORY, "rationale": STORY},
        {"ctx_a": "how many in row"},
        {"paper": "JEE Advanced 2016 Paper 1 Section 2", "wiki": "https://example.org/a?b=c.", "by": "Dr. Li"},
        {"image": "", "system": "N/A", "turns": 1, "points": 2, "test": "Midterm"},
    ],
)
def test_what_is_only_about_the_item_stays_a_tag(columns):
    assert asked(rows(**columns))[0].question == "How many in row 0?"


def test_a_passage_for_some_questions_is_ambiguous_but_a_stray_remark_is_not():
    with pytest.raises(InputError, match="case"):
        asked(rows(20) + rows(3, case=STORY))
    notices = []
    assert len(asked(rows(20) + rows(2, misc=STORY), on_notice=notices.append)) == 22
    assert "sentences in 2 of 22 rows" in notices[0]
    assert len(asked(rows(20, misc="ok") + rows(5, misc=STORY))) == 25


@pytest.mark.parametrize("column", ["tools", "Tools", "functions"])
def test_a_calls_tools_are_seen_under_any_of_their_names(column):
    row = {"type": "tool_call", "question": "Time?", "answer": {"name": "now"}, column: "now(): it tells the time."}
    assert asked([row])[0].tags == {"tools": row[column]}


def test_several_passages_are_all_shown_under_their_names():
    given = rows(context="It rains.", claim="The street is wet.", notes=STORY)
    expected = "context: It rains.\n\nclaim: The street is wet.\n\nHow many in row 0?"
    assert asked(given, unknown_columns="passage")[0].question == expected
    assert asked(given, columns={"claim": "passage"})[0].question == expected


def test_a_picture_mark_is_refused():
    with pytest.raises(InputError, match="<img_12> stands for a picture"):
        asked([{"question": "Find x in <img_12>.", "answer": "2"}])


def test_a_picture_in_a_parquet_column_is_not_dropped(tmp_path):
    import pyarrow as pa
    import pyarrow.parquet as pq

    for name in ("image", "sketch"):
        pq.write_table(pa.Table.from_pylist(rows(**{name: b"\x89PNG\0"})), tmp_path / "a.parquet")
        with pytest.raises(InputError, match=f"not a PNG|{name}=image"):
            asked([tmp_path / "a.parquet"])


@pytest.mark.parametrize("keys", [[1, 2, 5, 9, 10], [1000, 1001, 1019, 102, 1021], ["q1", "q2", "q3", "q4", "q5"]])
def test_a_key_column_that_counts_up_is_not_taken_for_answers(keys):
    given = [{"key": key, "prompt": "Write a poem."} for key in keys]
    with pytest.raises(InputError, match="key=id or --column key=reference"):
        asked(given)
    assert len(asked(given, columns={"key": "reference"})) == len(asked(given[::-1])) == 5


def test_a_judge_gets_the_passage_and_other_columns_only_a_notice():
    given = rows(body=STORY, aside="It was a sunny day.", system="Be brief.", model="m", reply="17")
    notices = []
    (item, _), *_ = read_replies(given, Hints(on_notice=notices.append))
    assert item.question.startswith(STORY)
    assert 'the judge would not see "aside"' in notices[0]
    (item, _), *_ = read_replies(given, Hints(unknown_columns="passage"))
    assert "sunny" in item.question


def test_a_check_lists_the_columns_and_still_counts_the_items(save):
    name = save("a.csv", f"story,question,A,B,answer,notes\n{STORY},How many?,17,7,A,easy\n")
    found = assay.check_items(name)
    assert (found.items, [problem.kind for problem in found.problems]) == (1, ["unknown_column"])
    result = CliRunner().invoke(app, ["items", "check", name, "--unknown-columns", "passage", "--json"])
    expected = {"seen": ["story", "question", "A", "B"], "unseen": ["answer", "notes"]}
    assert (result.exit_code, json.loads(result.stdout)["columns"]) == (0, {name: expected})
