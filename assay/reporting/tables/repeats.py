"""The table of pass@k, all k pass and the majority vote."""

import math
from collections.abc import Iterator

from assay.messages import by_id, msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import BLANK, Cell, Row, Table
from assay.v1.analytics_pb2 import Bounds, ModelReport, Report


def repeats(report: Report, most_rows: float = math.inf) -> Table:
    """A row for each model and k. If those are more than `most_rows`, only each model's largest k."""
    models = [model for model in report.models if model.repeats.pass_at]
    owns = [model.repeats for model in models]
    brief = sum(len(own.pass_at) for own in owns) > most_rows
    notes = [
        msg("pass@k: at least one of k replies is correct."),
        msg("In brackets: 95% intervals."),
    ]
    if any(own.majority_bounds.range for own in owns):
        notes.append(msg("Majority: the commonest answer among all of an item's replies."))
    if any(own.majority_bounds.range and own.items_without_vote for own in owns):
        notes.append(msg("The majority leaves out episodes, code, rubrics and instructions, which pass@k includes."))
    bounds = (one for own in owns for one in (*own.pass_at_bounds.values(), own.majority_bounds))
    if any(len(set(one.range)) > 1 for one in bounds):
        notes.append(msg("A range covers whatever the unsettled, missing or unpooled answers may be."))
    if any(own.fewest < own.most for own in owns):
        notes.append(msg("Items have unequal repeats: each counts once, and k goes as far as 95% of them reach."))
    reasons = dict.fromkeys(own.majority_reason for own in owns if own.majority_reason)
    notes += [msg("No majority vote: {reason}.", reason=by_id(reason)) for reason in reasons]
    rows = [row for model in models for row in list(_rows(model))[-1 if brief else 0 :]]
    return Table.of(msg("Repeats"), rows, notes)


def _rows(model: ModelReport) -> Iterator[Row]:
    own = model.repeats
    ks = sorted(own.pass_at, key=int)
    majority = _cell(own.majority if own.HasField("majority") else math.nan, own.majority_bounds)
    for k in ks:
        yield {
            msg("Model"): f.model(model),
            "k": f.count(int(k)),
            "pass@k": _cell(own.pass_at[k], own.pass_at_bounds[k]),
            msg("All k pass"): _cell(own.pass_all[k], own.pass_all_bounds[k]),
            msg("Majority"): majority if k == ks[-1] else BLANK,
        }


def _cell(value: float, bounds: Bounds) -> Cell:
    if math.isnan(value):
        return f.share.span(bounds.range).holding(None)
    span = f.share.span(bounds.range) if bounds.range[0] < bounds.range[1] else BLANK
    text, interval = f.share(value).text + f" ({span})" * (span != BLANK), f.share.interval(bounds.interval)
    return Cell(text, interval.text, figure=True).holding(value, interval, span)
