"""Definitions, and their files on disk and on a hub."""

import io
import json
import zipfile

import pytest

from assay.benchmarks import files
from assay.benchmarks.definition import definition_paths, find_definition, read_definition
from assay.benchmarks.hub import fetched, name_of_address
from assay.benchmarks.loading import Loader
from assay.benchmarks.replies import matched_replies
from assay.errors import InputError
from assay.readers import Hints, read_items
from tests.support.hub import TOKEN, hub

__all__ = ["hub"]

DEFINITION = """
source = "lab/ores"
examples = "dev"
[splits.test]
files = ["{subject}/test-*.jsonl", "ores.zip"]
local = ["test/{subject}.csv"]
exclude = ["all/*"]
size = 4
[splits.dev]
files = ["{subject}/dev-*.jsonl"]
local = ["dev/{subject}.csv"]
[reading]
columns = { Frage = "question" }
"""
SUBJECTS = ("iron", "tin")
IDS = ["iron:1", "iron:2", "tin:1", "tin:2"]
PUBLISHED = {
    f"{split}/{one}.csv": f"Frage,answer\n{one} {split} 1?,ore 1\n{one} {split} 2?,ore 2\n".encode()
    for one in SUBJECTS
    for split in ("test", "dev")
}
ON_HUB = {
    f"{one}/{split}-{n}.jsonl": json.dumps({"question": f"{one} {split} {n}?", "answer": f"ore {n}"}).encode()
    for one in (*SUBJECTS, "all")
    for split in ("test", "dev")
    for n in (1, 2)
} | {"ores.py": b"raise SystemExit"}


def written(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def zipped(contents):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def ores(tmp_path):
    return read_definition(written(tmp_path, {"ores.toml": DEFINITION.encode()}) / "ores.toml")


@pytest.fixture
def copy(tmp_path):
    return written(tmp_path / "copy", PUBLISHED)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("source", "sauce", "sauce is not known. Use one of title, source"),
        ("lab/ores", "https://example.org", "Write it as ORG/NAME"),
        ('= "dev"', '= "val"', r"there is no \[splits.val\]"),
        ('examples = "dev"', "shots = 2", "shots but no examples"),
        ("size = 4", 'size = "4"', "splits.test.size: .* integer"),
        ("test/{subject}", "../{subject}", "is no pattern"),
        ('"question"', '"riddle"', 'cannot mean "riddle"'),
        ("columns", "colums", "colums is not known"),
        ("[reading]", "[prompts.en]\nchoice = 'Pick.'\n[reading]", "lacks {question}"),
        ("[reading]", "[reading", "not TOML"),
    ],
)
def test_a_faulty_definition_names_its_file_and_the_fault(tmp_path, old, new, message):
    (path := tmp_path / "ores.toml").write_text(DEFINITION.replace(old, new))
    with pytest.raises(InputError, match=f"ores.toml: .*{message}"):
        read_definition(path)


def test_a_definition_is_found_by_name_or_path(ores, tmp_path):
    assert find_definition("ORES", tmp_path) == find_definition(str(ores.path)) == ores
    assert {"ores", "gsm8k"} <= definition_paths(tmp_path).keys()
    with pytest.raises(InputError, match="Did you mean bench:gsm8k"):
        find_definition("gsm8")


def test_every_layout_gives_the_same_items(ores, copy, tmp_path, hub):
    items = Loader(ores, data=copy).items
    assert [(item.id, item.theme) for item in items] == [(name, name[:-2]) for name in IDS]
    archive = written(tmp_path, {"x.zip": zipped(PUBLISHED)}) / "x.zip"
    for data in (copy / "test", archive, written(tmp_path / "clone", ON_HUB)):
        assert Loader(ores, data=data).items == items
    for contents in (ON_HUB, {"ores.zip": zipped(PUBLISHED)}):
        commit = hub.publish("lab/ores", contents)
        assert (loader := Loader(ores)).items == items
        assert (loader.record(4).revision, loader.record(4).part) == (commit, "")


def test_a_part_is_marked_and_keeps_its_ids(ores, copy):
    for choice, ids, part in [
        ({"data": copy / "test/tin.csv"}, IDS[2:], "partial"),
        ({"data": copy, "subjects": ["Tin"]}, IDS[2:], "tin"),
        ({"data": copy, "split": "dev"}, IDS, "dev"),
    ]:
        loader = Loader(ores, **choice)
        assert ([item.id for item in loader.items], loader.record(len(ids)).part) == (ids, part)
    assert [Loader(ores, data=copy).record(4, limit).part for limit in (3, 4)] == ["limit-3", ""]


def test_a_column_may_give_the_subject_and_be_absent_from_the_first_row(tmp_path):
    rows = [{"question": "One?", "answer": "ore"}, {"question": "Two?", "answer": "ore", "Fach": "tin"}]
    definition = 'splits.test.local = ["all.jsonl", "{subject}.csv"]\nreading.columns.Fach = "theme"'
    written(tmp_path, {"x.toml": definition.encode(), "all.jsonl": "\n".join(map(json.dumps, rows)).encode()})
    assert [item.id for item in Loader(read_definition(tmp_path / "x.toml"), subjects=["tin"]).items] == ["2"]


