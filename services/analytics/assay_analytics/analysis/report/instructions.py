"""One model's four IFEval figures, and its figures for each instruction."""

from typing import Any

import numpy as np

from assay.v1.analytics_pb2 import InstructionScores, ModelReport
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.instructions import UNKNOWN
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED, LOW_COVERAGE, Flags, Indexes, low_share
from assay_analytics.analysis.metrics.means import item_sums, mean_intervals, means, widened


def add_instructions(report: ModelReport, frame: Frame, rows: slice) -> None:
    if frame.followed is None:
        return
    names = frame.items.instructions
    answers = rows.start + np.flatnonzero(np.isin(frame.item[rows], list(names)))
    if not answers.size:
        return
    given = [names[item] for item in frame.item[answers].tolist()]
    counts = np.array(list(map(len, given)))
    # One entry for each instruction of each answer.
    answer, name = np.repeat(answers, counts), np.concatenate(given)
    place = np.concatenate(list(map(np.arange, counts.tolist())))
    strict, loose = (frame.followed[answer].T >> place & 1).astype(np.bool_)
    known = frame.followed[answer, 0] != UNKNOWN

    def figure(field: str, of: Indexes, passed: Flags, has: Flags) -> dict[str, Any]:
        weight = np.ones(len(of)) if frame.weight is None else frame.weight[of]
        if low_share(np.asarray(np.average(has, weights=weight))):
            return {}
        sums = widened(item_sums(np.zeros_like(of), frame.item[of], passed, 1, weight * has), frame.widening)
        return {field: float(means(sums)[0]), f"{field}_interval": mean_intervals(sums)[0].tolist()}

    outcome, loosely = frame.outcome[answers], frame.followed[answers, 1]
    figures = (
        figure("prompt_strict", answers, outcome == CORRECT, IS_SETTLED[outcome])
        | figure("prompt_loose", answers, loosely == (1 << counts) - 1, loosely != UNKNOWN)
        | figure("instruction_strict", answer, strict, known)
        | figure("instruction_loose", answer, loose, known)
    )
    report.instructions.CopyFrom(InstructionScores(**figures))
    if "prompt_loose" not in figures or "instruction_loose" not in figures:
        report.instructions.reason = LOW_COVERAGE
    for one in np.unique(name).tolist():
        own = name == one
        entry = report.instructions.by_instruction[one]
        entry.total, entry.checked, entry.failed = (int(of.sum()) for of in (own, own & known, own & known & ~strict))
        shares = figure("strict", answer[own], strict[own], known[own])
        entry.MergeFrom(type(entry)(**shares, **figure("loose", answer[own], loose[own], known[own])))
