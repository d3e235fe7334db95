"""From a frame of answers to the messages of the analytics API."""

from assay_analytics.analysis.report.build import build_report
from assay_analytics.analysis.report.responses import (
    accuracy_response,
    calibration_response,
    decoupling_response,
    difficulty_response,
    marks_response,
    report_response,
    short_answer_response,
)
from assay_analytics.analysis.report.size import report_parts

__all__ = [
    "accuracy_response",
    "build_report",
    "calibration_response",
    "decoupling_response",
    "difficulty_response",
    "marks_response",
    "report_parts",
    "report_response",
    "short_answer_response",
]
