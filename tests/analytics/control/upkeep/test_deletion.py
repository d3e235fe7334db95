from datetime import timedelta

import pytest

from assay.errors import ConflictError, DeniedError, InputError, NotFoundError
from assay.store import reuse, runs
from assay.store.database import sql
from assay.v1.domain_pb2 import Reply
from assay.v1.upkeep_pb2 import DeleteRunsRequest
from assay.v1.work_pb2 import QueryPlanned, RunEnded, VerdictReached
from assay_analytics.caller import Caller
from assay_analytics.control.upkeep.deleting import delete_runs
from assay_analytics.store import deletion, run_writes
from assay_generator import reusing
from assay_generator.collecting import Asked, store_asked
from assay_generator.store.dispatching import Finished, Result
from assay_scorer.revisions import store_overrides, store_verdicts
from assay_scorer.totals import store_ending
from tests.support.cli import examinee, known_outcomes, outcomes, questions, until
from tests.support.live import Held


def owners(database):
    """The runs that have a row anywhere."""
    with database.reading() as connection:
        tables = deletion.tables_of_runs(connection)
        return {run for table in tables for run in connection.scalars(sql(f"SELECT run_id FROM {table}")).all()}


def id_of(database, name):
    with database.reading() as connection:
        return runs.find(connection, "default", name).id


def names(client):
    return sorted(run.name for run in client.runs())


def test_a_deleted_run_leaves_no_row_and_its_reusers_whole(database, serving, monkeypatch):
    monkeypatch.setattr(deletion, "ROWS_AT_ONCE", 4)
    live = serving(database)
    client, endpoint = live.client, live.model("knows-7", examinee)
    for name in ("paid", "reuser"):
        client.run(questions(11), "knows-7", name=name, reuse=True)
    client.rejudge("paid", "lexical")
    report = client.report("reuser")
    assert client.report("paid").models[0].accuracy == 8 / 11

    [gone] = client.delete("paid").runs
    assert (gone.name, gone.items, gone.replies) == ("paid", 11, 11)
    assert owners(database) == {id_of(database, "reuser")}
    with pytest.raises(NotFoundError):
        client.report("paid")
    assert client.report("reuser") == report
    assert outcomes(client.answers("reuser")) == known_outcomes(["knows-7"], 11)
    progress = client.run(questions(11), "knows-7", name="reuser").progress
    assert progress.state == "complete"
    assert '11 from "(no longer here)"' in progress.notices[0]
    assert len(endpoint.calls) == 11

    client.run(questions(3), "knows-7", name="paid")
    assert client.report("paid").models[0].accuracy == 1


def test_a_run_under_way_is_refused_and_so_are_those_named_with_it(serving):
    live, held = serving(), Held("Answer: A")
    endpoint = live.model("slow", held)
    live.judged("done")
    live.client.run(questions(1), "slow", name="going", wait=False)
    until(lambda: endpoint.calls)
    with pytest.raises(ConflictError, match=r"going.*under way"):
        live.client.delete(["done", "going"])
    with pytest.raises(NotFoundError):
        live.client.delete(["done", "mistyped"])
    assert names(live.client) == ["done", "going"]
    chosen = live.client.delete(older_than=timedelta(microseconds=1))
    assert ([run.name for run in chosen.runs], [run.name for run in chosen.under_way]) == (["done"], ["going"])


def test_age_chooses_within_the_team_unless_an_operator_says_otherwise(database, serving):
    live = serving(database)
    for name in ("old", "new", "theirs"):
        live.judged(name)
    with database.writing() as connection:
        connection.execute(sql("UPDATE runs SET submitted = submitted - 91 * 86400 WHERE name <> 'new'"))
        connection.execute(sql("UPDATE runs SET team = 'lab' WHERE name = 'theirs'"))

    def deleted(**options):
        return [f"{run.team}/{run.name}" for run in live.client.delete(older_than=timedelta(90), **options).runs]

    assert deleted(all_teams=True, dry_run=True) == ["default/old", "lab/theirs"]
    assert deleted() == ["default/old"]
    with pytest.raises(DeniedError):
        delete_runs(database, DeleteRunsRequest(runs=["lab/theirs"], all_teams=True), Caller(operator=False))
    with pytest.raises(NotFoundError):
        live.client.delete("lab/theirs")
    for nothing in ({}, {"older_than": timedelta(0)}, {"runs": "new", "older_than": timedelta(1)}):
        with pytest.raises(InputError):
            live.client.delete(**nothing)
    live.client.delete("lab/theirs", all_teams=True)
    assert owners(database) == {id_of(database, "new")}


def test_the_next_deletion_finishes_one_that_was_cut_short(serving):
    live = serving()
    live.judged("run")
    with live.database.writing() as connection:
        deletion.remove(connection, run_writes.lock(connection, "default", "run"))
    assert owners(live.database)
    live.client.delete(older_than=timedelta(90))
    assert not owners(live.database)


def test_late_work_of_a_deleted_run_does_nothing(database, serving):
    live = serving(database)
    endpoint = live.model("knows-7", examinee)
    live.client.run(questions(2), "knows-7", name="run")
    run_id = id_of(database, "run")
    with database.writing() as connection:
        deletion.remove(connection, run_writes.lock(connection, "default", "run"))
    assert live.client.run(questions(2), "knows-7", name="before the sweep", reuse=True).progress.reused == 0
    assert len(endpoint.calls) == 4
    deletion.sweep(database)

    answer, other = {"run_id": run_id, "epoch": 1}, id_of(database, "before the sweep")
    with database.writing() as connection:
        late = Asked(QueryPlanned(answer=answer), Finished(0, Result.REPLIED), Reply(text="A"))
        store_asked(connection, run_id, [late], "holder")
        store_verdicts(connection, run_id, 0, [VerdictReached(answer=answer, verdict={"outcome": "correct"})])
        store_overrides(connection, run_id)
        store_ending(connection, RunEnded(**answer))
        assert not reusing._store_copies(connection, other, {0: reuse.Found("run", 0, run_id, 0)})
    assert owners(database) == {other}


def test_the_command_deletes_only_with_yes(laptop):
    client = laptop.client()
    client.judge([row | {"model": "m", "reply": "A"} for row in questions(2)], name="exam")
    shown = laptop.assay("delete", "exam", status=2)
    assert "exam" in shown.stdout
    assert "--yes" in shown.stderr
    assert names(client) == ["exam"]
    laptop.assay("delete", "exam", "--yes")
    assert names(client) == []
