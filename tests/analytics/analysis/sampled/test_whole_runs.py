"""Sampled runs from submission to report."""

import pytest

from assay.errors import ConflictError
from tests.analytics.analysis.sampled.test_sampled_report import printed
from tests.analytics.control.submission.test_sampled_runs import MODELS, Lab, replies
from tests.support.backbone import quicken
from tests.support.cli import User, is_right, questions


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch, User(tmp_path_factory.mktemp("lab")) as user:
        quicken(monkeypatch)
        yield Lab(user)


def copy_of(model, name):
    return [reply | {"model": name} for reply in replies(model, range(60))]


def test_a_decision_that_takes_every_item_is_reported_and_a_tie_is_called_one(lab):
    lab.client.judge(copy_of("knows-7", "twin"), name="tie")
    lab.run("knows-7", name="tie", decide="best")
    report = lab.client.report("tie")
    assert (report.sampling.calls, report.sampling.full_calls, report.sampling.stop) == (60, 60, "full")
    assert printed(report).splitlines()[2:4] == [
        "The sample has every item, so the scores are a full run's.",
        "These tie for best: twin, knows-7.",
    ]
    assert "estimate" not in printed(report)
    assert not lab.client.gate("tie", min_accuracy=0.7).samples


def test_a_run_that_has_every_answer_is_decided_without_a_call_and_within_the_margin(lab):
    lab.run(name="done")
    calls = len(lab.asked())
    for margin, verdicts in ((0.39, (["knows-3"], [])), (0.4, ([], ["knows-3"]))):
        lab.run(name="done", decide="worse", baseline="knows-7", margin=margin)
        decision = lab.client.report("done").sampling.decision
        assert (decision.settled, decision.worse, decision.not_worse) == (True, *verdicts)
    assert len(lab.asked()) == calls
    lab.run(name="done")
    assert not lab.client.report("done").HasField("sampling")


def test_repeats_count_as_calls_and_do_not_narrow_the_estimate(lab):
    for repeats in (1, 3):
        lab.run(rows=questions(200)[100:], name=f"x{repeats}", adaptive=0.3, repeats=repeats)
    once, thrice = (lab.client.report(name) for name in ("x1", "x3"))
    assert (thrice.sampling.calls, thrice.sampling.full_calls) == (180, 600)
    assert thrice.sampling.saved == pytest.approx(3 * once.sampling.saved)
    assert thrice.sampling.models == once.sampling.models
    for one, three in zip(once.models, thrice.models, strict=True):
        assert three.total == 3 * one.total
        assert [three.accuracy, *three.interval] == pytest.approx([one.accuracy, *one.interval])


def test_an_imported_model_is_exact_costs_no_call_and_is_gated_as_in_a_full_run(lab):
    lab.client.judge(copy_of("knows-9", "old"), name="mixed")
    lab.run("knows-3", name="mixed", adaptive=0.25)
    report = lab.client.report("mixed")
    (old, new), sample = report.models, report.sampling
    assert (sample.calls, sample.full_calls, [own.items for own in sample.models]) == (15, 60, [60, 15])
    assert [old.accuracy, *sample.models[0].full_run_interval] == pytest.approx([0.9] * 3)
    asked = lab.plan("mixed").items_of(1).tolist()
    assert new.accuracy == pytest.approx(sum(is_right("knows-3", n) for n in asked) / 15)
    gate = lab.client.gate("mixed", models=["old"], min_accuracy=0.89, fail_inconclusive=True)
    assert (gate.passed, gate.inconclusive_passes) == (True, 0)


def test_a_late_model_gets_a_first_round_or_is_refused_with_the_share_that_would_do(lab):
    late, settings = [*MODELS, "knows-5"], {"rows": questions(500)[300:], "name": "late"}
    lab.run(adaptive=0.3, **settings)
    with pytest.raises(ConflictError, match="Give --adaptive 30% or more"):
        lab.run(late, adaptive=0.21, **settings)
    lab.run(late, adaptive=0.25, **settings)
    assert "at most 30 items of this share for each new one" in lab.notices[0]
    assert 20 <= lab.plan("late").counts[2].sum() <= 30


def test_calls_and_money_stay_as_they_were_when_a_later_submission_names_no_model(lab):
    rows = questions(660)[600:]
    lab.run(rows=rows, name="again", adaptive=0.2)
    lab.run("knows-7", rows=rows, name="again")
    before = lab.client.report("again").sampling
    lab.client.rejudge("again", "lexical")
    after = lab.client.report("again").sampling
    assert (after.calls, after.full_calls, after.spent, after.saved) == (72, 120, before.spent, before.saved)
