"""What is kept between reports is brought up to date from the changes alone, and equals a fresh load."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from assay.domain.ids import item_of, model_of, slot_of
from assay.errors import ConflictError, InputError, NotFoundError
from assay.store import order, replies, runs, samples, scores
from assay.store.database import execute
from assay.v1 import audit_pb2, runs_pb2
from assay.v1.analytics_pb2 import GetReportRequest
from assay.v1.domain_pb2 import Reply, Verdict
from assay.v1.item_health_pb2 import ReviewKeyRequest
from assay.v1.work_pb2 import AnswerRef, Basis, VerdictReached
from assay_analytics.analysis import frame_cache
from assay_analytics.analysis.audit.evidence import before_overrides, load_labels
from assay_analytics.analysis.boards.summary import summarise
from assay_analytics.analysis.changes import Changes
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.analysis.frame_loading import COLUMNS, load_frame
from assay_analytics.analysis.report import cache
from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.by_column import add_column
from assay_analytics.analysis.report.corrected import Evidence
from assay_analytics.analysis.report.repeats import with_ballots
from assay_analytics.api.analytics import AnalyticsApi
from assay_analytics.control.keys import review_key
from assay_analytics.control.overriding import store_override
from assay_analytics.control.swapping.promoting import promote_grading
from assay_analytics.store import audited, draws, run_writes
from assay_scorer.revisions import store_overrides, store_verdicts
from tests.analytics.analysis.test_frames import ASKING, Record
from tests.support.backbone import CALLER, choices, given

OUTCOMES = ["correct"] * 6 + ["incorrect"] * 6 + ["truncated", "undecided", "judge_failed"]


class Changing(Record):
    """A run of asked and imported models. Each name in `CHANGES` changes it at random."""

    def __init__(self, database, seed):
        super().__init__(database)
        self.lot, self.items, self.asked, self.imported = random.Random(seed), choices(8), ["m"], 0
        self.repeats, self.overridden = 1 + seed % 2, []
        self.add_asked_model()
        self.import_model()
        self.rejudge(name="lexical", shadow=True)

    def resubmit(self):
        self.submit(self.items, **ASKING | {"models": self.asked}, repeats=self.repeats)

    def add_asked_model(self):
        self.asked.append(f"asked{len(self.asked)}")
        self.resubmit()

    def import_model(self):
        self.imported += 1
        some = self.lot.sample(self.items, 7)
        label = self.lot.choice(["", "correct"])
        self.submit(self.items, replies=given(some, model=f"filed{self.imported}", label=label))

    def add_item(self):
        self.items.append(choices(len(self.items) + 1, theme=self.lot.choice("tu"))[-1])
        self.resubmit()

    def change_points(self):
        self.lot.choice(self.items).points = self.lot.choice([0.5, 2, 3])
        self.resubmit()

    def change_key(self):
        self.lot.choice(self.items).references[:] = self.lot.choice("ABCD")
        self.resubmit()

    def review_key(self):
        key = self.lot.choice(["A", "B", ""])
        request = ReviewKeyRequest(item_id=self.lot.choice(self.items).id, key=key, undo=not key, author="a")
        with self.database.writing() as connection:
            review_key(connection, run_writes.lock(connection, CALLER.team, "run"), request)

    def reply(self):
        """The next in the order of asking. Some fail, and are replaced later."""
        run, lot = self.run(), self.lot
        model = lot.choice([model.number for model in run.models if model.endpoint])
        with self.database.writing() as connection:
            slots = [slot_of(model, n, r) for n in order.asking_order(connection, run) for r in range(self.repeats)]
            done = replies.answered_among(connection, run.id, slots)
            new = [
                (slot, Reply(text="A", failed=lot.random() < 0.1, cost=lot.random(), latency=lot.random()))
                for slot in [slot for slot in slots if slot not in done][: lot.randint(3, 16)]
            ]
            replies.collect(connection, run.id, new)

    def judge(self, name="run"):
        run, lot = self.run(name), self.lot
        grading = lot.choice([run.primary_grading, lot.randrange(len(run.gradings))])
        with self.database.writing() as connection:
            events = [
                VerdictReached(
                    answer=AnswerRef(run_id=run.id, slot=row.slot, epoch=run.epoch),
                    basis=Basis(grading=grading, item_version=row.item_version, reply_version=row.reply_version),
                    verdict=Verdict(
                        outcome=(outcome := lot.choice(OUTCOMES)),
                        decided_by="rule",
                        extracted=lot.choice("ABC"),
                        confidence=lot.random(),
                        score=0.5 if outcome == "incorrect" and lot.random() < 0.1 else None,
                    ),
                )
                for row in scores.ungraded_after(connection, run.id, grading, run.epoch, -1, lot.randint(5, 60))
            ]
            store_verdicts(connection, run.id, grading, events)

    def replied(self):
        run = self.run()
        with self.database.reading() as connection:
            slots = execute(connection, "SELECT slot FROM replies WHERE NOT failed ORDER BY slot").scalars().all()
        return [{"model": run.models[model_of(slot)].name, "item_id": f"q{item_of(slot)}"} for slot in slots]

    def revise(self, answer, **change):
        name = runs_pb2.AnswerName(run="run", **answer)
        request = runs_pb2.OverrideVerdictRequest(answer=name, reason="So.", author="a", **change)
        with self.database.writing() as connection:
            store_override(connection, CALLER.team, request)
            store_overrides(connection, runs.find(connection, CALLER.team, "run").id)

    def override(self):
        answer = self.lot.choice(self.replied())
        self.revise(answer, outcome=self.lot.choice(["correct", "incorrect"]))
        self.overridden.append(answer)

    def undo(self):
        if self.overridden:
            self.revise(self.overridden.pop(), undo=True)

    def put_labels(self):
        answers = {tuple(one.values()): one for one in self.replied()}.values()
        model, kinds = self.lot.choice(list(answers))["model"], self.lot.choice([[""], *[["correct", "incorrect"]] * 3])
        labels = [audit_pb2.Label(**one, label=self.lot.choice(kinds)) for one in answers if one["model"] == model]
        self.audit.put_labels(audit_pb2.PutLabelsRequest(run="run", labels=labels), CALLER)

    def draw(self):
        self.audit.draw_sample(audit_pb2.DrawSampleRequest(run="run", size=self.lot.randint(1, 20), seed=1), CALLER)

    def promote(self):
        with self.database.writing() as connection:
            run = run_writes.lock(connection, CALLER.team, "run")
            promote_grading(connection, run, run.gradings[1 - run.primary_grading].name, force=True)


CHANGES = [
    *[Changing.reply, Changing.judge] * 7,
    *[Changing.override, Changing.undo, Changing.put_labels, Changing.review_key] * 2,
    *[Changing.add_asked_model, Changing.import_model, Changing.add_item, Changing.change_points],
    *[Changing.change_key, Changing.draw, Changing.promote],
]


def of_one_frame(connection, run, grading, models, column):
    """With all answers in memory at once, and nothing kept."""
    frame = Frames().for_scores(connection, run, grading)
    labels = load_labels(connection, run, grading, frame.whole, only_if_random=True)
    judged = before_overrides(connection, run, grading, frame.whole).outcome
    evidence = labels and Evidence(labels, lambda: judged, frame.whole)
    report = build_report(with_ballots(connection, run.id, grading.number, frame), models, evidence, run.endpoints)
    add_column(report, frame, column)
    return report.SerializeToString(deterministic=True)


@pytest.mark.parametrize("seed", range(2))
def test_after_any_changes_a_report_and_a_frame_equal_fresh_ones(database, monkeypatch, seed):
    monkeypatch.setattr(frame_cache, "SMALL_RUN", 0)
    record = Changing(database, seed)
    reports, lot = cache.Reports(record.frames), random.Random(seed)
    for step, change in enumerate(lot.sample(CHANGES * 2, 2 * len(CHANGES))):
        with suppress(ConflictError, InputError, NotFoundError):  # Such as an override of an answer without a verdict.
            change(record)
        with database.reading() as connection:
            run = runs.find(connection, CALLER.team, "run")
            grading, models = run.grading_named(""), lot.choice([[], [], ["m", "filed1"]])
            if lot.random() < 0.6:
                (column,) = record.analytics.columns.load(connection, run, ["theme"])
                kept = reports.load(Changes(connection, run), grading, models, [column])
                fresh = of_one_frame(connection, run, grading, models, column)
                assert kept.SerializeToString(deterministic=True) == fresh, (step, change)
            if lot.random() < 0.6:
                kept, fresh = record.frames.load(connection, run, grading), load_frame(connection, run, grading)
                for name in COLUMNS:
                    assert_array_equal(getattr(kept, name), getattr(fresh, name), f"{step} {change} {name}")


def test_a_summary_made_a_model_at_a_time_equals_that_of_the_whole_frame(database):
    record = Changing(database, 1)
    for change in [Changing.change_points, *[Changing.reply, Changing.judge] * 12]:
        change(record)
    with database.reading() as connection:
        run = runs.find(connection, CALLER.team, "run")
        changes, grading, frames = Changes(connection, run), run.grading_named(""), record.frames
        outline = frames.outline(changes, grading)
        in_parts = summarise(run, outline, {}, lambda model: frames.of_model(changes, grading, model).whole)
        assert in_parts == summarise(run, load_frame(connection, run, grading), {})
    assert b'"score"' in in_parts[0]


def test_a_sampled_run_stays_equal_to_a_fresh_load_from_round_to_round(database):
    record, lot = Changing(database, 0), random.Random(0)
    record.submit(choices(60), **ASKING | {"models": ["a", "b"]}, name="sampled", sampling={"share": 0.9})
    run = record.run("sampled")
    for number, size in enumerate([(8, 8), (20, 12), (30, 12)], 1):
        with database.writing() as connection:
            plan = samples.load(connection, run)
            plan.counts[:, 0] = size
            samples.put_round(connection, run, number, plan.counts, "share" if number == 3 else "")
        for model in (0, 1, 0, 1):
            slots = [slot_of(model, item) for item in plan.items_of(model).tolist()[: lot.randint(6, 40)]]
            with database.writing() as connection:
                replies.collect(connection, run.id, [(slot, Reply(text="A", cost=lot.random())) for slot in slots])
            record.judge("sampled")
            request = GetReportRequest(run="sampled")
            assert record.analytics.get_report(request, CALLER) == AnalyticsApi(database).get_report(request, CALLER)
    assert record.analytics.get_report(request, CALLER).report.sampling.calls > 20


@pytest.fixture
def under_way(database):
    record = Record(database)
    record.submit(choices(6), **ASKING | {"models": ["m", "n"]})
    record.collect({n: Reply(text="A", cost=1) for n in range(3)})
    record.score(range(2))
    record.report()
    return record


def noted(monkeypatch, module, name, place):
    """Collects that argument of each call."""
    seen, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: seen.append(given[place]) or real(*given))
    return seen


def test_only_new_rows_are_read_and_only_their_model_is_computed(under_way, monkeypatch):
    read = noted(monkeypatch, replies, "packed", -1), noted(monkeypatch, scores, "packed", -1)
    computed = noted(monkeypatch, cache, "scored_model", 1)
    under_way.collect({4: Reply(text="A")})
    under_way.score([2])
    under_way.report()
    assert (read, computed) == (([[slot_of(0, 4)]], [[slot_of(0, 2)]]), [0])


def test_a_corrected_score_after_an_override_reads_only_the_new_verdicts(database, monkeypatch):
    record = Record(database)
    record.submit(choices(40), replies=given(choices(40)))
    record.score(range(40))
    record.audit.draw_sample(audit_pb2.DrawSampleRequest(run="run", size=32, seed=1), CALLER)
    with database.reading() as connection:
        drawn = list(map(item_of, draws.load(connection, record.run().id).slots))
    record.label(drawn, "correct")
    before, starts = record.report().models[0].corrected, noted(monkeypatch, audited, "overridden", -1)
    for item in drawn[:2]:
        Changing.revise(record, {"model": "m", "item_id": f"q{item}"}, outcome="incorrect")
        assert record.report().models[0].corrected == before
    assert (before.accuracy, starts) == (1, [40, 41])


def test_a_reader_of_an_earlier_moment_neither_sees_nor_hides_later_changes(under_way):
    def costs(frame):
        return np.nansum(frame.cost), int(frame.score.sum())

    with under_way.database.reading() as earlier:
        run = runs.find(earlier, CALLER.team, "run")
        under_way.collect({3: Reply(text="A", cost=1)})
        under_way.score([2])
        assert costs(under_way.frame()) == (4, 3)
        assert costs(under_way.frames.load(earlier, run, run.gradings[0])) == (3, 2)
    assert costs(under_way.frame()) == (4, 3)


def test_a_batch_that_commits_late_is_not_missed(under_way):
    with ThreadPoolExecutor(1) as thread:
        with under_way.database.writing() as slow:
            replies.collect(slow, under_way.run().id, [(slot_of(0, 3), Reply(text="A", cost=10))])
            quick = thread.submit(under_way.collect, {4: Reply(text="A", cost=100)})
            with pytest.raises(TimeoutError):
                quick.result(0.1)
            assert np.nansum(under_way.frame().cost) == 3
        quick.result()
    assert np.nansum(under_way.frame().cost) == 113


def test_a_batch_that_an_older_generator_did_not_list_is_not_missed(under_way):
    under_way.collect({3: Reply(text="A", cost=10)})
    with under_way.database.writing() as connection:
        execute(connection, "DELETE FROM reply_batches")
    assert np.nansum(under_way.frame().cost) == 13
