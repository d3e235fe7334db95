import codecs
import csv
import json
import random
import re

import openpyxl
import pyarrow.parquet as pq
import pytest

from assay.client.exports.files import format_of, opened, write_answers
from assay.errors import ConflictError, InputError, UnavailableError
from assay.v1.events_pb2 import AnswerScored

FORMATS = ("jsonl", "csv", "xlsx", "parquet")
FORMULAS = ["=1+1", "+3", "-x", "@A1", " =1", "＝1"]
FULL = AnswerScored(
    item_id="q1",
    reply='钕, "Nd"\n😀',
    confidence=0.25,
    format_ok=False,
    time={"seconds": 86_400},
    marks={"process": 0, "final": 5, "combined": 2.5},
    tags={"domain": "化学", "年份": "二〇二〇"},
)


def export(path, answers, tags=()):
    with opened(path) as file:
        return write_answers(file, format_of(path, ""), answers, lambda: tags)


def replies(*texts):
    return [AnswerScored(answer_id=f"a{n}", reply=text) for n, text in enumerate(texts)]


def sheet(path, title="answers"):
    headings, *rows = openpyxl.load_workbook(path)[title].values
    return [dict(zip(headings, row, strict=True)) for row in rows]


def unescaped(text):
    """As ECMA-376 reads an ST_Xstring, which openpyxl leaves undone."""
    return re.sub("_x([0-9A-Fa-f]{4})_", lambda found: chr(int(found[1], 16)), text)


def read(path):
    match path.suffix:
        case ".csv":
            with path.open(encoding="utf-8-sig", newline="") as file:
                return list(csv.DictReader(file))
        case ".xlsx":
            return sheet(path)
        case ".parquet":
            return pq.read_table(path).to_pylist()
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("jsonl", {"confidence": 0.25, "cost": None, "tags": dict(FULL.tags)}),
        ("csv", {"marks_process": "0", "cost": "", "domain": "化学", "tag_年份": "二〇二〇"}),
        ("xlsx", {"marks_process": 0, "confidence": 0.25, "format_ok": False, "cost": None, "tag_年份": "二〇二〇"}),
        ("parquet", {"marks_combined": 2.5, "cost": None, "domain": "化学", "tags": [("年份", "二〇二〇")]}),
    ],
)
def test_each_format_reads_back(tmp_path, format, expected):
    path = tmp_path / f"a.{format}"
    assert export(path, [FULL], ["domain", "年份"]) == []
    (row,) = read(path)
    assert {name: row[name] for name in ("reply", *expected)} == {"reply": FULL.reply, **expected}
    assert str(row["time"]).startswith("1970-01-02")
    export(path, [])
    assert read(path) == []


def test_parquet_has_one_schema_and_bounded_groups(tmp_path, monkeypatch):
    monkeypatch.setattr("assay.client.exports.parquet._GROUP_BYTES", 100)
    export(tmp_path / "full.parquet", [FULL])
    export(tmp_path / "bare.parquet", replies(*["x" * 60] * 5))
    assert pq.read_schema(tmp_path / "full.parquet") == pq.read_schema(tmp_path / "bare.parquet")
    assert pq.ParquetFile(tmp_path / "bare.parquet").num_row_groups == 3


def test_csv_tells_excel_its_encoding_once_and_holds_no_formula(tmp_path):
    export(path := tmp_path / "a.csv", replies(*FORMULAS, "a\x1bb"))
    assert (path.read_bytes().startswith(codecs.BOM_UTF8), path.read_bytes().count(codecs.BOM_UTF8)) == (True, 1)
    assert [row["reply"] for row in read(path)] == [*(f"'{text}" for text in FORMULAS), r"a\x1bb"]


def test_csv_says_what_excel_cannot_show(tmp_path, monkeypatch):
    monkeypatch.setattr("assay.client.exports.delimited.SHEET_ROWS", 2)
    cut, rows = export(path := tmp_path / "a.csv", replies("稀" * 32_000, "😀" * 17_000))
    assert ("middle: 1." in cut, "3 rows" in rows) == (True, True)
    assert ["left out" in row["reply"] for row in read(path)] == [False, True]


def test_xlsx_keeps_any_text_as_that_text(tmp_path):
    chance = random.Random(0)
    pieces = ["_x0041", "_x000D_", "_", "\r", "\n", "\0", "\x1b", "\uffff", " ", "=", "<", "&", "钕", "😀"]
    texts = [*FORMULAS, "#N/A", "007", *("".join(chance.choices(pieces, k=5)) for _ in range(200))]
    export(path := tmp_path / "a.xlsx", replies(*texts))
    assert [unescaped(row["reply"]) for row in read(path)] == texts
    assert not {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row} & {"f", "e"}


@pytest.mark.parametrize("text", ["=" * 70_000, "😀" * 20_000, "\r" * 6000 + "end"], ids=["long", "wide", "escaped"])
def test_xlsx_keeps_a_text_too_long_for_a_cell_on_another_sheet(tmp_path, text):
    (notice,) = export(path := tmp_path / "a.xlsx", replies("short", text))
    parts = sheet(path, "long texts")
    assert "".join(unescaped(part["text"]) for part in parts) == text
    assert {(part["answer_id"], part["column"]) for part in parts} == {("a1", "reply")}
    cells = [read(path)[1]["reply"], *(part["text"] for part in parts)]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    assert ("long texts" in cells[0], "long texts" in notice) == (True, True)


def test_xlsx_goes_on_in_another_sheet_when_one_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr("assay.client.exports.workbook.SHEET_ROWS", 3)
    (notice,) = export(path := tmp_path / "a.xlsx", replies(*"abcd"))
    assert [[row["reply"] for row in sheet(path, title)] for title in ("answers", "answers 2")] == [[*"ab"], [*"cd"]]
    assert "2 sheets" in notice


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("fault", [UnavailableError, KeyboardInterrupt])
def test_a_failed_export_leaves_the_old_file_and_nothing_else(tmp_path, format, fault):
    def answers():
        yield from replies("one")
        raise fault

    (path := tmp_path / f"a.{format}").write_text("old")
    with pytest.raises(fault):
        export(path, answers())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_tag_without_a_column_is_not_dropped_in_silence(tmp_path):
    with pytest.raises(ConflictError, match="new tags"):
        export(tmp_path / "a.csv", [FULL])


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("a.xls", "", "unknown format"),
        ("a.csv", "xlsx", "the name says csv"),
        ("a.csv", "tsv", "no format"),
        ("missing/a.csv", "", "cannot write it"),
        ("", "csv", "not an ordinary file"),
    ],
)
def test_a_bad_output_is_refused(tmp_path, name, format, cause):
    with pytest.raises(InputError, match=cause):
        format_of(tmp_path / name, format)
        export(tmp_path / name, [])
