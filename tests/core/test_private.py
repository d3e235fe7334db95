import os
import sqlite3
from contextlib import closing, redirect_stdout

import pytest

import assay
from assay.private import print_secret, restrict
from assay.store.database import Database
from tests.analytics.access.teams import replies


@pytest.fixture(autouse=True)
def generous_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def modes(folder):
    return {path.name: path.stat().st_mode & 0o7777 for path in (folder, *folder.iterdir())}


@pytest.mark.parametrize("exists", [False, True])
def test_the_home_and_its_database_are_private(tmp_path, exists):
    home = tmp_path / "home"
    if exists:
        home.mkdir()
        (home / "assay.db").touch()
    with assay.Client() as client:
        client.judge(replies(), name="exam")
        assert modes(home) == {"home": 0o700, "assay.db": 0o600, "assay.db-wal": 0o600, "assay.db-shm": 0o600}


def test_a_file_named_by_url_becomes_private_with_its_log_and_its_folder_is_left_alone(tmp_path):
    (folder := tmp_path / "project").mkdir()
    (tmp_path / "link.db").symlink_to(folder / "lab.db")
    with closing(sqlite3.connect(folder / "lab.db")) as earlier:
        earlier.executescript("PRAGMA journal_mode=WAL; CREATE TABLE notes (text)")
        assert modes(folder)["lab.db-wal"] == 0o644
        Database(f"sqlite:///{tmp_path}/link.db").close()
        assert modes(folder) == {"project": 0o777, "lab.db": 0o600, "lab.db-wal": 0o600, "lab.db-shm": 0o600}


def test_a_file_that_gets_a_printed_secret_becomes_private(tmp_path):
    with (log := tmp_path / "up.log").open("w") as file, redirect_stdout(file):
        print_secret("link")
    assert (log.read_text(), log.stat().st_mode & 0o777) == ("link\n", 0o600)


def test_a_folder_for_everybody_stays_so(tmp_path):
    (folder := tmp_path / "tmp").mkdir()
    folder.chmod(0o1777)
    restrict(folder)
    assert modes(folder) == {"tmp": 0o1777}
