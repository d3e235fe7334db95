"""A person's review of authored items, through a spreadsheet."""

from assay.authoring.review.applying import apply_review
from assay.authoring.review.sheets import write_recheck, write_review
from assay.authoring.review.status import review_status

__all__ = ["apply_review", "review_status", "write_recheck", "write_review"]
