"""A client that knows nothing of Assay but what reflection tells it."""

import json
import subprocess

import pytest

import assay
from tests.support.cli import User
from tests.support.servers import require_program


@pytest.fixture(scope="module")
def grpcurl(backbone):
    program = require_program("grpcurl")

    def call(method, **request):
        command = [program, "-plaintext", "-emit-defaults", "-d", json.dumps(request), backbone.server, method]
        command[1:1] = "-H", f"authorization: Bearer {backbone.secret}"
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60, check=False)

    return call


@pytest.fixture(scope="module")
def report(backbone, tmp_path_factory):
    with User(tmp_path_factory.mktemp("demo"), backbone) as user:
        assert "simulated" in user.assay("demo").stdout
        return assay.to_plain(user.client().report("demo"))


@pytest.mark.parametrize("service", ["", "assay.v1.RunService", "assay.v1.AnalyticsService"])
def test_the_services_are_healthy(grpcurl, service):
    assert json.loads(grpcurl("grpc.health.v1.Health/Check", service=service).stdout) == {"status": "SERVING"}


@pytest.mark.parametrize(
    ("method", "fetched", "reported"),
    [
        ("GetAccuracy", lambda m: m["accuracy"], lambda m: m["accuracy"]),
        ("GetShortAnswerScores", lambda m: m["short_answer"].get("f_score"), lambda m: m["short_answer"]["f_score"]),
        ("GetCalibration", lambda m: m["calibration"].get("ece"), lambda m: m["calibration"]["ece"]),
        ("GetDecoupling", lambda m: m["decoupling"], lambda m: m["decoupling"]),
    ],
)
def test_each_analytic_agrees_with_the_report(grpcurl, report, method, fetched, reported):
    response = json.loads(grpcurl(f"assay.v1.AnalyticsService/{method}", run="demo").stdout)
    expected = {model["model"]: reported(model) for model in report["models"]}
    assert {model["model"]: fetched(model) for model in response["models"]} == expected
    assert len(set(map(str, expected.values()))) > 2


def test_difficulty_accounts_for_every_item(grpcurl, report):
    difficulty = json.loads(grpcurl("assay.v1.AnalyticsService/GetDifficulty", run="demo").stdout)["difficulty"]
    assert difficulty["overall"] == report["difficulty"]["overall"]
    assert sum(difficulty["overall"]) + difficulty["unsettled"] == report["items"]


def test_errors_have_their_status_codes(grpcurl, report):
    assert "Code: NotFound" in grpcurl("assay.v1.AnalyticsService/GetAccuracy", run="absent").stderr
    refused = grpcurl("assay.v1.AnswerService/ListAnswers", run="demo", page_token="x")
    assert "Code: InvalidArgument" in refused.stderr
