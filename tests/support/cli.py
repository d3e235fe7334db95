"""The `assay` command as a user runs it, embedded or against `assay up`, and an exam with known scores."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, contextmanager

import pytest

import assay
from assay import logins
from assay.bus.address import Address
from assay_cli.main import build_app
from tests.support.endpoint import ScriptedEndpoint
from tests.support.servers import require_program

app = build_app()

COMMAND = (sys.executable, "-P", "-m", "assay_cli")
KEY_VARIABLE, KEY = "LAB_KEY", "sk-test-0123456789abcdef"
THEMES = ("magnets", "phosphors", "储氢 v1.2")


def question(number):
    return {
        "id": f"q{number}",
        "type": "choice",
        "theme": THEMES[number % len(THEMES)],
        "question": f"What is in crucible {number}?",
        "options": {"A": "cerium", "B": "yttrium", "C": "erbium", "D": "samarium"},
        "reference": "ABCD"[number % 4],
    }


def questions(count):
    return [question(number) for number in range(count)]


def is_right(model, number):
    """The model `knows-7` is right on seven items in every ten."""
    return number % 10 < int(model.removeprefix("knows-"))


def known_outcomes(models, count):
    return sorted((m, f"q{n}", "correct" if is_right(m, n) else "incorrect") for m in models for n in range(count))


def outcomes(answers):
    """A list, so that an answer counted twice shows."""
    return sorted((answer.model, answer.item_id, answer.outcome) for answer in answers)


def asked_about(request):
    return int(re.search(r"crucible (\d+)", request["messages"][-1]["content"])[1])


def examinee(request):
    number = asked_about(request)
    return f"Answer: {'ABCD'[(number + (not is_right(request['model'], number))) % 4]}\nConfidence: 80"


class Gate:
    """A script that answers `limit` calls and holds the rest, so that a test acts at a known point of a run."""

    def __init__(self, limit):
        self.limit, self.passed, self.held = limit, 0, 0

    async def __call__(self, request):
        self.held += 1
        try:
            while self.passed >= self.limit:  # noqa: ASYNC110 (another thread moves the limit)
                await asyncio.sleep(0.005)
        finally:
            self.held -= 1
        self.passed += 1
        return examinee(request)

    def wait_until_holding(self, calls):
        until(lambda: self.passed >= self.limit and self.held >= calls)

    def open(self):
        self.limit = float("inf")


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def _environment(folder):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("ASSAY_")}
    return inherited | {"ASSAY_HOME": str(folder / "home"), KEY_VARIABLE: KEY, "COLUMNS": "120"}


class Backbone:
    def __init__(self, process, folder):
        self._process, self.pid, self.folder = process, process.pid, folder
        exported = {}
        while len(exported) < 2:
            line = process.stdout.readline()
            assert line, self.log
            if line.startswith("The web page is at "):
                self.link = line.split()[-1]
                self.url = self.link.partition("?")[0]
            exported.update(re.findall(r"^export (\w+)=(\S+)", line))
        self.server, self.nats_address = exported["ASSAY_SERVER"], exported["ASSAY_NATS_URL"]
        # The owner's logins, for clients that are not Assay's.
        self.nats_url = Address(self.nats_address, home=folder / "home").owners_url
        self.secret = logins.find(folder / "home", "grpc", self.server)

    @property
    def log(self):
        return (self.folder / "up.log").read_text()

    def stop(self):
        self._process.kill()
        self._process.wait()

    def pid_of(self, service):
        listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
        rows = (line.split() for line in listing.splitlines())
        [child] = [int(row[0]) for row in rows if int(row[1]) == self._process.pid and row[-1] == service]
        return child

    def kill(self, service):
        os.kill(self.pid_of(service), signal.SIGKILL)


@contextmanager
def assay_up(folder, **settings):
    require_program("nats-server", "/usr/sbin")
    ports = {"ASSAY_NATS_URL": "nats://127.0.0.1:0", "ASSAY_GRPC_LISTEN": "127.0.0.1:0"}
    ports |= {"ASSAY_HTTP_LISTEN": "127.0.0.1:0", **settings}
    with (folder / "up.log").open("w") as log:
        options = {
            "cwd": folder,
            "env": _environment(folder) | ports,
            "stdout": subprocess.PIPE,
            "stderr": log,
        }
        with subprocess.Popen([*COMMAND, "up"], text=True, **options) as process:
            try:
                yield Backbone(process, folder)
            finally:
                process.kill()  # Its children end with it.


class User:
    """The backbone's owner, if there is one, in a folder of their own. `run` is a run name that no other test has."""

    def __init__(self, folder, backbone=None):
        self.folder, self.backbone = folder, backbone
        self.run = f"exam-{uuid.uuid4().hex[:8]}"
        self.environment = _environment(backbone.folder if backbone else folder)
        self.environment |= {"ASSAY_SERVER": backbone.server} if backbone else {}
        self._config = (backbone.folder if backbone else folder) / "assay.toml"
        self._config.write_text("")
        self._stack = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def configure(self, alias, **settings):
        lines = [f"[models.{json.dumps(alias)}]", *(f"{name} = {json.dumps(v)}" for name, v in settings.items())]
        self._config.write_text(self._config.read_text() + "\n".join(lines) + "\n")

    def serve(self, *models, script=examinee, **settings):
        """Start an endpoint, and configure `models` as its aliases."""
        endpoint = self._stack.enter_context(ScriptedEndpoint(script))
        for model in models:
            self.configure(model, base_url=endpoint.url, **settings)
        return endpoint

    def write(self, rows):
        """The file after which `run` is named."""
        path = self.folder / f"{self.run}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    def client(self, **options):
        server = self.backbone.server if self.backbone else None
        return self._stack.enter_context(
            assay.Client(server, home=self.environment["ASSAY_HOME"], config=self._config, **options)
        )

    def outcomes(self, grading=""):
        return outcomes(self.client().answers(self.run, grading=grading))

    def start(self, *arguments, **streams):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
        command = [*COMMAND, *map(str, arguments)]
        process = subprocess.Popen(command, cwd=self.folder, env=self.environment, encoding="utf-8", **streams)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def assay(self, *arguments, status=0):
        return finished(self.start(*arguments), status)


def finished(process, status=0, seconds=170):
    stdout, stderr = process.communicate(timeout=seconds)
    # `python -m` ends by SIGINT if Ctrl-C came inside an `exec`, as in an import, even a caught one. Shells show 130.
    assert (130 if process.returncode == -signal.SIGINT else process.returncode) == status, stderr
    assert "Traceback" not in stderr, stderr
    return subprocess.CompletedProcess(process.args, status, stdout, stderr)


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    with assay_up(tmp_path_factory.mktemp("backbone")) as running:
        yield running


@pytest.fixture
def embedded_user(tmp_path):
    with User(tmp_path) as somebody:
        yield somebody


@pytest.fixture
def shared_user(tmp_path, backbone):
    with User(tmp_path, backbone) as somebody:
        yield somebody


@pytest.fixture(params=["embedded", "shared"])
def user(request):
    return request.getfixturevalue(f"{request.param}_user")
