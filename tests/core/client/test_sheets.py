import codecs
import csv
import json

import openpyxl
import pytest

from assay.client.sheets import check_sheet, read_labels, write_sheet
from assay.errors import InputError
from assay.v1.audit_pb2 import SampledAnswer


def written(path, reply):
    options = [{"label": "A", "text": "镧"}]
    write_sheet(path, [SampledAnswer(sample_id="s1", question="哪个?", options=options, reply=reply)])
    return path


def cells(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    return row


@pytest.mark.parametrize("reply", ["=1+1", "+3", "-x", "@A1", " =1", "\t1", "＝1", "1/2", "1.50", "007", "1e5"])
def test_a_cell_that_a_spreadsheet_would_run_or_retype_stays_text(tmp_path, reply):
    assert cells(written(tmp_path / "s.csv", reply))["reply"] == f"'{reply}"
    assert json.loads(written(tmp_path / "s.jsonl", reply).read_bytes())["reply"] == reply


@pytest.mark.parametrize("reply", ["42", "E", 'a "b",\nc', "答案是 B"])
def test_other_cells_are_untouched_and_excel_is_told_the_encoding(tmp_path, reply):
    sheet = written(tmp_path / "s.csv", reply)
    assert sheet.read_bytes().startswith(codecs.BOM_UTF8)
    assert (cells(sheet)["question"], cells(sheet)["reply"]) == ("哪个?\nA. 镧", reply)


def test_a_reply_too_long_for_a_cell_keeps_both_ends_and_says_so(tmp_path):
    reply = cells(written(tmp_path / "s.csv", "First" + "😀" * 40_000 + "last"))["reply"]
    assert len(reply.encode("utf-16")) // 2 < 32_767
    assert (reply[:5], reply[-4:], "left out" in reply) == ("First", "last", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_sheet_is_read_back_however_it_was_saved(tmp_path, encoding):
    sheet = written(tmp_path / "s.csv", "稀土\n元素\0")
    with pytest.raises(InputError, match=r"s\.csv: no row has a label"):
        list(read_labels([sheet]))
    sheet.write_text(sheet.read_text("utf-8-sig").replace(',""\n', ",对\n"), encoding)
    (label,) = read_labels([sheet])
    assert (label.sample_id, label.label, label.place) == ("s1", "correct", f"{sheet}, row 2")


@pytest.mark.parametrize(("name", "cause"), [("s.csv", "may hold labels"), ("s.docx", "unknown format")])
def test_a_sheet_is_never_overwritten_or_misnamed(tmp_path, name, cause):
    written(tmp_path / "s.csv", "x")
    with pytest.raises(InputError, match=cause):
        check_sheet(tmp_path / name)


def test_a_missing_folder_is_refused_before_the_draw(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        check_sheet(tmp_path / "missing" / "s.csv")


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ("sample_id,label\ns1,1\n", ("s1", "", "")),
        ("item_id,model,label\nq1,m,correct\n", ("", "q1", "m")),
        ("Labels\n\nItem ID;模型;标注*\nq1;m;对\n", ("", "q1", "m")),
    ],
)
def test_a_table_of_labels_needs_no_question(tmp_path, table, named):
    (tmp_path / "l.csv").write_text(table, "utf-8")
    (label,) = read_labels([tmp_path / "l.csv"])
    assert (label.sample_id, label.item_id, label.model, label.label) == (*named, "correct")


def test_a_table_without_a_label_column_is_told_which_columns_it_needs(tmp_path):
    (tmp_path / "l.csv").write_text("sample_id,question,reply,verdict\ns1,q,r,1\n")
    with pytest.raises(InputError, match='such as "sample_id,label"'):
        list(read_labels([tmp_path / "l.csv"]))


def test_a_workbook_holds_text_and_is_read_back(tmp_path):
    for n, reply in enumerate(["=1+1", "1.50", "First" + "😀" * 40_000 + "last"]):
        book = openpyxl.load_workbook(sheet := written(tmp_path / f"{n}.xlsx", reply))
        cell = book.active["E2"]
        assert (cell.data_type, cell.value[:5], cell.value[-4:]) == ("s", reply[:5], reply[-4:])
    book.active["F2"] = "对"
    book.save(sheet)
    assert [(label.sample_id, label.label) for label in read_labels([sheet])] == [("s1", "correct")]
