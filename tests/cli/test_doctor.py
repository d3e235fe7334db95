import json
import os
import socket
import sqlite3
from contextlib import closing

import psycopg
import pytest
from typer.testing import CliRunner

from assay.store.database import Database
from assay_cli.doctor import backbone, judges, models
from tests.analytics.access.teams import serving
from tests.support.cli import KEY, app
from tests.support.endpoint import Raw, ScriptedEndpoint, completion
from tests.support.servers import nats_server, require_program


@pytest.fixture(autouse=True)
def only_loopback_is_called(tmp_path, monkeypatch):
    check = models._check_endpoint

    def guarded(endpoint, **options):
        assert endpoint.base_url.startswith("http://127.0.0.1:")
        return check(endpoint, **options)

    monkeypatch.setattr(models, "_check_endpoint", guarded)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def doctor(tmp_path):
    """Gives "status: message" by "check subject", or by the check alone where it has only one subject."""

    def run(*arguments, config=None, **environment):
        if config is not None:
            (tmp_path / "assay.toml").write_text(config)
        result = CliRunner().invoke(app, ["doctor", "--json", *arguments], env=environment, catch_exceptions=False)
        report, found = json.loads(result.stdout), {}
        for one in report["findings"]:
            several = one["check"] in ("model", "key", "judge")
            found[f"{one['check']} {one['subject']}" if several else one["check"]] = "{status}: {message}".format(**one)
        healthy = not any(said.startswith("problem") for said in found.values())
        assert (report["ok"], result.exit_code) == (healthy, int(not healthy))
        assert KEY not in result.output
        run.stderr = result.stderr
        return found

    return run


@pytest.fixture
def server():
    with ScriptedEndpoint(lambda request: "OK") as scripted:
        yield scripted


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_fresh_installation_is_healthy_and_stays_untouched(doctor, tmp_path):
    require_program("bwrap")
    assert {check: said[:3] for check, said in doctor().items()} == dict.fromkeys(
        ["configuration", "home", "sandbox", "database"], "ok:"
    )
    assert not list(tmp_path.iterdir())


def test_without_a_sandbox_it_says_what_to_install(doctor, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "Install bubblewrap" in doctor()["sandbox"]


def test_each_model_gets_one_tiny_call_that_is_announced(doctor, server):
    config = "".join(
        f'[models.{name}]\nbase_url = "{server.url}"\n{line}\n'
        for name, line in {"a": 'api_key_env = "LAB_KEY"', "b": "max_tokens = 99", "c": 'retired = "in June"'}.items()
    )
    found = doctor(config=config, LAB_KEY=KEY)
    assert [found[name][:7] for name in ("key LAB_KEY", "model a", "model c")] == ["ok: Set", "ok: htt", "skipped"]
    assert sorted((call["model"], call["max_tokens"]) for call in server.calls) == [("a", 16), ("b", 99)]
    assert "one tiny call per model, to 2 models" in doctor.stderr


def test_offline_checks_keys_and_calls_nothing(doctor, server):
    config = f'[models.a]\nbase_url = "{server.url}"\n[judges.j]\npanel = ["openai/x", "deepseek/y"]'
    found = doctor("--offline", config=config, OPENAI_API_KEY=KEY, DEEPSEEK_API_KEY=None)
    assert found["key OPENAI_API_KEY"] == "ok: Set."
    assert found["key DEEPSEEK_API_KEY"].startswith("problem: Not set. Export the key for deepseek/y")
    assert (found["model a"][:7], server.calls, doctor.stderr) == ("skipped", [], "")


def test_only_named_models_are_called(doctor, server):
    config = f'[models.a]\nbase_url = "{server.url}"\ngroups = ["g"]\n[models.b]\nbase_url = "{server.url}"'
    found = doctor("--model=@g", "--model=bare", "--model=@h", "--base-url", server.url, config=config)
    assert sorted(call["model"] for call in server.calls) == ["a", "bare"]
    assert found["model @h"].startswith('problem: There is no group "@h"')
    assert "--base-url" in doctor("--model=bare")["model bare"]


@pytest.mark.parametrize(
    ("response", "said"),
    [
        (Raw(401, {"error": f"bad key {KEY}"}), "Put a valid key in LAB_KEY"),
        (Raw(402), "Top up"),
        (Raw(404), "Check the model's name"),
        (Raw(429), "throttles"),
        (Raw(500, "crashed"), "crashed"),
        (Raw(503, "loading"), "loading"),
        (Raw(body="<html>"), "not a chat API"),
    ],
)
def test_a_failing_endpoint_is_called_once_and_explained(doctor, server, response, said):
    server.script = lambda request: response
    found = doctor("--model=m", "--base-url", server.url, "--api-key-env=LAB_KEY", LAB_KEY=KEY)["model m"]
    assert found.startswith("problem") and said in found
    assert len(server.calls) == 1


def test_silent_and_absent_endpoints_are_given_up_together(doctor, server, closed_port, monkeypatch):
    monkeypatch.setattr(models, "CALL_SECONDS", 0.5)
    server.latency = 60
    urls = {"a": server.url, "b": server.url, "gone": f"http://127.0.0.1:{closed_port}"}
    found = doctor(config="".join(f'[models.{name}]\nbase_url = "{url}"\n' for name, url in urls.items()))
    assert "did not answer within" in found["model a"] and "cannot be reached" in found["model gone"]
    assert server.peak == 2


@pytest.mark.parametrize(
    "under_the_cap",
    [
        Raw(400, {"error": "Could not finish the message because max_tokens or model output limit was reached."}),
        Raw(400, {"error": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}),
        Raw(400, {"error": "`max_tokens` must be greater than `thinking.budget_tokens`"}),
        Raw(400, {"error": "The output limit is too low"}),
        Raw(body=completion(None, reasoning="The user wants")),
        Raw(body={"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": 7, "total_tokens": 22}}),
    ],
)
def test_a_reasoning_model_is_not_blamed_for_the_doctor_s_own_cap(doctor, server, under_the_cap):
    server.script = lambda request: under_the_cap if request.get("max_tokens") == 16 else "OK"
    found = doctor("--model=m", "--base-url", server.url)["model m"]
    assert found.startswith("ok") and found.endswith("as m.") and len(server.calls) == 2


