"""The tables of scores by one of the user's own columns."""

from collections.abc import Iterator

from assay.domain.text import folded
from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import MODEL, range_note, score_cells
from assay.reporting.tables.table import Row, Table
from assay.v1.analytics_pb2 import Report, ReportColumn


def matrices(report: Report) -> dict[str, Table]:
    """For export, by name: a row for each model, and a column for each value."""

    def matrix(column: ReportColumn) -> Table:
        scores = [(m, [m.by[column.name].by_value.get(value) for value in column.values]) for m in report.models]
        rows = ([f.model(m), *(f.score(one, interval=True) for one in own)] for m, own in scores)
        heads = [MODEL, *(_value_name(column, value) for value in column.values)]
        return Table(_title(report, column), heads, rows, [range_note(one for _, own in scores for one in own)])

    return {f"by-{column.name}": matrix(column) for column in report.columns}


def in_full(report: Report) -> Iterator[Table]:
    """Under each value, the models that have answers with it. A single model is not named again."""
    scored = f.scored(report.models)
    for column in report.columns:
        owns = [(model, model.by[column.name].by_value) for model in report.models]
        groups: list[tuple[str, list[Row]]] = [
            (
                _value_name(column, value),
                [{MODEL: f.model(model), **score_cells(own[value], scored)} for model, own in owns if value in own],
            )
            for value in column.values
        ]
        title, notes = _title(report, column), [range_note(one for _, own in owns for one in own.values())]
        if len(owns) == 1:
            table = Table.of(title, ({**row, MODEL: name} for name, rows in groups for row in rows), notes)
        else:
            table = Table.grouped(title, groups, notes)
        # Only now, as the user's column may be called "Accuracy" too.
        table.heads[:1] = [column.name if len(owns) == 1 else f"{column.name}, model"]
        yield table


def _title(report: Report, column: ReportColumn) -> str:
    name = column.name if column.field in ("", folded(column.name)) else f"{column.name} ({column.field})"
    if f.scored(report.models):
        return msg("Score by {column}", column=name)
    return msg("Accuracy by {column}", column=name)


def _value_name(column: ReportColumn, value: str) -> str:
    return msg("(blank)") if not value else f.type_name(value) if column.field == "type" else value
