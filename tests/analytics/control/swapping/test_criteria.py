import csv

import numpy as np
import pytest

import assay
from assay.v1.audit_pb2 import LabelOverride
from assay_analytics.analysis.audit.criteria import criteria_agreement
from tests.support.rubrics import JUDGES, rows


@pytest.fixture
def client(live):
    for name, script in JUDGES.items():
        live.model(name, script)
    live.client.judge(rows(), name="r", judge="strict")
    return live.client


def marks(client, model, item, run="r"):
    answer = client.answer(run, model, item).answer
    return answer.outcome, answer.score, "".join(str(int(check.passed)) for check in answer.checks)


def test_a_swap_compares_criteria_and_scores(client):
    client.shadow_judge("lenient", "r")
    swap = client.audit_judge("lenient", "r")
    found, (row,) = swap.audit.by_criterion, swap.runs
    assert (found.compared, found.false_passes, found.false_fails, found.agreement) == (32, 4, 0, 28 / 32)
    chance = (25 * 21 + 7 * 11) / 32**2
    assert found.kappa == pytest.approx((28 / 32 - chance) / (1 - chance)) == row.by_criterion.kappa
    assert row.largest_score_shift == pytest.approx(0.2)
    listed = [(one.item_id, one.kind) for one in client.disagreements("r", grading="lenient", against="strict")]
    assert listed == [("r0", "false_pass"), ("r1", "false_pass"), ("r2", "criteria"), ("r3", "criteria")]

    client.override("r", "wordy", "r2", met=[], reason="x", grading="lenient")
    assert client.backlog("r", grading="lenient", against="strict").disagreements == 3
    audit = client.audit("r", grading="lenient", against="strict")
    assert audit.by_criterion == found
    # By accuracy, `terse` would lead under the strict judge.
    scores = [(one.model, one.rank, one.score.score, one.against_rank, one.against_score.score) for one in audit.ranks]
    assert scores == [
        ("wordy", 1, pytest.approx(0.8), 1, pytest.approx(0.6)),
        ("terse", 2, pytest.approx(0.55), 2, pytest.approx(0.55)),
    ]


def test_an_override_keeps_outcome_score_and_checks_consistent(client):
    for outcome, met, expected in [
        ("", [1, 3, 4], ("incorrect", 0.3, "1010")),
        ("correct", None, ("correct", 1, "1111")),
        ("incorrect", None, ("incorrect", 0, "0001")),
        ("", [3, 2, 1], ("correct", 1, "1111")),
        ("not_attempted", None, ("not_attempted", 0, "")),
    ]:
        client.override("r", "wordy", "r2", outcome, met=met, reason="x")
        assert marks(client, "wordy", "r2") == expected
    for outcome, met, cause in [
        ("", [5], "no criterion 5"),
        ("correct", [1], "make the answer"),
        ("", None, "outcome"),
    ]:
        with pytest.raises(assay.InputError, match=cause):
            client.override("r", "wordy", "r2", outcome, met=met, reason="x")


def test_people_label_criteria_in_a_sheet_and_an_archive_keeps_them(client, tmp_path):
    sheet = tmp_path / "sample.csv"
    client.sample("r", 8, output=sheet)
    drawn = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines(keepends=True)))
    assert drawn[0]["reference"].endswith("3. (+2) is <b>brief</b>\n4. (-4) invents a source")
    with pytest.raises(assay.InputError, match="does not say what the reply earns"):
        client.label("r", drawn[0] | {"label": "incorrect"}, override=LabelOverride(reason="x"))
    with pytest.raises(assay.InputError, match="Write their numbers"):
        client.label("r", drawn[0] | {"met": "1.3"})
    typed = {"It has 3.": "None", "It has 1.": "１，２"}
    filled = [row | {"met": typed.get(row["reply"], row["reply"][7:-1])} for row in drawn]
    client.label("r", filled, override=LabelOverride(reason="x"))
    client.archive("r", tmp_path / "r.assay")
    for run in ("r", client.restore(tmp_path / "r.assay", name="again")):
        assert marks(client, "wordy", "r2", run) == ("incorrect", 0.8, "1101")
        audit = client.audit(run, against="labels")
        assert (audit.overall.agreement, audit.by_criterion.false_passes, audit.by_criterion.false_fails) == (1, 1, 1)
        assert [one.against_score.score for one in audit.ranks] == pytest.approx([0.675, 0.5])
        assert [one.against_verdict.score for one in client.disagreements(run)] == [0, 0.8]

    client.label("r", {"item_id": "r2", "model": "wordy", "label": "incorrect"})
    audit = client.audit("r", against="labels")
    assert (audit.by_criterion.compared, audit.by_criterion.unsettled) == (28, 4)
    assert not any(one.against_score.HasField("score") for one in audit.ranks)


def test_criteria_that_go_together_do_not_narrow_the_interval():
    cells = np.random.default_rng(0).choice(4, 60, p=[0.35, 0.1, 0.1, 0.45])
    one, ten = (criteria_agreement(np.eye(5, dtype=np.uint8)[cells] * n, np.arange(60)) for n in (1, 10))
    assert (ten.compared, ten.kappa) == (600, pytest.approx(one.kappa))
    assert list(ten.kappa_interval) == pytest.approx(list(one.kappa_interval), abs=0.02)


def test_items_without_a_reference_give_no_probes(client):
    with pytest.raises(assay.InputError, match="4 of the type rubric"):
        client.probe(run="r", judge="strict")
