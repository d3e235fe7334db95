"""The page's server, without a browser."""

import gzip
import http.client
import json
import signal
import socket
import ssl
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from structlog.testing import capture_logs

import assay
from assay.client.connection import calls_through
from assay.client.uploads import parts_of
from assay.errors import InputError, UnavailableError
from assay.settings import Settings
from assay.store.database import Database
from assay.v1.domain_pb2 import Item
from assay.v1.runs_pb2 import RunSettings
from assay_analytics.access.listen_address import listener
from assay_analytics.api.routes import routes
from assay_analytics.api.runs import RunApi
from assay_analytics.caller import Caller
from assay_analytics.server import Server
from assay_analytics.web.calls import WRITES
from assay_analytics.web.serving import serving, viewing
from tests.analytics.access.teams import Shared, replies
from tests.support.cli import finished, until
from tests.support.servers import require_program

EXAM = {"run": "exam"}
OVERRIDE = {"answer": EXAM | {"model": "m", "item_id": "q0"}, "outcome": "incorrect", "reason": "r", "author": "li"}


def fetch(url, path="", body=None, headers=None, method=None, tls=None):
    parts = urlsplit(url)
    kind, options = (http.client.HTTPSConnection, {"context": tls}) if tls else (http.client.HTTPConnection, {})
    with closing(kind(parts.netloc, timeout=60, **options)) as connection:
        connection.request(method or ("GET" if body is None else "POST"), f"/{path}", body, headers or {})
        response = connection.getresponse()
        return SimpleNamespace(status=response.status, headers=response.headers, body=response.read())


def call(url, name, fields=None, token=None, headers=None, **options):
    """The status, and the body or its error."""
    headers = {"Content-Type": "application/json"} | (headers or {})
    if token := token or parse_qs(urlsplit(url).query).get("token", [""])[0]:
        headers["Authorization"] = f"Bearer {token}"
    body = json.dumps(fields or {}) if isinstance(fields, dict | None) else fields
    response = fetch(url, f"api/{name}", body, headers, **options)
    answer = json.loads(response.body)
    return response.status, answer.get("error", answer)


@contextmanager
def server(folder, changed=lambda route: route, **settings):
    """gRPC and the page, on one guard and one set of routes."""
    chosen = Settings(**{"home": folder, "grpc_listen": "127.0.0.1:0", "http_listen": "127.0.0.1:0", **settings})
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(chosen.database)))
        terms, served = listener(chosen), [changed(route) for route in routes(database, None)]
        grpc = Server(terms, served)
        stack.callback(grpc.stop, 0)
        shared = Shared(database, grpc.port, stack)
        shared.url = stack.enter_context(serving(chosen, terms.guard, served))
        yield shared


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    """A server that requires tokens. The team `default` has the run "exam", and `other` has none."""
    folder = tmp_path_factory.mktemp("teams")
    with assay.Client("", home=folder) as client:
        client.judge(replies(40, 30), name="exam")
    with server(folder, auth="tokens") as shared:
        shared.reader, shared.writer = shared.token("default", "read", "guest"), shared.token("default", "submit")
        shared.admin, shared.other = shared.token("default", "admin"), shared.token("other", "admin")
        yield shared


@pytest.fixture(scope="module")
def tokenless(tmp_path_factory):
    with server(
        tmp_path_factory.mktemp("tokenless"), auth="none", http_hosts="Assay.test, b.test:8443 https://c.test/assay/"
    ) as shared:
        yield shared


def test_the_page_gives_what_grpc_gives(teams):
    expected = assay.to_plain(teams.client(teams.reader).report("exam"))
    assert call(teams.url, "GetReport", EXAM, teams.reader) == (200, {"report": expected})
    assert call(teams.url, "view_model", EXAM | {"grading": None}, teams.reader)[1]["run"]["items"] == 40


def test_every_call_needs_a_token_that_still_holds(teams):
    revoked = teams.token("default", "admin")
    assert call(teams.url, "whoami", token=revoked)[0] == 200
    teams.revoke(revoked)
    offered = call(teams.url, "Nothing")[1]["message"].partition("There are: ")[2].rstrip(".").split(", ")
    assert {"ListAnswers", "view_model", *WRITES} <= set(offered)
    for name in offered:
        for token in (None, "assay_unknown", "\xff", revoked):
            status, error = call(teams.url, name, EXAM, token)
            assert (status, error["code"], error["token"]) == (401, "UNAUTHENTICATED", True), name


