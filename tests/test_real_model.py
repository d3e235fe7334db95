"""A real small model, as examinee and as judge. It answers near chance, so this proves the protocol only."""

import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

import assay
from assay.domain.vocabulary import LABELS
from assay.sample import items_path
from tests.support.cli import User, assay_up, until
from tests.support.servers import free_port, require_program

pytestmark = [pytest.mark.models, pytest.mark.timeout(900)]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MAX_TOKENS = 24
BATCHING = ["--continuous-batching", "--cb-block-size=32", "--cb-num-blocks=256", "--cb-max-batch-tokens=256"]


class ModelServer:
    def __init__(self, port, log):
        self.url, self._log = f"http://127.0.0.1:{port}/v1", log

    def calls(self):
        return self._log.read_text().count('"POST /v1/chat/completions HTTP/1.1" 200')


@pytest.fixture(scope="module")
def model_server(tmp_path_factory):
    given = Path(os.environ.get("ASSAY_TEST_TRANSFORMERS", "transformers"))
    program = require_program(given.name, given.parent.absolute())
    port, log = free_port(), tmp_path_factory.mktemp("model") / "serve.log"
    command = [program, "serve", MODEL, "--host", "127.0.0.1", "--port", str(port), "--dtype=float32", *BATCHING]
    environment = os.environ | {"PYTHONUNBUFFERED": "1"}
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process:
        try:
            until(lambda: "Uvicorn running" in log.read_text() or process.poll() is not None, seconds=600)
            assert process.poll() is None, log.read_text()
            yield ModelServer(port, log)
        finally:
            process.kill()


@pytest.fixture(params=["embedded", "shared"])
def user(request, tmp_path):
    with ExitStack() as stack:
        backbone = stack.enter_context(assay_up(tmp_path)) if request.param == "shared" else None
        yield stack.enter_context(User(tmp_path, backbone))


def one_item_of_each_type():
    rows = map(json.loads, items_path().read_bytes().splitlines())
    # A reasoning item costs a judge call even where rules settle it, which the counts below do not allow for.
    return list({row["type"]: row for row in rows if row["language"] == "en" and row["type"] != "reasoning"}.values())


def test_a_real_model_is_asked_and_called_as_the_fallback_judge(model_server, user):
    user.configure("smol", base_url=model_server.url, model=MODEL, max_tokens=MAX_TOKENS, temperature=0)
    items, client, calls = one_item_of_each_type(), user.client(), model_server.calls()
    command = ("run", user.write(items), "--model", "smol")
    user.assay(*command)

    by_rules = {answer.item_id: answer for answer in client.answers(user.run)}
    assert set(by_rules) == {item["id"] for item in items}
    assert model_server.calls() - calls == len(items)
    for answer in by_rules.values():
        assert answer.reply.strip()
        assert answer.served_model.startswith(MODEL)
        assert answer.finish_reason in ("stop", "length")
        assert 0 < answer.completion_tokens <= MAX_TOKENS < answer.prompt_tokens
        assert answer.latency > 0
    undecided = {item_id for item_id, answer in by_rules.items() if answer.outcome == "undecided"}
    assert undecided, "rules settled every reply, so these items do not exercise the judge"

    process = user.start(*command, "--judge", "smol")
    _, messages = process.communicate()
    judged = list(client.answers(user.run, grading="smol"))
    assert {a.item_id: a.reply for a in judged} == {item_id: a.reply for item_id, a in by_rules.items()}
    assert len(undecided) <= model_server.calls() - calls - len(items) <= 3 * len(undecided)
    for answer in judged:
        if answer.item_id not in undecided:
            assert (answer.outcome, answer.decided_by) == (by_rules[answer.item_id].outcome, "rule")
        elif answer.outcome == "judge_failed":
            assert "No readable verdict" in answer.reason
            assert not answer.HasField("decided_by")
        else:
            assert answer.decided_by == "llm"
            assert answer.outcome in (*LABELS, "truncated")

    failures = sum(answer.outcome == "judge_failed" for answer in judged)
    [model] = client.report(user.run).models
    assert (model.settled, model.outcomes.judge_failed) == (len(items) - failures, failures)
    assert process.returncode == (1 if failures else 0), messages
    assert ("gave no verdict" in messages) == bool(failures)


def test_authoring_finishes_and_rejects_what_a_real_model_gets_wrong(model_server, tmp_path):
    text = "Liquid hydrogen boils at about 20 K. Magnesium hydride holds about 7.6 percent hydrogen by mass."
    (tmp_path / "hydrogen.txt").write_text(text)
    calls, options = model_server.calls(), {"base_url": model_server.url, "max_tokens": 64, "temperature": 0}
    targets = {"": 0, "short_answer": 1}

    result = assay.author(tmp_path / "hydrogen.txt", MODEL, output=tmp_path / "out", targets=targets, **options)

    assert not result.problems
    assert result.calls == model_server.calls() - calls >= 1
    assert any(row.get("reply") and "cut off" not in row["reason"] for row in result.rejected)
    assert all(row["reason"] for row in result.rejected)
    assert all(row["quote"] in text for row in result.items)
