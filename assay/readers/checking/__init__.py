"""Every problem in a set of items at once, before any model is asked."""

from assay.readers.checking.check import check_items
from assay.readers.checking.problems import ItemCheck, Problem, ProblemKind, Severity

__all__ = ["ItemCheck", "Problem", "ProblemKind", "Severity", "check_items"]
