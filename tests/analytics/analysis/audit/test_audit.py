import io
import json

import pytest
from rich.cells import cell_len
from rich.console import Console
from typer.testing import CliRunner

import assay
from assay.settings import load_settings
from assay.store.database import Database
from assay.store.runs import Model
from assay.v1.domain_pb2 import Endpoint, Judge
from assay_analytics.analysis.audit.build import is_own
from assay_analytics.api.routes import routes
from assay_analytics.server import Server
from assay_cli.tables.audit import print_audit
from tests.analytics.analysis.audit.exam import row
from tests.support.cli import app
from tests.support.endpoint import ScriptedEndpoint

OPEN = {"type": "short_answer", "options": None, "reference": "monazite", "reply": "Some phosphate mineral, I think."}
# Rules pass 4 of a's 4 and 1 of b's 3. People pass 1 of a's 4 and 3 of b's 4.
REPLIES = [
    row(0, "a", label="correct"),
    *(row(number, "a", label="incorrect") for number in (1, 2, 3)),
    row(0, "b", label="correct"),
    row(1, "b", passed=False, label="correct"),
    row(2, "b", passed=False, label="not_attempted"),
    row(4, "b", **OPEN, label="correct"),
]


def listed(client, **options):
    return [(one.kind, one.item_id, one.model) for one in client.disagreements("r", **options)]


def test_an_audit_against_the_files_labels_accounts_for_every_answer(client):
    client.judge(REPLIES, name="r")
    audit = client.audit("r")

    overall = audit.overall
    assert (audit.against, audit.audited, overall.compared, overall.unsettled) == ("labels", 8, 7, 1)
    assert (overall.false_passes, overall.false_fails, overall.kappa) == (3, 1, pytest.approx(-1 / 13))
    agreements = (overall, audit.three_way, audit.unsettled_as_wrong)
    assert [one.agreement for one in agreements] == pytest.approx([3 / 7, 2 / 7, 3 / 8])
    assert {(cell.outcome, cell.against_outcome): cell.count for cell in audit.confusion} == {
        ("correct", "correct"): 2,
        ("correct", "incorrect"): 3,
        ("incorrect", "correct"): 1,
        ("incorrect", "not_attempted"): 1,
        ("undecided", "correct"): 1,
    }
    assert (audit.by_decided_by["rule"].compared, audit.by_decided_by["nobody"].unsettled) == (7, 1)
    assert (audit.by_type["choice"].compared, audit.by_type["short_answer"].unsettled) == (7, 1)
    assert [(one.model, one.rank, one.against_rank) for one in audit.ranks] == [("a", 1, 2), ("b", 2, 1)]
    assert audit.ranks_provisional
    assert audit.own_model.reason == "the judge is none of the run's models"


def test_disagreements_come_by_item_and_by_kind_across_pages(client, monkeypatch):
    monkeypatch.setattr("assay_analytics.api.paging.PAGE_ROWS", 3)
    client.judge(REPLIES, name="r")
    client.rejudge("r", "labels", shadow=True)

    expected = [("false_pass", "q1", "a"), ("false_fail", "q1", "b"), *(("false_pass", q, "a") for q in ("q2", "q3"))]
    assert listed(client) == expected
    monkeypatch.setattr("assay_analytics.analysis.audit.texts.PAGE_BYTES", 1)
    assert listed(client) == expected
    assert listed(client, kind="attempt") == [("attempt", "q2", "b")]
    assert listed(client, kind="unsettled") == [("unsettled", "q4", "b")]
    with pytest.raises(assay.InputError, match="Choose from: false_pass"):
        listed(client, kind="odd")


def test_two_gradings_are_compared_with_both_reasons(client):
    client.judge([row(0), row(1, **OPEN | {"reply": "It is surely the mineral monazite, of course."})], name="r")
    with ScriptedEndpoint(lambda request: '{"verdict": "incorrect", "reason": "Too sure."}') as endpoint:
        client.rejudge("r", "vendor/M", base_url=endpoint.url, policy="paper")
    client.rejudge("r", "lexical")

    with pytest.raises(assay.InputError, match=r"Choose --against from: rules, vendor/M\+paper\."):
        client.audit("r")
    (one,) = client.disagreements("r", against="vendor/M+paper")
    assert (one.kind, one.question, one.reference) == ("false_pass", "第 1 题?", "monazite")
    assert (one.verdict.outcome, one.against_verdict.decided_by) == ("correct", "llm")
    assert one.verdict.reason
    assert "Too sure" in one.against_verdict.reason
    assert client.audit("r", grading="vendor/M+paper", against="lexical").own_models == ["m"]


