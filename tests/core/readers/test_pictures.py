"""From a file's pictures to what the model is shown."""

import json
import os
import zipfile
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from PIL import Image

from assay.domain.limits import PICTURE_BYTES
from assay.errors import InputError
from assay.kinds import as_shown
from assay.prompts import built_in_templates, context_for, messages_for
from assay.readers import Hints, item_as_row, read_items, read_replies
from assay.readers.checking import check_items
from assay.v1.domain_pb2 import Asking, Endpoint
from tests.support.pictures_in_files import png, uri, workbook

RED, GREEN, BLUE = png("red"), png("lime"), png("blue")
NAMES = {(255, 0, 0): "red", (0, 255, 0): "green", (0, 0, 255): "blue"}
BARE = {"en": dict.fromkeys(built_in_templates()["en"], "{question}") | {"choice": "{question} {options}"}}
Q = {"question": "What?", "answer": "a square"}
KEPT = {}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "set" / "img").mkdir(parents=True)
    for name, data in {"set/img/r.png": RED, "set/img/g.png": GREEN, "set/img/b.png": BLUE, "own.png": RED}.items():
        (tmp_path / name).write_bytes(data)
    monkeypatch.chdir(tmp_path)


def read(*sources, **hints):
    keep = Hints(**hints, on_picture=lambda part, data: KEPT.update({part.digest: data}))
    return list(read_items(sources, keep, to_ask=True))


def spelled(messages):
    def colour(picture):
        return f"[{NAMES[Image.open(BytesIO(KEPT[picture.digest])).convert('RGB').getpixel((0, 0))]}]"

    return " | ".join(m.content + "".join(p.text or colour(p.picture) for p in m.parts) for m in messages)


def shown(*sources, **hints):
    return [spelled(messages_for(item, BARE, Asking())) for item in read(*sources, **hints)]


def jsonl(*rows):
    Path("set/a.jsonl").write_text("\n".join(json.dumps(row) for row in rows))
    return "set/a.jsonl"


def said(*content):
    return {"question": None, "messages": [{"role": "user", "content": list(content)}]}


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ({"image": "img/r.png"}, "[red]What?"),
        ({"图片": "img\\r.png; img/b.png"}, "[red][blue]What?"),
        ({"images": '["img/r.png", "img/r.png"]'}, "[red][red]What?"),
        ({"image": uri(GREEN)}, "[green]What?"),
        ({"image": uri(GREEN).partition(",")[2]}, "[green]What?"),
        ({"image": {"bytes": None, "path": "img/b.png"}}, "[blue]What?"),
        ({"image": "N/A", "images": []}, "What?"),
        ({"question": "Is <image 2> dark?", "images": ["img/r.png", "img/b.png"]}, "[red]Is [blue] dark?"),
        ({"question": "<image> or <image>?", "images": ["img/r.png", "img/b.png"]}, "[red] or [blue]?"),
        ({"question": "What is <image> in SVG?"}, "What is <image> in SVG?"),
        (
            {"question": "<image 3>?", "image_1": "img/r.png", "image_2": None, "image_3": "img/b.png"},
            "[red][blue]?",
        ),
        (
            {"question": "<image 1>?", "image_1": "img/r.png", "image_2": "img/b.png", "explanation": "See <image 2>"},
            "[red]?",
        ),
        (
            {"options": "['<image 2>', '<image 1>']", "answer": "A", "image_1": "img/r.png", "image_2": "img/b.png"},
            "What? A. [blue]\nB. [red]",
        ),
        ({"options": [uri(RED), uri(BLUE)], "answer": "A", "image": "img/g.png"}, "[green]What? A. [red]\nB. [blue]"),
        (said({"type": "image_url", "image_url": {"url": "img/r.png"}}, {"type": "text", "text": "Hm?"}), "[red]\nHm?"),
        (said({"type": "image", "source": {"type": "base64", "data": uri(RED).partition(",")[2]}}), "[red]"),
        (said({"type": "text", "text": "Hm?"}, {"type": "image"}) | {"images": ["img/b.png"]}, "Hm?\n[blue]"),
        ({"history": [["See <image 1>", "Yes."]], "image": "img/r.png"}, "See [red] | Yes. | What?"),
    ],
)
def test_a_picture_is_shown_where_its_row_says_and_the_item_reads_back(row, expected):
    assert shown(jsonl(Q | row)) == [expected]
    (item,) = read(jsonl(Q | row))
    assert as_shown(read(item_as_row(item, KEPT.get))[0]) == as_shown(item)


def test_a_tool_that_speaks_of_images_holds_no_picture():
    tools = [{"name": "save", "parameters": {"properties": {"bytes": {"type": "image"}}}}]
    call = {"function": {"name": "save", "arguments": {"type": "image"}}}
    history = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": '[{"type": "image"}]'}]
    row = {"type": "tool_call", "answer": {"name": "save", "arguments": {}}, "tools": tools, "history": history}
    (item,) = read(Q | row)
    assert not item.pictures and json.loads(item.tags["tools"]) == tools
    assert item.messages[1].parts[0].tool_result.text == '[{"type": "image"}]'


