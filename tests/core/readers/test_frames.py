"""A DataFrame or a Dataset gives the items that its rows would give from a file."""

import datasets
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from assay import InputError, read_items
from assay.readers import Hints, read_replies

SHEET = """id,question,options,answer,theme,year,added
1,Which is a metal?,"[""neon"", ""iron""]",1,elements,1990,2024-01-02
2,Which is a gas?,"[""neon"", ""iron""]",0,elements,,
,,,,,,
3,What is 6 times 7?,,42,,2001,2024-03-04
"""


def items(source, **hints):
    read = list(read_items(source, Hints(**hints)))
    for item in read:
        item.ClearField("key")
    return read


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "default.csv").write_text(SHEET)
    return path


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame,
        lambda frame: frame.dropna(subset="question"),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("category"),
        lambda frame: frame.set_index("id"),
        lambda frame: frame.set_index("id", drop=False),
        lambda frame: frame.set_index(["theme", "id"]),
        lambda frame: frame.set_axis([7, 7, 3, 1]),
    ],
)
def test_a_sheet_read_by_pandas_gives_the_sheets_items(sheet, change):
    expected = items([sheet])
    assert [(item.id, item.tags.get("year")) for item in expected] == [("1", "1990"), ("2", None), ("3", "2001")]
    assert items(change(pd.read_csv(sheet, parse_dates=["added"]))) == expected


def test_arrays_and_narrow_floats_read_as_in_parquet(tmp_path):
    frame = pd.DataFrame(
        {
            "question": ["Which is least?", "Which is most?", "What is a tenth?"],
            "options": [np.array([0.1, 2.5], "float32"), np.array([0.1, 2.5], "float32"), None],
            "answer": ["A", "B", "0.1"],
            "share": np.array([0.1, np.nan, 2], "float32"),
            "checked": [np.True_, pd.NA, np.False_],
        }
    )
    frame.to_parquet(path := tmp_path / "default.parquet")
    assert items(frame) == items(pd.read_parquet(path)) == items([path])
    assert [option.text for option in items(frame)[0].options] == ["0.1", "2.5"]


def test_numbered_columns_are_read_as_a_file_without_a_header_or_by_their_numbers(tmp_path):
    (path := tmp_path / "default.csv").write_text("Which is a metal?,neon,iron,B\nWhich is a gas?,neon,iron,A\n")
    assert items(pd.read_csv(path, header=None)) == items([path])
    [item] = items(pd.DataFrame([["Ce", "Cerium's symbol?"]]), columns={1: "question", 0: "reference"})
    assert item.question == "Cerium's symbol?"


def test_several_frames_and_dicts_keep_their_items_apart():
    row = {"question": "Cerium's symbol?", "answer": "Ce"}
    read = read_items([pd.DataFrame([row]), row, datasets.Dataset.from_list([row])])
    assert [item.key for item in read] == ["rows-2:1", "rows:1", "rows-3:1"]


def test_a_reply_keeps_its_indentation_and_a_missing_one_is_not_scored_as_empty():
    frame = pd.DataFrame({"id": 1.0, "question": "Q?", "answer": "x", "model": ["a", "b"], "reply": ["  x", pd.NA]})
    assert [(one.item_key, one.reply.text) for _, one in read_replies(frame.fillna(""))] == [("1", "  x"), ("1", "")]
    with pytest.raises(InputError, match="index 1: the reply is null"):
        list(read_replies(frame))


def test_a_dataset_gives_the_items_of_its_parquet_file(tmp_path):
    Image.new("RGB", (8, 8), "blue").save(blue := tmp_path / "blue.png")
    rows = {"question": ["Red?", "Unused?", "Red too?"], "answer": [1, 0, 0]}
    rows["image"] = [Image.new("RGB", (8, 8), "red"), None, {"bytes": blue.read_bytes(), "path": None}]
    kinds = {"question": datasets.Value("string"), "answer": datasets.ClassLabel(names=["no", "yes"])}
    features = datasets.Features(kinds | {"image": datasets.Image()})
    dataset = datasets.Dataset.from_dict(rows, features).select([2, 0])
    dataset.to_parquet(path := tmp_path / "default.parquet")
    expected = items([path])
    assert [(item.question, len(item.pictures)) for item in expected] == [("Red too?", 1), ("Red?", 1)]
    assert items(dataset) == items(dataset.with_format("numpy")) == items(dataset.to_iterable_dataset()) == expected
    rows["image"][2] = str(blue)
    assert items(datasets.Dataset.from_dict(rows, features).select([2, 0])) == expected


ONE = datasets.Dataset.from_dict({"question": ["Q?"], "answer": ["x"]})


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (pd.DataFrame([["Q?", "x", "y"]], columns=["question", "answer", "answer"]), 'two columns are named "answer"'),
        (pd.DataFrame({("a", "question"): ["Q?"]}), "several levels"),
        (pd.DataFrame({"question": []}), "the DataFrame: it has no rows"),
        (pd.DataFrame({"question": ["Q?", "R?"], "answer": ["x", None]}, [5, 14]), "the DataFrame, index 14: "),
        (datasets.DatasetDict(train=ONE, test=ONE), r'"train", "test". Give one of them, as in data\["test"\]'),
        ([datasets.DatasetDict(test=ONE)], "A DatasetDict holds splits"),
        (ONE.with_transform(lambda batch: batch), "Apply it with `map`"),
        (ONE.select([]), "the Dataset: it has no rows"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_way_out(source, said):
    with pytest.raises(InputError, match=said):
        items(source)
