import asyncio
import json
import subprocess
import sys

import pytest

from assay.errors import InputError, UnavailableError
from assay.monitoring import health as checking
from assay.monitoring import metrics
from assay.monitoring.health import Health
from assay.monitoring.http_server import listening
from tests.support.backbone import until
from tests.support.probing import get


async def test_probes_follow_the_start_a_hung_check_a_stalled_loop_and_draining(monkeypatch):
    monkeypatch.setattr(checking, "CHECK_SECONDS", 0.01)
    monkeypatch.setattr(checking, "PATIENCE_SECONDS", 0.05)
    stop, answering = asyncio.Event(), asyncio.Event()
    health = Health(stop)
    with listening("127.0.0.1:0", health) as port:
        assert (get(port, "/healthz"), get(port, "/readyz")) == ((200, "ok\n"), (503, "starting\n"))
        watching = asyncio.create_task(health.watch({"database": answering.wait}))
        await until(lambda: get(port, "/readyz") == (503, "database unreachable\n"))
        answering.set()
        await until(lambda: get(port, "/readyz") == (200, "ok\n"))
        stop.set()
        assert (get(port, "/healthz"), get(port, "/readyz")) == ((200, "ok\n"), (503, "draining\n"))
        monkeypatch.setattr(checking, "STALLED_SECONDS", 0)
        assert get(port, "/healthz") == (503, "stalled\n")
        assert get(port, "/")[0] == 404
        watching.cancel()


def test_a_bad_or_taken_address_is_named():
    health = Health(asyncio.Event())
    with pytest.raises(InputError, match="HOST:PORT"), listening("9470", health):
        pass
    with (
        listening("127.0.0.1:0", health) as port,
        pytest.raises(UnavailableError, match="ASSAY_METRICS_LISTEN"),
        listening(f"127.0.0.1:{port}", health),
    ):
        pass


def test_made_up_names_cannot_multiply_the_series(monkeypatch):
    monkeypatch.setattr(metrics, "_models", set())
    assert len({metrics.model_label(f"ollama/{n}") for n in range(5000)}) == metrics.MAX_MODELS + 1
    assert metrics.model_label("ollama/3") == "ollama/3"


def test_libraries_warnings_and_uncaught_errors_are_json_lines():
    program = """
import logging, sys, threading, warnings
import assay_cli.embedded
from assay.logs import configure_logs, log_everything
assert "prometheus_client" not in sys.modules
configure_logs("debug", as_json=True, service="judge")
log_everything()
logging.getLogger("library").debug("a header with a key")
logging.getLogger("library").error("lost %s", "it", exc_info=KeyError("inner"))
warnings.warn("old")
thread = threading.Thread(target=lambda: 1 / 0)
thread.start(), thread.join()
raise ValueError("two\\nlines")
"""
    written = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    library, warning, threaded, uncaught = lines = [json.loads(line) for line in written.splitlines()]
    assert {line["service"] for line in lines} == {"judge"}
    assert (library["logger"], library["event"], library["exception"]) == ("library", "lost it", "KeyError: 'inner'")
    assert "old" in warning["event"]
    assert "ZeroDivisionError" in threaded["exception"]
    assert uncaught["exception"].endswith("ValueError: two\nlines")
