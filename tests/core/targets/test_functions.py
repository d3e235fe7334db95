import asyncio
import sys
import threading
from functools import partial

import pytest

import assay
from assay.errors import ConflictError
from assay.targets.functions.fingerprints import fingerprint

ITEMS = [{"id": f"q{n}", "question": f"Capital of land {n}?", "answer": "Paris"} for n in range(6)]


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    with assay.Client() as client:
        yield client
    for name in ("bot", "facts"):
        sys.modules.pop(name, None)


def ask(client, models, name="r", items=ITEMS):
    client.run(items, models, name=name)
    return list(client.answers(name))


def say(text, messages):
    return text


class Agent:
    def __init__(self, text):
        self.text = text

    async def __call__(self, messages):
        return self.text


async def test_any_callable_is_asked_while_a_loop_is_running(client):
    models = [lambda m: m[0]["role"], lambda m: Agent("b")(m), partial(say, "c"), Agent("d"), Agent("e").__call__]
    replies = {answer.model: answer.reply for answer in ask(client, models, items=ITEMS[:1])}
    assert replies == {"lambda": "user", "lambda-2": "b", "say": "c", "Agent": "d", "__call__": "e"}


def test_async_calls_overlap(client):
    everyone = asyncio.Barrier(len(ITEMS))

    async def waits(messages):
        await asyncio.wait_for(everyone.wait(), 20)
        return "Paris"

    assert {answer.outcome for answer in ask(client, waits)} == {"correct"}


def test_a_plain_function_runs_on_the_thread_that_imported_it(client, tmp_path):
    code = (
        "import sqlite3\ndb = sqlite3.connect(':memory:')\ndef f(m): return db.execute('SELECT 7').fetchone()[0] * 'a'"
    )
    (tmp_path / "bot.py").write_text(code)
    assert {answer.reply for answer in ask(client, "python:bot:f")} == {"a" * 7}


@pytest.mark.parametrize(
    ("error", "is_async"), [(TimeoutError, False), (StopIteration, False), (SystemExit, False), (SystemExit, True)]
)
def test_an_exception_fails_one_call_and_keeps_its_traceback(client, monkeypatch, error, is_async):
    monkeypatch.setenv("VENDOR_API_KEY", key := "0123456789" * 3)

    def retrieve(messages):
        if "land 1" in messages[0]["content"]:
            raise error(f"bad {key} or sk-written0in0the0code")
        return "Paris"

    async def awaited(messages):
        return retrieve(messages)

    good, bad = ask(client, awaited if is_async else retrieve, items=ITEMS[:2])
    assert (good.outcome, bad.outcome) == ("correct", "generation_failed")
    assert f"{error.__name__}: bad [key] or [key]" in bad.reason and "in retrieve" in bad.reason
    assert key not in bad.reason and "written0" not in bad.reason


def test_only_text_is_a_reply(client):
    assert {answer.reason for answer in ask(client, print)} == {"the function returned NoneType, not text"}


def test_a_call_that_hangs_fails_alone_and_goes_no_further(client, tmp_path):
    (tmp_path / "assay.toml").write_text('[models.slow]\napi = "python"\ntimeout = 1.0')
    release, threads, went_on = threading.Lock(), [], []
    release.acquire()

    def slow(messages):
        if "land 1" in messages[0]["content"]:
            threads.append(threading.current_thread())
            release.acquire()
            went_on.append(True)
        return "Paris"

    assert [answer.item_id for answer in ask(client, slow) if answer.outcome != "correct"] == ["q1"]
    release.release()
    [thread] = threads
    thread.join(20)
    assert not thread.is_alive() and not went_on


@pytest.mark.parametrize("model", ["python:bot:f", "python:./bot.py:f"])
def test_an_edit_to_an_imported_module_is_noticed_and_used(client, tmp_path, model):
    (tmp_path / "bot.py").write_text("import facts\ndef f(m): return facts.CITY")
    (tmp_path / "facts.py").write_text("CITY = 'Paris'")
    ask(client, model)
    (tmp_path / "facts.py").write_text("CITY = 'Paris'  # a comment")
    assert client.run(ITEMS, model, name="r").nothing_asked
    (tmp_path / "facts.py").write_text("CITY = 'Milan'")
    with pytest.raises(ConflictError, match=r"the code of .* changed"):
        ask(client, model)
    assert {answer.reply for answer in ask(client, model, "other")} == {"Milan"}


