"""Runs of benchmarks by name, and the suites and labels of runs."""

import json
import subprocess
from io import BytesIO

import pytest
from PIL import Image

from assay.archives import read_archive, write_archive
from assay.errors import ConflictError, InputError
from tests.support.backbone import quicken
from tests.support.cli import COMMAND, User, questions
from tests.support.hub import hub

__all__ = ["hub"]

DEFINITION = """
source = "lab/crucibles"
shots = 1
examples = "dev"
splits.test = { files = ["test.jsonl"], size = 10 }
splits.dev = { files = ["dev.jsonl"] }
prompts.en = { choice = "Lab: {question}\\n{options}", choice_reply = "Answer: {answer}" }
"""
REPLIES = [row | {"model": "m", "reply": "A"} for row in questions(2)]


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


@pytest.fixture
def owner(tmp_path, monkeypatch, hub):
    quicken(monkeypatch)
    with User(tmp_path) as user:
        yield user


def publish(hub, owner):
    (folder := owner.folder / "home" / "benchmarks").mkdir(parents=True)
    (folder / "crucibles.toml").write_text(DEFINITION)
    return hub.publish("lab/crucibles", {"test.jsonl": jsonl(questions(10)), "dev.jsonl": jsonl(questions(16)[10:])})


def test_a_benchmark_runs_again_with_another_model_limit_or_prompt(owner, hub):
    commit, endpoint = publish(hub, owner), owner.serve("knows-8", "knows-5")
    client = owner.client()
    run = client.run("bench:crucibles", "knows-8")
    assert (run.name, run.suite, run.benchmark.revision) == ("crucibles", "crucibles", commit)
    messages = endpoint.calls[0]["messages"]
    assert (len(messages), messages[-1]["content"][:4]) == (3, "Lab:")
    client.run("bench:crucibles", "knows-5")
    assert sorted(model.accuracy for model in client.report("crucibles").models) == [0.5, 0.8]

    run = client.run("bench:crucibles", "knows-5", limit=3, shots=0, prompts={"en": {"choice": "{question}{options}"}})
    assert (run.name[:-6], run.suite, run.items) == ("crucibles-limit-3+shots=0+prompts=", "crucibles-limit-3", 3)
    assert [message["content"][:4] for message in endpoint.calls[-1]["messages"]] == ["What"]
    run = client.run("bench:crucibles", "knows-5", limit=1, shuffle=7, prompts={"en": {"reasoning": "{question}"}})
    assert run.name.startswith("crucibles-limit-1+shuffle=7+prompts=")
    assert endpoint.calls[-1]["messages"][-1]["content"][:4] == "Lab:"

    run = client.judge(["bench:crucibles", {"id": "q4", "model": "m", "reply": "A"}], name="replay")
    assert (run.suite, client.report("replay").models[0].accuracy) == ("crucibles-partial", 1)
    run = client.run("hf://datasets/lab/crucibles/dev.jsonl", "knows-5")
    assert (run.name, run.items, run.benchmark.revision) == ("crucibles-dev", 6, commit)

    for sources, options, message in [
        ("crucibles", {}, "write bench:crucibles"),
        (["bench:crucibles", "more.csv"], {}, "a run of its own"),
        ("more.csv", {"split": "dev"}, "--split is for a benchmark"),
    ]:
        with pytest.raises(InputError, match=message):
            client.run(sources, "knows-5", **options)
    with pytest.raises(ConflictError, match="its benchmark changed from crucibles to none"):
        client.judge(REPLIES, name="replay")


def test_a_whole_run_stays_whole_when_a_model_with_few_replies_joins(owner, hub):
    publish(hub, owner)
    client, rows = owner.client(), [{"id": row["id"], "model": "m", "reply": "A"} for row in questions(10)]
    client.judge(["bench:crucibles", *rows], name="replay")
    assert client.judge(["bench:crucibles", rows[0] | {"model": "n"}], name="replay").suite == "crucibles"


def test_a_judge_is_not_paid_to_mark_working_that_the_rule_does_not_ask_for(owner):
    endpoint, client = owner.serve("knows-8"), owner.client()
    (data := owner.folder / "test.jsonl").write_bytes(jsonl([{"question": "2 + 2?", "answer": "Add.\n#### 4"}]))
    replies = ["bench:gsm8k", {"id": 1, "model": "m", "reply": "Two and two.\n#### 4"}]
    client.judge(replies, data=data, judge="knows-8", name="sums")
    (model,) = client.report("sums").models
    assert (model.score, model.careful.score, model.HasField("marks"), endpoint.calls) == (1, 1, False, [])


def test_pictures_that_rows_name_are_fetched_from_the_hub_and_no_others(owner, hub):
    Image.new("RGB", (4, 4)).save(picture := BytesIO(), "PNG")
    names = {"good": "../pics/a.png", "lost": "b.png", "out": "../../a.png"}
    files = {f"rows/{key}.jsonl": jsonl([REPLIES[0] | {"image": name}]) for key, name in names.items()}
    hub.publish("lab/slides", files | dict.fromkeys(["pics/a.png", "pics/b.png"], picture.getvalue()))
    client = owner.client()
    run = client.judge("hf://datasets/lab/slides/rows/good.jsonl")
    assert [len(item.pictures) for item in client.items(run.name)] == [1]
    assert hub.sent == ["rows/good.jsonl", "pics/a.png"]
    for key, message in (("lost", "no picture file"), ("out", "outside")):
        with pytest.raises(InputError, match=message):
            client.run(f"hf://datasets/lab/slides/rows/{key}.jsonl", "m", base_url=hub.url)


def test_the_commands_list_and_check_a_users_benchmark(owner, hub):
    publish(hub, owner)
    assert owner.environment["HF_ENDPOINT"] == hub.url

    def output(*words):
        return json.loads(subprocess.check_output([*COMMAND, *words, "--json"], env=owner.environment))

    assert {one["name"]: one["size"] for one in output("benchmarks")}.items() >= {("crucibles", 10), ("gsm8k", 1319)}
    described = subprocess.check_output([*COMMAND, "benchmarks", "C-Eval"], env=owner.environment, text=True)
    assert "test (12,342 items, no keys)" in described and "- Peers mostly score val" in described
    assert output("items", "check", "bench:crucibles")["items"] == 10


def test_a_suite_and_labels_name_a_run_and_survive_an_archive(owner):
    client, path, archive = owner.client(), owner.write(REPLIES), owner.folder / "run.assay"
    run = client.judge(path, suite="ores", meta={"step": 100})
    assert run.name == f"{owner.run}+step=100"
    with pytest.raises(ConflictError, match='"step" changed from 100 to 200'):
        client.judge(path, name=run.name, meta={"step": "200"})
    client.judge(path, name=run.name, meta={"commit": "abc"})
    client.archive(run.name, archive)
    restored = client.status(client.restore(archive, name="again"))
    assert (restored.suite, dict(restored.meta)) == ("ores", {"step": "100", "commit": "abc"})

    long = {client.judge(path, meta={"a": "x" * 200, "b": last}).name for last in "12"}
    assert [len(name) for name in long] == [200, 200]
    with pytest.raises(InputError, match="cannot name a suite"):
        client.judge(path, suite="x" * 201)

    parts = list(read_archive(archive))
    parts[0].run.asking.meta["step"] = "\x1b[2J"
    with archive.open("wb") as file:
        write_archive(file, parts)
    with pytest.raises(InputError, match="cannot name a label"):
        client.restore(archive, name="edited")
