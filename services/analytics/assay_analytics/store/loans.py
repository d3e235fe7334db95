"""A swap borrows a run that has ended for one submission, and hands it back as it stood."""

from sqlalchemy import Connection

from assay.store import runs
from assay.store.database import sql
from assay.store.leases import next_due
from assay.store.runs import Run
from assay.v1.domain_pb2 import Progress


def borrow(connection: Connection, run: Run, progress: Progress) -> None:
    """The run must be locked."""
    statement = sql("""INSERT INTO loans (run_id, asking, grading, submitted, embedded, cancelled, progress)
                       SELECT id, asking, grading, submitted, embedded, cancelled, :progress
                       FROM runs WHERE id = :run""")
    connection.execute(statement, {"run": run.id, "progress": progress.SerializeToString()})


def is_lent(connection: Connection, run_id: int) -> bool:
    return connection.scalar(sql("SELECT 1 FROM loans WHERE run_id = :run"), {"run": run_id}) is not None


def hand_back(connection: Connection, run: Run) -> Run:
    """Stop the swap's work on the run, if it is lent. The run must be locked."""
    key = {"run": run.id}
    loan = connection.execute(sql("DELETE FROM loans WHERE run_id = :run RETURNING *"), key).first()
    if loan is None:
        return run
    ended = connection.scalar(sql("SELECT epoch FROM plans WHERE run_id = :run AND ended"), key) == run.epoch
    # A planner that finds a later epoch than its own calls off the judges.
    values = {**loan._asdict(), "epoch": run.epoch + (not ended)}
    connection.execute(
        sql("""UPDATE runs SET asking = :asking, grading = :grading, submitted = :submitted, embedded = :embedded,
                 cancelled = :cancelled, epoch = :epoch WHERE id = :run_id"""),
        values,
    )
    connection.execute(
        sql("""INSERT INTO plans (run_id, due, epoch, ended, progress) VALUES (:run_id, 0, :epoch, TRUE, :progress)
               ON CONFLICT (run_id) DO UPDATE
               SET holder = NULL, due = 0, epoch = excluded.epoch, ended = TRUE, progress = excluded.progress"""),
        values,
    )
    runs.want_nothing(connection, run.id)
    return runs.load(connection, run.id)


def seconds_at_rest(connection: Connection, run_id: int) -> float:
    """Since a planner last reported on the run."""
    due = connection.scalar(sql("SELECT due FROM plans WHERE run_id = :run"), {"run": run_id})
    return max(next_due() - float(due or 0), 0.0)
