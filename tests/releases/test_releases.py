"""Holds the code to what `scripts/release.py` recorded of each release."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import assay
from tests.support.stored import stored
from tests.support.surface import breaks, surface

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.json"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def known_to(old, new):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: known_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(known_to, old, new))
    return new


@each_release
def test_programs_written_against_a_release_still_fit(release):
    assert list(breaks(json.loads((release / "surface.json").read_text()), surface())) == []


@each_release
def test_a_database_of_a_release_opens_whole(release, tmp_path):
    with closing(sqlite3.connect(tmp_path / "assay.db")) as database:
        database.executescript(gzip.decompress((release / "database.sql.gz").read_bytes()).decode())
    then = json.loads(gzip.decompress((release / "stored.json.gz").read_bytes()))
    with assay.Client("", home=tmp_path) as client:
        assert known_to(then, stored(client)) == then


def test_each_kind_of_break_is_named():
    now = surface()
    old = {
        "assay gone": now["assay run"],
        "assay report": now["assay report"] | {"takes": ["--pdf"]},
        "Client.run": now["Client.run"] | {"in_order": ["models", "items"], "needs": ["items"]},
    }
    assert list(breaks(old, now)) == [
        "assay gone is gone",
        "assay report no longer takes --pdf",
        "Client.run now needs models",
        "Client.run takes its arguments in another order",
    ]