@pytest.mark.parametrize("setting", ["", "max_tokens = 30000"])
def test_a_model_that_thinks_for_longer_than_the_doctor_waits_is_no_problem(doctor, server, monkeypatch, setting):
    monkeypatch.setattr(models, "CALL_SECONDS", 0.5)
    cut = Raw(body=completion(None, "length"))
    server.script = lambda request: cut if request["max_tokens"] == 16 else Raw(drip=b"\n")
    found = doctor(config=f'[models.m]\nbase_url = "{server.url}"\n{setting}')["model m"]
    assert found.startswith("ok") and "still thinking" in found


def test_a_filters_model_is_asked_for_an_embedding(doctor, server):
    found = doctor(config=f'[models.e]\nbase_url = "{server.url}"\n[judges.lexical.semantic]\nmodel = "e"')
    assert "404" in found["model e"] and not server.calls


def test_a_broken_file_or_setting_is_a_finding(doctor):
    found = doctor(config=f"api_key = {KEY}")
    assert "not valid TOML at line 1" in found["configuration"] and found["database"].startswith("ok")
    assert doctor(ASSAY_LOG_LEVEL="loud")["settings"].startswith("problem: ASSAY_LOG_LEVEL")


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('built_in = "rules"', "ok: Judges by rules"),
        ('plugin = "nobody"', "No installed package"),
        ('plugin = "nli"', "pip install 'assay-eval[local]'"),
        ('built_in = "rules"\nsemantic = { local = "org/name" }', "pip install 'assay-eval[local]'"),
        ('built_in = "rules"\nsemantic = { local = "./missing" }', "no folder"),
        ('model = "nobody"', "neither an alias"),
        ('model = "openai/x"\nprompts = { closed = "missing.txt" }', "cannot be read"),
    ],
)
def test_judges_are_checked_with_what_they_need(doctor, monkeypatch, table, said):
    monkeypatch.setattr(judges, "LOCAL_EXTRA", ("not_installed_anywhere",))
    assert said in doctor("--offline", config=f"[judges.j]\n{table}")["judge j"]


def test_a_database_is_looked_at_and_never_migrated(doctor, database_url, tmp_path):
    for _ in range(2):
        assert doctor(ASSAY_DATABASE_URL=database_url)["database"].startswith("ok: Empty")
    with closing(Database(database_url)) as database:
        assert "current schema" in doctor(ASSAY_DATABASE_URL=database_url)["database"]
        with database.writing() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    files = set(tmp_path.iterdir())
    assert "problem: A newer Assay" in doctor(ASSAY_DATABASE_URL=database_url)["database"]
    assert set(tmp_path.iterdir()) == files


