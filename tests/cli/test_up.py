import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import grpc
import nats
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from assay.bus.address import Address
from assay.errors import InputError, UnavailableError
from assay.settings import Settings
from assay_cli import up as up_module
from assay_cli.up import SERVICES, choose_addresses, up
from tests.support.servers import require_program

ANY_PORTS = {"nats_url": "nats://127.0.0.1:0", "grpc_listen": "127.0.0.1:0", "http_listen": "127.0.0.1:0"}

# Stands in for `assay serve` where a test needs a fault, or to see the order of stopping.
FAULTY_SERVICE = """
import os, pathlib, signal, socket, sys, time
name = sys.argv[1]
if pathlib.Path(f"{name}.broken").exists():
    sys.exit(3)
def drain(*_):
    time.sleep(0.2)
    socket.create_connection(("127.0.0.1", int(os.environ["ASSAY_NATS_URL"].rpartition(":")[2]))).close()
    pathlib.Path(f"{name}.drained").touch()
    sys.exit(0)
signal.signal(signal.SIGTERM, drain)
print(name, "ready", flush=True)
time.sleep(120)
"""
UP_WITH_FAULTY_SERVICES = f"""
import sys
from assay.errors import AssayError
from assay.settings import Settings
from assay_cli import children, up
up.SERVE = (sys.executable, "-c", {FAULTY_SERVICE!r})
children.MAX_RESTARTS = 2
try:
    sys.exit(up.up(Settings()))
except AssayError as error:
    sys.exit(str(error))
"""


def until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def processes():
    """The parent and command line of each living process."""
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(None, 3) for line in listing.splitlines())
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if state[0] != "Z"}


class Backbone:
    def __init__(self, process, log):
        self.process, self.log = process, log

    def wait_until_up(self):
        exported = {}
        for line in self.process.stdout:
            if line.startswith("export "):
                exported.update([line.removeprefix("export ").strip().split("=")])
            if len(exported) == 2:
                return exported
        pytest.fail(self.log.read_text())

    def children(self, containing=""):
        return {
            pid
            for pid, (parent, command) in processes().items()
            if parent == self.process.pid and containing in command
        }


@contextmanager
def backbone(folder, command=("-c", UP_WITH_FAULTY_SERVICES)):
    require_program("nats-server", "/usr/sbin")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
    environment |= {f"ASSAY_{name.upper()}": value for name, value in ANY_PORTS.items()}
    environment["ASSAY_HOME"] = str(folder / '家 $HOME "x"')
    log = Path(folder, "log")
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [sys.executable, *command],
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            process_group=0,
        ) as process,
    ):
        try:
            yield Backbone(process, log)
        finally:
            process.kill()


async def test_the_printed_addresses_serve_until_stopped(tmp_path):
    with backbone(tmp_path, ("-m", "assay_cli", "up")) as running:
        exported = running.wait_until_up()
        with grpc.insecure_channel(exported["ASSAY_SERVER"]) as channel:
            health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30)
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        client = await nats.connect(**Address(exported["ASSAY_NATS_URL"], home=next(tmp_path.glob("家*"))).options)
        assert client.max_payload == 8 * 2**20
        await client.jetstream().publish(f"assay.v1.scored.{'x' * 6000}", b"")
        await client.close()
        children = running.children()
        running.process.terminate()
        assert running.process.wait() == 0
    assert not children & processes().keys()
    assert "Traceback" not in running.log.read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_services_drain_while_the_broker_is_still_there(tmp_path, number):
    with backbone(tmp_path) as running:
        running.wait_until_up()
        children = running.children()
        os.killpg(running.process.pid, number)  # As a terminal does.
        assert running.process.wait() == 0
    assert {path.stem for path in tmp_path.glob("*.drained")} == set(SERVICES)
    assert not children & processes().keys()


def test_no_child_outlives_a_kill(tmp_path):
    with backbone(tmp_path) as running:
        running.wait_until_up()
        children = running.children()
        assert len(children) > len(SERVICES)
        running.process.kill()
        until(lambda: not children & processes().keys())


@pytest.mark.parametrize("name", ["judge", "nats-server"])
def test_a_dead_process_is_restarted(tmp_path, name):
    with backbone(tmp_path) as running:
        running.wait_until_up()
        (first,) = running.children(f" {name}" if name in SERVICES else f"{name} -c")
        before = running.children()
        os.kill(first, signal.SIGKILL)
        until(lambda: running.children(name) - before)
        assert running.process.poll() is None


def test_restarting_is_bounded(tmp_path):
    with backbone(tmp_path) as running:
        running.wait_until_up()
        (tmp_path / "judge.broken").touch()
        os.kill(*running.children(" judge"), signal.SIGKILL)
        assert running.process.wait() == 1
        assert (running.process.stdout.read() + running.log.read_text()).count("restarting") == 2
    assert "Gave up on judge after 2 restarts" in running.log.read_text()


def test_a_service_that_cannot_start_ends_it_all(tmp_path):
    (tmp_path / "scorer.broken").touch()
    with backbone(tmp_path) as running:
        assert running.process.wait() == 1
        assert running.process.stdout.read() == ""
    assert "Could not start scorer: it exited with status 3" in running.log.read_text()


def test_one_home_has_one_backbone(tmp_path):
    with backbone(tmp_path) as running:
        running.wait_until_up()
        with pytest.raises(UnavailableError, match="already running"):
            up(Settings(home=next(tmp_path.glob("家*")), **ANY_PORTS))


def test_without_nats_server_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(up_module, "SYSTEM_PROGRAMS", str(tmp_path))
    with pytest.raises(UnavailableError, match="apt install nats-server"):
        up(Settings(home=tmp_path, **ANY_PORTS))


@pytest.mark.parametrize("field", ANY_PORTS)
def test_a_taken_port_is_replaced_if_it_is_the_default_and_refused_if_it_was_set(field):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        values = {**ANY_PORTS, field: ANY_PORTS[field].replace(":0", f":{port}")}
        as_defaults = Settings.model_construct(_fields_set=set(), **values)
        assert len({port, *(address.port for address in choose_addresses(as_defaults))}) == 4
        with pytest.raises(UnavailableError, match=f"ASSAY_{field.upper()}.*{port}.*in use"):
            choose_addresses(Settings(**values))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("nats_url", "nats://0.0.0.0:0", "only on loopback"),
        ("grpc_listen", "[::]:0", "only on loopback"),
        ("http_listen", "0.0.0.0:0", "only on loopback"),
        ("nats_url", "nats://me:hunter2@127.0.0.1:0", "no user or password"),
        ("nats_url", "tls://127.0.0.1:0", "needs the form"),
        ("grpc_listen", "127.0.0.1", "needs the form"),
        ("grpc_listen", "127.0.0.1:99999", "needs the form"),
    ],
)
def test_an_unsuitable_address_is_refused(field, value, cause):
    with pytest.raises(InputError, match=f"ASSAY_{field.upper()}.*{cause}") as caught:
        choose_addresses(Settings(**{**ANY_PORTS, field: value}))
    assert "hunter2" not in str(caught.value)
