"""Real servers on free loopback ports."""

import json
import os
import pwd
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

POSTGRES_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def require_program(name, *folders):
    """The program's path. Without it the test is skipped, or under CI fails."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ.get("PATH", "")]))
    if found is None:
        message = f"{name} is not installed"
        if os.environ.get("CI") == "true":
            pytest.fail(message)
        pytest.skip(message)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_for(text, log, process):
    """Reads the server's own log, since an open port could be somebody else's."""
    deadline = time.monotonic() + 60
    while text not in log.read_text():
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            process.wait()
            raise RuntimeError(f"{process.args[0]} did not start:\n{log.read_text()}")
        time.sleep(0.01)


class NatsServer:
    def __init__(self, folder, config):
        self._program = os.environ.get("ASSAY_TEST_NATS_SERVER") or require_program("nats-server", "/usr/sbin")
        self._folder = Path(tempfile.mkdtemp(prefix="nats-", dir=folder))
        self._process = None
        self.port = free_port()
        self.url = f"nats://127.0.0.1:{self.port}"
        self.config = config

    @property
    def running(self):
        return self._process is not None

    def start(self):
        config, log = self._folder / "nats.conf", self._folder / "nats.log"
        config.write_text(
            f'listen: "127.0.0.1:{self.port}"\n'
            f'jetstream {{ store_dir: "{self._folder / "store"}", max_file_store: 16GB }}\n{self.config}\n'
        )
        with log.open("w") as output:
            self._process = subprocess.Popen([self._program, "-c", config], stdout=output, stderr=output)
        _wait_for("Server is ready", log, self._process)

    def stop(self, *, kill=False):
        if self._process is not None:
            self._process.send_signal(signal.SIGKILL if kill else signal.SIGINT)
            self._process.wait()
            self._process = None

    def wipe(self):
        """Lose everything that the stopped server had stored."""
        shutil.rmtree(self._folder / "store")


@contextmanager
def nats_server(tmp_path, config=""):
    """A JetStream server with default limits, unless `config` adds lines to its configuration."""
    server = NatsServer(tmp_path, config)
    server.start()
    try:
        yield server
    finally:
        server.stop(kill=True)


class NatsCluster:
    """`nodes` are stopped, wiped and started like any NatsServer."""

    def __init__(self, folder, config, advertise):
        self.nodes = [NatsServer(folder, "") for _ in range(3)]
        self.url = ",".join(node.url for node in self.nodes)
        ports = set()
        while len(ports) < 6:
            ports |= {free_port()} - {node.port for node in self.nodes}
        route_ports, self._monitor_ports = sorted(ports)[:3], sorted(ports)[3:]
        routes = ", ".join(f'"nats://127.0.0.1:{port}"' for port in route_ports)
        for number, node in enumerate(self.nodes):
            node.config = (
                f'server_name: n{number}\nhttp: "127.0.0.1:{self._monitor_ports[number]}"\n'
                f'cluster {{ name: assay, listen: "127.0.0.1:{route_ports[number]}", routes: [{routes}]'
                f", no_advertise: {not advertise} }}\n{config}"
            )

    def start(self):
        """Start the nodes that are not running, without waiting for an election."""
        for node in self.nodes:
            if not node.running:
                node.start()

    def stop(self, *, kill=False):
        for node in self.nodes:
            node.stop(kill=kill)

    def wipe(self):
        for node in self.nodes:
            node.wipe()

    def leader(self, stream=None):
        """The node that leads `stream`, or else the cluster. Blocks until there is one."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            for number, node in enumerate(self.nodes):
                if node.running and self._leader_seen_by(number, stream) == f"n{number}":
                    return node
            time.sleep(0.05)
        raise RuntimeError(f"{stream or 'The cluster'} has no leader.")

    def _leader_seen_by(self, number, stream):
        url = f"http://127.0.0.1:{self._monitor_ports[number]}/jsz?streams=true"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=10) as response:
            state = json.load(response)
        if stream is None:
            return state.get("meta_cluster", {}).get("leader")
        details = [each for account in state.get("account_details", ()) for each in account.get("stream_detail", ())]
        return next((each.get("cluster", {}).get("leader") for each in details if each["name"] == stream), None)


@contextmanager
def nats_cluster(tmp_path, config="", *, advertise=True):
    """Three JetStream nodes, which may not have chosen a leader yet. They may `advertise` their ports."""
    cluster = NatsCluster(tmp_path, config, advertise)
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop(kill=True)


class PostgresServer:
    def __init__(self, port, programs):
        self._url, self._programs = f"postgresql://assay@127.0.0.1:{port}", programs

    def dump(self, url):
        sql = subprocess.check_output([self._programs / "pg_dump", "--no-owner", "--encoding=UTF8", url]).decode()
        # Only the newest releases of psql know these two commands.
        return re.sub(r"(?m)^\\(un)?restrict \w+$", "", sql)

    def load(self, sql):
        url = self.new_database()
        command = [self._programs / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", url]
        subprocess.run(command, input=sql.encode(), stdout=subprocess.DEVNULL, check=True)
        return url

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._url}/{name}"


@contextmanager
def postgres_server(settings=("fsync=off",)):
    installed = [path for pattern in POSTGRES_FOLDERS for path in sorted(Path("/").glob(pattern))[::-1]]
    programs = (
        Path(require_program("initdb", *filter(None, [os.environ.get("ASSAY_TEST_POSTGRES")]), *installed))
        .resolve()
        .parent
    )
    # Not under pytest's folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(prefix="assay-postgres-") as folder:
        options = {"cwd": folder, "env": {**os.environ, "LC_ALL": "C"}}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            os.chown(folder, user.pw_uid, user.pw_gid)
            options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
        data, log, port = Path(folder, "data"), Path(folder, "log"), free_port()
        create = [programs / "initdb", "-D", data, "-U", "assay", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(create, check=True, stdout=subprocess.DEVNULL, **options)
        settings = ["listen_addresses=127.0.0.1", f"port={port}", "unix_socket_directories=", *settings]
        with log.open("w") as output:
            command = [programs / "postgres", "-D", data, *(f"--{setting}" for setting in settings)]
            process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        try:
            _wait_for("ready to accept connections", log, process)
            yield PostgresServer(port, programs)
        finally:
            process.send_signal(signal.SIGQUIT)
            process.wait()
