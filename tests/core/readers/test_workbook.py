import csv
import datetime
import io
import random
import re
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from assay.errors import InputError
from assay.readers import read_items
from assay.readers.hints import Hints
from assay.readers.rows import Flag
from assay.readers.sources import origins_of
from assay.readers.workbook import book as book_module
from assay.readers.workbook.numbers import number_writer
from assay.readers.workbook.text import LOWERED, RAISED, flattened
from assay_judge.symbolic.comparison import Pair
from assay_judge.symbolic.verifier import Verifier

SHEET = "xl/worksheets/sheet1.xml"
LINK = '<Relationship Id="{0}" Type="http://x/{0}" Target="{1}"/>'
LAUGHS = '<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9))
HEADER = ["question", "answer"]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def book(*rows, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, content in (sheets or {"Sheet1": rows}).items():
        sheet = workbook.create_sheet(name)
        for row in content:
            sheet.append(row)
    return workbook


def saved(workbook, changes=None):
    """`changes` gives a part's text, or a function from its old text."""
    workbook.save(whole := io.BytesIO())
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile("set.xlsx", "w", zipfile.ZIP_DEFLATED) as new:
        parts = {name: old.read(name).decode() for name in old.namelist()}
        for name, change in (changes or {}).items():
            parts[name] = change(parts[name]) if callable(change) else change
        for name, text in parts.items():
            new.writestr(name, text)
    return "set.xlsx"


def with_answer(cell, shared="", changes=None):
    """A workbook whose cell B2 is given as XML."""
    listed = f'<Override PartName="/xl/shared.xml" ContentType="{SHARED_STRINGS}"/>'
    return saved(
        book(HEADER, ["Q?", 1]),
        {
            SHEET: lambda xml: re.sub('<c r="B2".*?</c>', lambda _: cell, xml),
            "xl/shared.xml": f'<sst xmlns="{SHEET_MAIN_NS}">{shared}</sst>',
            "[Content_Types].xml": lambda xml: xml.replace("<Override", f"{listed}<Override", 1),
            **(changes or {}),
        },
    )


def rows(path, **hints):
    return list(origins_of([path], hints=Hints(**hints))[0].rows())


def answer(path):
    (row,) = rows(path)
    return row.values["answer"]


def raised(text, position="superscript"):
    return TextBlock(InlineFont(vertAlign=position), text)


def test_a_workbook_as_people_save_it_gives_the_items_of_a_clean_csv():
    clean = [
        ["主题", "题目", "A", "B", "答案"],
        ["化学", "水是？", "H₂O", "10³", "A"],
        ["化学", "铈的原子序数？", "", "", "58"],
        ["化学", "铈是金属。", "", "", "true"],
        ["数学", "0.1+0.2=?\n写小数", "", "", "0.3"],
        ["数学", "八分之一？", "", "", "12.5%"],
    ]
    with Path("set.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(clean)
    workbook = book(
        ["期末题库"],
        [],
        ["主题", " 题目", "选项", None, "答案"],
        [None, None, "A", "B"],
        ["化学", "水是？ ", CellRichText("H", raised("2", "subscript"), "O"), CellRichText("10", raised("3")), "ａ"],
        [None, "铈的原子序数？", None, None, 58.0],
        [],
        [None, "铈是金属。", None, None, True],
        ["数学", "0.1+0.2=?_x000D_\n写小数", None, None, 0.1 + 0.2],
        [None, "八分之一？", None, None, 0.125],
    )
    for merged in ("A1:E1", "A3:A4", "B3:B4", "C3:D3", "E3:E4", "A5:A8", "A9:A11"):
        workbook.active.merge_cells(merged)
    workbook.active["E10"].number_format = "0.0%"
    path = saved(workbook, {SHEET: lambda xml: re.sub('<dimension ref=".*?"', '<dimension ref="A1"', xml)})
    ours, theirs = list(read_items([path])), list(read_items(["set.csv"]))
    for item in ours + theirs:
        item.ClearField("key")
    assert ours == theirs


@pytest.mark.parametrize(
    ("stored", "code", "text"),
    [
        ("0.30000000000000004", "General", "0.3"),
        ("58.0", "General", "58"),
        ("1E-5", "General", "0.00001"),
        ("6.02E+23", "General", "6.02E+23"),
        ("-0", "0.0", "0.0"),
        ("1.5", "0.00_ ", "1.50"),
        ("3.14159", "0.00", "3.14159"),
        ("2.5", "0", "2.5"),
        ("0.07000000000000001", "0%", "7%"),
        ("0.125", "0%", "12.5%"),
        ("5", '0"%"', "5%"),
        ("1200", "0.00E+00", "1.20E+03"),
        ("0.00012345", "0.0E+0", "1.2345E-4"),
        ("12000", "##0.0E+0", "12.0E+3"),
        ("-1234.5", "#,##0.00_);[Red](#,##0.00)", "-1,234.50"),
        ("0", '_ * #,##0_ ;_ * \\-#,##0_ ;_ * "-"_ ;_ @_ ', "0"),
        ("7", "000", "007"),
        ("0.5", ".00", "0.50"),
        ("9.8", '0.0" m/s"', "9.8 m/s"),
        ("3", 'General"个"', "3个"),
        ("3", "[$¥-804]0.00", "¥3.00"),
        ("0.3333333333333333", "# ?/?", "1/3"),
        ("1.5", "#\\ ?/?", "1 1/2"),
        ("0.2", "?/10", "2/10"),
        ("0.33", "# ?/?", "33/100"),
        ("3.14159265", "# ?/?", "3.14159265"),
        ("12345", '0,"k"', "12345"),
        ("12345", '0.0,"k"', "12345"),
        ("0", '"对";;"错"', "错"),
        ("4", ";;;", "4"),
        ("4", "@", "4"),
    ],
)
def test_a_number_keeps_its_format_and_all_its_digits(stored, code, text):
    assert number_writer(code)(stored) == text


def test_no_format_changes_a_value():
    draw = random.Random(7)
    for _ in range(2000):
        value = Decimal(draw.randint(-(10**9), 10**9)).scaleb(draw.randint(-20, 12))
        code = draw.choice(["0", "0.00", "#,##0.0", "0%", "0.00%", "0.0E+00", "##0.0E+0", "General", "0.0;(0.0)"])
        text = number_writer(code)(repr(float(value)))
        assert Decimal(text.replace(",", "").rstrip("%")) == value * (100 if "%" in code else 1), (code, text)


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["10", raised("-"), raised("3 "), "m"], "10⁻³ m"),
        (["SO", raised("4", "subscript"), raised("2−")], "SO₄²⁻"),
        (["e", raised("x"), raised("+1")], "e^{x+1}"),
        (["10", raised("2.5")], "10^{2.5}"),
        (["R", raised("总", "subscript")], "R_{总}"),
        (["20", raised("°"), "C"], "20°C"),
        (["5 ", TextBlock(InlineFont(rFont="Symbol"), "m"), TextBlock(InlineFont(b=True), "m")], "5 μm"),
    ],
)
def test_raised_and_lowered_text_stays_so(runs, text):
    assert answer(saved(book(HEADER, ["Q?", CellRichText(*runs)]))) == text