@pytest.mark.parametrize("value", [Image.new("RGB", (1, 1), "red"), [RED], {"bytes": RED, "path": None}, uri(RED)])
def test_a_picture_in_an_unknown_column_is_sent_or_left_out_as_told(value):
    with pytest.raises(InputError, match="scan=image"):
        read(Q | {"scan": value})
    assert shown(Q | {"scan": value}, columns={"scan": "image"}) == ["[red]What?"]
    assert shown(Q | {"scan": value}, columns={"scan": "tag"}) == ["What?"]


def test_later_turns_keep_their_pictures():
    (item,) = read(jsonl({"turns": ["Look.", "And <image 2>?"], "answer": "x", "images": ["img/r.png", "img/b.png"]}))
    assert spelled(messages_for(item, BARE, Asking())) == "[red]Look."
    assert spelled(context_for(item, BARE, Asking(), Endpoint()).later_turns) == "And [blue]?"


def test_python_rows_and_parquet_cells_hold_pictures():
    given = [RED, Image.new("P", (4, 4), (0, 255, 0)), Path("own.png").absolute(), "set/img/b.png"]
    assert shown(Q | {"images": given}) == ["[red][green][red][blue]What?"]
    cells = [{"bytes": data, "path": "gone.png"} for data in (RED, BLUE)]
    rows = [Q | {"image": cells[0], "options": None}, Q | {"image": None, "options": cells, "answer": "B"}]
    pq.write_table(pa.Table.from_pylist(rows), "a.parquet")
    assert shown("a.parquet") == ["[red]What?", "What? A. [red]\nB. [blue]"]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        ("../own.png", "outside the items' folder"),
        ("../missing.png", "outside the items' folder"),
        ("link.png", "outside the items' folder"),
        ("up/own.png", "outside the items' folder"),
        ({"bytes": None, "path": "../own.png"}, "outside the items' folder"),
        ("https://pictures.invalid/a.png", "is a URL.*Download it"),
        ("a.jsonl", "not a PNG"),
        ("img/none.png", "no picture file"),
        ("pipe.png", "no picture file"),
        ("large.png", "larger than 20 MB"),
        (uri(RED[:50]), "damaged"),
        ("x" * 5000, "picture"),
        ({"name": "x"}, "picture is an object"),
        (["img/r.png"] * 21, "at most 20"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_no_picture_of_the_items_folder_is_refused(image, cause):
    Path("set/link.png").symlink_to("../own.png")
    Path("set/up").symlink_to("..")
    os.mkfifo("set/pipe.png")
    with Path("set/large.png").open("wb") as file:
        file.truncate(PICTURE_BYTES + 1)
    with pytest.raises(InputError, match=f"a.jsonl, line 1: .*{cause}"):
        read(jsonl(Q | {"image": image}))


@pytest.mark.parametrize(
    "row",
    [
        {"question": "<image 1>?"},
        {"question": "<image 2>?", "image": "img/r.png"},
        {"options": ["<image 1>", "none"], "answer": "A"},
        {"question": "<image 1>?", "options": [uri(RED), uri(BLUE)], "answer": "A"},
        said({"type": "image"}),
    ],
)
def test_a_mark_without_its_picture_is_refused(row):
    with pytest.raises(InputError, match="stands for a picture that the row does not have"):
        read(jsonl(Q | row))


def test_items_that_differ_only_in_their_pictures_are_different_items():
    rows = [{"question": "Is it warm?", "answer": str(n == 0), "image": f"img/{c}.png"} for n, c in enumerate("rgbb")]
    items = read(jsonl(*rows))
    assert as_shown(items[1]) != as_shown(items[2]) == as_shown(items[3])
    assert [(p.kind, p.place) for p in check_items(jsonl(*rows)).problems] == [("duplicate", "set/a.jsonl, line 4")]
    asking = Asking(shots=5, examples=items[:3])
    prompt = spelled(messages_for(items[0], built_in_templates(), asking))
    assert [turn[:6] for turn in prompt.split(" | ")[::2]] == [
        "[green",
        "[blue]",
        "[red]" + prompt.split("[red]")[1][0],
    ]
    replies = [row | {"model": "m", "reply": "No"} for row in rows[:3]]
    assert len({item.id for item, _ in read_replies([jsonl(*replies)])}) == 3


def test_replies_are_read_without_pictures_that_are_gone():
    notices = []
    path = jsonl(Q | {"image": "gone.png", "model": "m", "reply": "No"})
    ((item, _),) = read_replies([path], Hints(on_notice=notices.append))
    assert not item.pictures and "no judge sees them" in notices[0]


def test_shuffled_options_keep_their_pictures_and_the_key_moves():
    rows = [{"question": "Red?", "answer": png("red", (n, n)), "distractors": [GREEN, BLUE]} for n in range(1, 20)]
    keys = [item.references[0] for item in read(*rows)]
    assert all(f"{key}. [red]" in text for key, text in zip(keys, shown(*rows), strict=True))
    assert set(keys) == set("ABC")


def saved(rows, pictures, merges=()):
    book = workbook(rows, pictures)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save("a.xlsx")
    return "a.xlsx"


SHEET = [["question", "A", "B", "answer", "image"], ["One?", "x", "y", "A"], ["Two?", "x", "y", "B"]]
ONE, TWO = "One? A. x\nB. y", "Two? A. x\nB. y"


@pytest.mark.parametrize(
    ("pictures", "merges", "expected"),
    [
        ([("A3", BLUE), ("E2", RED)], [], [f"[red]{ONE}", f"[blue]{TWO}"]),
        ([("H3", BLUE)], [], [ONE, f"[blue]{TWO}"]),
        ([("C2", BLUE), ("B2", RED)], [], ["One? A. x [red]\nB. y [blue]", TWO]),
        ([("E2", RED)], ["E2:E3"], [f"[red]{ONE}", f"[red]{TWO}"]),
        ([("E5", RED)], ["A3:A6"], [ONE, f"[red]{TWO}"]),
        # Dragged into E3, with its corner just inside D2.
        ([(TwoCellAnchor("oneCell", AnchorMarker(3, 590_000, 1, 180_000), AnchorMarker(4, 400_000, 2, 170_000)), RED)],
         [], [ONE, f"[red]{TWO}"]),
    ],
)  # fmt: skip
def test_a_floating_picture_goes_with_the_cell_under_it(pictures, merges, expected):
    assert shown(saved(SHEET, pictures, merges)) == expected


@pytest.mark.parametrize(
    ("address", "cause"), [("A9", "row 9: .*no question"), ("E1", "row 1: .*no question"), ("D2", 'under "answer"')]
)
def test_a_picture_that_belongs_to_no_question_is_refused(address, cause):
    with pytest.raises(InputError, match=cause):
        read(saved(SHEET, [(address, RED)]))
    assert shown("a.xlsx", read_flagged=True) == [ONE, TWO]


def test_pictures_over_one_cell_of_options_need_marks():
    header, pictures = ["question", "options", "answer"], [("B2", RED), ("B2", BLUE)]
    assert shown(saved([header, ["One?", "A. <image 1>\nB. <image 2>", "A"]], pictures)) == ["One? A. [red]\nB. [blue]"]
    with pytest.raises(InputError, match="which option"):
        read(saved([header, ["One?", "A. x\nB. y", "A"]], pictures))


def test_a_picture_that_may_show_the_answer_is_not_sent_unasked():
    saved([["question", "answer", "解析", "sketch"], ["One?", "x"]], [("C2", RED), ("D2", BLUE)])
    with pytest.raises(InputError, match="sketch=image"):
        read("a.xlsx")
    notices = []
    assert shown("a.xlsx", columns={"sketch": "image"}, on_notice=notices.append) == ["[blue]One?"]
    assert notices == ['No model sees the pictures under "解析".']


def test_pictures_placed_in_cells_are_read():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([SHEET[0], ["Like <image 1>?", None, None, "B"]]):
            sheet.write_row(number, 0, row)
        for address, name in {"E2": "b", "B2": "r", "C2": "b"}.items():
            sheet.embed_image(address, f"set/img/{name}.png")
    assert shown("a.xlsx") == ["Like [blue]? A. [red]\nB. [blue]"]


def test_a_wps_picture_is_read_as_it_is_cropped():
    whole = Image.new("RGB", (20, 10), "red")
    whole.paste("blue", (10, 0, 20, 10))
    whole.save("whole.png")
    picture = '<pic><cNvPr name="ID_7A"/><blip xmlns:r="urn:r" r:embed="r1"/><srcRect l="50000"/></pic>'
    link = '<Relationship Id="r1" Type="image" Target="media/1.png"/>'
    with zipfile.ZipFile(saved([SHEET[0], [*SHEET[1], '=_xlfn.DISPIMG("ID_7A",1)']], []), "a") as archive:
        archive.writestr("xl/cellimages.xml", f"<cellImages><cellImage>{picture}</cellImage></cellImages>")
        archive.writestr("xl/_rels/cellimages.xml.rels", f"<Relationships>{link}</Relationships>")
        archive.write("whole.png", "xl/media/1.png")
    assert shown("a.xlsx") == [f"[blue]{ONE}"]
    assert read("a.xlsx")[0].pictures[0].width == 10
