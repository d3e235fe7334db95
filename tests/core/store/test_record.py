import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from assay.domain.ids import MAX_ITEMS, MAX_REPEATS, slot_of
from assay.errors import NotFoundError
from assay.store import dispatches, items, leases, outbox, plans, replies, runs
from assay.store.database import sql
from assay.store.lookups import item_number
from assay.v1.domain_pb2 import Progress, Reply
from assay_analytics.store import run_writes
from assay_generator.store import dispatching, planning
from assay_generator.store.dispatching import Finished, Result
from assay_scorer import sending
from tests.support.backbone import choices

ONE, TWO = "here/1/one", "there/2/two"


def submit(connection, run_id):
    run_writes.submit(connection, run_id, grading=0, primary=0, embedded=False)


@pytest.fixture
def run(database):
    with database.writing() as connection:
        run_writes.create(connection, "team", "run", {})
        run_id = runs.find(connection, "team", "run").id
        items.put(connection, run_id, enumerate(choices(3)))
        submit(connection, run_id)
        dispatching.exchange(connection, run_id, [], [0, 1, 2])
        return runs.load(connection, run_id)


@pytest.fixture
def connection(database, run):
    with database.writing() as connection:
        yield connection


def test_runs_are_listed_newest_first_within_their_team(connection, run):
    for team, name in [("team", "b"), ("other", "c"), ("team", "d"), ("team", "b")]:
        run_writes.create(connection, team, name, {})
    page = runs.newest(connection, "team", None, 2)
    assert [one.name for one in page + runs.newest(connection, "team", page[-1].id, 2)] == ["d", "b", "run"]
    # No other database's first run has this id, so work that a broker kept cannot pass for this run's.
    assert run.id == int(run.created * 1000)


def test_a_name_with_nul_is_merely_unknown(connection):
    with pytest.raises(NotFoundError):
        runs.find(connection, "team", "run\0")


def test_sql_unpacks_a_slot_as_python_does(connection):
    slot = slot_of(1000, MAX_ITEMS - 1, MAX_REPEATS - 1)
    assert connection.scalar(sql(f"SELECT {item_number(':slot')}"), {"slot": slot}) == MAX_ITEMS - 1


def test_the_first_success_wins(connection, run):
    slot, failure, first = slot_of(2, 1), Reply(failed=True, error="no"), Reply(text="first\0")
    replies.collect(connection, run.id, [(slot, failure)])
    assert len(replies.unanswered(connection, run.id, 2, 1, range(3))) == 3
    replies.collect(connection, run.id, [(slot, first), (slot, failure), (slot, Reply(text="second"))])
    assert replies.load(connection, run.id, [slot]) == {slot: first}
    assert replies.packed(connection, run.id, range(slot, slot + 1))[1] == f"{slot} 2"
    assert [item.id for _, item in replies.unanswered(connection, run.id, 2, 1, range(3))] == ["q0", "q2"]


def test_a_query_is_claimed_only_while_wanted_unanswered_and_free(connection, run):
    replies.collect(connection, run.id, [(2, Reply(text="A"))])
    assert dispatching.claim(connection, run.id, run.epoch - 1, [0], ONE) == set()
    assert dispatching.claim(connection, run.id, run.epoch, [0, 2, 3], ONE) == {0}
    assert dispatching.claim(connection, run.id, run.epoch, [0], TWO) == set()
    run_writes.cancel(connection, run)
    assert dispatching.claim(connection, run.id, run.epoch, [1], TWO) == set()


def test_a_worker_taken_for_dead_can_finish_anothers_query_only_with_a_reply(connection, run):
    dispatching.claim(connection, run.id, run.epoch, [0], ONE)
    connection.execute(sql("UPDATE dispatches SET due = 0"))
    assert dispatching.claim(connection, run.id, run.epoch, [0], TWO) == {0}
    dispatching.finish(connection, run.id, [Finished(0, Result.RETURNED)], ONE)
    assert dispatches.in_hand(connection, run.id) == [0]
    dispatching.finish(connection, run.id, [Finished(0, Result.REPLIED)], ONE)
    dispatching.finish(connection, run.id, [Finished(0, Result.FAILED)], TWO)
    assert dispatching.finished(connection, run.id) == [Finished(0, Result.REPLIED)]