def test_a_cells_font_applies_to_runs_without_their_own():
    workbook = book(HEADER, ["Q?", 3], ["R?", CellRichText("235", TextBlock(InlineFont(b=True), "U"))])
    for cell in ("B2", "B3"):
        workbook.active[cell].font = Font(vertAlign="superscript")
    assert [row.values["answer"] for row in rows(saved(workbook))] == ["³", "²³⁵U"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<c r="B2"><f>1+1</f><v>2</v></c>', "2"),
        ('<c t="str"><f>A1</f><v>a_x000D_\nb</v></c>', "a\nb"),
        ('<c r="B2" t="str"><f>""</f><v></v></c>', ""),
        ('<c r="B2" t="b"><v>0</v></c>', "FALSE"),
        ('<c r="B2" t="inlineStr"><is><t>_x005F_x000D_ _xD83D__xDE00_</t></is></c>', "_x000D_ 😀"),
        ('<c r="B2" t="inlineStr"><is><t>東京</t><rPh sb="0" eb="2"><t>トウキョウ</t></rPh></is></c>', "東京"),
    ],
)
def test_cells_as_other_programs_store_them(cell, text):
    assert answer(with_answer(cell)) == text


def test_shared_strings_keep_their_runs():
    rich = '<si><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r></si>'
    shared = f"<si><t>铈</t></si><si/>{rich}<si><t>a_x005F_x1024_b</t></si>"
    texts = [answer(with_answer(f'<c r="B2" t="s"><v>{n}</v></c>', shared)) for n in range(4)]
    assert texts == ["铈", "", "10³", "a_x1024_b"]


def test_a_doubtful_cell_is_a_fault_and_reading_goes_on():
    struck = CellRichText(TextBlock(InlineFont(strike=True), "A"), "B")
    found = rows(saved(book(HEADER, ["a", "=1+1"], ["b", "#DIV/0!"], ["c", struck], ["d", "fine"])))
    assert 'B2 has the formula "=1+1" but no saved result' in found[0].fault
    assert 'B3 holds the error "#DIV/0!"' in found[1].fault
    assert "B4 has struck-through text" in found[2].fault
    assert found[3].values["answer"] == "fine"


