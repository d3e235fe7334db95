import csv
import json
import random

import openpyxl
import pytest
from typer.testing import CliRunner

from assay.authoring.review import apply_review, review_status, write_recheck, write_review
from assay.authoring.review.decisions import write_items
from assay.errors import InputError
from assay.readers import read_items
from tests.support.cli import app

OPTIONS = {"A": "=1+1", "B": "3-4", "C": "007", "D": "cerium"}


def item(name, kind="short_answer", **content):
    source = {"source": "a.md, line 1", "source_passage": "One.\nTwo.", "quote": "One."}
    content = {"question": f"What is {name}?", **({} if "blanks" in content else {"reference": "x"}), **content}
    return {
        "id": name,
        "type": kind,
        "theme": "t",
        **content,
        **source,
        "origin": "model-written",
        "audit": "unaudited",
    }


ITEMS = [
    item("choice", "choice", options=OPTIONS, reference="B"),
    item("1e5", "true_false", reference="true"),
    item("blanks", "fill_blank", question="____ and ____.", blanks=[["La", "镧"], "Ni"]),
    item("short", reference="a ;; b || c"),
]
DROPPED = [{"text": "{", "reason": "not JSON"}]


@pytest.fixture
def folder(tmp_path):
    write_items(tmp_path, ITEMS, DROPPED)
    return tmp_path


def fill(sheet, change):
    """Lets `change` alter the sheet's rows, as dicts, and saves them."""
    if sheet.suffix == ".csv":
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            header, *cells = csv.reader(file)
    else:
        book = openpyxl.load_workbook(sheet)
        header, *cells = book.active.values
    rows = [dict(zip(header, row, strict=True)) for row in cells]
    change(rows)
    table = [header, *([row[name] for name in header] for row in rows)]
    if sheet.suffix == ".csv":
        with sheet.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(table)
        return sheet
    book.active.delete_rows(1, len(cells) + 1)
    for number, row in enumerate(table, 1):
        for column, text in enumerate(row, 1):
            if text:
                book.active.cell(number, column, text).data_type = "s"
    book.save(sheet)
    return sheet


def decide(sheet, *changes):
    return fill(sheet, lambda rows: [row.update(change) for row, change in zip(rows, changes, strict=False)])


def reviewed(folder, *changes, name="r.csv", **options):
    write_review(folder, folder / name, **options)
    return decide(folder / name, *changes)


def stored(folder, name="items.jsonl"):
    return [json.loads(line) for line in (folder / name).read_bytes().splitlines()]


ACCEPT, REJECT = {"decision": "accept"}, {"decision": "reject", "note": "vague"}


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx"])
def test_a_round_trip_without_edits_changes_no_text(tmp_path, name):
    chance = random.Random(0)
    pieces = [
        "=A1",
        "'",
        "'=",
        "-",
        "1/2",
        "#N/A",
        "\r\n",
        "\n",
        " ",
        "\t",
        '"',
        ",",
        ";;",
        " || ",
        "_x000D_",
        "\x1b",
        "钕",
    ]

    def text():
        return "".join(chance.choices(pieces, k=chance.randint(0, 4))) + chance.choice(["x", "1.50", "TRUE"])

    items = [*ITEMS, item("long", question="长" * 40_000)]
    items += [item(f"q{n}", question=text(), reference=text()) | {"quote": text()} for n in range(150)]
    write_items(tmp_path, items, [])
    sheet = reviewed(tmp_path, *[ACCEPT] * len(items), name=name)
    assert apply_review(tmp_path, fill(sheet, chance.shuffle)).accepted == len(items)
    assert stored(tmp_path) == [row | {"audit": "accepted"} for row in items]


def test_the_workbook_holds_only_wrapped_text_and_offers_the_decisions(folder):
    write_review(folder, folder / "r.xlsx")
    sheet = openpyxl.load_workbook(folder / "r.xlsx").active
    cells = [cell for row in sheet.rows for cell in row if cell.value]
    assert {(cell.data_type, cell.number_format, cell.alignment.wrap_text) for cell in cells} == {("s", "@", True)}
    assert {"=1+1", "3-4", "One.\nTwo."} <= {cell.value for cell in cells}
    [choices] = sheet.data_validations.dataValidation
    assert (choices.formula1, str(choices.sqref)) == ('"accept,edit,reject"', "A2:A5")


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx"])
def test_decisions_are_applied_once_and_outlive_the_author(folder, name):
    edits = ACCEPT | {"D": "erbium", "answer": "d"}, ACCEPT | {"answer": "TRUE"}, REJECT, {"question": "Why?"}
    applied = apply_review(folder, reviewed(folder, *edits, name=name))
    assert (applied.accepted, applied.edited, applied.rejected, applied.undecided) == (1, 1, 1, 1)
    assert "row 5: the row is edited but has no decision" in applied.notices[0]
    edited = ITEMS[0] | {"options": OPTIONS | {"D": "erbium"}, "reference": "D", "audit": "edited"}
    kept = [edited, ITEMS[1] | {"audit": "accepted"}, ITEMS[3]]
    rejected = [*DROPPED, ITEMS[2] | {"audit": "rejected", "reason": "rejected in review: vague"}]
    assert apply_review(folder, folder / name).repeated == 3
    assert (stored(folder), stored(folder, "rejected.jsonl")) == (kept, rejected)
    assert write_items(folder, ITEMS, DROPPED) == (kept, rejected)
    assert write_items(folder, [], [*DROPPED, ITEMS[0] | {"reason": "near-duplicate"}]) == (kept[:2], rejected)
    assert [found.tags["origin"] for found in read_items([folder / "items.jsonl"])] == ["model-written"] * 2


