from contextlib import ExitStack

import pytest

from assay.store.database import Database
from tests.support.backbone import quicken
from tests.support.cli import User
from tests.support.live import Live


@pytest.fixture
def serving(tmp_path, monkeypatch):
    """Gives a shared installation on a database, by default a new SQLite one."""
    quicken(monkeypatch)
    with ExitStack() as stack:

        def serve(database=None):
            if database is None:
                database = Database(f"sqlite:///{tmp_path / 'server.db'}")
                stack.callback(database.close)
            return Live(database, tmp_path / "server.toml", stack)

        yield serve


@pytest.fixture
def laptop(tmp_path, monkeypatch):
    quicken(monkeypatch)
    (tmp_path / "laptop").mkdir()
    with User(tmp_path / "laptop") as user:
        yield user