def test_the_zero_that_a_script_writes_for_a_formula_is_no_result():
    cell = '<c r="B2"><f>1+1</f><v>0</v></c>'
    assert "no saved result" in rows(with_answer(cell))[0].fault
    calculated = {"xl/workbook.xml": lambda xml: xml.replace('fullCalcOnLoad="1"', "")}
    assert answer(with_answer(cell, changes=calculated)) == "0"


@pytest.mark.parametrize(
    ("runs", "reply", "result"),
    [
        ([("10", 0), ("3", RAISED)], "1000", "equal"),
        ([("10", 0), ("3", RAISED)], "103", "different"),
        ([("2×10", 0), ("−3", RAISED)], "0.002", "equal"),
        ([("4", 0), ("0.5", RAISED)], "2", "equal"),
        ([("e", 0), ("x+1", RAISED)], "e^(x+1)", "equal"),
        ([("H", 0), ("2", LOWERED), ("O", 0)], "H2O", "equal"),
    ],
)
async def test_the_judge_reads_what_is_written_for_raised_text(runs, reply, result):
    verifier = Verifier()
    try:
        assert await verifier.compare(Pair(reply, flattened(runs, 0)[0])) == result
    finally:
        verifier.close()


def test_dates_are_flagged():
    workbook = book(HEADER, ["1/2?", datetime.date(2024, 1, 2)], ["1:2?", datetime.time(1, 2)])
    assert [(row.values["answer"], row.flags) for row in rows(saved(workbook))] == [
        ("2024-01-02", (("answer", Flag.DATE),)),
        ("01:02:00", (("answer", Flag.DATE),)),
    ]


def test_a_chinese_date_format_is_known_by_its_number():
    workbook = book(HEADER, ["1/2?", 45293])
    workbook.active["B2"].number_format = "0.00"
    (row,) = rows(saved(workbook, {"xl/styles.xml": lambda xml: xml.replace('numFmtId="2"', 'numFmtId="58"')}))
    assert row.flags == (("answer", Flag.DATE),)


@pytest.mark.parametrize(
    "cell",
    [
        '<c r="B2" t="e" vm="1"><v>#VALUE!</v></c>',
        '<c r="B2" t="str"><f>_xlfn.DISPIMG("ID_1",1)</f><v>=DISPIMG("ID_1",1)</v></c>',
    ],
)
def test_a_picture_in_a_cell_is_flagged(cell):
    assert rows(with_answer(cell))[0].flags == (("answer", Flag.PICTURE),)


def test_floating_pictures_and_equations_are_flagged_by_row():
    def corner(row):
        return f"<from><d:col>0</d:col><d:row>{row - 1}</d:row></from><to><d:col>1</d:col><d:row>9</d:row></to>"

    anchors = [(1, "<d:pic/>"), (3, "<d:pic/>"), (4, "<d:sp><m:oMath/></d:sp>"), (7, '<d:cNvPr hidden="1"/>')]
    drawing = "".join(f"<d:twoCellAnchor>{corner(row)}{body}</d:twoCellAnchor>" for row, body in anchors)
    objects = f'<oleObject progId="Equation.DSMT4">{corner(5)}</oleObject><oleObject progId="Equation.3"/>'
    links = LINK.format("drawing", "../d.xml") + LINK.format("vmlDrawing", "/xl/d.vml")
    changes = {
        SHEET: lambda xml: xml.replace(
            "</worksheet>", f'<oleObjects xmlns:d="urn:d">{objects}</oleObjects></worksheet>'
        ),
        "xl/worksheets/_rels/sheet1.xml.rels": f"<Relationships>{links}</Relationships>",
        "xl/d.xml": f'<d:wsDr xmlns:d="urn:d" xmlns:m="urn:m">{drawing}</d:wsDr>',
        "xl/d.vml": '<x:ClientData ObjectType="Pict"><br><x:Anchor>\n 0, 3, 5, 2, 1, 0, 6, 0</x:Anchor>',
    }
    notices = []
    path = saved(book(HEADER, ["a", 1], [], *([name, 1] for name in "bcde")), changes)
    flags = [dict(row.flags).get("question") for row in rows(path, on_notice=notices.append)]
    assert flags == [Flag.PICTURE, Flag.EQUATION, Flag.EQUATION, Flag.EQUATION, None]
    assert notices == [
        "set.xlsx: a picture or equation in or above the header is not read.",
        "set.xlsx, row 2: no model will see this row's drawing or equation (rows with one: 4).",
    ]