def test_a_token_counts_only_in_its_header(teams):
    cookie = {"Cookie": f"token={teams.admin}"}
    assert call(teams.url, f"ListRuns?token={teams.admin}", headers=cookie)[0] == 401


def test_a_token_in_a_malformed_header_stays_out_of_the_log(teams, caplog):
    """As from `$(cat token.txt)`, if the file was written on Windows."""
    address = urlsplit(teams.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(f"POST /api/whoami HTTP/1.1\r\nAuthorization: Bearer {teams.admin}\r\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == b"400"
    assert teams.admin not in caplog.text


def test_a_stranger_is_refused_before_a_large_request_arrives(teams):
    assert call(teams.url, "GetRun", b"{", headers={"Content-Length": str(2**20)})[0] == 401
    assert call(teams.url, "GetRun", json.dumps(EXAM) + " " * 2**20, teams.reader)[0] == 200


def test_a_reader_changes_nothing(teams):
    before = teams.rows()
    for name in WRITES:
        status, error = call(teams.url, name, EXAM, teams.reader)
        assert (status, error["token"]) == (403, True)
        assert '"guest" has the role read' in error["message"]
    assert teams.rows() == before
    assert call(teams.url, "CancelRun", EXAM, teams.writer)[1]["code"] == "FAILED_PRECONDITION"


def test_a_team_sees_only_its_runs_and_those_shared_with_it(teams):
    assert call(teams.url, "ListRuns", token=teams.other)[1]["runs"] == []
    for name in ("view_model", "ListAnswers", "CancelRun"):
        for run in ("exam", "default/exam"):
            assert call(teams.url, name, {"run": run}, teams.other)[0] == 404
    teams.client(teams.writer).share("exam", "other")
    assert call(teams.url, "view_model", {"run": "default/exam"}, teams.other)[1]["report"]["run"] == "default/exam"


@pytest.mark.parametrize(
    "name", ["SubmitRun", "Rejudge", "DeleteRuns", "CreateToken", "ListTokens", "DeleteSubscription", "FollowRun"]
)
def test_other_rpcs_are_not_offered_even_to_an_admin(teams, name):
    status, error = call(teams.url, name, EXAM, teams.admin)
    assert status == 404
    assert f'no call "{name}"' in error["message"]


@pytest.mark.parametrize(
    ("name", "body", "status", "cause"),
    [
        ("GetRun", '{"run": ', 400, "not JSON"),
        ("GetRun", b'{"run": "\xff"}', 400, "not JSON"),
        ("GetRun", "[" * 5000, 400, "not JSON"),
        ("GetRun", "[]", 400, "a JSON object"),
        ("GetRun", {"rnu": "exam"}, 400, 'no field named "rnu"'),
        ("GetRun", {"run": 7}, 400, "run"),
        ("ListRuns", {"page_size": -1}, 400, "page_size"),
        ("ListAnswers", {"filter": {"right": "abc"}}, 400, "\"filter.right\": 'abc' is not a whole number."),
        ("ListAnswers", {"filter": {"right": "-1"}}, 400, '"filter.right": -1 is out of range.'),
        ("ListAnswers", {"filter": {"confidence_above": "x"}}, 400, "'x' in filter.confidence_above is not a number."),
        ("GetRun", '{"run": "\\ud800"}', 400, "surrogate"),
        ("GetRun", {"run": "a\0"}, 404, "no run named"),
        ("GetRun", {"run": "x" * 100_000}, 404, "x…x"),
        # It would turn the token's name after it around.
        ("OverrideVerdict", OVERRIDE | {"author": "li\u202e"}, 400, "cannot name an author"),
        ("OverrideVerdict", {"answer": 7}, 400, "answer"),
        ("view_model", {}, 400, 'field "run"'),
        ("view_model", {"run": ["exam"]}, 400, 'field "run"'),
        ("view_model", EXAM | {"visitor": 1}, 400, 'field "visitor"'),
        ("view_model", EXAM | {"self": 1}, 400, 'field "self"'),
        ("GetRun", {"run": "mistyped"}, 404, "mistyped"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_why(teams, name, body, status, cause):
    found, error = call(teams.url, name, body, teams.writer)
    assert (found, error["token"]) == (status, False)
    assert cause in error["message"]
    assert call(teams.url, name, body, teams.writer, {"Assay-Errors": "in-body"}) == (200, error)


def test_a_large_request_is_refused_before_it_arrives_or_while_it_does(tokenless):
    announced = call(tokenless.url, "GetRun", b"", headers={"Content-Length": str(2**30)})
    chunked = call(tokenless.url, "GetRun", iter([b" " * 2**20] * 5))
    assert announced == chunked
    assert (announced[0], announced[1]["message"]) == (413, "A request may be at most 4 MB. Split it.")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Content-Type": "text/plain"}, 415),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:81", "Origin": "http://localhost:81"}, 200),
        ({"Host": "localhost:81", "Origin": "http://localhost:82"}, 403),
        ({"Host": "[::1]:81"}, 200),
        ({"Host": "assay.test"}, 200),
        ({"Host": "b.test:8443"}, 200),
        ({"Host": "c.test"}, 200),
        ({"Origin": "http://assay.test"}, 200),
        ({"Host": "other.test", "Origin": "http://other.test", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Origin": "https://other.test", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Host": "["}, 403),
    ],
    ids=str,
)
def test_without_tokens_only_its_own_page_under_a_known_name_is_answered(tokenless, headers, status):
    assert call(tokenless.url, "ListRuns", headers=headers)[0] == status


def test_with_a_token_any_name_will_do_but_no_other_origin(teams):
    assert call(teams.url, "ListRuns", token=teams.reader, headers={"Host": "any.test"})[0] == 200
    assert call(teams.url, "ListRuns", token=teams.reader, headers={"Sec-Fetch-Site": "cross-site"})[0] == 403
    for method in ("GET", "OPTIONS"):
        response = fetch(teams.url, "api/ListRuns", method=method)
        assert response.status == 405
        assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize("path", ["", "assay.css", "static/app.js", "plotly.js"])
def test_files_are_compressed_and_sent_once(teams, path):
    plain, packed = fetch(teams.url, path), fetch(teams.url, path, headers={"Accept-Encoding": "br, gzip"})
    assert gzip.decompress(packed.body) == plain.body
    again = fetch(teams.url, path, headers={"If-None-Match": packed.headers["ETag"]})
    assert (plain.status, again.status, again.body) == (200, 304, b"")
    assert plain.headers["X-Content-Type-Options"] == "nosniff"
    assert "frame-ancestors 'none'" in plain.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["static/../assets.py", "static/%2e%2e/assets.py", "static/", "static/%00", "x"])
def test_no_other_file_is_served(teams, path):
    assert fetch(teams.url, path).status == 404


def test_slow_calls_hold_up_no_others_and_count_against_their_team(tmp_path):
    held, release = [], threading.Event()

    def slow(request, caller):
        held.append(request)
        release.wait()
        raise RuntimeError("a secret of the server")

    def changed(route):
        return route._replace(answer=slow) if route.rpc.name == "GetReport" else route

    with server(tmp_path, changed, max_calls=40) as shared, ThreadPoolExecutor(40) as pool:
        busy, idle = shared.token("busy", "read"), shared.token("idle", "read")
        try:
            reports = [pool.submit(call, shared.url, "GetReport", EXAM, busy) for _ in range(40)]
            until(lambda: len(held) == 40)
            assert call(shared.url, "ListRuns", token=idle)[0] == fetch(shared.url).status == 200
            assert call(shared.url, "ListRuns", token=busy)[0] == 429
            with pytest.raises(InputError, match="ASSAY_MAX_CALLS"):
                list(shared.client(busy).runs())
        finally:
            release.set()
        assert {(status, error["message"]) for status, error in (report.result() for report in reports)} == {
            (500, "The server failed on this call. Its log has the cause.")
        }


def test_the_servers_certificate_serves_the_page_too(tmp_path):
    certificate, key = tmp_path / "page.crt", tmp_path / "page.key"
    request = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=assay"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([require_program("openssl"), *request.split(), *files], check=True, capture_output=True)
    with server(tmp_path, grpc_tls_cert=certificate, grpc_tls_key=key) as shared:
        assert shared.url.startswith("https://")
        assert (
            call(
                shared.url,
                "ListRuns",
                token=shared.token("a", "read"),
                tls=ssl.create_default_context(cafile=certificate),
            )[0]
            == 200
        )
        with pytest.raises(ConnectionError):
            fetch(shared.url)


def test_an_unsuitable_address_stops_the_start(teams):
    taken = urlsplit(teams.url).netloc
    for address, kind, cause in [
        ("0.0.0.0:0", InputError, "ASSAY_HTTP_LISTEN.*ASSAY_AUTH"),
        ("8470", InputError, "ASSAY_HTTP_LISTEN needs the form"),
        (taken, UnavailableError, "in use. Set ASSAY_HTTP_LISTEN"),
    ]:
        with pytest.raises(kind, match=cause), serving(Settings(http_listen=address), None, []):
            pass
    client = teams.client(teams.reader)
    with pytest.raises(InputError, match="only on loopback"), viewing(calls_through(client), "0.0.0.0:0"):
        pass
    with viewing(calls_through(client), taken, or_any_port=True) as url:
        assert urlsplit(url).netloc != taken


def test_a_host_name_that_could_never_match_stops_the_start():
    settings = Settings(http_listen="127.0.0.1:0", http_hosts="*.assay.test")
    with pytest.raises(InputError, match="not a host name"), serving(settings, None, []):
        pass


def test_tokens_in_clear_are_warned_of_when_only_the_page_is_exposed():
    # The host name stops the start, so nothing listens.
    settings = Settings(http_listen="0.0.0.0:0", auth="tokens", http_hosts="*")
    with capture_logs() as logs, pytest.raises(InputError), serving(settings, None, []):
        pass
    assert [line["event"] for line in logs] == ["tokens arrive in clear unless a proxy ends TLS"]


def test_assay_view_resumes_no_run_and_finishes_an_override_when_told_to_end(embedded_user):
    user, settings = embedded_user, Settings(home=embedded_user.folder / "home")
    endpoint = user.serve("knows-7")
    with assay.Client("", home=settings.home) as client:
        client.judge(replies(), name="exam")
    with closing(Database(settings.database)) as database:
        # With no workers behind it, as if its process had died.
        api = RunApi(database, user.folder / "assay.toml", set())
        item = Item(id="q", type="true_false", theme="t", question="Is it?", references=["true"])
        api.submit_run(parts_of(RunSettings(name="left", models=["knows-7"]), [(item, None)]), Caller())
    process = user.start("view", "--listen", "127.0.0.1:0", "--no-browser")
    url = process.stdout.readline().strip()
    assert call(url, "OverrideVerdict", OVERRIDE)[1]["pending"] is False
    assert call(url, "GetRun", {"run": "left"})[1]["run"]["progress"]["state"] in ("queued", "interrupted")
    with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as connection:
        with closing(Database(settings.database)) as database, database.writing():
            second = json.dumps(OVERRIDE | {"outcome": "not_attempted"})
            headers = {"Content-Type": "application/json", "Authorization": f"Bearer {url.partition('=')[2]}"}
            connection.request("POST", "/api/OverrideVerdict", second, headers)
            # Once a later call has been answered, the override has arrived, and waits for this transaction.
            call(url, "ListRuns")
            process.terminate()
        saved = {"pending": False, "replaced_outcome": "incorrect", "outcome": "not_attempted", "score": 0}
        assert json.load(connection.getresponse()).items() >= saved.items()
    finished(process)
    assert endpoint.calls == []


def test_assay_view_opens_a_servers_run_with_the_users_token(teams, embedded_user, tmp_path):
    opener, opened = tmp_path / "browser", tmp_path / "opened"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    opener.chmod(0o755)
    embedded_user.environment |= {"ASSAY_SERVER": teams.address, "ASSAY_TOKEN": teams.reader, "BROWSER": str(opener)}
    process = embedded_user.start("view", "exam", "--listen", "127.0.0.1:0")
    url = process.stdout.readline()
    assert url.endswith("#report?run=exam\n")
    # Every account can read a command line, so the browser is given a private file that leads to the link.
    redirect = Path(urlsplit(until(lambda: opened.exists() and opened.read_text().strip())).path)
    assert (url.strip() in redirect.read_text(), redirect.stat().st_mode & 0o077) == (True, 0)
    for name in ("view_model", "ListAnswers", *WRITES):
        for token in (None, "owner_guessed", teams.reader):
            assert call(url.partition("?")[0], name, EXAM, token)[0] == 401
    assert call(url, "view_model", EXAM)[1]["run"]["items"] == 40
    # The browser has no token that it could change, so it is not asked for one.
    status, error = call(url, "CancelRun", EXAM)
    assert (status, error["token"]) == (403, False)
    assert call(url, "ListRuns", headers={"Host": "other.test"})[0] == 403
    process.send_signal(signal.SIGINT)
    finished(process)
    assert not redirect.exists()
