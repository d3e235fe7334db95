"""Headers in two languages, and rows that add up the points."""

import pytest

from assay import read_items
from assay.readers.hints import Hints

HEADER = "id,theme,question,A,B,answer,points\n"
ROWS = "7,ores,Which is a metal?,Iron,Neon,A,2\n8,gases,Which is a gas?,Iron,Neon,B,3\n"


@pytest.mark.parametrize(
    "header",
    [
        "题号 No.,章节 Topic,题目 Question,A,B,答案 Answer,分值 Marks",
        '"题号\nNo.","主题\nTheme","题目\nQuestion",A,B,"答案\nAnswer","分值\nMarks"',
        "No./序号,Subject/学科,Question/题干,Option A/选项A,Option B/选项B,Key/答案,Score/分值",
        '编号（ID）,主题（Theme）,"问题\nQuestion*",选项A (Option A),选项B (Option B),正确答案【Answer】,分数 Points',
    ],
)
def test_a_header_in_two_languages_reads_as_one_in_either(save, header):
    clean = list(read_items([save("exam.csv", HEADER + ROWS)]))
    assert list(read_items([save("exam.csv", f"{header}\n{ROWS}")])) == clean


@pytest.mark.parametrize("column", ["GPT答案", "学生 Answer", "答案 Source", "得分 Score", "章节 Chapter"])
def test_halves_that_do_not_name_one_field_make_a_tag(save, column):
    (item,) = read_items([save("exam.csv", f"{column},question,answer\n5,What is 2 + 2?,4\n")])
    assert (item.references, dict(item.tags)) == (["4"], {column: "5"})


@pytest.mark.parametrize("total", [",合计,,,,,5", "Total:,,,,,,5", "总分 Total," * 6 + "5"])
def test_a_row_that_adds_up_the_points_is_no_item(save, total):
    assert [item.id for item in read_items([save("exam.csv", f"{HEADER}{ROWS}{total}\n")])] == ["7", "8"]


def test_a_question_about_a_total_is_kept(save):
    items = read_items([save("exam.csv", "question,answer,points\n合计,Total,1\n满分,150,1\n")])
    assert [item.question for item in items] == ["合计", "满分"]


@pytest.mark.parametrize("field", ["answer", "答案", "Reference"])
def test_a_column_may_be_given_any_name_of_its_field(save, field):
    (item,) = read_items([save("exam.csv", "question,Antwort\nWhat is 2 + 2?,4\n")], Hints({"Antwort": field}))
    assert item.references == ["4"]
