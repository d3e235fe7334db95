import json
import sqlite3
from contextlib import closing

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

import assay
from assay.errors import NotFoundError, UnauthenticatedError
from assay_cli.up import SERVICES
from tests.support.cli import KEY, KEY_VARIABLE, examinee, questions, until
from tests.support.endpoint import Raw
from tests.support.probing import get, total
from tests.support.servers import free_port, nats_server


def test_services_count_their_work_and_say_when_they_cannot_do_it(embedded_user, tmp_path):
    user, faults, server = embedded_user, [Raw(500, "oops")], f"127.0.0.1:{free_port()}"
    prices = {"input_price": 1e5, "output_price": 0, "api_key_env": KEY_VARIABLE}
    user.serve("knows-7", script=lambda request: faults.pop() if faults else examinee(request), **prices)
    with nats_server(tmp_path) as broker:
        user.environment |= {"ASSAY_NATS_URL": broker.url, "ASSAY_GRPC_LISTEN": server, "ASSAY_HTTP_LISTEN": "off"}
        user.environment["ASSAY_METRICS_LISTEN"] = "127.0.0.1:0"
        services = {name: user.start("serve", name) for name in SERVICES}
        generator, judge, scorer, api = ports = [json.loads(one.stderr.readline())["port"] for one in services.values()]
        until(lambda: all(get(port, "/readyz")[0] == 200 for port in ports))

        with assay.Client(server) as client, assay.Client(server, token="unknown") as stranger:
            client.run(questions(10), "knows-7", name="exam")
            with pytest.raises(NotFoundError):
                client.status("mistyped")
            with pytest.raises(UnauthenticatedError):
                stranger.status("exam")
        assert total(generator, "assay_model_calls_total", model="knows-7") == 11
        assert total(generator, "assay_errors_total", source="model") == 1
        assert total(generator, "assay_replies_total", result="replied") == 10
        assert total(generator, "assay_tokens_total", kind="prompt") == 100
        assert total(generator, "assay_spend_total") == pytest.approx(10)
        assert total(judge, "assay_verdicts_total", decided_by="rule", outcome="correct") == 7
        until(lambda: total(scorer, "assay_events_total", kind="scored") == 10)
        until(lambda: total(judge, "assay_backlog", queue="assay.work.reply") == 0)
        assert total(api, "assay_rpcs_total", rpc="GetRun", code="NOT_FOUND") == 1
        assert total(api, "assay_rpc_seconds_count", rpc="SubmitRun") == 1
        assert total(api, "assay_errors_total", source="access", kind="UNAUTHENTICATED") == 1

        broker.stop()
        until(lambda: get(judge, "/readyz") == (503, "broker unreachable\n"))
        assert (get(judge, "/healthz")[0], total(judge, "assay_backlog"), total(judge, "assay_ready")) == (200, None, 0)
        broker.start()
        until(lambda: get(judge, "/readyz")[0] == 200)

        logs = [stopped(services[name]) for name in SERVICES[:3]]
    with grpc.insecure_channel(server) as channel, closing(sqlite3.connect(tmp_path / "home/assay.db")) as file:
        check, request = health_pb2_grpc.HealthStub(channel).Check, health_pb2.HealthCheckRequest()
        assert check(request).status == health_pb2.HealthCheckResponse.SERVING
        file.execute("ALTER TABLE runs RENAME TO away")
        until(lambda: check(request).status == health_pb2.HealthCheckResponse.NOT_SERVING)
        assert get(api, "/readyz") == (503, "database unreachable\n")
    for name, log in zip(SERVICES, [*logs, stopped(services["analytics"])], strict=True):
        assert {json.loads(line)["service"] for line in log.splitlines()} == {name}
        assert KEY not in log


def stopped(service):
    service.terminate()
    log = service.stderr.read()
    assert service.wait() == 0, log
    return log
