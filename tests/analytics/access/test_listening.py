"""Addresses beyond loopback are only decided upon, never bound or called."""

import subprocess

import pytest

import assay
from assay.client.backends import uses_tls
from assay.errors import InputError, UnavailableError
from assay.settings import Settings
from assay_analytics.access.listen_address import check_exposure, listener
from tests.support.servers import require_program

NEAR = ["127.0.0.1:1", "127.8.9.1:1", "localhost:1", "[::1]:1", "unix:/run/assay.sock"]
FAR = ["0.0.0.0:1", "[::]:1", ":1", "192.0.2.1:1", "assay.example:1", "127.0.0.1.example:1", "localhost.example:1", "1"]


@pytest.mark.parametrize("address", NEAR + FAR)
def test_beyond_loopback_a_server_must_be_told_about_authentication(address):
    for auth in ("tokens", "none"):
        check_exposure("ASSAY_GRPC_LISTEN", address, auth)
    if address in NEAR:
        check_exposure("ASSAY_GRPC_LISTEN", address, None)
    else:
        with pytest.raises(InputError, match="ASSAY_AUTH=tokens"):
            listener(Settings(grpc_listen=address))


@pytest.mark.parametrize("address", NEAR + FAR)
def test_a_token_leaves_the_machine_in_clear_only_on_request(address):
    assert uses_tls(address, Settings(token="t")) == (address in FAR)
    assert not uses_tls(address, Settings(token="t", grpc_tls=False))
    assert not uses_tls(address, Settings())


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    for name, host in (("ours", "IP:127.0.0.1"), ("other", "DNS:assay.example")):
        command = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN={name}"
        command += f" -addext subjectAltName={host} -keyout {name}.key -out {name}.crt"
        subprocess.run([require_program("openssl", "/usr/bin"), *command.split()], cwd=folder, check=True)
    return folder


def runs_with(shared, monkeypatch, **environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    return list(shared.member("alpha").runs())


def test_a_client_trusts_a_ca_or_the_systems_roots(serve, pems, monkeypatch):
    shared = serve(grpc_tls_cert=pems / "ours.crt", grpc_tls_key=pems / "ours.key")
    assert runs_with(shared, monkeypatch, ASSAY_GRPC_TLS_CA=pems / "ours.crt") == []
    system = {"ASSAY_GRPC_TLS_CA": "", "ASSAY_GRPC_TLS": "true", "SSL_CERT_FILE": pems / "ours.crt"}
    assert runs_with(shared, monkeypatch, **system) == []


@pytest.mark.parametrize(
    ("served", "trusted", "advice"),
    [
        ("ours", "other", "is not trusted"),
        ("other", "other", "for another host"),
        (None, "ours", "does not speak TLS"),
        ("ours", None, "If it has TLS"),
    ],
)
def test_a_failed_handshake_says_what_to_set(serve, pems, monkeypatch, served, trusted, advice):
    shared = serve(
        **({"grpc_tls_cert": pems / f"{served}.crt", "grpc_tls_key": pems / f"{served}.key"} if served else {})
    )
    with pytest.raises(UnavailableError, match=advice):
        runs_with(shared, monkeypatch, ASSAY_GRPC_TLS_CA=pems / f"{trusted}.crt" if trusted else "")


@pytest.mark.parametrize(
    ("certificate", "key", "cause"),
    [
        ("ours.crt", None, "needs both"),
        ("ours.crt", "other.key", "not a certificate and its key"),
        ("ours.key", "ours.crt", "not a certificate and its key"),
        ("ours.crt", "missing", "cannot read .*missing"),
    ],
)
def test_a_bad_certificate_stops_the_start(pems, certificate, key, cause):
    with pytest.raises(InputError, match=cause):
        listener(Settings(grpc_tls_cert=pems / certificate, grpc_tls_key=key and pems / key))


@pytest.mark.parametrize(("ca", "cause"), [("ours.key", "holds no certificate"), ("missing", "cannot read")])
def test_a_bad_ca_is_named(serve, pems, monkeypatch, ca, cause):
    monkeypatch.setenv("ASSAY_GRPC_TLS_CA", str(pems / ca))
    with pytest.raises(InputError, match=cause):
        assay.Client(serve().address)
