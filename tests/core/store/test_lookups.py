from contextlib import closing

from assay.domain.ids import slot_of
from assay.store import events, replies, scores
from assay.store.database import Database, sql
from assay.v1.work_pb2 import VerdictReached
from assay_scorer.revisions import store_verdicts
from tests.support.backbone import Backbone, choices, given

ROWS_READ = sql("SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables")


def scored_run(backbone, name, size):
    items = choices(size)
    backbone.submit(items, replies=given(items), name=name)
    run = backbone.run(name)
    reached = {"basis": {"item_version": 1, "reply_version": 1}, "verdict": {"outcome": "correct"}}
    verdicts = [VerdictReached(answer={"run_id": run.id, "slot": slot_of(0, n)}, **reached) for n in range(size)]
    with backbone.database.writing() as connection:
        store_verdicts(connection, run.id, 0, verdicts)
    return run


def test_postgresql_reads_few_rows_for_each_answer_of_a_run_that_its_statistics_have_not_seen(postgres):
    with closing(Database(postgres.new_database())) as database:
        backbone = Backbone(database)
        scored_run(backbone, "old", 100)
        with database.writing() as connection:
            connection.execute(sql("ANALYZE items, replies, scores, verdicts"))
        run, slots = scored_run(backbone, "new", 1000), [slot_of(0, n) for n in range(500, 520)]
        for answers, read, *arguments in [
            (1000, scores.totals, run.id, 0, 0),
            (1000, scores.ungraded_after, run.id, 0, 1, -1, 20),
            (20, scores.ungraded_among, run.id, 0, 1, slots),
            (20, scores.load, run.id, 0, slots),
            (20, replies.load, run.id, slots),
            (20, replies.unanswered, run.id, 0, 1, range(500, 520)),
            (20, events.after, run.id, 980),
            (20, events.answers_among, run, 0, slots),
        ]:
            with database.reading() as connection:
                before = connection.scalar(ROWS_READ)
                read(connection, *arguments)
                assert answers <= connection.scalar(ROWS_READ) - before <= 10 * answers, read.__name__
