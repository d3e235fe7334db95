"""The verdicts that an audit compares."""

from collections.abc import Sequence

from sqlalchemy import Connection

from assay.domain.vocabulary import DecidedBy
from assay.store.database import execute
from assay.store.lookups import is_current, look_up, of_verdict, scores_among
from assay.v1.domain_pb2 import Verdict

_OVERRIDDEN = """
    SELECT slot, body FROM verdicts v WHERE run_id = :run AND sequence > :after AND grading = :grading AND (
      SELECT s.decided_by = :person AND s.reply_version = v.reply_version
      FROM scores s WHERE s.run_id = :run AND s.grading = :grading AND s.slot = v.slot)
    ORDER BY sequence"""


def standing(connection: Connection, run_id: int, grading: int, slots: Sequence[int]) -> dict[int, Verdict]:
    """The verdicts that count now, a person's included."""
    statement = f"SELECT slot, {of_verdict('body', 's.sequence')} FROM {scores_among(connection)} s"
    rows = look_up(connection, f"{statement} WHERE {is_current('s')}", slots, run=run_id, grading=grading)
    return {slot: Verdict.FromString(body) for slot, body in rows}


def judges_own(connection: Connection, run_id: int, grading: int, slots: Sequence[int]) -> dict[int, Verdict]:
    """As `standing`, with the judge's verdict in place of a person's. It may hold other slots too."""
    now = standing(connection, run_id, grading, slots)
    own = {slot: verdict for slot, verdict in now.items() if verdict.decided_by != DecidedBy.PERSON}
    return own if len(own) == len(now) else overridden(connection, run_id, grading) | own


def overridden(connection: Connection, run_id: int, grading: int, after: int = 0) -> dict[int, Verdict]:
    """The judge's last verdict on each answer that a person has since decided, if its sequence is past `after`.

    It may rest on an earlier version of the item, as an override outlasts any change but one of the key.
    """
    rows = execute(connection, _OVERRIDDEN, run=run_id, grading=grading, after=after, person=DecidedBy.PERSON.value)
    verdicts = ((slot, Verdict.FromString(body)) for slot, body in rows)
    return {slot: verdict for slot, verdict in verdicts if verdict.decided_by != DecidedBy.PERSON}
