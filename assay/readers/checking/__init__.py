"""Every problem in a set of items at once, before any model is asked."""

from assay.readers.checking.check import check_items
from assay.readers.checking.problems import ItemCheck, Kind, Problem, Severity

__all__ = ["ItemCheck", "Kind", "Problem", "Severity", "check_items"]
