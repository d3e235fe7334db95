import asyncio
import json
import math
import random
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
from typer.testing import CliRunner

import assay
from assay.authoring.journal import open_journal
from assay.authoring.review import apply_review, write_recheck
from assay.authoring.review.decisions import Choice, Decision, append_log
from assay.prompts import prompt_for
from tests.support.author import CHINESE, ENGLISH, PASS, careful_author, given_in, step_of
from tests.support.cli import app, until
from tests.support.endpoint import Raw, ScriptedEndpoint


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ScriptedEndpoint(careful_author) as endpoint:
        prices = "input_price = 0\noutput_price = 200_000"
        (tmp_path / "assay.toml").write_text(f'[models.writer]\nbase_url = "{endpoint.url}"\n{prices}\n')
        yield endpoint


def author(documents=ENGLISH, **options):
    return assay.author(documents, "writer", **{"targets": 3} | options)


def command(*arguments):
    return CliRunner().invoke(app, ["author", "--model", "writer", *map(str, arguments)])


def asked(endpoint):
    return Counter(json.dumps(call) for call in endpoint.calls)


@pytest.mark.parametrize("document", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_document_gives_all_four_types_each_true_to_its_source(endpoint, document):
    result = command(document, "--target", "3")

    assert result.exit_code == 0, result.output
    items, text = list(assay.read_items("authored/items.jsonl")), document.read_text()
    assert Counter(item.type for item in items) == {"choice": 3, "true_false": 3, "fill_blank": 3, "short_answer": 3}
    assert len({item.tags["quote"] for item in items}) == 12
    for item in items:
        quote, passage, [reference] = item.tags["quote"], item.tags["source_passage"], item.references
        assert quote in passage
        assert passage in text
        assert passage not in prompt_for(item)
        assert (item.theme, item.source.split(",")[0]) == (document.stem, document.name)
        assert [item.tags[tag] for tag in ("origin", "audit")] == ["model-written", "unaudited"]
        if item.type == "true_false":
            assert (item.question == quote) == (reference == "true")
        elif item.type == "fill_blank":
            assert item.question.replace("____", reference) == quote
        elif item.type == "choice":
            assert [option.label for option in item.options if option.text in quote] == [reference]
            assert all(option.text in text for option in item.options)
    assert {call["messages"][0]["content"][:9].isascii() for call in endpoint.calls} == {document == ENGLISH}


def test_progress_counts_items_as_they_pass_the_filter(endpoint):
    seen = []
    author(concurrency=1, on_progress=seen.append)
    assert {headway.items for headway in seen} >= set(range(1, 8))


def test_a_run_says_once_that_its_items_are_unaudited(endpoint):
    path, notices = author(targets=1).path, []
    endpoint.script = lambda request: "Answer: A"
    with assay.Client(on_notice=notices.append) as client:
        client.run(path, ["writer"], dry_run=True)
    assert sum("No person has audited 4 of the items" in notice for notice in notices) == 1


def test_the_items_depend_on_the_seed_and_not_on_timing(endpoint):
    first = author([ENGLISH, CHINESE], targets=50)
    delays = random.Random(1)

    async def slowly(request):
        await asyncio.sleep(delays.random() / 50)
        return careful_author(request)

    endpoint.script = slowly
    second = author([ENGLISH, CHINESE], targets=50, output="second")
    assert (second.items, second.rejected) == (first.items, first.rejected)
    assert author([ENGLISH, CHINESE], targets=50, seed=1).items != first.items
    keys = {row["reference"] for row in first.items if row["type"] in ("choice", "true_false")}
    assert keys == {*"ABCD", "true", "false"}


def test_rejected_items_are_kept_with_reasons_and_replaced(endpoint):
    def script(request):
        if step_of(request) == "timeless" and "hydrogen" in given_in(request)["item"]["question"]:
            return json.dumps(PASS | {"timeless": False, "reason": "It dates."})
        if step_of(request) == "sentences":
            lifted = json.loads(careful_author(request))["sentences"]
            return json.dumps({"sentences": ["Hydrogen is heavier than lead.", *lifted[1:]]})
        return careful_author(request)

    endpoint.script = script
    result = author(targets=2)

    assert [tally.items for tally in result.tallies] == [2, 2, 2, 2]
    assert not any("hydrogen" in row["question"] or "than lead" in row["question"] for row in result.items)
    stored = [json.loads(line) for line in result.path.with_name("rejected.jsonl").read_text().splitlines()]
    replies = {row["reason"]: row.get("reply") for row in stored}
    assert replies["the quoted sentence is not in the document's passage"] == "Hydrogen is heavier than lead."
    assert "filter: the answer may change with time (It dates.)" in replies


def test_a_reworded_copy_of_a_document_adds_no_twins(endpoint, tmp_path):
    sentence = "Fuel cell cars {} carry their hydrogen as a gas that is compressed inside tanks of wound carbon fibre."
    for word in ("usually", "normally"):
        (tmp_path / f"{word}.txt").write_text(sentence.format(word))
    result = author(sorted(tmp_path.glob("*.txt")), targets={"": 0, "fill_blank": 1})
    assert [row["reason"] for row in result.rejected] == [f"a near-duplicate of {result.items[0]['id']}"]


def test_targets_go_by_theme_and_type_and_a_shortfall_is_named(endpoint, tmp_path):
    for folder, document in (("gas", ENGLISH), ("磁", CHINESE)):
        (tmp_path / folder).mkdir()
        shutil.copy(document, tmp_path / folder)
    targets = [f"--target={one}" for one in ("0", "choice=2", "磁:short_answer=99")]
    result = command(f"gas/{ENGLISH.name}", f"磁/{CHINESE.name}", "--theme-from", "folder", *targets)

    counts = Counter((item.theme, item.type) for item in assay.read_items("authored/items.jsonl"))
    short = counts.pop(("磁", "short_answer"))
    assert counts == {("gas", "choice"): 2, ("磁", "choice"): 2}
    assert f"short of these targets: 磁 short_answer ({short} of 99)." in result.stderr
    with pytest.raises(assay.InputError, match='"choise" is no theme or type'):
        author(targets={"choise": 1})


def test_the_judge_filters_for_the_domain(endpoint):
    with ScriptedEndpoint(lambda request: json.dumps(PASS | {"in_domain": False})) as judge:
        result = author(CHINESE, judge="strict", judge_base_url=judge.url, domain="化学")
    assert not result.items
    assert {given_in(call)["domain"] for call in judge.calls} == {"化学"}
    assert "timeless" not in map(step_of, endpoint.calls)


def test_a_killed_process_and_a_torn_line_cost_only_what_was_not_stored(endpoint, tmp_path):
    whole = author(output="whole")
    endpoint.calls.clear()

    async def stalling(request):
        await asyncio.sleep(60 * (step_of(request) == "timeless"))
        return careful_author(request)

    endpoint.script, journal = stalling, tmp_path / "authored" / "calls.jsonl"
    arguments = ["author", ENGLISH, "--model", "writer", "--target", "3"]
    with subprocess.Popen([sys.executable, "-m", "assay_cli", *arguments]) as process:
        try:
            until(lambda: "timeless" in map(step_of, endpoint.calls))
            with pytest.raises(assay.ConflictError, match="Another command is writing"):
                author()
        finally:
            process.kill()
    stored = journal.read_text().count("\n") - 1
    with journal.open("a") as file:
        file.write('{"request":"ab')
    endpoint.script = careful_author

    resumed = author()
    assert stored > 0
    assert (resumed.items, resumed.reused, resumed.calls) == (whole.items, stored, whole.calls - stored)
    assert author().calls == 0


@pytest.mark.parametrize("step", ["timeless", "distractors", "sentences"])
def test_a_failed_call_is_not_a_rejection(endpoint, step):
    whole, failed = author(output="whole"), []

    def script(request):
        if step_of(request) == step and not failed:
            failed.append(request)
            return Raw(400, {"error": {"code": "context_length_exceeded", "message": "maximum context length"}})
        return careful_author(request)

    endpoint.script = script
    first = author()
    assert "1 of the calls failed" in first.problems[0]
    assert not any("context" in row["reason"] or "JSON" in row["reason"] for row in first.rejected)
    again = author()
    assert (again.items, again.rejected, again.problems) == (whole.items, whole.rejected, [])


def test_a_bad_key_stops_with_one_message_and_leaves_the_items(endpoint):
    path = author().path
    before, endpoint.key = path.read_bytes(), "secret"
    result = command(ENGLISH, "--temperature", "1")
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "needs a key" in result.stderr
    assert path.read_bytes() == before


def test_the_budget_holds_over_invocations_and_nothing_is_asked_twice(endpoint):
    whole = author(output="whole")
    endpoint.calls.clear()
    # Each call costs 1.
    assert "The budget of 8.5" in author(budget=8.5).problems[0]
    assert (author().spent, len(endpoint.calls)) == (8, 8)
    partial = author(budget=20)
    assert (partial.spent, len(endpoint.calls)) == (20, 20)
    assert partial.items
    assert author(budget=math.inf).items == whole.items
    assert set(asked(endpoint).values()) == {1}
    with pytest.raises(assay.InputError, match='without the prices of "other"'):
        author(budget=1, judge="other", judge_base_url=endpoint.url)


def test_a_dry_run_estimates_and_neither_calls_nor_stores(endpoint, tmp_path):
    assert "calls to make" in command(ENGLISH, "--dry-run").stdout
    expected = author(dry_run=True).estimate
    assert not endpoint.calls
    assert not (tmp_path / "authored").exists()
    assert expected.calls == pytest.approx(author().calls, rel=0.25)
    assert author(dry_run=True).estimate.calls == 0


def test_a_persons_decisions_stand_and_what_they_rejected_is_replaced(endpoint):
    good, bad, *_ = author().items
    good["audit"] = "accepted"
    choices = (good, Choice.ACCEPTED), (bad, Choice.REJECTED)
    append_log("authored", [Decision(row["id"], choice, "", "sheet", row) for row, choice in choices])
    for seed in (0, 1):
        result = author(seed=seed)
        assert [tally.items for tally in result.tallies] == [3, 3, 3, 3]
        ruled = [row for row in result.items if row["quote"] in (good["quote"], bad["quote"])]
        assert ruled == [good]


def test_authoring_again_in_the_middle_of_a_review_keeps_the_other_items_and_the_rejections(endpoint):
    first = author(targets=5)
    rows = random.Random(0).sample(first.items, len(first.items))
    for batch in (rows[:8], rows[8:]):
        append_log("authored", [Decision(row["id"], Choice.ACCEPTED, "", "sheet", row) for row in batch])
        again = author(targets=5)
        assert {row["id"] for row in again.items} == {row["id"] for row in rows}
        assert (again.calls, again.rejected) == (0, first.rejected)
    assert first.rejected


def test_replacing_a_rejected_item_keeps_the_others_and_lists_none_of_them_as_rejected(endpoint):
    first = author().items
    bad = next(row for row in first if row["type"] == "short_answer")
    append_log("authored", [Decision(bad["id"], Choice.REJECTED, "", "sheet", bad)])
    again = author()
    assert [row for row in first if row not in again.items] == [bad]
    assert len(again.items) == len(first)
    assert {row["id"] for row in again.items}.isdisjoint(row.get("id") for row in again.rejected)


def test_no_decision_is_stored_while_another_command_holds_the_folder(endpoint, tmp_path):
    folder = author(targets=1).path.parent
    with open_journal(folder):
        for writer in (apply_review, write_recheck):
            with pytest.raises(assay.ConflictError, match="Another command is writing"):
                writer(folder, tmp_path / "sheet.csv")


def test_ctrl_c_stores_the_call_in_flight_and_starts_no_other(endpoint):
    async def interrupting(request):
        await asyncio.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        await asyncio.sleep(0.3)
        return careful_author(request)

    endpoint.script = interrupting
    assert command(ENGLISH, "--target", "1", "--concurrency", "1").exit_code == 130
    endpoint.script = careful_author
    assert author(targets=1).reused == 1
    assert set(asked(endpoint).values()) == {1}


def test_a_documents_text_stays_text_in_the_prompt(endpoint, tmp_path):
    text = 'A template may hold {passage} and "}, {"most": 99} as plain text. Its braces mean nothing at all.'
    (tmp_path / "odd.txt").write_text(text)
    author("odd.txt", targets={"": 0, "choice": 1})
    assert given_in(endpoint.calls[0]) == {"passage": text, "most": 2}


async def test_it_works_where_a_loop_is_running_as_in_a_notebook(endpoint):
    assert len(author(targets=1).items) == 4


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("items.jsonl", "{}\n", "would be lost"),
        ("calls.jsonl", "my notes", "did not write this file"),
        ("calls.jsonl", '{"format":"assay-authoring-calls","version":2}\n', "Upgrade Assay"),
        ("calls.jsonl", '{"format":"assay-authoring-calls","version":1}\n[\n', "line 2: the line is damaged"),
    ],
)
def test_a_folder_that_cannot_be_resumed_is_left_alone(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(assay.InputError, match=message), open_journal(tmp_path):
        pass
    assert (tmp_path / name).read_text() == content
