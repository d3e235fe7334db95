import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.client.sheets import read_labels
from assay.domain.json_values import parse_json
from assay.errors import InputError
from assay.readers import item_as_row, ledger, nested, read_items, read_replies
from assay.readers.hints import Hints
from assay.readers.items import readings_of
from assay.readers.sources import origins_of

ROWS = [
    {"id": "x", "题目": "哪个是轻稀土？", "选项": ["镧", "镥"], "答案": "A"},
    {"id": "y", "题目": "哪个最重？", "选项": ["镧", "镥"], "答案": "B"},
]
BY_ID = {row["id"]: {name: value for name, value in row.items() if name != "id"} for row in ROWS}
Q = {"question": "q", "answer": "a"}
QUICK = settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))


def as_json(value):
    return json.dumps(value, ensure_ascii=False, indent=1)


def as_yaml(value):
    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False)


def as_parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(table) if isinstance(table, list) else table, file, **options)
    return file.getvalue()


def rows(*sources, **hints):
    return [item_as_row(item) for item in read_items(sources, Hints(**hints))]


def values(path):
    return [row.values for row in origins_of([path])[0].rows()]


TEXTS = {
    "json": as_json(ROWS),
    "yaml": as_yaml(ROWS),
    "jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS),
    "csv": "sep=;\nid;题目;A;B;答案\nx;哪个是轻稀土？;镧;镥;A\ny;哪个最重？;镧;镥;B\n",
    "tsv": "id\t题目\tA\tB\t答案\nx\t哪个是轻稀土？\t镧\t镥\tA\ny\t哪个最重？\t镧\t镥\tB\n",
}


@pytest.fixture
def expected():
    return [row | {"theme": "a"} for row in rows(*ROWS)]


@pytest.mark.parametrize("ending", TEXTS)
def test_every_text_format_takes_every_encoding_and_line_end(save, expected, ending):
    for encoding in ("utf-8", "utf-8-sig", "gb18030", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        for end in ("\n", "\r\n", "\r"):
            assert rows(save(f"a.{ending}", TEXTS[ending].replace("\n", end).encode(encoding))) == expected


@pytest.mark.parametrize(("name", "dump"), [("a.json", as_json), ("a.yml", as_yaml)])
@pytest.mark.parametrize(
    "shape",
    [{"example": ROWS}, {"v": 1, "set": {"all": ROWS}, "authors": [{"name": "n"}]}, BY_ID, {"data": BY_ID}],
)
def test_rows_are_found_wherever_they_are_nested(save, expected, name, dump, shape):
    assert rows(save(name, dump(shape))) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", TEXTS["jsonl"]),
        ("a.json", "\n".join(map(as_json, ROWS))),
        ("a.yaml", "---\n".join(map(as_yaml, ROWS)) + "---\n"),
        ("a.yaml", as_yaml(ROWS[:1]) + "---\n" + as_yaml({"items": ROWS[1:]})),
        ("a.parquet", as_parquet(ROWS, row_group_size=1)),
    ],
    ids=range(5),
)
def test_rows_may_come_in_several_parts(save, expected, name, content):
    assert rows(save(name, content)) == expected


@pytest.mark.parametrize(
    ("shape", "themes"),
    [
        ({"化学": [Q], "物理": [Q, Q]}, ["化学", "物理", "物理"]),
        ({"data": {"化学": {"questions": [Q]}, "物理": {"questions": [Q]}}}, ["化学", "物理"]),
        ({"questions": [Q], "topic": "magnets"}, ["magnets"]),
        ({"ores": [Q], "magnets": [Q | {"theme": "own"}]}, ["ores", "own"]),
    ],
)
def test_keys_name_themes(save, shape, themes):
    assert [row["theme"] for row in rows(save("a.json", as_json(shape)))] == themes