def test_a_postgresql_user_who_may_not_write_is_told(doctor, postgres):
    url = postgres.new_database()
    Database(url).close()
    user = f"reader_{url[-8:]}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {user} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {user}")
    assert "may not write" in doctor(ASSAY_DATABASE_URL=url.replace("assay@", f"{user}:{KEY}@"))["database"]
    assert "read-only" in doctor(ASSAY_DATABASE_URL=f"{url}?options=-cdefault_transaction_read_only%3Don")["database"]


def test_unusable_storage_is_explained(doctor, tmp_path, closed_port, monkeypatch):
    (tmp_path / "assay.db").write_text("not a database at all" * 10)
    assert "not a database" in doctor(ASSAY_HOME=str(tmp_path))["database"]
    assert "not a folder" in doctor(ASSAY_HOME=str(tmp_path / "assay.db" / "below"))["home"]
    assert "must be postgresql://" in doctor(ASSAY_DATABASE_URL="mysql://")["database"]
    assert (
        "Start the server" in doctor(ASSAY_DATABASE_URL=f"postgresql://a:{KEY}@127.0.0.1:{closed_port}/a")["database"]
    )
    sqlite3.connect(tmp_path / "other.db").close()
    # Permissions do not bind root, who runs the tests in CI.
    monkeypatch.setattr(os, "access", lambda *_, **__: False)
    found = doctor(ASSAY_DATABASE_URL=f"sqlite:///{tmp_path / 'other.db'}")
    assert "not writable" in found["home"] and "not writable" in found["database"]


ACCOUNT = "no_auth_user: a\naccounts { A { %s users: [{user: a, password: a}] }, B { jetstream: enabled } }"


@pytest.mark.parametrize(
    ("config", "status", "said"),
    [
        ("max_payload: 8MB", "ok", "with JetStream"),
        ("", "warning", "Set max_payload"),
        (ACCOUNT % "", "problem", "no JetStream"),
        (ACCOUNT % "jetstream { max_file: 1MB },", "problem", "at least 1 GiB"),
    ],
    ids=["fit", "small messages", "no JetStream", "little storage"],
)
def test_a_broker_is_checked_for_what_assay_needs(doctor, tmp_path, config, status, said):
    with nats_server(tmp_path, config) as nats:
        found = doctor(ASSAY_NATS_URL=nats.url)["broker"]
    assert found.startswith(status) and said in found
    assert not list(tmp_path.glob("**/streams/*"))


def test_an_old_or_absent_broker_is_a_problem(doctor, tmp_path, closed_port, monkeypatch):
    monkeypatch.setattr(backbone, "OLDEST_NATS", (99, 0, 0))
    with nats_server(tmp_path) as nats:
        assert "too old" in doctor(ASSAY_NATS_URL=nats.url)["broker"]
    monkeypatch.setattr("assay.bus.broker.CONNECT_SECONDS", 0.1)
    assert "Cannot connect" in doctor(ASSAY_NATS_URL=f"nats://a:{KEY}@127.0.0.1:{closed_port}")["broker"]


def test_a_servers_client_checks_the_server_and_no_storage(doctor, closed_port, tmp_path):
    with serving(f"sqlite:///{tmp_path}/server.db", auth="tokens") as server:
        assert "ASSAY_TOKEN" in doctor(ASSAY_SERVER=server.address)["server"]
        found = doctor("--model=theirs", ASSAY_SERVER=server.address, ASSAY_TOKEN=server.token("lab", "read"))
    assert (found["server"][:2], found["model theirs"][:7], "database" in found) == ("ok", "skipped", False)
    assert "assay up" in doctor(ASSAY_SERVER=f"127.0.0.1:{closed_port}")["server"]


def test_the_plain_report_keeps_names_as_text():
    result = CliRunner().invoke(app, ["doctor", "--model", "[red]\x1b[2J"])
    assert (result.exit_code, "\x1b" in result.stdout) == (1, False)
    assert "problem  model [red]" in result.stdout and "1 problem to mend" in result.stdout


@pytest.mark.parametrize(
    ("thinks", "content", "status"), [(False, None, "problem"), (True, None, "problem"), (True, "OK", "ok")]
)
def test_an_answer_that_never_leaves_the_reasoning_field_is_found(doctor, server, thinks, content, status):
    def script(request):
        cut = thinks and request.get("max_tokens") == 16
        return Raw(body=completion(None if cut else content, "length" if cut else "stop", reasoning_content="Hm. OK"))

    server.script = script
    found = doctor("--model", "m", "--base-url", server.url)["model m"]
    assert found.startswith(status)
    assert ("reasoning parser" in found, len(server.calls)) == (status == "problem", 2)
