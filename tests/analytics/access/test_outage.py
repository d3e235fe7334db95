import pytest

import assay
from assay.store.failures import DatabaseBusyError


def test_a_client_hears_that_the_database_is_away_and_not_where_it_is(serve, monkeypatch):
    def away(*_):
        raise DatabaseBusyError("The database postgresql://assay@db.internal/assay cannot be used.")

    client = serve().client()
    monkeypatch.setattr("assay.store.runs.find", away)
    with pytest.raises(assay.UnavailableError, match=r"database is away.*Try again shortly") as raised:
        client.status("exam")
    assert "db.internal" not in str(raised.value)