def test_splits_need_a_flag_and_what_is_left_out_is_said(save):
    path = save("a.json", as_json({"train": [Q], "test": ROWS}))
    with pytest.raises(InputError, match=r'"train", "test".*--rows-key'):
        rows(path)
    assert [row["id"] for row in rows(path, rows_key="test")] == ["x", "y"]
    with pytest.raises(InputError, match='no rows under "dev"'):
        rows(path, rows_key="dev")
    notices = []
    rows(save("b.json", as_json({"passage": "p", "items": [Q]})), on_notice=notices.append)
    assert notices == ['b.json: left out "passage", as no rows are there.']


def test_a_theme_whose_rows_are_not_recognised_is_not_dropped(save):
    with pytest.raises(InputError, match='row 1 under "magnets"'):
        rows(save("a.json", as_json({"ores": [Q], "magnets": [{"question": "q"}]})))


@pytest.mark.parametrize("text", ["no", "1.50", "010", "1:30", "2024-01-02", "1e3", "0x1F", "1_000", "NULL", ".inf"])
def test_a_yaml_scalar_stays_as_written(save, text):
    assert rows(save("a.yaml", f"- question: q\n  type: short_answer\n  answer: {text}\n"))[0]["reference"] == text


def test_yaml_aliases_and_merges_are_expanded(save):
    text = "shared: &s {theme: t, options: [x, y]}\nitems:\n- {<<: *s, question: &q q, answer: A}\n"
    read = rows(save("a.yaml", text + "- {theme: u, <<: *s, question: *q, answer: B}\n"))
    assert [(row["theme"], row["question"], row["options"]["B"]) for row in read] == [("t", "q", "y"), ("u", "q", "y")]


SCALARS = st.sampled_from(["1.50", "1e3", "-0", "123456789012345678901234567890", "NaN", "true", '"\\u955c\\"]"', '""'])
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=3).map(lambda parts: f"[{', '.join(parts)}]"))


@QUICK
@given(st.lists(VALUES, max_size=5))
def test_json_gives_the_values_that_json_lines_gives(save, answers):
    lines = [f'{{"question": "q", "answer": {answer}, "n": 1.0}}' for answer in answers]
    path = save("a.json", "[" + ",\n".join(lines) + "]")
    assert values(path) == list(map(parse_json, lines))


@pytest.mark.parametrize(
    ("name", "shape", "places"),
    [
        ("a.json", [Q, Q], ["row 1", "row 2"]),
        ("a.json", {"ores": [Q], "tin": [Q]}, ['row 1 under "ores"', 'row 1 under "tin"']),
        ("a.json", {"data": {"x": Q}}, ['row "x" under "data"']),
        ("a.json", [{"theme": "t", "questions": [Q, Q]}], ["row 1, inner row 1", "row 1, inner row 2"]),
        ("a.yaml", {"data": [Q, dict(Q)]}, ['line 2, row 1 under "data"', 'line 4, row 2 under "data"']),
    ],
)
def test_a_row_says_where_in_the_document_it_is(save, name, shape, places):
    path = save(name, as_json(shape) if name == "a.json" else as_yaml(shape))
    assert [row.place for row in origins_of([path])[0].rows()] == [f"{name}, {place}" for place in places]


@pytest.mark.parametrize(("name", "size"), [("a.json", nested.JSON_BYTES), ("a.yaml", nested.YAML_BYTES)])
def test_a_document_past_the_limit_is_pointed_to_json_lines(tmp_path, name, size):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size + 1)
    with pytest.raises(InputError, match=r"the file is over .* MB\. Save it as JSON Lines"):
        rows(tmp_path / name)


PIECES = [*'{}[],:"\n -#&*!|1a\0', "---\n", "<<: ", "*a", "&a ", '"question":', '"answer":', json.dumps(Q), "data: "]


@QUICK
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_gives_rows_or_one_printable_message(save, pieces):
    for name in ("a.json", "a.yaml", "a.parquet"):
        try:
            assert rows(save(name, "".join(pieces)))
        except InputError as error:
            assert str(error).startswith(name)
            assert str(error).isprintable()


