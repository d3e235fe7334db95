"""A table as a pandas DataFrame."""

from importlib import import_module
from typing import Any

from assay.errors import InputError
from assay.reporting.tables.table import GROUP, Table


def pandas() -> Any:
    try:
        return import_module("pandas")
    except ImportError:
        raise InputError("A DataFrame needs pandas. Install it with `pip install pandas`.") from None


def as_dataframe(table: Table) -> Any:
    """Figures are unrounded, and shares are of 1. An interval or a range has a column for each end."""
    pd, group, groups, rows = pandas(), "", [], []
    for row in table.rows:
        if row[0].style == GROUP:
            group = str(row[0])
        else:
            groups.append(group)
            rows.append(row)
    columns = []
    for head, cells in list(zip(map(str, table.heads), zip(*rows, strict=True), strict=False))[1:]:
        parts = dict.fromkeys(part for cell in cells for part in cell.numbers)
        for part in sorted(parts, key=bool):
            columns.append(
                pd.to_numeric(pd.Series([c.numbers.get(part) for c in cells], name=f"{head} {part}".strip()))
            )
        if not parts:
            texts = [None if cell.figure and not any(map(str.isalnum, cell.text)) else str(cell) for cell in cells]
            columns.append(pd.Series(texts, name=head, dtype=None if any(texts) else float))
    frame = pd.concat(columns, axis=1) if columns else pd.DataFrame(index=range(len(rows)))
    names = pd.Index([str(row[0]) for row in rows], name=str(table.heads[0]) if table.heads else None)
    frame.index = pd.MultiIndex.from_arrays([groups, names]) if group else names
    frame.attrs = {"title": str(table.title), "notes": list(map(str, table.notes))}
    return frame