def test_a_new_planner_keeps_only_the_calls_in_hand(connection, run):
    dispatching.claim(connection, run.id, run.epoch, [0, 1], ONE)
    dispatching.finish(connection, run.id, [Finished(1, Result.PAUSED, "why\0")], ONE)
    assert dispatching.take_over(connection, run.id) == [0]
    assert connection.scalars(sql("SELECT slot FROM dispatches")).all() == [0]


@pytest.mark.parametrize("force", [False, True])
def test_a_forced_cancel_gives_up_calls_even_if_the_run_is_submitted_before_its_planner_hears(connection, run, force):
    planning.report(connection, planning.acquire(connection, run.id, ONE), ONE, Progress(state="running"))
    dispatching.claim(connection, run.id, run.epoch, [0], ONE)
    run_writes.cancel(connection, run, force=force)
    submit(connection, run.id)
    assert dispatching.take_over(connection, run.id) == [0] * (not force)

    run = runs.load(connection, run.id)
    planning.report(connection, run, ONE, Progress(state="running"))
    dispatching.exchange(connection, run.id, [], [1])
    dispatching.claim(connection, run.id, run.epoch, [1], ONE)
    assert 1 in dispatches.in_hand(connection, run.id)


def test_of_workers_that_race_one_gets_each_query_and_one_the_run(database, run):
    def race(n):
        with database.writing() as connection:
            claimed = dispatching.claim(connection, run.id, run.epoch, [0, 1, 2], f"here/{n}/x")
        with database.writing() as connection:
            return len(claimed), bool(planning.acquire(connection, run.id, f"here/{n}/x"))

    with ThreadPoolExecutor(6) as pool:
        assert list(map(sum, zip(*pool.map(race, range(6)), strict=True))) == [3, 1]


def test_no_claim_slips_in_while_a_submission_is_being_stored(database, run):
    def claim():
        with database.writing() as connection:
            return dispatching.claim(connection, run.id, run.epoch, [0], ONE)

    with ThreadPoolExecutor(1) as pool, database.writing() as connection:
        run_writes.lock(connection, "team", "run")
        claiming = pool.submit(claim)
        wait([claiming], 0.2)
        submit(connection, run.id)
    assert claiming.result() == set()


def test_an_ended_run_needs_a_planner_again_only_when_resubmitted(connection, run):
    assert planning.unattended(connection) == [(run.id, False, False)]
    assert planning.acquire(connection, run.id, ONE)
    assert not planning.report(connection, run, TWO, Progress(state="complete")).held
    assert planning.report(connection, run, ONE, Progress(state="complete")).held
    planning.release(connection, run, ONE)
    assert not planning.unattended(connection)
    assert not planning.acquire(connection, run.id, TWO)
    submit(connection, run.id)
    assert plans.progress_of(connection, runs.load(connection, run.id)).state == "queued"
    assert planning.acquire(connection, run.id, TWO)


def test_one_scorer_at_a_time_sends_an_outbox(connection, run):
    assert sending.begin(connection, run.id, ONE).cursor.sequence == 0
    assert sending.begin(connection, run.id, TWO) is None
    connection.execute(sql("UPDATE outboxes SET due = 0"))
    assert sending.begin(connection, run.id, TWO).cursor.sequence == 0
    sending.end(connection, run.id, TWO, outbox.Cursor(sequence=9))
    sending.end(connection, run.id, ONE, outbox.Cursor(sequence=4))
    assert sending.begin(connection, run.id, ONE).cursor.sequence == 9


def test_a_dead_process_holds_nothing_in_a_local_database(database, connection):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as child:
        pass
    due = time.time() + 60
    assert leases.is_held(connection, leases.new_holder(), due)
    assert leases.is_held(connection, f"{socket.gethostname()}/{child.pid}/x", due) is not database.local
