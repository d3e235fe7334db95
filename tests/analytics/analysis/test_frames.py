import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sqlalchemy import Engine, event

from assay.domain.ids import slot_of
from assay.store import figures, replies
from assay.v1 import analytics_pb2, audit_pb2, runs_pb2
from assay.v1.domain_pb2 import Item, Reply, Verdict
from assay.v1.work_pb2 import AnswerRef, Basis, VerdictReached
from assay_analytics.analysis.frame import OUTCOME_NAMES
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.api.analytics import AnalyticsApi
from assay_analytics.api.audit import AuditApi
from assay_analytics.control.overriding import store_override
from assay_scorer.revisions import store_overrides, store_verdicts
from tests.support.backbone import CALLER, Backbone, choices, given

ASKING = {"models": ["m"], "base_url": "http://127.0.0.1/never-called"}


class Record(Backbone):
    """No service runs, so each change comes alone."""

    def __init__(self, database):
        super().__init__(database)
        self.frames = Frames()
        self.analytics, self.audit = AnalyticsApi(database, frames=self.frames), AuditApi(database, frames=self.frames)

    def collect(self, by_item, name="run"):
        with self.database.writing() as connection:
            replies.collect(connection, self.run(name).id, [(slot_of(0, n), reply) for n, reply in by_item.items()])

    def score(self, numbers, outcome="correct", grading=0, versions=(1, 1), **fields):
        run = self.run()
        basis = Basis(grading=grading, item_version=versions[0], reply_version=versions[1])
        verdict = Verdict(outcome=outcome, **fields)
        events = [
            VerdictReached(answer=AnswerRef(run_id=run.id, slot=slot_of(0, n)), basis=basis, verdict=verdict)
            for n in numbers
        ]
        with self.database.writing() as connection:
            store_verdicts(connection, run.id, grading, events)

    def frame(self, name="run", grading=""):
        run = self.run(name)
        with self.database.reading() as connection:
            return self.frames.load(connection, run, run.grading_named(grading))

    def outcomes(self, **which):
        return [OUTCOME_NAMES[code] for code in self.frame(**which).outcome]

    def report(self, **which):
        return self.analytics.get_report(analytics_pb2.GetReportRequest(run="run", **which), CALLER).report

    def label(self, numbers, label):
        labels = [audit_pb2.Label(item_id=f"q{n}", model="m", label=label) for n in numbers]
        self.audit.put_labels(audit_pb2.PutLabelsRequest(run="run", labels=labels), CALLER)


@pytest.fixture
def record(database):
    return Record(database)


@pytest.fixture
def scored(record):
    record.submit(choices(4), replies=given(choices(4)))
    record.score(range(4))
    assert record.report().models[0].accuracy == 1
    return record


def test_stored_codes_keep_their_meaning():
    assert " ".join(figures.OUTCOME_CODES) == (
        "correct incorrect not_attempted truncated refused undecided generation_failed judge_failed"
    )
    assert list(figures.DECIDER_CODES)[:8] == [
        None,
        "rule",
        "symbolic",
        "lexical",
        "semantic",
        "llm",
        "label",
        "person",
    ]


def test_items_have_their_groups_chances_and_digests(record):
    items = [*choices(3), Item(id="tf", type="true_false", theme="u", question="So?", references=["true"])]
    items.append(Item(id="open", type="fill_blank", theme="u", question="What?", references=["CO"]))
    items[0].subtheme, items[0].domain, items[0].capability = "s", "d", "c"
    items[1].references[:], items[2].references[:] = ["AC"], ["A", "B"]
    record.submit(items, **ASKING)
    found = record.frame().items
    assert_array_equal(found.chance, [1 / 4, 1 / 15, 2 / 4, 1 / 2, np.nan])
    assert [[grouping.names[code] for code in grouping.code] for grouping in (found.subtheme, found.domain)] == [
        ["s", "", "", "", ""],
        ["d", "t", "t", "u", "u"],
    ]
    assert found.capability.names == ["c", "choice", "true_false", "fill_blank"]
    record.submit(choices(2, theme="other"), **ASKING, name="other")
    other = record.frame("other").items
    assert len(set(found.content)) == 5
    assert_array_equal(other.content, found.content[:2])
    assert_array_equal(other.key == found.key[:2], [True, False])


def test_answers_have_the_numbers_of_their_reply_and_verdict(record, monkeypatch):
    monkeypatch.setattr("assay_analytics.analysis.answer_rows.ANSWERS_AT_ONCE", 3)
    monkeypatch.setattr("assay_analytics.analysis.frame_loading.ITEMS_AT_ONCE", 3)
    truth = Item(id="tf", type="true_false", question="So?", references=["true"], theme="t")
    blank = Item(id="open", type="fill_blank", question="What?", references=["CO"], theme="t")
    record.submit([*choices(2), truth, blank], **ASKING)
    paid = Reply(text="A", cost=0.1 + 0.2, latency=1.5, prompt_tokens=0, completion_tokens=7)
    record.collect({3: Reply(text="CO"), 0: paid, 2: Reply(text="No")})
    record.score([0], extracted="AC", confidence=1 / 3, format_ok=True)
    record.score([2], "incorrect", extracted="false", format_ok=False)
    record.score([3], extracted="CO", marks={"process": 0})
    frame = record.frame()
    assert record.outcomes() == ["correct", "pending", "incorrect", "correct"]
    for column, expected in {
        "chosen": [0b101, 0, 0b10, 0],
        "confidence": [1 / 3, *[np.nan] * 3],
        "format_ok": [1, -1, 0, -1],
        "process": [-1, -1, -1, 0],
        "cost": [0.1 + 0.2, *[np.nan] * 3],
        "latency": [1.5, *[np.nan] * 3],
        "prompt_tokens": [0, -1, -1, -1],
        "completion_tokens": [7, -1, -1, -1],
    }.items():
        assert_array_equal(getattr(frame, column), expected, column)
    assert_array_equal(frame.origin != 0, [True, False, True, True])


