import gzip

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.errors import InputError
from assay.readers import item_as_row, read_items, read_replies

CLEAN = "题目,A,B,C,答案\n哪些是轻稀土,镧,镥,铈,AC\n哪个最重,镧,镥,,B\n"
SAME = {"type": "choice", "theme": "items"}
EXPECTED = [
    {
        "id": "1",
        **SAME,
        "question": "哪些是轻稀土",
        "options": {"A": "镧", "B": "镥", "C": "铈"},
        "reference": "AC",
    },
    {"id": "2", **SAME, "question": "哪个最重", "options": {"A": "镧", "B": "镥"}, "reference": "B"},
]
SAVED_FORMS = {
    "clean": CLEAN,
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "gb18030", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "stray spaces": CLEAN.replace(",", " ,\u3000"),
    "title": '题目,,,,\n"2024, 第一版\n\n' + CLEAN,
    "empty last columns": CLEAN.replace("\n", ",,\n"),
    "header repeated": CLEAN + CLEAN.splitlines()[0],
    "english names": CLEAN.replace("题目,A,B,C,答案", "QUESTION,Option A,option_b,Ｃ,Correct Answer"),
    "typed keys": CLEAN.replace(",AC", ",c、ａ").replace(",,B", ",,(b)"),
}


def rows(*sources):
    return [item_as_row(item) for item in read_items(sources)]


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_spreadsheet_gives_the_same_items_however_it_was_saved(save, form):
    assert rows(save("items.csv", SAVED_FORMS[form])) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "gb18030", "utf-8"])
def test_western_accents_are_not_read_as_chinese(save, encoding):
    text = "question,answer\nWho found rays at 20 °C?,Röntgen\n"
    (row,) = rows(save("a.csv", text.encode(encoding)))
    assert (row["question"], row["reference"]) == ("Who found rays at 20 °C?", "Röntgen")


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "\ufeffquestion,answer\n铈的元素符号是什么,Ce\n", [{"question": "铈的元素符号是什么"}]),
        ("a.tsv", "question\tanswer\n钇的符号,即缩写\tY\n", [{"reference": "Y", "type": "short_answer"}]),
        (
            "a.csv",
            "question,A,B,C,D,answer\n哪个是轻稀土,镧,镥,镱,,A\n",
            [{"options": {"A": "镧", "B": "镥", "C": "镱"}}],
        ),
        (
            "a.csv",
            "question,A,B,C,D,E,answer\n哪个有放射性,镧,铈,镨,钕,钷,E\n",
            [{"options": dict(zip("ABCDE", "镧铈镨钕钷", strict=True)), "reference": "E"}],
        ),
        (
            "a.jsonl",
            '{"question":"较轻的是","A":"镧","B":"镥","answer":"A"}\n'
            '{"question":"最重的是","A":"镧","B":"钕","C":"镥","answer":"C"}\n',
            [{"reference": "A"}, {"reference": "C"}],
        ),
        (
            "a.jsonl",
            '{"question":"哪些是轻稀土","A":"镧","B":"铈","C":"镥","answer":"AB"}\n',
            [{"reference": "AB"}],
        ),
        ("a.csv", ",Question,A,B,Answer\n0,q,x,y,B\n", [{"id": "0", "reference": "B"}]),
        (
            "a.csv",
            "id,question,answer,explanation,year\n7,q,a,why,3\n",
            [{"id": "7", "solution": "why", "year": "3"}],
        ),
        (
            "a.csv",
            'question,answer\r\n"a\r\n""b"", c",007\r\n',
            [{"question": 'a\n"b", c', "reference": "007"}],
        ),
        (
            "a.jsonl",
            '{"question":" a\u2028b\\n","answer":1.50}',
            [{"question": " a\u2028b\n", "reference": "1.50"}],
        ),
        (
            "a.jsonl",
            '{"question":"q","answer":[1e3,123456789012345678901234567890]}',
            [{"reference": ["1e3", "123456789012345678901234567890"]}],
        ),
        (
            "a.jsonl",
            '{"type":"tool_call","question":"q","reference":{"name":"f","arguments":{"x":1.50}}}',
            [{"reference": '{"name":"f","arguments":{"x":1.50}}'}],
        ),
    ],
)
def test_values_are_read_as_written(save, name, content, expected):
    read = rows(save(name, content))
    assert [{field: row[field] for field in want} for row, want in zip(read, expected, strict=True)] == expected


