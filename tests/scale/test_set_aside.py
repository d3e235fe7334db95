import pytest
from structlog.testing import capture_logs

from assay_generator.asker import Asker
from assay_generator.service import Generator
from assay_judge.service import JudgeService
from assay_scorer.service import Scorer
from tests.support.backbone import choices, number_in, until

HANDLERS = {
    "query": (Asker, "_claim"),
    "reply": (JudgeService, "_handle"),
    "verdict": (Scorer, "_score"),
    "ended": (Scorer, "_total"),
}


def spoil(patch, queue, *, silently=False):
    """Have the queue's handler fail on, or drop, the first item's message."""
    owner, name = HANDLERS[queue]
    handle = getattr(owner, name)

    async def spoilt(self, events):
        sound = [event for event in events if queue != "ended" and event.answer.slot] if faults else events
        if len(sound) < len(events) and not silently:
            raise ValueError
        await handle(self, sound)

    faults = [queue]
    patch.setattr(owner, name, spoilt)
    patch.setattr("assay.bus.handling.RETRY_DELAYS", (0.01,))
    return faults.clear


async def ends_incomplete(site, queue):
    with capture_logs():  # On a busy machine, drawing a traceback outlasts the short lease.
        progress = await site.finish(choices(3), models=["m"])
    assert (progress.state, progress.scored) == ("incomplete", 3 if queue == "ended" else 2)
    assert "assay set-aside list" in progress.problems[0]


def assert_each_once(site, model):
    assert sorted(map(number_in, model.calls)) == [0, 1, 2]
    assert [(answer.outcome, answer.revision) for answer in site.answers()] == [("correct", 1)] * 3


@pytest.mark.parametrize("queue", HANDLERS)
async def test_a_run_ends_without_what_is_set_aside_and_a_retry_completes_it(site, monkeypatch, queue):
    model, mend = site.model("m", "Answer: A"), spoil(monkeypatch, queue)
    await site.start_two_of_each()
    await ends_incomplete(site, queue)
    mend()
    set_aside = (await site.connect()).set_aside
    (entry,) = await set_aside.entries()
    await set_aside.retry(entry.id)
    await until(lambda: site.progress().state == "complete")
    assert_each_once(site, model)


@pytest.mark.parametrize(
    ("queue", "silently"), [("query", False), ("reply", False), ("verdict", True), ("ended", True)]
)
async def test_a_run_ends_when_work_never_comes_back_and_the_same_command_completes_it(
    site, monkeypatch, queue, silently
):
    site.lease(0.5)
    for module in ("lost_work", "planner"):
        monkeypatch.setattr(f"assay_generator.{module}.TRIES", 2)
    monkeypatch.setattr(Generator, "_on_set_aside", lambda self, entry: None)
    model, mend = site.model("m", "Answer: A"), spoil(monkeypatch, queue, silently=silently)
    await site.start_two_of_each()
    await ends_incomplete(site, queue)
    mend()
    assert (await site.finish(choices(3), models=["m"])).state == "complete"
    assert_each_once(site, model)
