"""An operator's first day, on the commands, environment and files that deploy/ gives each container."""

import asyncio
import re
import signal
import subprocess

import nats
import pytest
from typer.testing import CliRunner

import assay
from assay.errors import AssayError
from tests.deploy import reading
from tests.deploy.processes import processes
from tests.deploy.reading import SERVICES
from tests.support.cli import KEY, KEY_VARIABLE, app, examinee, known_outcomes, outcomes, questions, until
from tests.support.endpoint import ScriptedEndpoint
from tests.support.servers import require_program

ITEMS = 30
READER_PASSWORD = "p0123abcd"


@pytest.fixture
def endpoint():
    with ScriptedEndpoint(examinee, key=KEY) as serving:
        yield serving


@pytest.fixture
def deploy(tmp_path, endpoint):
    """Edited as deploy/compose.yaml says, for one model and one team that reads its events."""
    folder = reading.operators_copy(tmp_path)
    additions = {
        "config/assay.toml": f'[models.knows-7]\nbase_url = "{endpoint.url}"\napi_key_env = "{KEY_VARIABLE}"',
        "keys.env": f"{KEY_VARIABLE}={KEY}",
        "readers.env": f"NATS_PASSWORD_TEAM_MAGNETS={READER_PASSWORD}",
    }
    for file, text in additions.items():
        (folder / file).write_text(f"{(folder / file).read_text()}{text}\n")
    (folder / "nats/users.conf").write_text(CliRunner().invoke(app, ["nats-users", "--team", "magnets"]).stdout)
    return folder


def first_day(running, broker, items):
    running.bring_up([name for name in running.containers if name not in SERVICES])
    running.bring_up(SERVICES)
    server = f"127.0.0.1:{running.port('analytics', 50051)}"
    with assay.Client(server) as stranger, pytest.raises(AssayError, match="ASSAY_TOKEN"):
        list(stranger.runs())
    made = running.execute("analytics", "assay", "token", "create", "lead", "--team", "magnets", "--role", "admin")
    assert made.returncode == 0, made.stderr

    def run():
        with assay.Client(server, token=made.stdout.strip()) as client:
            client.run(items, "knows-7", name="exam")
            return outcomes(client.answers("exam"))

    assert asyncio.run(heard_by_a_reader(running.port(broker, 4222), run)) == known_outcomes(["knows-7"], ITEMS)


async def heard_by_a_reader(port, run):
    async def ignore(error):
        pass

    with pytest.raises(nats.errors.Error, match="Authorization"):
        await nats.connect(f"nats://127.0.0.1:{port}", allow_reconnect=False, error_cb=ignore)
    async with await nats.connect(f"nats://team-magnets:{READER_PASSWORD}@127.0.0.1:{port}") as reader:
        events = await reader.subscribe("assay.v1.scored.>")
        await reader.flush()
        result = await asyncio.to_thread(run)
        for _ in range(ITEMS):
            await events.next_msg(30)
    return result


def shut_down(running):
    for name in SERVICES:
        assert running.stop(name) == 0, running.log(name)
        assert not list(running.home(name).iterdir()), "a container's root is read-only"


def test_compose_scores_a_run(deploy, endpoint):
    with processes(reading.compose_containers(deploy), [f"127.0.0.1:{endpoint.port}"]) as running:
        first_day(running, "nats", questions(ITEMS))
        assert "<title>Assay</title>" in running.get("analytics", "http://127.0.0.1:8470/")
        assert "made" in running.execute("scorer", "assay", "nats-consumers", "--team", "magnets").stdout
        running.stop("nats", signal.SIGKILL)
        until(lambda: not running.healthy("judge"))
        running.bring_up(["nats"])
        until(lambda: running.healthy("judge"))
        shut_down(running)


def test_kubernetes_scores_a_run_and_gives_the_metrics_that_it_scales_on(deploy, endpoint, monkeypatch):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=assay -addext subjectAltName=IP:127.0.0.1"
    command = [require_program("openssl"), *request.split(), "-keyout", "tls.key", "-out", "tls.crt"]
    subprocess.run(command, cwd=deploy, check=True, capture_output=True)
    monkeypatch.setenv("ASSAY_GRPC_TLS_CA", str(deploy / "tls.crt"))
    reading.switch_on_components(deploy)
    documents = reading.manifests(deploy)
    secrets = {"analytics-tls": {path.name: path.read_text() for path in deploy.glob("tls.*")}}
    with processes(reading.pod_containers(documents, **secrets), [f"127.0.0.1:{endpoint.port}"]) as running:
        first_day(running, "nats-1", questions(ITEMS))
        scalers = reading.of_kind(documents, "ScaledObject").values()
        assert len(scalers) == 3
        for scaler in scalers:
            name, [trigger] = scaler["spec"]["scaleTargetRef"]["name"], scaler["spec"]["triggers"]
            pod = reading.of_kind(documents, "Deployment")[name]["spec"]["template"]
            url = f"http://127.0.0.1:{pod['metadata']['annotations']['prometheus.io/port']}/metrics"
            # Prometheus adds the namespace.
            series = re.fullmatch(r"max\((.*)\)", trigger["metadata"]["query"])[1].replace('namespace="assay",', "")
            until(lambda name=name, url=url, series=series: f"\n{series} " in running.get(name, url), 20)
        shut_down(running)
