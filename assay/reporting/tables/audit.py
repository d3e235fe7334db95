"""The tables of an audit: how far a grading agrees with another, or with labels."""

from collections.abc import Iterable

from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import MODEL
from assay.reporting.tables.table import Cell, Row, Table
from assay.v1.audit_pb2 import Agreement, Audit, RankChange

_OUTCOMES = {
    "correct": msg("correct"),
    "incorrect": msg("incorrect"),
    "not_attempted": msg("not attempted"),
    "truncated": msg("truncated"),
    "refused": msg("refused"),
    "undecided": msg("undecided"),
    "generation_failed": msg("model call failed"),
    "judge_failed": msg("judge call failed"),
    "pending": msg("pending"),
}
_DECIDERS = {
    "rule": msg("rule"),
    "symbolic": msg("symbolic check"),
    "lexical": msg("word overlap"),
    "semantic": msg("similarity"),
    "llm": msg("LLM"),
    "label": msg("label"),
    "person": msg("person"),
    "nobody": msg("nobody"),
}


def agreement_cells(one: Agreement) -> Row:
    return {
        msg("Compared"): f.count(one.compared),
        msg("Unsettled"): f.count(one.unsettled),
        msg("Agreement"): f.share.of(one, "agreement"),
        "κ": f.hundredths.of(one, "kappa"),
        msg("False passes"): f.count(one.false_passes),
        msg("False fails"): f.count(one.false_fails),
    }


def agreement(audit: Audit) -> Table:
    """A row that would only repeat the first is left out."""
    rows, notes = [(msg("Correct or not"), audit.overall)], [msg("In brackets: 95% intervals.")]
    if (audit.three_way.agreement, audit.three_way.kappa) != (audit.overall.agreement, audit.overall.kappa):
        rows.append((msg("Three-way"), audit.three_way))
        notes.append(msg("Three-way tells incorrect from not attempted."))
    if audit.unsettled_as_wrong.compared > audit.overall.compared:
        rows.append((msg("Unsettled as wrong"), audit.unsettled_as_wrong))
    if audit.HasField("by_criterion"):
        rows.append((msg("By criterion"), audit.by_criterion))
        notes.append(msg("By criterion counts criteria, not answers. One that just one side decided is unsettled."))
    if len(types := sorted(audit.by_type.items())) > 1:
        rows += [(msg("Type: {name}", name=f.type_name(name)), one) for name, one in types]
    if len(deciders := sorted(audit.by_decided_by.items())) > 1:
        rows += [(msg("Decided by: {name}", name=_DECIDERS.get(name, name)), one) for name, one in deciders]
    return Table.of(msg("Agreement"), ({"": name, **agreement_cells(one)} for name, one in rows), notes)


def confusion(audit: Audit) -> Table:
    counts = {(cell.outcome, cell.against_outcome): cell.count for cell in audit.confusion}
    down, across = ([name for name in _OUTCOMES if any(pair[side] == name for pair in counts)] for side in (0, 1))
    rows = ([Cell(_OUTCOMES[row]), *(f.count(counts.get((row, column), 0)) for column in across)] for row in down)
    note = msg("Rows: {grading}. Columns: {against}.", grading=audit.grading, against=audit.against)
    return Table(msg("Confusion"), ["", *(_OUTCOMES[name] for name in across)], rows, [note])


def ranks(audit: Audit) -> Table:
    provisional = audit.ranks_provisional
    sides = [side for one in audit.ranks for side in (one.score, one.against_score)]
    scored = any(side.HasField("score") and abs(side.score - side.accuracy) > 1e-9 for side in sides)

    def scores(one: RankChange) -> Row:
        new, old = f.optional(one.score, "score"), f.optional(one.against_score, "score")
        return {
            msg("Score"): f.share(new),
            msg("Score by {against}", against=audit.against): f.share(old),
            msg("Shift"): f.gap(None if new is None or old is None else new - old),
        }

    rows: Iterable[Row] = (
        {
            MODEL: f.model(one),
            msg("Rank"): f.rank(one.rank, provisional),
            msg("Rank by {against}", against=audit.against): f.rank(one.against_rank, provisional),
            msg("Places gained"): f.places_gained(one.against_rank, one.rank),
            **(scores(one) if scored else {}),
            msg("Accuracy"): f.score(one.score),
            msg("By {against}", against=audit.against): f.score(one.against_score),
        }
        for one in audit.ranks
    )
    moved = sum(bool(one.rank) and one.against_rank not in (0, one.rank) for one in audit.ranks)
    notes = [
        msg("These scores are over the audited answers only.") if audit.audited < audit.total else "",
        msg("? marks a rank that rests on a part of the answers, so a change may be chance.") if provisional else "",
    ]
    return Table.of(msg("Ranks: {moved} of {total} differ", moved=moved, total=len(audit.ranks)), rows, notes)
