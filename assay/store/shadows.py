"""The grading that a swap wants of a run. Analytics records it, and a planner takes it up like a submission.

It has its own plan and its own spending, so the run's status and budget stay as they are.
"""

from dataclasses import replace

from sqlalchemy import Connection

from assay.store import tables
from assay.store.runs import Run
from assay.v1.domain_pb2 import Asking


def wanted(connection: Connection, run: Run) -> Run | None:
    """The run as the swap wants it planned. A submission of the team's own makes the request lapse."""
    if (row := tables.select(connection, "shadows", run_id=run.id, submission=run.submission).first()) is None:
        return None
    asking = Asking(budget=row.budget, repeats=run.asking.repeats)
    if run.asking.HasField("sampling"):
        asking.sampling.CopyFrom(run.asking.sampling)
    return replace(
        run,
        shadow=True,
        submission=row.number,
        submitted=row.submitted,
        asking=asking,
        grading=row.grading,
        embedded=bool(row.embedded),
        cancelled=False,
        models=[replace(model, wanted=False) for model in run.models],
        gradings=[replace(grading, wanted=grading.number == row.grading) for grading in run.gradings],
    )