def test_a_change_of_mind_on_the_same_sheet_restores_the_item(folder):
    apply_review(folder, sheet := reviewed(folder, REJECT, ACCEPT | {"answer": "错"}))
    apply_review(folder, decide(sheet, ACCEPT, {"answer": "true"}))
    assert [row for row in ITEMS[:2] if row | {"audit": "accepted"} in stored(folder)] == ITEMS[:2]
    assert stored(folder, "rejected.jsonl") == DROPPED


@pytest.mark.parametrize(
    ("row", "change", "message"),
    [
        (0, {"answer": "E"}, "the options are A to D"),
        (0, {"A": "cerium"}, "two options are both"),
        (1, {"question": ""}, "the question is empty"),
        (1, {"decision": "maybe"}, 'the decision is "maybe"'),
        (1, {"decision": "edit"}, "the item is unchanged"),
        (1, {"id": "gone"}, "no item in the folder"),
        (1, {"id": "choice"}, "also decided at"),
        (1, {"quote": "Two."}, "cannot be edited"),
        (2, {"answer": "La"}, "2 blanks and the answer 1"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_applied(folder, row, change, message):
    sheet = reviewed(folder, *(ACCEPT | change if n == row else ACCEPT for n in range(4)))
    with pytest.raises(InputError, match=f"r.csv, row {row + 2}: .*{message}"):
        apply_review(folder, sheet)
    assert stored(folder) == ITEMS
    assert not (folder / "decisions.jsonl").exists()


def test_an_older_sheet_cannot_undo_a_newer_decision(folder):
    older = reviewed(folder, ACCEPT, name="older.csv")
    apply_review(folder, reviewed(folder, ACCEPT | {"answer": "C"}))
    with pytest.raises(InputError, match="row 2: the item was edited on another sheet"):
        apply_review(folder, older)
    apply_review(folder, reviewed(folder, ACCEPT, name="again.csv", decided=True))
    assert stored(folder)[0] == ITEMS[0] | {"reference": "C", "audit": "edited"}


def test_a_sheet_is_never_overwritten(folder):
    before = reviewed(folder, ACCEPT).read_bytes()
    apply_review(folder, folder / "r.csv")
    for write in (write_review, write_recheck):
        with pytest.raises(InputError, match="may hold decisions"):
            write(folder, folder / "r.csv")
    assert ((folder / "r.csv").read_bytes(), review_status(folder).rechecks) == (before, [])


def test_chinese_items_get_chinese_headings(tmp_path):
    write_items(tmp_path, [item("a", question="什么是剩磁？"), item("b", question="什么是矫顽力？")], [])
    apply_review(
        tmp_path, reviewed(tmp_path, {"决定": "修改", "答案": "剩余磁感应强度"}, {"决定": "拒绝"}, name="r.xlsx")
    )
    assert [(row["reference"], row["audit"]) for row in stored(tmp_path)] == [("剩余磁感应强度", "edited")]


def test_the_recheck_is_seeded_blind_and_counts_deleted_rows_as_unfilled(tmp_path):
    write_items(tmp_path, [item(f"q{n}") for n in range(130)], [])
    apply_review(tmp_path, first := reviewed(tmp_path, *[ACCEPT | {"note": "first look"}] * 120, REJECT))
    sample = write_recheck(tmp_path, sheet := tmp_path / "s.csv")
    assert sample.ids == write_recheck(tmp_path, tmp_path / "same.csv").ids
    assert sample.ids != write_recheck(tmp_path, tmp_path / "other.csv", seed=1).ids
    assert set(sample.ids) < {f"q{n}" for n in range(120)}
    assert not any(word in sheet.read_text("utf-8") for word in ("accept", "first look"))
    decide(sheet, *[ACCEPT] * 81, *[REJECT] * 5, *[ACCEPT | {"answer": "y"}] * 4)
    apply_review(tmp_path, fill(sheet, list.pop))
    apply_review(tmp_path, first)
    status = review_status(tmp_path)
    assert (status.accepted, status.edited, status.unaudited, status.rejected_in_review) == (111, 4, 9, 6)
    filled, empty, _ = status.rechecks
    assert (filled.passed, filled.failed, filled.unfilled, filled.bounds) == (81, 9, 10, (0.81, 0.91))
    assert (filled.pass_rate, *filled.interval) == pytest.approx((0.9, 0.8208, 0.9465), abs=1e-4)
    assert (empty.pass_rate, empty.interval) == (None, None)


def test_decisions_of_a_later_version_are_refused(folder):
    (folder / "decisions.jsonl").write_text('{"version": 2}\n')
    with pytest.raises(InputError, match="its version is 2"):
        write_items(folder, [], [])
    assert stored(folder) == ITEMS


def test_the_status_has_a_line_for_each_count(folder):
    assert CliRunner().invoke(app, ["items", "status", str(folder)]).stdout.splitlines() == [
        "Items: 0 accepted, 0 edited, 4 unaudited.",
        "Rejected: 0 in review, 1 in authoring.",
    ]


def test_the_commands_lead_from_review_to_a_pass_rate(folder, monkeypatch):
    def items(*arguments):
        return CliRunner().invoke(app, ["items", *arguments], catch_exceptions=False).stdout

    monkeypatch.chdir(folder)
    items("review", ".")
    decide(folder / "review.xlsx", ACCEPT, ACCEPT, ACCEPT, REJECT)
    assert "3 accepted, 0 edited, 0 unaudited" in items("apply", ".", "review.xlsx")
    items("recheck", ".", "--language", "zh")
    decide(folder / "recheck.xlsx", {"决定": "接受"}, {"决定": "reject"})
    assert "1 of 2 passed, 50.0% (95% interval 9.5% to 90.5%). Unfilled rows: 1" in items("apply", ".", "recheck.xlsx")
    assert json.loads(items("status", ".", "--json"))["rejected_in_authoring"] == 1