def test_parquet_values_lose_their_noise_and_keep_their_labels(save):
    features = {"answer": {"_type": "ClassLabel", "names": ["A", "B"]}}
    table = pa.table(
        {
            "question": pa.array([b"q"]),
            "choices": pa.array([[0.1, 2.675]], pa.list_(pa.float32())),
            "answer": [1],
            "extra": pa.array([{"p": 0.3}], pa.struct([("p", pa.float32())])),
            "day": pa.array([1], pa.timestamp("ns")),
        },
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    (row,) = rows(save("optics/data/test-00000-of-00001.parquet", as_parquet(table)))
    assert (row["theme"], row["question"], row["reference"]) == ("optics", "q", "B")
    assert (row["options"], row["extra"]) == ({"A": "0.1", "B": "2.675"}, '{"p":0.3}')


def test_only_parquet_rows_with_a_picture_hold_one(save):
    path = save("a.parquet", as_parquet([Q | {"image": {"bytes": b"\x89PNG"}}, Q | {"image": None}]))
    assert [len(row.pictures) for row in origins_of([path])[0].rows()] == [1, 0]


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
FAULTS = [
    ("a.json", '[\n{"question": "$\\mathrm{Ce}$"}]', "line 2: invalid JSON.*backslash"),
    ("a.json", f"[{json.dumps(Q)},\n]", "line 2: .*comma before"),
    ("a.json", f"[{json.dumps(Q)}", "ends too soon"),
    ("a.json", "[" * 100_000, "nested more than 32"),
    ("a.json", '{"a":' * 100_000, "nested more than 32"),
    ("a.json", f'{{"data": [{json.dumps(Q)}], "data": []}}', '"data" is given twice'),
    ("a.jsonl", "version https://git-lfs", "Git LFS pointer"),
    ("a.json", "[]", "no items"),
    ("a.yaml", "[" * 100_000, "nested more than 32"),
    ("a.yaml", LAUGHS, "aliases expand"),
    ("a.yaml", "&a [*a]", "nested more than 32"),
    ("a.yaml", "- question: *x\n", "line 1: invalid YAML.*alias"),
    ("a.yaml", "- question: 镧镧镧镧\n  answer: \x01\n", "line 2: .*control character"),
    ("a.yaml", "- question: !!python/name:len\n", "the tag .* is not read"),
    ("a.yaml", "- question: q\n  answer: a: b\n", "line 2: invalid YAML"),
    ("a.yaml", "- {question: q, answer: a, answer: b}", "given twice"),
    ("a.parquet", as_parquet(ROWS)[:-9], "cannot read it as Parquet"),
    ("a.parquet", "version https://git-lfs", "LFS pointer"),
    ("a.parquet", as_parquet([{"question": "x" * (17 << 20)}], compression="zstd"), "over 16 MB each"),
    ("a.csv", "Frage,A,B,C,D,Lösung\nWas ist das?,a,b,c,d,A\nUnd das?,a,b,c,d,B\n", "no header.*--column"),
    ("a.csv", "q1,Which one?,x,y,A\nq2,And now?,x,y,B\n", "found no header"),
    ("a.csv", "化学,下列哪一个元素是轻稀土,镧,镥,A\n物理,下列哪一个元素最重,镧,镥,B\n", "found no header"),
    ("a.csv", "Which one?,x,y,E\nWhat is it?,input,output,A\nAnd now?,x,y,B\n", "found no header"),
]


@pytest.mark.parametrize(("name", "content", "message"), FAULTS, ids=[fault[2] for fault in FAULTS])
def test_a_bad_file_is_refused_with_its_place_and_cause(save, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        rows(save(name, content))


@pytest.mark.parametrize("delimiter", ",\t;")
def test_a_table_without_a_header_keeps_every_row(save, delimiter):
    text = 'What is a mouse?,input,output,key,A\n"Two\nlines?",A,B,C,C\nAnd now?,x,y,z,b\n'
    read = rows(save("a.csv", text.replace(",", delimiter)))
    assert [(row["question"], row["reference"]) for row in read] == [
        ("What is a mouse?", "A"),
        ("Two\nlines?", "C"),
        ("And now?", "B"),
    ]


def test_a_header_that_ends_in_a_letter_is_still_a_header(save):
    assert [row["question"] for row in rows(save("a.csv", "question,answer,A,B\nWhich one?,A,B,A\n"))] == ["Which one?"]


@pytest.mark.parametrize(
    ("body", "questions"),
    [
        ('"Rare" means?\ta\nA 5" disc?\tb\n', ['"Rare" means?', 'A 5" disc?']),
        ('"Open\ta\nclose"\tb\n', ['"Open', 'close"']),
        ('"Say ""hi"""\ta\n"two\nlines"\tb\n', ['Say "hi"', "two\nlines"]),
    ],
)
def test_a_tsv_may_quote_its_cells_or_not(save, body, questions):
    assert [row["question"] for row in rows(save("a.tsv", "question\tanswer\n" + body))] == questions


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'question,answer\nq,a,b\n"q"x,a\nq,a\n'),
        ("a.jsonl", "{\n[1]\n" + json.dumps(Q)),
        ("a.json", f'[1, {{"a": 1, "a": 2}}, {json.dumps(Q)}]'),
        ("a.yaml", "- 1\n- {a: 1, a: 2}\n- {question: q, answer: a}"),
    ],
)
def test_reading_can_go_on_past_a_bad_row(save, name, content):
    assert [isinstance(r.result, InputError) for r in readings_of([save(name, content)])] == [True, True, False]


