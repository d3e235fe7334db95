"""Each check notices the damage that it is there for."""

from collections import Counter

import pytest

from benchmarks.chaos.checks import Evidence, Seen, Struck, Swapped, check
from benchmarks.chaos.exam import CANDIDATE, JUDGE, MODELS, VARYING, calls_for, is_open, outcome, steady_letter
from benchmarks.chaos.faults import ROUND, schedule
from benchmarks.speed.items import first

ITEMS = 20
CALLS, JUDGED = sum(map(calls_for, first(ITEMS))), len(MODELS) * sum(map(is_open, first(ITEMS)))


def row_of(model, item, judge=JUDGE):
    letter = steady_letter(model, item)
    names = {"answer_id": f"{model}/{item.number}", "model": model, "item_id": str(item.number)}
    return names | {
        "reply": f"ANSWER: {letter}",
        "extracted": letter,
        "type": "choice",
        "outcome": outcome(item, letter, judge),
    }


def event_of(row):
    return Seen(row["answer_id"], (row["model"], row["item_id"], row["reply"], row["outcome"]))


@pytest.fixture
def run():
    rows = [row_of(model, item) for model in MODELS for item in first(ITEMS)]
    totals = {model: Counter(row["outcome"] for row in rows if row["model"] == model) for model in MODELS}
    seen = [*map(Seen, (*MODELS, "completed")), *map(event_of, rows)]
    swapped = [row_of(model, item, CANDIDATE) for model in MODELS for item in first(ITEMS)]
    return Evidence(
        items=ITEMS,
        concurrency=1,
        faults=[Struck("a kill", in_flight=3, scored=40, calls=50)],
        state="complete",
        exported=rows,
        accuracies={model: totals[model]["correct"] / ITEMS for model in MODELS},
        totals=totals,
        stored_ids={event.id for event in seen},
        seen=seen,
        table=[dict(row) for row in rows],
        calls=Counter(dict.fromkeys(MODELS, CALLS) | {VARYING: CALLS + 3, JUDGE: JUDGED + 2}),
        swapped=Swapped([], swapped, [dict(row) for row in swapped], JUDGED),
    )


def failed(run):
    return {one.name for one in check(run) if not one.passed}


def flip(row):
    row["outcome"] = "incorrect" if row["outcome"] == "correct" else "correct"


DAMAGE = {
    "an incomplete run": ("finished", lambda run: vars(run).update(state="incomplete")),
    "a fault after the end": ("finished", lambda run: run.faults.append(Struck("late", 0, 100, 103))),
    "a wrong outcome": ("scores", lambda run: flip(run.exported[0])),
    "a wrong report": ("scores", lambda run: run.accuracies.update({MODELS[0]: 1.0})),
    "a wrong total": ("scores", lambda run: run.totals[MODELS[0]].update(correct=1)),
    "a lost answer": ("once", lambda run: run.exported.pop()),
    "a doubled row": ("once", lambda run: run.exported.append(run.exported[0])),
    "an answer under two ids": ("once", lambda run: run.seen.append(run.seen[-1]._replace(id="other"))),
    "an unseen event": ("events", lambda run: run.seen.pop()),
    "an event never stored": ("events", lambda run: run.stored_ids.remove(run.seen.pop(0).id)),
    "a row missing from the table": ("table", lambda run: run.table.pop()),
    "a stale row in the table": ("table", lambda run: flip(run.table[0])),
    "a call too many": ("calls", lambda run: run.calls.update([VARYING])),
    "claims past the concurrency": (
        "calls",
        lambda run: [vars(run).update(faults=[Struck("a kill", 99, 40, 50)]), run.calls.update({VARYING: 3})],
    ),
    "a reply that nobody gave": ("calls", lambda run: run.calls.pop(MODELS[0])),
    "a judge's call too many": ("judging", lambda run: run.calls.update([JUDGE])),
    "the old judge's verdicts": (
        "swap",
        lambda run: vars(run).update(swapped=run.swapped._replace(exported=run.exported)),
    ),
    "an answer lost in the swap": ("swap", lambda run: run.swapped.exported.pop()),
    "a table that missed the swap": ("swap table", lambda run: flip(run.swapped.table[0])),
    "another text's verdict": (
        "verdicts",
        lambda run: [flip(run.exported[-1]), run.seen.pop(), run.seen.append(event_of(run.exported[-1]))],
    ),
    "another text in an event": ("verdicts", lambda run: run.seen.append(Seen("x", (VARYING, "0", "B", "correct")))),
}


def test_an_event_delivered_twice_is_no_damage(run):
    run.seen.append(run.seen[-1])
    assert failed(run) == set()


@pytest.mark.parametrize(("name", "damage"), DAMAGE.values(), ids=DAMAGE)
def test_damage_fails_its_check(run, name, damage):
    damage(run)
    assert name in failed(run)


def test_a_seed_fixes_the_order_of_equally_many_faults_of_each_kind():
    assert schedule(3, seed=1) == schedule(3, seed=1) != schedule(3, seed=2)
    assert Counter(schedule(3, seed=2)) == dict.fromkeys(ROUND, 3)
