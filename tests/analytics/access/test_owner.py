"""Where the owner's secret goes."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest

import assay
from assay import logins
from assay.errors import AssayError, UnauthenticatedError, UnavailableError
from assay.settings import Settings
from tests.analytics.access.teams import serving


@contextmanager
def other_server(address):
    """Gives its port, and the authorization of each call that reaches it."""
    heard = []

    class Listening(grpc.GenericRpcHandler):
        def service(self, details):
            heard.append(dict(details.invocation_metadata).get("authorization"))

    server = grpc.server(ThreadPoolExecutor(1), [Listening()])
    port = server.add_insecure_port(address)
    server.start()
    try:
        yield port, heard
    finally:
        server.stop(0).wait()


def test_it_goes_to_no_other_port_and_not_to_the_next_user_of_this_one(tmp_path):
    home = tmp_path / "home"
    with serving(Settings().database) as shared, other_server("127.0.0.1:0") as (port, heard):
        for address in (shared.address, shared.address.replace("127.0.0.1", "localhost")):
            with assay.Client(address) as owner:
                assert list(owner.runs()) == []
        with assay.Client(f"127.0.0.1:{port}") as client, pytest.raises(AssayError):
            list(client.runs())
        assert heard == [None]
        shutil.copytree(home / "logins", tmp_path / "left")
    assert list((home / "logins").iterdir()) == []
    shutil.copytree(tmp_path / "left", home / "logins", dirs_exist_ok=True)  # As after a kill.
    with other_server(shared.address) as (_, heard), assay.Client(shared.address) as client:
        with pytest.raises(AssayError):
            list(client.runs())
        assert heard == [None]


def test_a_client_follows_a_restart_and_the_old_secret_ends(tmp_path):
    database = Settings().database
    with serving(database) as shared:
        old, owner = logins.find(tmp_path / "home", "grpc", shared.address), assay.Client(shared.address)
        assert list(owner.runs()) == []
    with owner:
        with other_server(shared.address) as (_, heard), pytest.raises(UnavailableError, match="has stopped"):
            list(owner.runs())
        assert heard == []
        with serving(database, grpc_listen=shared.address) as again:
            assert list(owner.runs()) == []
            with pytest.raises(UnauthenticatedError):
                list(again.client(old).runs())
