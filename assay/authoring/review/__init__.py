"""A person's review of authored items, through a spreadsheet."""

from assay.authoring.review.decisions import apply_decisions, write_items

__all__ = ["apply_decisions", "write_items"]
