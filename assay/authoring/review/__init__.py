"""A person's review of authored items, through a spreadsheet."""

from assay.authoring.review.applying import Applied, apply_review
from assay.authoring.review.decisions import apply_decisions, write_items
from assay.authoring.review.sheets import write_recheck, write_review
from assay.authoring.review.status import Recheck, ReviewStatus, review_status

__all__ = [
    "Applied",
    "Recheck",
    "ReviewStatus",
    "apply_decisions",
    "apply_review",
    "review_status",
    "write_items",
    "write_recheck",
    "write_review",
]
