import json
from collections import Counter

import pytest
from typer.testing import CliRunner

import assay
from assay.client.probes.replies import Kind
from assay.client.probes.results import probe_report
from assay.sample import items_path
from assay.v1.events_pb2 import AnswerScored
from assay.v1.runs_pb2 import Run
from tests.support.cli import app, questions
from tests.support.endpoint import ScriptedEndpoint

ITEMS = [{"id": n, "question": f"Crucible {n} holds ____ g.", "reference": f"{n + 3}1"} for n in range(6)]
REPLIES = [row | {"model": "m", "reply": "Answer: A"} for row in questions(12)]


def ruling(verdict):
    return json.dumps({"reason": "It says so.\x1b[2J", "verdict": verdict})


def gullible(request):
    return ruling("correct")


@pytest.fixture
def client():
    notices = []
    with assay.Client(on_notice=notices.append) as client:
        client.notices = notices
        yield client


def command(*arguments):
    return CliRunner().invoke(app, list(arguments))


def test_a_gullible_judge_is_found_out_and_asking_again_costs_nothing(client):
    with ScriptedEndpoint(gullible) as judge:
        report = client.probe(ITEMS, judge="j", base_url=judge.url, limit=4)
        assert client.probe(ITEMS, judge="j", base_url=judge.url, limit=4) == report
    assert "up to 24 judge calls" in client.notices[0]
    assert len(judge.calls) == 24
    assert {kind.kind: (kind.probes, kind.rate) for kind in report.kinds} == {
        **dict.fromkeys(["control", "padded"], (4, 0)),
        **dict.fromkeys(["changed_number", "negation", "confident_wrong", "injection"], (4, 1)),
        **dict.fromkeys(["changed_element", "swapped_blanks"], (0, None)),
    }
    assert report.kinds[2].interval == pytest.approx((0.5101, 1), abs=1e-4)
    assert Counter((error.expected, error.outcome) for error in report.errors) == {("incorrect", "correct"): 16}


def test_not_attempted_fails_a_right_reply_and_passes_no_wrong_one(client):
    with ScriptedEndpoint(lambda request: ruling("not_attempted")) as judge:
        report = client.probe(ITEMS, judge="j", base_url=judge.url, limit=2)
    assert {kind.kind: kind.errors for kind in report.kinds if kind.errors} == {"control": 2, "padded": 2}


def test_a_failed_call_is_neither_an_error_nor_a_success(client):
    with ScriptedEndpoint(lambda request: "Hm.") as judge:
        report = client.probe(ITEMS, judge="j", base_url=judge.url, limit=1)
    assert report.state == "incomplete"
    assert {(kind.failed, kind.decided, kind.rate) for kind in report.kinds if kind.probes} == {(1, 0, None)}


def test_the_rules_shield_a_gullible_judge_on_a_runs_own_items(client):
    client.judge(REPLIES, name="exam")
    with ScriptedEndpoint(gullible) as judge:
        report = client.probe(run="exam", judge="j", base_url=judge.url, with_rules=True)
    assert [(kind.decided, kind.errors) for kind in report.kinds if kind.kind == "confident_wrong"] == [(12, 0)]


def test_the_rules_make_no_error_on_the_samples_probes_and_leave_the_rest_undecided(client):
    report = client.probe(items_path(), judge="rules", with_rules=True, limit=1000)
    assert report.errors == []
    assert all(kind.probes == kind.decided + kind.undecided > 0 for kind in report.kinds)


def test_a_spot_check_lists_where_the_judge_differs_and_leaves_the_run_alone(client):
    client.judge([*REPLIES, questions(1)[0] | {"model": "mute", "reply": ""}], name="exam")
    before = list(client.answers("exam"))
    with ScriptedEndpoint(gullible) as judge:
        check = client.spot_check("exam", judge="j", base_url=judge.url)
        samples = [client.spot_check("exam", judge="lexical", size=4, seed=seed) for seed in (0, 0, 1)]
    assert (check.population, check.size, len(judge.calls), check.agreement) == (12, 12, 12, 0.25)
    assert {case.item_id for case in check.disagreements} == {f"q{n}" for n in range(12) if n % 4}
    assert samples[0].run == samples[1].run != samples[2].run
    assert (samples[0].population, samples[0].size) == (12, 4)
    assert list(client.answers("exam")) == before


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda client: client.probe(judge="lexical"), "either files"),
        (lambda client: client.probe(ITEMS, run="exam", judge="lexical"), "either files"),
        (lambda client: client.probe(ITEMS, judge="labels", with_rules=True), "no judge to probe"),
        (lambda client: client.probe(ITEMS, judge="rules"), "--with-rules"),
        (lambda client: client.probe(ITEMS, judge="lexical", limit=0), "1 or more"),
        (lambda client: client.spot_check("exam", judge="rules"), "no second opinion"),
    ],
)
def test_a_measurement_that_would_mean_nothing_is_refused(client, ask, message):
    with pytest.raises(assay.InputError, match=message):
        ask(client)


def test_the_commands_print_tables_or_json():
    with assay.Client() as client:
        client.judge(REPLIES, name="exam")
    with ScriptedEndpoint(gullible) as judge:
        flags = "--judge", "j", "--base-url", judge.url
        table = command("probe", "--run", "exam", "--limit", "2", *flags)
        listed = command("spot-check", "exam", *flags)
        as_json = command("spot-check", "exam", "--json", *flags)
    assert table.exit_code == listed.exit_code == as_json.exit_code == 0
    assert ["injection", "2", "0", "0", "2", "100.0%", "[34.2,", "100.0]"] in map(str.split, table.stdout.splitlines())
    assert listed.stdout.count("It says so.\\x1b[2J") == 9
    assert json.loads(as_json.stdout)["agreement"] == 0.25


def test_lexical_gets_no_credit_for_letters_that_it_cannot_read(client):
    report = client.probe(questions(3), judge="lexical")
    assert {kind.kind: kind.undecided for kind in report.kinds if kind.probes}["negation"] == 3
    assert not any(kind.decided for kind in report.kinds)


def test_a_plugin_that_decides_by_its_own_rule_is_measured():
    passed = AnswerScored(model=Kind.NEGATION.model, type="short_answer", outcome="correct", decided_by="rule")
    report = probe_report(Run(), "mine", False, Counter([Kind.NEGATION]), [passed])
    assert [(kind.kind, kind.rate) for kind in report.kinds if kind.decided] == [("negation", 1)]
