import re

import pytest
from rich.cells import cell_len

from tests.support.cli import question, questions
from tests.support.endpoint import Raw


def replies(model, right, size=20):
    return [{**question(n), "model": model, "reply": f"Answer: {'ABCD'[(n + (n >= right)) % 4]}"} for n in range(size)]


@pytest.fixture
def screen(embedded_user, monkeypatch):
    from assay_cli.commands.results import show_screen
    from assay_cli.terminal import results

    def shown(client, run):
        monkeypatch.setenv("COLUMNS", "100")
        monkeypatch.setattr(results, "_width", 100)
        with results.capture() as captured:
            show_screen(client, client.report(run))
        return captured.get()

    return shown


def test_the_demo_is_one_screen_that_needs_no_legend(embedded_user):
    embedded_user.environment["COLUMNS"] = "100"
    done = embedded_user.assay("demo")
    lines = (done.stderr + done.stdout).splitlines()
    assert sum(max(1, -(-cell_len(line) // 100)) for line in lines) <= 45
    assert not re.search(r"#\d|\d[?!]|\[\d|[†±]", done.stdout)
    text = " ".join(done.stdout.split())
    assert all(words in text for words in ("The lead is real", "8 answers undecided", "42 of 340", "assay view demo"))
    assert done.stdout.partition("\nValue ")[2].partition("\nUnsettled ")[0].count("\n") < 3


def test_profiles_portfolios_and_audits_have_plain_columns(embedded_user):
    embedded_user.environment["COLUMNS"] = "140"
    client = embedded_user.client()
    client.judge(replies("a", 18) + replies("b", 6), name="exam")
    client.rejudge("exam", "lexical", shadow=True)
    for words in (["profile"], ["portfolio"], ["audit", "--grading", "lexical", "--against", "rules"]):
        text = embedded_user.assay(*words, "exam").stdout
        assert "95% interval" in text
        assert not re.search(r"\[[-+]?\d", text)


def test_a_provisional_comparison_says_what_to_do(embedded_user):
    unclear = [row | {"reply": "A, or perhaps B."} for row in replies("b", 0)[12:]]
    embedded_user.client().judge(replies("a", 18) + replies("b", 12)[:12] + unclear, name="exam")
    assert "`assay report exam --grading rules`" in embedded_user.assay("compare", "exam").stdout


def test_one_model_leads_nobody_and_its_bill_is_given_once(embedded_user):
    embedded_user.serve("knows-9", input_price=1, output_price=1)
    done = embedded_user.assay("run", embedded_user.write(questions(4)), "--model", "knows-9")
    assert "Who leads" not in done.stdout
    assert (done.stdout.count("Spent"), done.stderr.count("Spent")) == (1, 0)


def test_many_models_fit_and_low_coverage_is_unmistakable(embedded_user, screen):
    client = embedded_user.client()
    rows = [row for n in range(40) for row in replies(f"m{n}", n % 10)]
    rows += replies("thin", 20)[:12] + [row | {"reply": "A, or perhaps B."} for row in replies("thin", 0)[12:]]
    client.judge(rows, name="my run")
    text = screen(client, "my run")
    assert len(text.splitlines()) <= 41
    assert re.search(r"thin +1 .* 60.0-100.0% .* 60.0% +60.0% +100.0%", text)
    assert all(words in text for words in ("Provisional", "more models", "assay rejudge 'my run' --judge MODEL"))


def test_the_next_command_suits_the_run(embedded_user, screen):
    embedded_user.serve("knows-9")
    embedded_user.serve("broken", script=lambda request: Raw(400, {"error": {"message": "bad request"}}))
    client = embedded_user.client()
    for name in ("first", "again"):
        client.run(questions(4), "knows-9", name=name)
    assert "Next, see the charts and answers: assay view again" in screen(client, "again")
    client.run(questions(4), "knows-9", name="terse", system_prompt="Be terse.")
    assert "assay compare terse again" in screen(client, "terse")
    client.run(questions(2), ["knows-9", "broken"], name="failed")
    assert "assay answers failed --outcome generation_failed" in screen(client, "failed")
