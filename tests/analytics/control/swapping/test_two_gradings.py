"""A benchmark's run: its two gradings, and its average."""

import pytest

import assay
from assay.reporting.findings.phrases import Models
from assay.reporting.findings.published import published
from assay.v1 import runs_pb2 as pb
from assay.v1.domain_pb2 import Item
from assay_analytics.api.runs import RunApi
from tests.support.backbone import CALLER, choices, given
from tests.support.judges import PROSE

REPLIES = {
    "agreed": "Answer: B",
    "failed": "Answer: (B)",
    "passed": "Answer: B\nNo, wait. Answer: C",
    "undecided": "Hm.",
}
MMLU = {"name": "mine", "rule": "mmlu"}


def submit(live, items, texts, benchmark=MMLU, model="m", **settings):
    replies = [one for item, text in zip(items, texts, strict=True) for one in given([item], text, model)]
    request = pb.SubmitRunRequest(
        settings=pb.RunSettings(name="r", benchmark=benchmark, **settings), items=items, replies=replies
    )
    return finish(live, request)


def finish(live, request):
    run = RunApi(live.database, live.config, None).submit_run(iter([request]), CALLER).run
    if not request.settings.dry_run:
        assert list(live.client.follow("r"))[-1].state == "complete"
    return run


def beside(live):
    report = live.client.report("r")
    return report.grading, report.careful_grading


def test_the_report_counts_and_leads_to_the_answers_that_the_rule_gets_wrong(live):
    submit(live, choices(4, "B"), REPLIES.values())
    report = live.client.report("r")
    [model] = report.models
    assert (report.rule, model.score, list(model.careful.score_range)) == ("mmlu", 0.5, [0.5, 0.75])
    assert (model.careful.wrongly_failed, model.careful.wrongly_passed, model.careful.undecided) == (1, 1, 1)
    assert "官方规则" in published(report, Models()).lines[0].zh[0]["text"]
    links = [part["link"]["parameters"] for part in published(report, Models()).lines[-1].zh if "link" in part]
    for name in ("failed", "passed", "undecided"):
        assert {"model": "m", "disputed": name} in links
        for grading in ("", "rules"):
            assert [one.reply for one in live.client.answers("r", disputed=name, grading=grading)] == [REPLIES[name]]


def test_the_published_rule_stays_primary_whatever_happens_to_the_judge(live):
    live.model("big")
    items = choices(4, "B")
    submit(live, items, REPLIES.values())
    live.client.rejudge("r", "lexical")
    submit(live, items, REPLIES.values(), model="added")
    assert beside(live) == ("published", "lexical")
    assert [model.total for model in live.client.report("r", grading="lexical").models if model.settled] == [4, 4]
    live.client.shadow_judge("big", all_runs=True)
    assert beside(live) == ("published", "lexical")
    assert live.client.audit_judge("big", all_runs=True).runs[0].against == "lexical"
    live.client.promote_judge("big", all_runs=True)
    assert beside(live) == ("published", "big")
    assert live.client.report("r").models[0].careful.undecided == 0
    live.client.roll_back_judge("big", all_runs=True)
    assert beside(live) == ("published", "lexical")
    live.client.promote("r", "big")
    submit(live, items, REPLIES.values())
    assert beside(live) == ("big", "")


def test_a_rule_that_is_a_models_grading_needs_one_and_sends_it_every_reply(live):
    judge = live.model("big")
    items = [
        Item(key=f"q{n}", id=f"q{n}", type="short_answer", theme="t", question=f"Who {n}?", references=["Ada"])
        for n in "12"
    ]
    simpleqa = {"name": "mine", "rule": "simpleqa"}
    with pytest.raises(assay.InputError, match="is no model"):
        submit(live, items, ["Ada", PROSE], simpleqa)
    estimate = submit(live, items, ["Ada", PROSE], simpleqa, judge={"name": "big"}, dry_run=True).estimate
    assert [one.name for one in estimate.judges] == ["big (published rule)", "big"]
    submit(live, items, ["Ada", PROSE], simpleqa, judge={"name": "big"})
    live.client.rejudge("r", "lexical")
    assert (beside(live), len(judge.calls)) == (("published", "lexical"), 3)


def test_a_sampled_run_grades_its_sample_both_ways_and_asks_no_more(live):
    model = live.model("m", REPLIES["failed"])
    settings = pb.RunSettings(name="r", benchmark=MMLU, models=["m"], sampling={"share": 0.25})
    finish(live, pb.SubmitRunRequest(settings=settings, items=choices(200, "B")))
    [scores] = live.client.report("r").models
    assert (scores.score, scores.careful.score) == pytest.approx((0, 1))
    assert scores.careful.wrongly_failed == len(list(live.client.answers("r", disputed="failed"))) == len(model.calls)
    assert len(model.calls) <= 50


def test_an_unknown_rule_or_group_is_refused(live):
    for benchmark, why in (({"rule": "gsm9k"}, "no scoring rule"), ({"average_by": "level"}, "no item has")):
        with pytest.raises(assay.InputError, match=why):
            submit(live, choices(1), ["A"], MMLU | benchmark)


def test_groups_count_equally_as_the_run_gains_items(live):
    items, by_theme = choices(6), MMLU | {"average_by": "theme"}
    items[0].theme = items[5].theme = "small"
    texts = ["Answer: A", *["Answer: B"] * 5]
    for count, score in ((3, 0.5), (5, 0.5), (6, 0.25), (6, 0.25)):
        submit(live, items[:count], texts[:count], by_theme)
        [model] = live.client.report("r").models
        assert (model.score, model.careful.score, model.accuracy) == pytest.approx((score, score, 1 / count))
    assert sorted(answer.points for answer in live.client.answers("r")) == [0.75] * 4 + [1.5] * 2