@pytest.mark.parametrize("code", ["import facts\ndef f(m):", "def f(m):\n    import facts"])
def test_two_folders_with_the_same_modules_are_never_mixed(client, tmp_path, code):
    for folder in ("v1", "v2"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "facts.py").write_text(f"CITY = {folder!r}")
        (tmp_path / folder / "bot.py").write_text(f"{code}\n    return facts.CITY")
    models = ["python:v1/bot.py:f", "python:v2/bot.py:f"]
    problems = client.run(ITEMS, models, name="r").progress.problems
    answers = list(client.answers("r"))
    assert all(answer.reply in answer.model for answer in answers)
    assert len(answers) == 2 * len(ITEMS) or (code.startswith("def") and 'a module "facts" too' in problems[0])


def test_a_callable_may_change_its_own_state_but_its_user_may_not(client):
    calls, settings = [], {"city": "Paris"}

    def counting(messages):
        calls.append(messages)
        return settings["city"]

    ask(client, counting, items=ITEMS[:2])
    assert len(ask(client, counting)) == len(calls) == len(ITEMS)
    settings["city"] = "Rome"
    with pytest.raises(ConflictError, match="the code of"):
        ask(client, counting)


@pytest.mark.parametrize(
    "cell",
    [
        "f = lambda m: X",
        "def g(): return X\ndef f(m): return g()",
        "def f(m, k=X): return k",
        "f = (lambda k: lambda m: k)(X)",
        "import functools\nf = functools.partial(max, X)",
        "import functools\n@functools.cache\ndef g(): return X\ndef f(m): return g()",
        "class A:\n    def g(self): return X\n    def __call__(self, m): return self.g()\nf = A()",
        "import types\nc = types.SimpleNamespace(k=X)\ndef f(m): return c.k",
        "import numpy\nw = numpy.zeros(9999); w[5000] = X\ndef f(m): return w",
    ],
)
def test_a_cell_has_one_fingerprint_until_it_is_edited(cell):
    def run(value):
        exec(cell.replace("X", value), names := {"__name__": "cell"})
        return fingerprint(names["f"])

    assert run("1") == run("1") != run("2")


def test_a_variable_named_like_an_attribute_is_not_in_the_fingerprint():
    assert fingerprint(eval("lambda m: m.text", {"text": 1})) == fingerprint(eval("lambda m: m.text", {"text": 2}))


@pytest.mark.parametrize(
    ("model", "said"),
    [("python:none:f", "no module"), ("python:bot:g", 'bot.py has no "g"'), ("python:os:system", "Python's own")],
)
def test_a_wrong_name_is_refused_before_anything_is_stored(client, tmp_path, model, said):
    (tmp_path / "bot.py").write_text("def f(m): ...")
    with pytest.raises(assay.InputError, match=said):
        ask(client, model)
    assert list(client.runs()) == []


def test_a_module_that_cannot_be_imported_stops_its_model(client, tmp_path):
    (tmp_path / "bot.py").write_text("import not_installed\ndef f(m): ...")
    [problem] = client.run(ITEMS, "python:bot:f", name="r").progress.problems
    assert "No module named 'not_installed', in bot.py, line 1" in problem


def test_a_dry_run_and_a_restored_archive_load_no_code(client, tmp_path):
    (tmp_path / "bot.py").write_text("open('loaded', 'w').close()\ndef f(m): raise OSError")
    client.run(ITEMS, "python:bot:f", name="r", dry_run=True)
    assert not (tmp_path / "loaded").exists()
    ask(client, "python:bot:f")
    (tmp_path / "loaded").unlink()
    client.archive("r", "r.assay")
    with assay.Client(home=tmp_path / "elsewhere") as other:
        other.restore("r.assay")
        other.rejudge("r", "lexical")
        assert "bot.py" in next(other.answers("r")).reason
    assert not (tmp_path / "loaded").exists()