def test_origins_are_equal_only_for_the_very_same_reply(record):
    items = choices(2)
    record.submit(items, replies=given(items), name="file")
    record.submit(items[::-1], replies=given(items, model="n") + given(items[:1]) + given(items[1:], "B"), name="more")
    for name in ("asked", "again"):
        record.submit(items, **ASKING, name=name)
        record.collect({0: Reply(text="Answer: A"), 1: Reply(text="Answer: A")}, name)
    origins = np.concatenate([record.frame(name).origin for name in ("file", "more", "asked", "again")]).tolist()
    assert [origins.index(origin) for origin in origins] == [0, 1, 2, 3, 4, 0, 6, 7, 8, 9]


def test_what_has_not_changed_is_not_computed_again(scored, monkeypatch):
    frame, report = scored.frame(), scored.report()
    monkeypatch.setattr("assay_analytics.analysis.report.cache.assembled", None)
    assert scored.frame() is frame
    assert scored.report() == report
    with pytest.raises(ValueError, match="read-only"):
        frame.outcome[0] = 1


def test_each_reply_and_verdict_shows_at_once(record):
    record.submit(choices(2), **ASKING)
    assert record.outcomes() == ["pending", "pending"]
    record.collect({0: Reply(failed=True), 1: Reply(text="A", cost=2)})
    assert record.frame().cost[1] == 2
    assert record.report().models[0].coverage == 0
    record.score([0], "generation_failed")
    record.score([1])
    assert record.outcomes() == ["generation_failed", "correct"]
    assert (record.report().models[0].coverage, record.frame().origin[0]) == (0.5, 0)
    record.collect({0: Reply(text="B")})
    assert record.outcomes() == ["pending", "correct"]
    record.score([0], "incorrect", versions=(1, 2))
    assert record.report().models[0].accuracy == 0.5


def test_an_override_shows_at_once(scored):
    answer = runs_pb2.AnswerName(run="run", model="m", item_id="q1")
    request = runs_pb2.OverrideVerdictRequest(answer=answer, outcome="incorrect", reason="It hedges.", author="a")
    with scored.database.writing() as connection:
        store_overrides(connection, store_override(connection, CALLER.team, request)[1].run_id)
    assert scored.report().models[0].accuracy == 0.75


def test_a_corrected_key_takes_its_verdicts_out_at_once(scored):
    scored.submit(choices(1, key="B"), replies=given(choices(1)))
    assert scored.report().models[0].coverage == 0.75
    scored.score([0], "incorrect", versions=(2, 1))
    assert scored.report().models[0].accuracy == 0.75


def test_labels_show_at_once(scored):
    for label, accuracy in (("incorrect", 0), ("correct", 1)):
        scored.label(range(4), label)
        corrected = scored.report().models[0].corrected
        assert (corrected.labels, corrected.accuracy) == (4, accuracy)
    scored.label(range(4), "")
    assert not scored.report().models[0].HasField("corrected")


def test_a_draw_shows_at_once(scored):
    scored.label(range(4), "correct")
    scored.submit(choices(5), replies=given(choices(5)))
    assert scored.report().models[0].corrected.labels == 0
    scored.audit.draw_sample(audit_pb2.DrawSampleRequest(run="run", size=5), CALLER)
    fresh = Record(scored.database).report().models[0].corrected
    assert fresh.labels > 0
    assert scored.report().models[0].corrected == fresh


def test_gradings_and_choices_of_models_are_kept_apart(scored):
    scored.submit(choices(4), replies=given(choices(4), model="n"))
    scored.rejudge(name="lexical", shadow=True)
    scored.score(range(4), "incorrect", grading=1)
    assert [scored.report(grading=name).models[0].accuracy for name in ("rules", "lexical", "")] == [1, 0, 1]
    assert [len(scored.report(models=names).models) for names in ([], ["n"], ["n", "m"])] == [2, 1, 2]


def test_a_report_reads_no_text_of_a_reply_or_an_item(record):
    record.submit(choices(4), replies=given(choices(4), label="incorrect"))
    record.score(range(4))
    statements = []

    def note(connection, cursor, statement, *_):
        statements.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    try:
        (model,) = record.report().models
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    assert (model.accuracy, model.corrected.labels, model.corrected.accuracy) == (1, 4, 0)
    reads = [statement for statement in statements if re.search(r"\b(replies|items|verdicts)\b", statement)]
    assert reads
    assert not [statement for statement in reads if re.search(r"\bbody\b|[ .]\*", statement)]
