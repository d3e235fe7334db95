import pytest

from assay.domain.scores import points_of
from assay.errors import InputError
from assay.readers import read_items, read_replies
from assay.readers.hints import Hints
from assay.readers.writing import item_as_row

ROW = {"question": "Name the gas.", "answer": "argon"}


@pytest.mark.parametrize("column", ["points", "Marks", "分值", "Max marks"])
@pytest.mark.parametrize(
    ("typed", "points"),
    [(5, 5), ("５分", 5), ("2 Marks", 2), ("(3 pts)", 3), ("", 1), (None, 1), ("0.5", 0.5), ("1,5", 1.5), (".5", 0.5)],
)
def test_points_are_read_as_typed_and_written_back(column, typed, points):
    [item] = read_items([ROW | {column: typed}])
    assert (points_of(item), dict(item.tags)) == (points, {})
    assert [points_of(again) for again in read_items([item_as_row(item)])] == [points]


@pytest.mark.parametrize("typed", [0, "-1", "five", "3/5", "2+3", "1,000", "inf", "1e99", True, [1, 2]])
def test_what_is_no_weight_is_refused(typed):
    with pytest.raises(InputError, match=r"the points are .* --column NAME=tag"):
        list(read_items([ROW | {"Marks": typed}]))


def replies(*columns, **hints):
    rows = [ROW | {"id": "q", "model": f"m{n}", "reply": "argon"} | own for n, own in enumerate(columns)]
    return [points_of(item) for item, _ in read_replies(rows, Hints(**hints)) if item]


def test_what_a_reply_got_is_no_weight():
    assert replies({"score": 3}) == replies({"marks": {"process": None, "final": 5}}) == [1]
    assert replies({"points": 4, "marks": 0}, {"points": 4, "marks": 3}) == [4]
    with pytest.raises(InputError, match=r'differs in its points .* "Marks=tag"'):
        replies({"Marks": 2}, {"Marks": 3})
    assert replies({"Marks": 2}, {"Marks": 3}, columns={"Marks": "tag"}) == [1]
    assert replies({"Marks": 2}, {"Marks": "2"}) == [2]


@pytest.mark.parametrize("column", ["Marks", "分数"])
def test_one_models_marks_are_not_guessed_at(column):
    for others in ([], [{column: 2, "model": "m0", "repeat": 1}], [{}]):
        with pytest.raises(InputError, match=f'or what the reply got.*"{column}=points"'):
            replies({column: 2}, *others)
    assert replies({column: 2}, columns={column: "points"}) == replies({"Max marks": 2}) == [2]
    assert replies({column: 2}, columns={column: "tag"}) == [1]


def test_marks_in_a_file_of_items_are_points_whatever_the_replies_got(tmp_path):
    (items := tmp_path / "items.csv").write_text("id,question,answer,Marks\nq,Which gas?,argon,4\n")
    (got := tmp_path / "m.csv").write_text("id,reply,Marks\nq,argon,3\n")
    assert [item.points for item, _ in read_replies([items, got])] == [4]
