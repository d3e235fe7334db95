"""Events, one a line."""

from collections.abc import Iterable

from assay.plain import to_plain
from assay.reporting.tables import figures as f
from assay.v1.events_pb2 import Event, RankMove
from assay_cli.output import write_json
from assay_cli.tables.text import safe

_CHANGES = ("answer_withdrawn", "primary_changed", "run_deleted", "share_revoked", "ranks_changed")


def print_events(events: Iterable[Event], *, as_json: bool, changes: bool) -> None:
    """With `changes`, a line of JSON says under "event" which kind it is."""
    for event in events:
        kind = str(event.WhichOneof("event"))
        if kind != "answer_scored" and not (changes and kind in _CHANGES):
            continue
        if as_json:
            plain = to_plain(getattr(event, kind))
            write_json({"event": kind, **plain} if changes else plain)
        else:
            print(safe("  ".join(_fields(event))).plain)


def _fields(event: Event) -> tuple[str, ...]:
    if event.HasField("answer_withdrawn"):
        old = event.answer_withdrawn
        return old.run, old.grading, old.model, old.item_id, "withdrawn"
    if event.HasField("primary_changed"):
        change = event.primary_changed
        return change.run, change.grading, f"is now primary, in place of {change.previous_grading}"
    if event.HasField("run_deleted"):
        return event.run_deleted.run, "deleted"
    if event.HasField("share_revoked"):
        lost = event.share_revoked
        return f"{lost.team}/{lost.run or lost.share}", "no longer shared"
    if event.HasField("ranks_changed"):
        ranks = event.ranks_changed
        return f"{ranks.team}/board:{ranks.board}", "ranks changed", "; ".join(map(_move, ranks.changes))
    answer = event.answer_scored
    outcome = answer.outcome + " (unsettled)" * answer.cut_by_provider
    return answer.run, answer.grading, f.model(answer).text, answer.theme, answer.item_id, outcome


def _move(change: RankMove) -> str:
    places = (change.old_rank, change.old_score), (change.new_rank, change.new_score)
    old, new = (f"{rank} ({score:.1%})" if rank else "unranked" for rank, score in places)
    return f"{change.model} {old} to {new}"
