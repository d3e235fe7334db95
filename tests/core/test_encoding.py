import pytest

from assay.encoding import lines_of, text_of
from assay.errors import InputError

SHEETS = [
    ("gb18030", "中国的首都是哪里？,北京"),
    ("gb18030", "Is it?,对"),
    ("big5", "台灣最高的山是哪一座？,玉山"),
    ("euc_kr", "한국의 수도는?,서울"),
    ("euc_kr", "Capital?,서울"),
    ("shift_jis", "日本の首都はどこですか,東京"),
    ("euc_jp", "日本の首都はどこですか,東京"),
    ("cp1252", "Where’s the café?,Zürich"),
    ("cp1252", "Boils at?,100°C"),
    *((name, "Größe 上?,😊") for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
]
PLAIN = "What is two and two?,four\n"


def read(tmp_path, content, **options):
    (path := tmp_path / "a.csv").write_bytes(content)
    text = "".join(lines_of(path, "a.csv", **options))
    assert text_of(path, "a.csv", len(content), "") == text
    return text


@pytest.mark.parametrize("plain_rows", [0, 3, 12_000])
@pytest.mark.parametrize(("encoding", "row"), SHEETS)
def test_a_sheet_is_read_as_written_however_late_its_first_accent_comes(tmp_path, encoding, row, plain_rows):
    text = f"question,answer\n{PLAIN * plain_rows}{row}\n"
    assert read(tmp_path, text.replace("\n", "\r\n").encode(encoding)) == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a",
        "é",
        "对",
        "1°",
        "q,a\n+ADw-~{ab~},1",
        '<meta charset="gbk">é',
        "%PDF-,é",
        "q,\x01\x02\x1b[0m",
    ],
)
def test_tiny_utf8_is_taken_for_nothing_else(tmp_path, text):
    assert read(tmp_path, text.encode()) == text


@pytest.mark.parametrize("rows", [20, 20_000])
def test_damaged_utf8_is_refused_at_its_line(tmp_path, rows):
    with pytest.raises(InputError, match=f"a.csv, line {rows + 1}: the text is damaged"):
        read(tmp_path, "中国的首都是哪里？,北京\n".encode() * rows + b"caf\xe9,1\n")


def test_another_alphabet_is_not_read_as_western_accents(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*unknown encoding"):
        read(tmp_path, "question,answer\nСтолица России?,Москва\n".encode("cp1251"))


def test_only_a_guess_gets_a_notice(tmp_path):
    notices = []
    for encoding in ("utf-8", "utf-16", "gb18030"):
        read(tmp_path, "题目,答案\n中国的首都是哪里？,北京\n".encode(encoding), on_notice=notices.append)
    assert notices == ["a.csv: not UTF-8, so read as gb18030. If any character looks wrong, save it as UTF-8."]
