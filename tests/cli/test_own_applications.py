import json
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import assay
from tests.support.cli import KEY, KEY_VARIABLE, questions, until
from tests.support.endpoint import Raw, ScriptedEndpoint

PAGE = Path(__file__).parents[2] / "docs" / "applications.md"


def test_the_manual_works_word_for_word(embedded_user):
    user = embedded_user
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    page = PAGE.read_text().replace("9000", str(port))
    for name, text in re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL):
        (user.folder / name).write_text(text)
    here = {"cwd": user.folder, "env": user.environment, "text": True}
    with subprocess.Popen([sys.executable, "-u", "server.py"], stdout=subprocess.PIPE, **here) as server:
        try:
            assert "Running" in server.stdout.readline()
            for command in re.findall(r"^assay (.*)", page, re.MULTILINE):
                user.assay(*command.split())
        finally:
            server.kill()
    subprocess.run([sys.executable, "evaluate.py"], check=True, **here)
    for run in ("capitals", "bot", "script"):
        assert [answer.outcome for answer in user.client().answers(run)] == ["correct", "not_attempted"]


def test_ctrl_c_ends_a_run_whose_function_hangs(embedded_user):
    user = embedded_user
    (user.folder / "bot.py").write_text("import time\ndef f(m):\n    open('asked', 'w').close()\n    time.sleep(9999)")
    process = user.start("run", user.write(questions(2)), "--model", "python:bot:f")
    until((user.folder / "asked").exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130


def test_what_a_function_prints_stays_out_of_the_results(embedded_user):
    user = embedded_user
    (user.folder / "bot.py").write_text("def f(m):\n    print('looking')\n    return {}['city']")
    done = user.assay("run", user.write(questions(1)), "--model", "python:bot:f", "--json", status=1)
    assert json.loads(done.stdout)["models"] and "looking" in done.stderr
    assert 'bot.py", line 3, in f\n' in user.assay("answers", user.run).stdout


def test_a_server_calls_only_its_operators_functions(shared_user):
    user = shared_user
    (user.backbone.folder / "operators_bot.py").write_text("async def f(m): return 'Answer: A'")
    user.configure("bot", api="python", function="operators_bot:f")
    client = user.client()
    client.run(questions(2), "bot", name=user.run)
    assert [answer.reply for answer in client.answers(user.run)] == ["Answer: A"] * 2
    with pytest.raises(assay.InputError, match="only functions that its operator has configured"):
        client.run(questions(2), "python:operators_bot:f", name=user.run)
    with pytest.raises(assay.InputError, match="cannot be sent to a server"):
        client.run(questions(2), {"bot": str}, name=user.run)


def test_a_server_sends_an_application_the_item_and_its_own_header(shared_user):
    user = shared_user
    with ScriptedEndpoint(lambda request: Raw(body={"text": f"Item {request['id']}"}), key=KEY) as app:
        (user.backbone.folder / "assay.toml").write_text(
            f"""[models.rag]
            api = "http"
            url = "{app.url}/chat/completions"
            request = {{ id = "{{id}}", query = "{{prompt}}" }}
            reply = "text"
            headers = {{ Authorization = "{KEY_VARIABLE}" }}"""
        )
        user.client().run(questions(2), "rag", name=user.run)
    answers = list(user.client().answers(user.run))
    assert len(answers) == 2 and all(answer.reply == f"Item {answer.item_id}" for answer in answers)
