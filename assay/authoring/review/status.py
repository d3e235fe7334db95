"""How far a folder's review has come, and what its rechecks found."""

from collections import Counter
from dataclasses import dataclass

from assay.authoring.review.decisions import Choice, Folder, Log, RecheckDraw, read_folder, read_log
from assay.domain.intervals import wilson


@dataclass(frozen=True, slots=True)
class Recheck:
    """An item passes if it is accepted as it stands. One that needs an edit fails."""

    sheet: str
    seed: int
    population: int
    drawn: int
    passed: int
    failed: int
    unfilled: int
    # Of the filled rows, with its 95% Wilson interval. None until a row is filled.
    pass_rate: float | None
    interval: tuple[float, float] | None
    # The recheck's pass rate if every unfilled row failed, and if every one passed.
    bounds: tuple[float, float]


@dataclass(frozen=True, slots=True)
class ReviewStatus:
    unaudited: int
    accepted: int
    edited: int
    rejected_in_review: int
    rejected_in_authoring: int
    # All of them, oldest first, so that drawing again does not hide a poor result.
    rechecks: list[Recheck]


def review_status(folder: Folder) -> ReviewStatus:
    kept, rejected = read_folder(folder)
    log = read_log(folder)
    latest = log.latest()
    audits = Counter(row.get("audit") for row in kept if row["id"] in latest)
    in_review = sum(decision.decision == Choice.REJECTED for decision in latest.values())
    return ReviewStatus(
        unaudited=len(kept) - audits.total(),
        accepted=audits[Choice.ACCEPTED],
        edited=audits[Choice.EDITED],
        rejected_in_review=in_review,
        rejected_in_authoring=len(rejected) - in_review,
        rechecks=[_recheck(draw, log) for draw in log.draws],
    )


def _recheck(draw: RecheckDraw, log: Log) -> Recheck:
    choices = {decision.id: decision.decision for decision in log.decisions if decision.sheet == draw.sheet}
    drawn, filled = len(draw.ids), len(choices)
    passed = sum(choice == Choice.ACCEPTED for choice in choices.values())
    return Recheck(
        sheet=draw.sheet,
        seed=draw.seed,
        population=draw.population,
        drawn=drawn,
        passed=passed,
        failed=filled - passed,
        unfilled=drawn - filled,
        pass_rate=passed / filled if filled else None,
        interval=wilson(passed / filled, filled) if filled else None,
        bounds=(passed / drawn, (passed + drawn - filled) / drawn),
    )