def test_a_folder_is_read_in_order_and_says_what_it_skips(save, tmp_path):
    for name in (
        "b.jsonl",
        "a/test.jsonl",
        "license_exam.jsonl",
        "README.md",
        "LICENSE",
        ".x/a.csv",
        "~$b.csv",
        "p.png",
    ):
        save(f"set/{name}", [Q])
    (tmp_path / "set/a/up").symlink_to(tmp_path / "set")
    notices = []
    read = [(item.key, item.theme) for item in read_items(["set"], Hints(on_notice=notices.append))]
    assert read == [("a/test.jsonl:1", "a"), ("b.jsonl:1", "b"), ("license_exam.jsonl:1", "license_exam")]
    assert notices == ["set: skipped a/up (a link to a folder above).", "set: skipped p.png (unknown format)."]
    save("set/a/b.jsonl", [Q])
    assert {key for key, _ in read} < {item.key for item in read_items([tmp_path / "set"])}


def test_a_folder_with_nothing_to_read_is_refused(save):
    save("set/a.txt", "x")
    with pytest.raises(InputError, match=r"no file that can be read, only a\.txt"):
        rows("set")


@pytest.mark.parametrize(("name", "dump"), [("a.json", as_json), ("a.yaml", as_yaml), ("a.parquet", as_parquet)])
def test_replies_and_labels_come_in_the_same_formats(save, name, dump):
    save(f"set/{name}", dump([Q | {"id": "7", "model": "m", "reply": "no", "label": "correct"}]))
    assert [(given.item_key, given.model) for _, given in read_replies(["set"])] == [("7", "m")]
    assert [(label.item_id, label.label) for label in read_labels(["set"])] == [("7", "correct")]


def test_ids_are_still_told_apart_once_they_leave_memory(save, monkeypatch):
    monkeypatch.setattr(ledger, "IN_MEMORY", 1)
    first, second = save("a.jsonl", [Q] * 3), save("b.jsonl", [Q | {"id": n} for n in (2, 3, 4)])
    assert [row["id"] for row in rows(first, second)] == ["1", "a.jsonl:2", "a.jsonl:3", "b.jsonl:2", "b.jsonl:3", "4"]
    with pytest.raises(InputError, match=r'line 3: the id "2" is already used at c\.jsonl, line 2'):
        rows(save("c.jsonl", [Q, Q, Q | {"id": 2}]))
