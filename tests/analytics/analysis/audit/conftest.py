import pytest

import assay
from tests.support.backbone import quicken


@pytest.fixture
def notices():
    return []


@pytest.fixture
def client(monkeypatch, notices):
    quicken(monkeypatch)
    monkeypatch.setattr("assay_analytics.api.runs.POLL_SECONDS", 0.01)
    with assay.Client(on_notice=notices.append) as client:
        yield client


@pytest.fixture
def each_database(database_url, monkeypatch):
    """Name it before `client`."""
    monkeypatch.setenv("ASSAY_DATABASE_URL", database_url)
