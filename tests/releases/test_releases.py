"""Holds the code to what `scripts/release.py` recorded of each release."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import assay
from assay.v1.events_pb2 import Event
from tests.support.stored import events, restored, stored
from tests.support.surface import breaks, shown

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def known_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: known_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(known_to, old, new))
    return new


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def assert_holds(recorded, now):
    then = json.loads(text_of(recorded))
    assert then
    assert known_to(then, now) == then


@each_release
def test_programs_that_follow_the_docs_of_a_release_still_fit(release):
    assert list(breaks(json.loads((release / "surface.json").read_text()))) == []


@each_release
def test_a_sqlite_database_of_a_release_opens_whole(release, tmp_path):
    with closing(sqlite3.connect(tmp_path / "assay.db")) as database:
        database.executescript(text_of(release / "database.sql.gz"))
    with assay.Client("", home=tmp_path) as client:
        assert_holds(release / "stored.json.gz", stored(client))


@each_release
def test_a_postgresql_database_of_a_release_opens_whole_and_takes_more(release, postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_DATABASE_URL", postgres.load(text_of(release / "postgresql.sql.gz")))
    with assay.Client("", home=tmp_path) as client:
        assert_holds(release / "postgresql.json.gz", stored(client))
        sent = list(json.loads(text_of(release / "events.json.gz")).values())
        assert known_to(sent, list(map(assay.to_plain, events(client)))) == sent
        assert client.rejudge("导入", "lexical").progress.state == "complete"


@each_release
def test_the_archives_of_a_release_are_restored_whole(release, tmp_path):
    with assay.Client("", home=tmp_path) as client:
        assert_holds(release / "restored.json.gz", restored(client, sorted(release.glob("*.assay"))))


@each_release
def test_the_events_of_a_release_say_the_same(release):
    sent = json.loads(text_of(release / "events.json.gz"))
    assert_holds(
        release / "events.json.gz", {one: assay.to_plain(Event.FromString(bytes.fromhex(one))) for one in sent}
    )


def test_only_what_the_docs_show_is_recorded():
    docs = """Set `ASSAY_HOME` and `default_judge`, then `assay report RUN --json`, or `client.run(x, y, repeats=2)`.

    from assay.plugins import Ruling
    [project.entry-points."assay.judges"]"""
    record = shown(docs)
    assert {name: entry["takes"] for name, entry in record.items() if entry["takes"]} == {
        "assay report": ["--json"],
        "assay.Client.run": ["repeats"],
        "config file": ["default_judge"],
        "entry-point groups": ["assay.judges"],
        "environment": ["ASSAY_HOME"],
    }
    assert "assay.plugins.Ruling" in record
    assert not {"assay run", "assay.Client.judge", "assay.plugins.JudgeCase"} & set(record)


def test_each_kind_of_break_is_named():
    now = shown("`assay report`, `assay rejudge`, `client.run(items, models)`, `client.status`")
    old = {
        "assay gone": now["assay report"],
        "assay.plugins.Gone": now["assay.Client.run"],
        "assay report": now["assay report"] | {"takes": ["--pdf"]},
        "assay rejudge": now["assay rejudge"] | {"needs": []},
        "assay.Client.run": now["assay.Client.run"] | {"in_order": ["models", "items"], "needs_in_order": 1},
        "assay.Client.status": now["assay.Client.status"] | {"in_order": [None, None]},
    }
    assert list(breaks(old)) == [
        "assay gone is gone",
        "assay.plugins.Gone is gone",
        "assay report no longer takes --pdf",
        "assay rejudge now needs --judge",
        "assay.Client.run needs more arguments",
        "assay.Client.run takes its arguments in another order",
        "assay.Client.status takes fewer arguments",
    ]
