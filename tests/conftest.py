import os
import signal

import pytest
import structlog

from assay.store.database import Database
from tests.support.servers import postgres_server


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keeps every test away from the settings, runs and server of whoever runs it."""
    for name in list(os.environ):
        if name.startswith("ASSAY_") and not name.startswith("ASSAY_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASSAY_HOME", str(tmp_path / "home"))


@pytest.fixture(autouse=True)
def hearing_ctrl_c():
    """A shell's background job ignores SIGINT, and would pass that on to the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def unconfigured_logs():
    """A client leaves alone a log that looks configured, as it does after any test's `capture_logs`."""
    structlog.reset_defaults()


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'assay.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def database(database_url):
    database = Database(database_url)
    yield database
    database.close()