def several_sheets():
    head = ["序号", "题目", "答案"]
    workbook = book(
        说明=[["每行一题"]],
        化学=[head, [1, "铈？", "Ce"], [2, "镧？", "La"]],
        工作表2=[head, [1, "力？", "F"]],
        旧题=[head, [1, "旧？", "是的"]],
        Sheet3=[],
    )
    workbook["旧题"].sheet_state = "hidden"
    workbook["化学"].row_dimensions[3].hidden = True
    return saved(workbook)


def test_sheets_give_themes_and_nothing_is_left_out_silently():
    notices = []
    items = list(read_items([several_sheets()], Hints(on_notice=notices.append)))
    assert [(item.id, item.theme) for item in items] == [("化学:1", "化学"), ("化学:2", "化学"), ("工作表2:1", "set")]
    for said in ('"旧题": skipped, since it is hidden', "same ids", "(1, from row 3)", '"说明": skipped'):
        assert sum(said in notice for notice in notices) == 1


def test_one_sheet_can_be_named():
    assert [row.place for row in rows(several_sheets(), sheet="旧题")] == ['set.xlsx, sheet "旧题", row 2']
    with pytest.raises(InputError, match=r'no sheet "物理"\. Give --sheet one of "说明", "化学"'):
        rows("set.xlsx", sheet="物理")
    with pytest.raises(InputError, match="found no header"):
        rows("set.xlsx", sheet="说明")


def test_a_copied_sheet_is_not_taken_for_new_items():
    content = [["id", *HEADER], [1, "Q?", "yes sir"]]
    with pytest.raises(InputError, match="already used"):
        list(read_items([saved(book(first=content, copy=content))]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "an empty file"),
        (b"question,answer\n", "not a workbook"),
        (b"PK\x03\x04 cut", "damaged or cut short"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old .xls format"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "remove its password"),
    ],
)
def test_other_files_are_named_for_what_they_are(save, content, message):
    with pytest.raises(InputError, match=message):
        rows(save("set.xlsx", content))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda xml: f"<!DOCTYPE a [{LAUGHS}]>" + xml.replace("Q?", "&a9;"), "amplification"),
        (lambda xml: xml + " " * 34 * 2**20, "250 times its size"),
        (lambda xml: xml.replace('<row r="2"', '<row r="1"'), "out of order"),
        (lambda xml: xml[:-30], "damaged or cut short"),
    ],
)
def test_damage_and_expansion_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        rows(saved(book(HEADER, ["Q?", 1]), {SHEET: change}))


@pytest.mark.parametrize(("limit", "message"), [(1000, "unpacks to over"), (100_000, "cells hold over")])
def test_a_workbook_past_the_size_limit_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(book_module, "WORKBOOK_BYTES", limit)
    with pytest.raises(InputError, match=message):
        rows(with_answer('<c t="s"><v>0</v></c>' * 20, f"<si><t>{'x' * 10_000}</t></si>"))


def test_what_only_affects_the_look_cannot_stop_the_reading():
    run = TextBlock(InlineFont(vertAlign="superscript", family=2), "3")
    odd = '<autoFilter><filterColumn colId="0"><customFilters><customFilter val=" "/></customFilters></filterColumn>'
    changes = {
        SHEET: lambda xml: xml.replace("</sheetData>", f"</sheetData>{odd}</autoFilter>").replace(
            'val="2"', 'val="34"'
        ),
        "xl/styles.xml": lambda xml: xml.replace("</fills>", "<fill/></fills>").replace(
            'family val="2"', 'family val="34"'
        ),
    }
    assert answer(saved(book(HEADER, ["Q?", CellRichText("10", run)]), changes)) == "10³"


@pytest.mark.parametrize("settings", ['<calcPr calcId="191029"/>', ""])
def test_a_zero_that_excel_calculated_is_a_result(settings):
    saved_by_excel = {"xl/workbook.xml": lambda xml: re.sub("<calcPr.*?>", settings, xml)}
    assert answer(with_answer('<c r="B2"><f>1-1</f><v>0</v></c>', changes=saved_by_excel)) == "0"


def test_any_damage_gives_a_message(save):
    draw = random.Random(3)
    whole = Path(several_sheets()).read_bytes()
    refused = 0
    for _ in range(60):
        content = bytearray(whole)
        content[draw.randrange(len(content))] = draw.randrange(256)
        try:
            assert len(rows(save("hurt.xlsx", bytes(content)))) == 3
        except InputError:
            refused += 1
    assert refused > 10
