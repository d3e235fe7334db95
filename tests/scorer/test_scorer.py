import asyncio

import pytest

from assay.errors import InputError
from assay.store import events, scores
from assay.v1.work_pb2 import RunEnded, VerdictReached
from assay_scorer import sending
from assay_scorer.relay import Relay
from assay_scorer.revisions import store_verdicts
from assay_scorer.totals import count_ending, store_ending
from tests.support.backbone import Backbone, choices, given, quicken, until


@pytest.fixture
def backbone(database, monkeypatch):
    quicken(monkeypatch)
    return Backbone(database)


def verdict(run_id, outcome, item=1, reply=1, epoch=1, slot=0):
    answer = {"run_id": run_id, "slot": slot, "epoch": epoch}
    return VerdictReached(
        answer=answer, basis={"item_version": item, "reply_version": reply}, verdict={"outcome": outcome}
    )


def imported(backbone, count=1, **reply):
    items = choices(count)
    backbone.submit(items, replies=given(items, **reply))
    return backbone.run().id


async def test_a_verdict_is_replaced_only_by_one_on_a_newer_basis_or_after_a_judges_failure(backbone):
    run_id, database = imported(backbone), backbone.database
    for outcome, basis, expected in [
        ("judge_failed", {}, (1, "judge_failed")),
        ("judge_failed", {}, (1, "judge_failed")),
        ("judge_failed", {"epoch": 2}, (2, "judge_failed")),
        ("correct", {}, (3, "correct")),
        ("incorrect", {"epoch": 3}, (3, "correct")),
        ("judge_failed", {"epoch": 3}, (3, "correct")),
        ("incorrect", {"reply": 2}, (4, "incorrect")),
        ("correct", {}, (4, "incorrect")),
        ("correct", {"item": 2, "reply": 2}, (5, "correct")),
    ]:
        await database.write(store_verdicts, run_id, 0, [verdict(run_id, outcome, **basis)] * 2)
        score = (await database.read(scores.load, run_id, 0, [0]))[0]
        assert (score.revision, score.outcome) == expected


async def test_scorers_that_race_number_each_verdict_once_and_without_gaps(backbone):
    run_id, database = imported(backbone, 20), backbone.database
    verdicts = [verdict(run_id, "correct", slot=n << 12) for n in range(20)]
    await asyncio.gather(*(database.write(store_verdicts, run_id, 0, verdicts[n : n + 5]) for n in range(20)))
    assert sorted(answer.sequence for answer in backbone.answers()) == list(range(1, 21))


async def test_work_that_a_broker_kept_from_another_database_is_dropped(database):
    assert await database.write(store_verdicts, 1, 0, [verdict(1, "correct")]) == 0
    await database.write(store_ending, RunEnded(run_id=1, epoch=1))
    assert not await database.read(sending.unsent)


async def test_totals_include_a_verdict_that_was_stored_while_they_were_counted(backbone):
    run_id, database = imported(backbone, 2), backbone.database
    ended = RunEnded(run_id=run_id, epoch=1)
    await database.write(store_verdicts, run_id, 0, [verdict(run_id, "correct")])
    counted = await database.read(count_ending, ended)
    await database.write(store_verdicts, run_id, 0, [verdict(run_id, "incorrect", slot=1 << 12)])
    for _ in range(2):
        await database.write(store_ending, ended, counted)
    _totals, completion = (await database.read(events.after, run_id, 2)).events
    assert completion.run_completed.outcomes == {"correct": 1, "incorrect": 1}


async def test_events_leave_in_order_with_totals_and_completion_last(backbone, monkeypatch):
    monkeypatch.setattr(events, "PAGE_ROWS", 7)
    items, announced = choices(20, theme="磁 *"), backbone.bus.announced
    replies = given(items, model="a/1.5") + given(items[:5], "Answer: B", model=">")
    backbone.bus.copies = lambda queue, event: 2
    async with backbone.working(replicas=2):
        await backbone.finish(items, replies=replies, name="r.1")
        await until(lambda: len(announced) >= 28)
    assert [one.event.sequence for one in announced] == list(range(1, 29))
    assert len({one.id for one in announced}) == 28
    assert [one.subject.removeprefix("assay.v1.") for one in announced] == [
        *["scored.default.r%2E1.a%2F1%2E5.%E7%A3%81%20%2A.choice"] * 20,
        *["scored.default.r%2E1.%3E.%E7%A3%81%20%2A.choice"] * 5,
        "totals.default.r%2E1.a%2F1%2E5",
        "totals.default.r%2E1.%3E",
        "completed.default.r%2E1",
    ]
    *_, first, second, completed = (one.event for one in announced)
    assert [dict(total.outcomes) for total in (*first.totals, *second.totals)] == [{"correct": 20}, {"incorrect": 5}]
    assert (completed.progress.state, dict(completed.outcomes)) == ("complete", {"correct": 20, "incorrect": 5})


async def test_a_page_cut_short_by_its_size_says_that_more_is_waiting(backbone, monkeypatch):
    monkeypatch.setattr("assay.store.pages.PAGE_BYTES", 1)
    run_id, database = imported(backbone, 2), backbone.database
    await database.write(store_verdicts, run_id, 0, [verdict(run_id, "correct", slot=n << 12) for n in range(2)])
    pages = [await database.read(events.after, run_id, sequence) for sequence in (0, 1)]
    assert [(len(page.events), page.until, page.more) for page in pages] == [(1, 1, True), (1, 2, False)]


async def test_an_event_too_large_for_the_broker_goes_abridged(backbone):
    run_id, stop, sent = imported(backbone, text="x" * 5000), asyncio.Event(), []

    async def announce(announcements):
        if any(one.event.ByteSize() > 1000 for one in announcements):
            raise InputError("Too large.")
        sent.extend(one.event for one in announcements)
        stop.set()

    backbone.bus.announce = announce
    await backbone.database.write(store_verdicts, run_id, 0, [verdict(run_id, "correct")])
    await Relay(backbone.bus, backbone.database).serve(stop)
    assert [(event.outcome, event.abridged, event.reply) for event in sent] == [("correct", True, "")]
    assert not await backbone.database.read(sending.unsent)
