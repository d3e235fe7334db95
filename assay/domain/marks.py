"""SuperCLUE-Science's marks for a reasoning item."""

from assay.domain.vocabulary import SETTLED, Outcome
from assay.v1.domain_pb2 import Verdict

FULL_MARK = 5


def mark_final(verdict: Verdict) -> None:
    """Set the final mark from the outcome, and the combined mark where there is one for the process."""
    if verdict.outcome in SETTLED:
        marks = verdict.marks
        marks.final = FULL_MARK if verdict.outcome == Outcome.CORRECT else 0
        if marks.HasField("process"):
            marks.combined = (marks.process + marks.final) / 2