def test_examples_are_found_beside_a_file(ores, copy):
    assert "tin dev 1?" in [item.question for item in Loader(ores, data=copy / "test/tin.csv").examples(1)]


def test_a_wrong_choice_says_what_there_is(ores, copy):
    written(copy / "old", PUBLISHED)
    for choice, message in [
        ({"data": copy / "dev/tin.csv"}, "Give --split dev"),
        ({"data": copy / "dev"}, "no file of the test split"),
        ({"data": copy / "none"}, "no such file or folder"),
        ({"data": copy}, "Both .* fit"),
        ({"data": copy / "old", "subjects": ["zinc"]}, "one of iron, tin"),
        ({"split": "val"}, "--split test or dev"),
    ]:
        with pytest.raises(InputError, match=message):
            assert Loader(ores, **choice).items


def test_an_archive_stays_in_its_folder_and_within_its_limit(ores, tmp_path, monkeypatch):
    outside = {f"{'../' * 9}{tmp_path}/escaped.txt": b"x"}
    written(tmp_path, {"x.zip": zipped(PUBLISHED | outside), "cut.zip": zipped(PUBLISHED)[:90]})
    assert len(Loader(ores, data=tmp_path / "x.zip").items) == 4
    assert not (tmp_path / "escaped.txt").exists()
    monkeypatch.setattr(files, "UNPACKED_BYTES", 10)
    for name, message in (("x.zip", "too large"), ("cut.zip", "cannot unpack")):
        with pytest.raises(InputError, match=message):
            assert Loader(ores, data=tmp_path / name).items


def test_only_the_needed_files_are_fetched_and_then_serve_offline(ores, hub):
    hub.publish("lab/ores", ON_HUB)
    items = Loader(ores, subjects=["tin"]).items
    assert sorted(hub.sent) == ["tin/test-1.jsonl", "tin/test-2.jsonl"]
    hub.stop()
    assert Loader(ores, subjects=["tin"]).items == items
    with pytest.raises(InputError, match=r"not in the cache.*HF_ENDPOINT"):
        assert Loader(ores).items


def test_a_pinned_revision_outlasts_a_new_one(ores, hub):
    pinned = ores.model_copy(update={"revision": hub.publish("lab/ores", ON_HUB)})
    hub.publish("lab/ores", {"README.md": b"Gone."})
    assert len(Loader(pinned).items) == 4


def test_a_gated_set_needs_the_token(ores, hub, monkeypatch):
    hub.publish("lab/ores", ON_HUB)
    hub.gated.add("lab/ores")
    with pytest.raises(InputError, match=r"is gated.*HF_TOKEN"):
        assert Loader(ores).items
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert len(Loader(ores).items) == 4


def test_an_address_names_a_file_a_folder_or_a_glob(hub):
    commit = hub.publish("lab/ores", ON_HUB)
    for path, count in (("/tin/test-1.jsonl", 1), ("/tin/", 4), ("/*/dev-1.*", 3), ("/**/test-*", 6), ("@main", 12)):
        sources, kept = fetched([f"hf://datasets/lab/ores{path}"], Hints())
        assert (len(list(read_items(sources))), kept.revision) == (count, commit)
    assert name_of_address("hf://datasets/lab/ores/tin/test-*.jsonl") == "ores-tin-test"
    for address, message in [
        ("datasets/lab/ores/ores.py", "no file of items"),
        ("datasets/lab/gems", "no such data set"),
        ("datasets/lab/ores@v9/tin", 'no revision "v9"'),
        ("lab/ores", "Write hf://datasets/ORG/NAME/PATH"),
    ]:
        with pytest.raises(InputError, match=message):
            fetched([f"hf://{address}"], Hints())


def test_a_reply_finds_its_item_by_question_before_id(ores, copy):
    items = Loader(ores, data=copy).items

    def keys(*rows, whole=True):
        return [one.item_key for one in matched_replies([{"reply": "x", **row} for row in rows], items, Hints(), whole)]

    rows = {"id": "iron:1", "question": "tin  test 2?"}, {"id": "iron:2"}, {"id": 1, "subject": "tin"}
    assert keys(*rows, {"id": "iron:1", "question": "Another?"}) == ["tin:2", "iron:2", "tin:1"]
    assert keys({"id": "iron:1"}, {"id": "zinc:1"}, whole=False) == ["iron:1"]
    for rows, message in [
        ([{"id": 1}], "several subjects"),
        ([{"id": 0}], "numbered in another way"),
        ([{"question": "Another?"}], "no reply is to an item"),
        ([{"id": "tin:1"}] * 2, "already has a reply"),
    ]:
        with pytest.raises(InputError, match=message):
            keys(*rows)


def test_a_reply_to_options_in_another_order_is_refused():
    row = {"question": "Which?", "options": ["tin", "iron"], "answer": "A"}
    with pytest.raises(InputError, match="in that order"):
        matched_replies([row | {"options": ["iron", "tin"], "reply": "B"}], list(read_items([row])), Hints(), True)