FAULTS = [
    (
        "a.jsonl",
        '{"question":"$\\mathrm{Ce}$ 的原子序数","answer":"58"}\n',
        "line 1: invalid JSON.*backslash",
    ),
    ("a.jsonl", '{"question":"镧的符号","answer":"La"}\n{"question":"铈的', "line 2: invalid JSON"),
    ("a.jsonl", '{"question":"q","answer":"a","answer":"b"}', 'line 1: "answer" is given twice'),
    ("a.jsonl", '{"question":"\\ud83d","answer":"a"}', "line 1: the question holds half of a surrogate"),
    ("a.jsonl", '{"question":"q","answer":"a","x":["\\ud83d"]}', 'line 1: the column "x" cannot be written'),
    ("a.jsonl", "[1]", "line 1: the line is not a JSON object"),
    ("a.jsonl", "```json\n{}", "line 1: .*Markdown fence"),
    ("a.jsonl", '{"x":' + "[" * 40 + "]" * 40 + "}", "nested more than 32"),
    ("a.jsonl", "[" * 100_000, "nested more than 32"),
    ("a.jsonl", "x" * (17 << 20), "line 1: the line is over 16 MB"),
    ("a.jsonl", "\n\n", "no items"),
    ("a.csv", "", "no items"),
    ("a.csv", "question,answer\n", "no items"),
    ("a.csv", "question,answer\n" + "x" * (513 << 10) + ",a\n", "row 2: the item is over 512 KB"),
    ("a.csv", "id,question,A,B\n0,q,x,y\n", "row 2: the file has no answers"),
    ("a.csv", "Which is lighter?,La\n", "found no header"),
    ("a.csv", "question,answer\nq, and more,a\n", "row 2: the header has 2 cells but this row has 3"),
    ("a.csv", 'title\nquestion,answer\n"q\nq",a\nq\n', "row 4: the header has 2 cells but this row has 1"),
    ("a.csv", 'question,answer\nq,"a\nr,b\n', "row 2: a quote is never closed"),
    ("a.csv", 'question,answer\nq,"a\nr,"b"\n', "row 2: a quote is not closed"),
    ("a.csv", "question,answer,answer\nq,a,b\n", 'two columns are named "answer"'),
    ("a.csv", "question,answer,reference\nq,a,b\n", "could hold the reference"),
    ("a.csv", "question,option1,option2,answer\nq,a,b,1\n", "--key-form from-0 or --key-form from-1"),
    ("a.csv", "question,answer\nq,#NAME?\n", "row 2: the answer is the spreadsheet error"),
    ("a.csv", "id,question,answer\n1,q,a\n1,r,b\n", 'row 3: the id "1" is already used at a.csv, row 2'),
    ("a.csv", CLEAN.encode() + b"\xff,a\n", "line 4: the text is damaged"),
    ("a.csv", b"PK\x03\x04\x14\x00\xff", "workbook"),
    ("a.csv", gzip.compress(CLEAN.encode(), mtime=0), "binary data"),
    ("a.docx", "x", "unknown format"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_bad_file_is_refused_with_its_place_and_cause(save, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        rows(save(name, content))


def test_bad_paths_are_refused_before_any_item_is_read(save, tmp_path):
    good = save("set/a.csv", CLEAN)
    for other, message in [
        ("b.csv", "no such file"),
        ("set", "given twice"),
        (tmp_path / good, "given twice"),
    ]:
        with pytest.raises(InputError, match=message):
            next(read_items([good, other]))


def test_only_clashing_ids_are_prefixed_and_keys_do_not_move(save):
    first = save("a.csv", "id,question,answer\n1,q,a\n2,q,a\n")
    second = save("b.csv", "id,question,answer\n2,q,a\na.csv:2,q,a\n")
    assert [(item.id, item.key) for item in read_items([first])] == [("1", "a.csv:1"), ("2", "a.csv:2")]
    assert [(item.id, item.key) for item in read_items([first, second])] == [
        ("1", "a.csv:1"),
        ("a.csv:2", "a.csv:2"),
        ("b.csv:2", "b.csv:2"),
        ("b.csv:a.csv:2", "b.csv:a.csv:2"),
    ]


def test_files_of_one_name_are_told_apart_from_any_working_directory(save, monkeypatch):
    paths = [save(f"set/{split}/a.csv", "question,answer\nq,a\n") for split in ("dev", "test")]
    keys = [item.key for item in read_items(paths)]
    monkeypatch.chdir("set/dev")
    assert [item.key for item in read_items(["a.csv", "../test/a.csv"])] == keys == ["dev/a.csv:1", "test/a.csv:1"]


PIECES = [
    *(
        b"question,answer\n",
        b"id,question,A,B,answer,model,reply\n",
        b'{"question":"q","answer":',
        b"\xff\xfe",
    ),
    *(bytes([byte]) for byte in b',,,\n\n\r";\t{}[]A1 \\\x00\x1b\xe9'),
    *("镧".encode(), b"null", b" || ", b"\\ud800"),
]


@settings(derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=20), st.sampled_from(["a.csv", "a.jsonl"]))
def test_any_bytes_give_rows_or_one_printable_message(save, pieces, name):
    for read in (read_items, read_replies):
        try:
            assert list(read([save(name, b"".join(pieces))]))
        except InputError as error:
            assert str(error).startswith(name)
            assert str(error).isprintable()
