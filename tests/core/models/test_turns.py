from contextvars import copy_context

from assay.models.fair_queue import FairQueue, act_for


def test_teams_take_turns_however_many_runs_each_has():
    turns, order = FairQueue(), []

    def join(team, run, count):
        act_for(team, run)
        for _ in range(count):
            turns.join(f"{team}{run}")

    for party in [("a", 1, 3), ("a", 2, 1), ("b", 3, 2), ("c", 4, 1)]:
        copy_context().run(join, *party)
    turns.keep(lambda waiter: waiter != "c4")
    while turns:
        order.append(turns.first)
        turns.pop()
    assert order == ["a1", "b3", "a2", "b3", "a1", "a1"]
