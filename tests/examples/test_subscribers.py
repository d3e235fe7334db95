"""The examples against `assay up`."""

import json
import os
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import warehouse
from tests.support.cli import User, assay_up, examinee, questions, until
from tests.support.endpoint import Raw
from tests.support.servers import require_program
from tests.support.warehouse import EXAMPLES, exported, table


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    with assay_up(tmp_path_factory.mktemp("backbone")) as running:
        yield running


@pytest.fixture
def user(tmp_path, backbone):
    with User(tmp_path, backbone) as somebody:
        yield somebody


@pytest.fixture
def on_nats(user, backbone):
    path = user.folder / "nats.db"
    environment = user.environment | {"ASSAY_NATS_URL": backbone.nats_address}
    with (
        closing(warehouse.connect(path)) as database,
        subprocess.Popen([sys.executable, EXAMPLES / "nats_warehouse.py", path], env=environment) as process,
    ):
        yield database
        process.kill()


def test_the_python_warehouses_equal_the_export_after_every_kind_of_change(user, on_nats):
    client, items, failing = user.client(), questions(6), [True]
    user.serve(
        "knows-3",
        script=lambda request: Raw(status=400) if failing and "crucible 0" in str(request) else examinee(request),
    )
    path = user.folder / "grpc.db"

    def agreed():
        warehouse.follow(client, on_grpc, once=True)
        rows = exported(client)
        assert table(on_grpc) == rows
        until(lambda: table(on_nats) == rows, 20)
        return sorted((row["grading"], row["outcome"]) for row in rows if row["run"] == "exam")

    def run(**options):
        client.run(items, models=["knows-3"], name="exam", **options)

    with closing(warehouse.connect(path)) as on_grpc:
        run()
        assert ("rules", "generation_failed") in agreed()
        failing.clear()
        run()
        assert agreed() == [("rules", "correct")] * 3 + [("rules", "incorrect")] * 3
        client.override("exam", "knows-3", "q5", "correct", reason="Checked.")
        by_rules = agreed()
        assert by_rules.count(("rules", "correct")) == 4
        client.rejudge("exam", "lexical", shadow=True)
        assert agreed() == by_rules
        client.promote_judge("lexical", "exam")
        assert agreed() == [("lexical", "correct")] * 3 + [("lexical", "incorrect")] * 3
        client.roll_back_judge("lexical", "exam")
        assert agreed() == by_rules
        client.delete("exam")
        assert agreed() == []
        run()
        subprocess.run([sys.executable, EXAMPLES / "warehouse.py", path, "--once"], env=user.environment, check=True)
        assert table(on_grpc) == exported(client)
        assert len(agreed()) == 6


def test_the_node_subscriber_resumes_and_agrees_with_the_export(user):
    node, client = require_program("node"), user.client()
    if not (EXAMPLES / "node" / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "Run: npm ci --prefix examples/subscribers/node"
        )

    def agreed():
        command = [node, EXAMPLES / "node" / "outcomes.js", user.folder / "state.json"]
        printed = subprocess.check_output(command, env=user.environment | {"no_proxy": "127.0.0.1"})
        rows = sorted(map(json.loads, printed.splitlines()))
        assert rows == sorted([row["run"], row["model"], row["item_id"], row["outcome"]] for row in exported(client))
        return [(run, outcome) for run, _, _, outcome in rows if run in ("kept", "gone")]

    client.judge(warehouse.labelled(2), name="kept")
    client.judge(warehouse.labelled(1), name="gone")
    client.rejudge("kept", "labels", shadow=True)
    assert agreed() == [("gone", "correct"), ("kept", "correct"), ("kept", "correct")]
    client.promote("kept", "labels")
    client.delete("gone")
    assert agreed() == [("kept", "incorrect")] * 2
    assert {one.name: one.lag for one in client.subscriptions()}["outcomes"] == 0