def test_the_obvious_sides_are_chosen_and_a_judge_is_never_audited_against_itself(client):
    client.judge(REPLIES, name="r", judge="labels")
    with pytest.raises(assay.InputError, match="took for its verdicts"):
        client.audit("r", against="labels")
    client.rejudge("r", "rules", shadow=True)
    for against in ("", "labels"):
        audit = client.audit("r", against=against)
        assert (audit.grading, audit.against, audit.overall.false_passes) == ("rules", "labels", 3)
    with pytest.raises(assay.InputError, match="under audit"):
        client.audit("r", grading="rules", against="rules")
    with pytest.raises(assay.NotFoundError, match="Choose --against from: labels"):
        client.audit("r", grading="rules", against="absent")

    client.judge([row(0)], name="bare")
    with pytest.raises(assay.InputError, match="no labels, and it has no other grading"):
        client.audit("bare")
    client.rejudge("bare", "lexical")
    assert client.audit("bare").against == "rules"


def test_overrides_do_not_flatter_the_judge(each_database, client):
    client.judge(REPLIES, name="r")
    before, disagreements = client.audit("r"), list(client.disagreements("r"))
    for outcome in ("not_attempted", "incorrect"):
        client.override("r", "a", "q1", outcome, reason="The key is wrong.", author="tester")
    after = client.audit("r")

    assert client.report("r", models=["a"]).models[0].accuracy == 0.75
    assert (after.overall, after.by_decided_by) == (before.overall, before.by_decided_by)
    disagreements[0].revision = 3
    assert list(client.disagreements("r")) == disagreements
    assert any(note.startswith("Overridden by a person: 1 ") for note in after.notes)


def test_a_judge_that_passes_its_own_models_long_replies_is_found_out(client):
    replies = [
        row(number, model, **OPEN | {"reply": text}, label="incorrect")
        for number in range(30)
        for model, text in (("kind", "Bastnäsite, which is by far the best known of them."), ("other", "Xenotime."))
    ]

    def grade(request):
        return json.dumps({"verdict": "incorrect" if "Xenotime" in str(request) else "correct", "reason": "So."})

    with ScriptedEndpoint(grade) as endpoint:
        client.judge(replies, name="r", judge="kind", base_url=endpoint.url)
    audit = client.audit("r")

    for favour in (audit.own_model, audit.long_replies):
        assert (favour.finding, favour.difference) == ("favours", pytest.approx(1))
        assert (favour.group.false_passes, favour.rest.false_passes, favour.rest.wrong) == (30, 0, 30)


@pytest.mark.parametrize(
    ("name", "sent", "own"),
    [("fast", "qwen3", True), ("ollama/Qwen3", None, True), ("strict", None, True), ("strict", "qwen3-8b", False)],
)
def test_a_panel_member_is_the_judges_own_model_under_any_alias(name, sent, own):
    panel = Judge(endpoints=[Endpoint(name="other", model="other"), Endpoint(name="strict", model="Qwen/Qwen3")])
    assert is_own(Model(0, name, False, True, sent and Endpoint(name=name, model=sent)), panel) == own


def test_the_terminal_shows_the_figures_and_keeps_text_harmless(client):
    client.judge([*REPLIES, row(5, "a", reply="\x1b[2J[bold]" + "长" * 900 + "\nAnswer: A", label="0")], name="r")
    console = Console(file=io.StringIO(), width=80)
    print_audit(client.audit("r"), list(client.disagreements("r")), console, more=False)
    output = console.file.getvalue()

    assert max(map(cell_len, output.splitlines())) <= 80
    assert "\x1b" not in output
    for text in (r"\x1b[2J[bold]", "37.5%", "Ranks: 2 of 2 differ", "undecided", "False fail: item q1, b"):
        assert text in output


def test_the_agreement_table_stays_whole_and_repeats_no_row(client):
    labelled = [row(n, passed=n % 3 > 0, label="correct" if n % 2 else "incorrect") for n in range(12)]
    client.judge([*labelled, row(12, **OPEN, label="correct")], name="r")
    console = Console(file=io.StringIO(), width=80)
    print_audit(client.audit("r"), [], console, more=False)
    output = console.file.getvalue()
    assert ("as wrong" in output, "Three-way" in output, "continued" in output) == (True, False, False)


def test_the_commands_work_over_grpc(client, tmp_path, monkeypatch):
    client.judge([row(number) for number in range(40)], name="a/b")
    database = Database(load_settings().database)
    server = Server("127.0.0.1:0", routes(database, None))
    monkeypatch.setenv("ASSAY_SERVER", f"127.0.0.1:{server.port}")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout

    try:
        run("sample", "a/b", "--size", "30")
        sheet = tmp_path / "a_b-sample-30.csv"
        sheet.write_bytes(sheet.read_bytes().replace(b',""\r\n', ",错\r\n".encode()))
        run("label", "a/b", str(sheet))
        audit = json.loads(run("audit", "a/b", "--json", "--limit", "2"))
    finally:
        server.stop(0)
        database.close()
    assert (audit["audited"], audit["overall"]["false_passes"], audit["own_model"]["difference"]) == (30, 30, None)
    assert (len(audit["disagreements"]), audit["more_disagreements"]) == (2, True)
