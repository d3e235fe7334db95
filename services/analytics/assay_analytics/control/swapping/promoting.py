"""Changes a run's primary grading without judging."""

from sqlalchemy import Connection

from assay.domain.vocabulary import ACTIVE_STATES, SETTLED, SwapState
from assay.errors import ConflictError, InputError
from assay.judges import JudgeKind
from assay.store import overrides, plans, scores
from assay.store.runs import Grading, Run
from assay.v1.gradings_pb2 import SwappedRun
from assay_analytics.control.swapping.choosing import (
    NO_GRADING,
    ONLY_PUBLISHED,
    Candidate,
    already_in_place,
    is_finished,
)
from assay_analytics.store import promotions


def promote_grading(connection: Connection, run: Run, name: str, *, force: bool) -> SwappedRun:
    if not name:
        raise InputError("Name the grading to promote. `assay status` lists a run's gradings.")
    row = _promote(connection, run, run.grading_named(name), force=force, by_swap=False, dry_run=False)
    if row.state == SwapState.LEFT:
        raise ConflictError(f'"{name}" was not made the primary grading of "{run.name}". {row.note}')
    return row


def promote_judge(connection: Connection, run: Run, candidate: Candidate, *, force: bool, dry_run: bool) -> SwappedRun:
    grading = candidate.grading_of(run)
    if run.own_grading.judge.rule:
        return SwappedRun(state=SwapState.SKIPPED, note=ONLY_PUBLISHED)
    if run.own_grading.judge.kind == JudgeKind.LABELS:
        return SwappedRun(state=SwapState.SKIPPED, note="Its verdicts are labels. Only `assay promote` replaces those.")
    if grading is None:
        return SwappedRun(state=SwapState.LEFT, note=NO_GRADING)
    return _promote(connection, run, grading, force=force, by_swap=True, dry_run=dry_run)


def roll_back(connection: Connection, run: Run, judge: str, *, dry_run: bool) -> SwappedRun:
    primary, number = run.own_grading, promotions.replaced(connection, run)
    if primary.judge.name != judge:
        return SwappedRun(state=SwapState.SKIPPED, note="Its primary grading is under another judge.")
    if number is None:
        return SwappedRun(state=SwapState.SKIPPED, note="No swap made this judge its primary one.")
    previous, notes = run.gradings[number], _overrides_left(connection, run, primary)
    if _under_way(connection, run) or not is_finished(connection, run, previous):
        notes.append(f'"{previous.name}" lacks verdicts on some replies. `assay rejudge` gives them.')
    if not dry_run:
        promotions.roll_back(connection, run, number)
    state = SwapState.READY if dry_run else SwapState.DONE
    return SwappedRun(state=state, grading=previous.name, against=primary.name, note=" ".join(notes))


def _promote(
    connection: Connection, run: Run, grading: Grading, *, force: bool, by_swap: bool, dry_run: bool
) -> SwappedRun:
    primary = run.own_grading if by_swap else run.gradings[run.primary_grading]
    if grading.number == primary.number:
        note = already_in_place(run) if by_swap else "It is already the primary grading."
        return SwappedRun(state=SwapState.SKIPPED, grading=grading.name, note=note)
    row = SwappedRun(grading=grading.name, against=primary.name)
    objections = _objections(connection, run, grading, primary)
    if objections and not force:
        row.state, row.note = SwapState.LEFT, f"{objections[0]} --force promotes it as it is."
        return row
    row.state = SwapState.READY if dry_run else SwapState.DONE
    row.note = " ".join(objections + _overrides_left(connection, run, primary))
    if primary.number != run.primary_grading:
        row.note = f"The published rule stays primary. {row.note}".strip()
    if not dry_run:
        promotions.promote(connection, run, grading.number, by_swap=by_swap)
    return row


def _objections(connection: Connection, run: Run, grading: Grading, primary: Grading) -> list[str]:
    if _under_way(connection, run):
        return ["The run is under way."]
    if not is_finished(connection, run, grading):
        return ["The grading is unfinished: `assay swap shadow` or `assay rejudge --shadow` finishes it."]
    settled, before = _settled(connection, run, grading), _settled(connection, run, primary)
    return [f'It settles {settled:,} of the answers, and "{primary.name}" {before:,}.'] * (settled < before)


def _under_way(connection: Connection, run: Run) -> bool:
    return plans.progress_of(connection, run).state in ACTIVE_STATES


def _settled(connection: Connection, run: Run, grading: Grading) -> int:
    counts = [scores.outcomes(connection, run.id, grading.number, model.number) for model in run.models]
    cut = sum(len(scores.cut_by_provider(connection, run.id, grading.number, model)) for model in run.models)
    return sum(own.get(outcome, 0) for own in counts for outcome in SETTLED) - cut


def _overrides_left(connection: Connection, run: Run, replaced: Grading) -> list[str]:
    overridden = overrides.count(connection, run.id, replaced.number)
    return [f'The overrides of {overridden} of the answers stay with "{replaced.name}".'] * bool(overridden)
