"""A verdict's score and checks in the terminal."""

from assay.domain.criteria import check_text
from assay.reporting.tables import figures as f
from assay.v1.domain_pb2 import ReplyCheck


def score_text(score: float, points: float = 1) -> str:
    return f"{f.share(score)}" + f", {round(score * points, 2):g} of {points:g} points" * (points != 1)


def result_of(check: ReplyCheck) -> str:
    if check.points < 0:
        return "fault absent" if check.passed else "fault present"
    if check.HasField("points"):
        return "met" if check.passed else "not met"
    return "passed" if check.passed else "failed" + " (passed loosely)" * check.passed_loosely


def check_line(number: int, check: ReplyCheck) -> tuple[str, str]:
    return f"{number}. {result_of(check)}", check_text(check)
