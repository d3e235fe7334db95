import asyncio

import pytest

from assay.models.fair_queue import FairSemaphore, act_for
from assay.models.faults import Withdrawn


async def test_teams_take_turns_however_many_runs_each_has():
    semaphore, order = FairSemaphore(), []

    async def work(team, run):
        act_for(team, run)
        async with semaphore.one_of(1):
            order.append(f"{team}{run}")

    async with asyncio.TaskGroup() as group, semaphore.one_of(1):
        for party in [("a", 1)] * 3 + [("a", 2)] + [("b", 3)] * 2:
            group.create_task(work(*party))
        await asyncio.sleep(0)
    assert order == ["a1", "b3", "a2", "b3", "a1", "a1"]


async def test_a_waiter_that_is_no_longer_wanted_leaves_from_the_back_of_the_line():
    semaphore, wanted = FairSemaphore(poll=0.01), [True]
    async with semaphore.one_of(1):
        first = asyncio.create_task(semaphore.acquire(1, lambda: True))
        last = asyncio.create_task(semaphore.acquire(1, lambda: wanted[0]))
        await asyncio.sleep(0.03)
        wanted[0] = False
        with pytest.raises(Withdrawn):
            await last
        assert not first.done()
    await first


async def test_a_waiter_cancelled_as_its_turn_comes_passes_it_on():
    semaphore = FairSemaphore()
    async with semaphore.one_of(1):
        first, second = (asyncio.create_task(semaphore.acquire(1, lambda: True)) for _ in range(2))
        await asyncio.sleep(0)
    first.cancel()
    await second
    assert first.cancelled()
