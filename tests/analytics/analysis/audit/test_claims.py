from concurrent.futures import ThreadPoolExecutor

import pytest

import assay
from assay.client.connection import calls_through
from assay.errors import InputError
from assay.v1.audit_pb2 import ClaimEntryRequest
from assay_analytics.store import claims
from tests.analytics.analysis.audit.exam import row

ENTRIES = ["a", "nul\0", "long" * 5000, "b", "c", "d"]


def claim(client, holder, entries=ENTRIES, **fields):
    request = ClaimEntryRequest(run="r", holder=holder, entries=entries, **fields)
    return calls_through(client)("ClaimEntry", request).entry


def test_two_servers_give_an_entry_to_one_holder_until_it_is_released_or_lapses(each_database, client, monkeypatch):
    client.judge([row(0, passed=True)], name="r")
    with assay.Client() as second, ThreadPoolExecutor(6) as pool:
        assert claim(second, "warm", []) == ""
        given = list(pool.map(claim, [client, second] * 3, "uvwxyz"))
    assert sorted(given) == sorted(ENTRIES)
    assert claim(client, "late", release=given[0]) == ""
    assert claim(client, "u") == given[0]

    monkeypatch.setattr(claims, "LEASE_SECONDS", -1)
    assert claim(client, "v") == given[1]
    assert claim(client, "late") == given[1]
    claim(client, "u", [], release=given[0])
    assert claim(client, "late", [given[2], given[0]]) == given[0]
    with pytest.raises(InputError, match="holder"):
        claim(client, "")
