"""One small set, saved in each way that people save files, must give the same items in every format."""

import csv
import io
import json
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from assay import InputError, read_items
from assay.readers import item_as_row

HEADER = ["id", "theme", "type", "question", "A", "B", "C", "answer"]
CLEAN = [
    HEADER,
    ["1", "磁性材料", "choice", "哪种元素能提高矫顽力？", "镝", "铈", "镧", "A"],
    ["2", "磁性材料", "choice", 'Which are "light", as a rule; pick all', "La", "Lu", "Ce", "AC"],
    ["3", "磁性材料", "true_false", "钕是稀土元素。", "", "", "", "true"],
    ["4", "Ores", "true_false", "Halite holds cerium.", "", "", "", "false"],
    ["5", "Ores", "fill_blank", "There are ____ rare earths.", "", "", "", "17"],
    ["6", "Ores", "fill_blank", "Half, as a percentage, is ____.", "", "", "", "50%"],
    ["7", "Ores", "short_answer", "How many kg are 10³ g of CeO₂?", "", "", "", "1"],
    ["8", "Ores", "short_answer", "Halve 0.3.", "", "", "", "0.15"],
]
EXPECTED = [
    {"id": id, "theme": theme, "type": kind, "question": question, "reference": answer}
    | ({"options": {"A": a, "B": b, "C": c}} if a else {})
    for id, theme, kind, question, a, b, c, answer in CLEAN[1:]
]
DELIMITED = ("csv", "tsv")
TEXT = (*DELIMITED, "json", "jsonl", "yaml")
TABLES = (*DELIMITED, "xlsx")
ALL = (*TEXT, "xlsx", "parquet")


def records(table):
    return [{name: cell or None for name, cell in zip(table[0], row, strict=True)} for row in table[1:]]


def text_of(table, format, delimiter=None):
    if format in DELIMITED:
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter or {"csv": ",", "tsv": "\t"}[format], lineterminator="\n").writerows(table)
        return text.getvalue()
    if format == "jsonl":
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in records(table))
    if format == "json":
        return json.dumps(records(table), ensure_ascii=False, indent=1)
    return yaml.safe_dump(records(table), allow_unicode=True, sort_keys=False)


def bytes_of(table, format, edit=lambda sheet: None):
    if format in TEXT:
        return text_of(table, format).encode()
    file = io.BytesIO()
    if format == "parquet":
        pq.write_table(pa.Table.from_pylist(records(table)), file)
    else:
        book = openpyxl.Workbook()
        for row in table:
            book.active.append([cell or None for cell in row])
        edit(book.active)
        book.save(file)
    return file.getvalue()


def changed(change, *columns):
    return [HEADER] + [
        [change(cell) if name in columns else cell for name, cell in zip(HEADER, row, strict=True)] for row in CLEAN[1:]
    ]


def keys(**written):
    return changed(lambda key: written.get(key, key), "answer")


def wide(text):
    return "".join(chr(ord(letter) + 0xFEE0) if letter.isascii() and letter.isalpha() else letter for letter in text)


def headed(change, table):
    return [list(map(change, table[0])), *table[1:]]


CHINESE_TYPES = {"choice": "选择题", "true_false": "判断题", "fill_blank": "填空题", "short_answer": "简答题"}
TABLE_FORMS = {
    "clean": (ALL, CLEAN),
    "title": (TABLES, [["稀土试题, 2nd draft"], [], *CLEAN]),
    "blank rows": (TABLES, [[], *CLEAN[:3], [], [""] * 8, *CLEAN[3:], [" "] * 8]),
    "stray spaces": (ALL, headed(" {} ".format, changed("\xa0{}\u3000 ".format, "id", "theme", "type", "answer"))),
    "upper case": (ALL, headed(str.upper, changed(str.upper, "type", "answer"))),
    "lower case": (ALL, headed(str.lower, changed(str.lower, "answer"))),
    "full width": (ALL, headed(wide, changed(wide, "type", "answer"))),
    "Chinese names": (
        ALL,
        [["编号", "主题", "题型", "题干", "选项A", "选项B", "选项C", "答案"], *changed(CHINESE_TYPES.get, "type")[1:]],
    ),
    "Chinese keys": (ALL, keys(AC="A、C", true="对", false="错")),
    "ticks": (ALL, keys(A="(a)", AC="c, a", true="√", false="×")),
}
TEXT_FORMS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "GB18030": lambda text: text.encode("gb18030"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
}


def numbers(sheet):
    for row in range(2, 10):
        sheet[f"A{row}"] = row - 1
    sheet["H6"], sheet["H8"], sheet["H9"] = 17.0, 1, 0.1 + 0.05


def percentages(sheet):
    sheet["H7"], sheet["H7"].number_format = 0.5, "0%"


def booleans(sheet):
    sheet["H4"], sheet["H5"] = True, False


def merged_themes(sheet):
    sheet.merge_cells("B2:B4")
    sheet.merge_cells("B5:B9")


def formatted_scripts(sheet):
    raised, lowered = InlineFont(vertAlign="superscript"), InlineFont(vertAlign="subscript")
    sheet["D8"] = CellRichText("How many kg are 10", TextBlock(raised, "3"), " g of CeO", TextBlock(lowered, "2"), "?")


def items_in(path):
    return [item_as_row(item) for item in read_items(path)]


@pytest.mark.parametrize(
    ("form", "format"), [(form, format) for form, (formats, _) in TABLE_FORMS.items() for format in formats]
)
def test_cells_as_people_type_them(save, form, format):
    assert items_in(save(f"set.{format}", bytes_of(TABLE_FORMS[form][1], format))) == EXPECTED


@pytest.mark.parametrize("format", TEXT)
@pytest.mark.parametrize("form", TEXT_FORMS)
def test_text_as_programs_save_it(save, form, format):
    assert items_in(save(f"set.{format}", TEXT_FORMS[form](text_of(CLEAN, format)))) == EXPECTED


@pytest.mark.parametrize("form", TEXT_FORMS)
def test_semicolons_under_a_title(save, form):
    text = text_of(TABLE_FORMS["title"][1], "csv", delimiter=";")
    assert items_in(save("set.csv", TEXT_FORMS[form](text))) == EXPECTED


@pytest.mark.parametrize("edit", [numbers, percentages, booleans, merged_themes, formatted_scripts])
def test_cells_as_excel_stores_them(save, edit):
    assert items_in(save("set.xlsx", bytes_of(CLEAN, "xlsx", edit))) == EXPECTED


def test_an_answer_that_excel_made_a_date_is_flagged(save):
    path = save("set.xlsx", bytes_of(CLEAN, "xlsx", lambda sheet: sheet.cell(9, 8, datetime(2026, 1, 2))))
    with pytest.raises(InputError, match=r"row 9.*date"):
        items_in(path)


@pytest.mark.parametrize("format", ALL)
def test_the_text_sent_to_the_model_stays_as_written(save, format):
    question = "Ｗhich  ⾦属 is\nＣｅ？"
    table = [HEADER, ["1", "Ores", "choice", question, "Ｌａ", "ce", "1.50", "B"]]
    (item,) = items_in(save(f"set.{format}", bytes_of(table, format)))
    assert (item["question"], item["options"]) == (question, {"A": "Ｌａ", "B": "ce", "C": "1.50"})
