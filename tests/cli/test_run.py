import asyncio
import json
import os
import pty
from contextlib import suppress

import nats

from assay.v1.events_pb2 import AnswerScored, RunCompleted
from tests.support.cli import KEY, KEY_VARIABLE, Gate, finished, known_outcomes, outcomes, questions

MODELS = ("knows-3", "knows-6", "knows-9")
MODEL_FLAGS = [word for model in MODELS for word in ("--model", model)]


def test_a_run_gives_exactly_the_known_scores_and_asks_once(user):
    endpoint = user.serve(*MODELS)
    done = user.assay("run", user.write(questions(200)), *MODEL_FLAGS)

    assert f"Run: {user.run}" in done.stderr
    assert ["knows-9", "1", "1", "90.0%", "85.0-93.5%"] in [line.split() for line in done.stdout.splitlines()]
    assert user.outcomes() == known_outcomes(MODELS, 200)
    assert len(endpoint.calls) == 600
    report = json.loads(user.assay("report", user.run, "--json").stdout)
    assert {m["model"]: m["accuracy"] for m in report["models"]} == {"knows-3": 0.3, "knows-6": 0.6, "knows-9": 0.9}
    assert report["difficulty"]["overall"] == [20, 60, 60, 60]


async def test_an_independent_subscriber_gets_every_scored_answer_and_then_the_completion(shared_user):
    user = shared_user
    user.serve(*MODELS)
    async with await nats.connect(user.backbone.nats_url) as connection:
        scored = await connection.subscribe(f"assay.v1.scored.default.{user.run}.>")
        completed = await connection.subscribe(f"assay.v1.completed.default.{user.run}")
        await connection.flush()
        await asyncio.to_thread(finished, user.start("run", user.write(questions(400)), *MODEL_FLAGS))
        completion = RunCompleted.FromString((await completed.next_msg(60)).data)
        messages = [await scored.next_msg() for _ in range(scored.pending_msgs)]

    answers = [AnswerScored.FromString(message.data) for message in messages]
    assert outcomes(answers) == known_outcomes(MODELS, 400)
    assert [message.headers["Nats-Msg-Id"] for message in messages] == [answer.id for answer in answers]
    assert [answer.sequence for answer in answers] == list(range(1, 1201))
    assert dict(completion.outcomes) == {"correct": 720, "incorrect": 480}
    assert f"assay.v1.scored.default.{user.run}.knows-3.%E5%82%A8%E6%B0%A2%20v1%2E2.choice" in {
        message.subject for message in messages
    }


def test_flags_reach_the_endpoint_and_the_key_is_kept_nowhere(embedded_user):
    user = embedded_user
    endpoint = user.serve()
    flags = ["--base-url", endpoint.url, "--api-key-env", KEY_VARIABLE, "--max-tokens", 9, "--temperature", 0]
    done = user.assay("run", user.write(questions(10)), "--model", "knows-3", "--concurrency", 1, *flags)

    assert {(call["model"], call["max_tokens"], call["temperature"]) for call in endpoint.calls} == {("knows-3", 9, 0)}
    assert (set(endpoint.tokens), endpoint.peak) == ({KEY}, 1)
    stored = b"".join(path.read_bytes() for path in (user.folder / "home").glob("assay.db*"))
    assert b"crucible" in stored
    assert KEY not in done.stdout + done.stderr + stored.decode(errors="replace")


def test_a_terminal_gets_a_progress_bar(embedded_user):
    user, gate = embedded_user, Gate(10)
    user.serve("knows-3", script=gate)
    user.environment["TERM"] = "xterm"
    screen, terminal = pty.openpty()
    process = user.start("run", user.write(questions(30)), "--model", "knows-3", stderr=terminal)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as output, suppress(OSError):  # Linux ends a terminal with EIO.
        while chunk := output.read(4096):
            shown += chunk
            if b"10/30" in shown:
                gate.open()

    assert process.wait() == 0
    assert "━" in shown.decode()
    assert "\x1b" not in process.stdout.read()
