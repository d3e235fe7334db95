"""A table in LaTeX, with booktabs' rules."""

import re
from collections.abc import Iterator
from unicodedata import east_asian_width

from assay.domain.text import printable
from assay.reporting.tables.table import Cell, Table

PAGE_ROWS = 40
LINE_CHARACTERS = 100
"""About what 16 cm hold in \\small."""
_GAP_CHARACTERS = 2
_COMPACT = r"\small\setlength{\tabcolsep}{4pt}"
_TIGHT = r"\scriptsize\setlength{\tabcolsep}{2pt}"
_TIGHT_LINE_CHARACTERS, _TIGHT_GAP_CHARACTERS = 128, 1
_PLACE_CHARACTERS = 2

_COMMANDS = {
    **{sign: rf"\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    "-": "-{}",
    "–": "--",
    # At the start of a row, the \\ before them would take these as its own.
    "[": "{[}",
    "*": "{*}",
}
_SPECIAL = re.compile(r"[&%$#_{}\\~^<>|`'–]|-(?=[-–])|^\s*[\[*]")
_NEGATIVE = re.compile(r"(?<![^ \[])-(?=\d)")


def escaped(text: str) -> str:
    return _SPECIAL.sub(lambda found: _COMMANDS[found[0][-1]], printable(text))


def as_latex(table: Table) -> str:
    """A table that is too wide for a page is set tight, or else becomes several. A long one is a longtable."""
    parts, long = list(_columns_by_part(table)), len(table.rows) > PAGE_ROWS
    if tight := len(parts) > 1 and _fits_tight(table):
        parts = [list(range(1, len(table.heads)))]
    text = "\n".join(
        _part(table, columns, f" ({number}/{len(parts)})" * (len(parts) > 1), long, tight)
        for number, columns in enumerate(parts, 1)
    )
    needs = f"% Needs \\usepackage{{booktabs{',longtable' * long}}}.\n"
    return needs + "% Compile it with XeLaTeX, and for Chinese add \\usepackage{ctex}.\n" * (not text.isascii()) + text


def _columns_by_part(table: Table) -> Iterator[list[int]]:
    widths = [max(map(_width, column)) + _GAP_CHARACTERS for column in zip(*table.texts(), strict=True)]
    # Beside very long names, there is still room for some figures.
    room, columns = max(LINE_CHARACTERS - widths[0], LINE_CHARACTERS // 3), list[int]()
    for column in range(1, len(widths)):
        if columns and sum(widths[one] for one in (*columns, column)) > room:
            yield columns
            columns = []
        columns.append(column)
    yield columns


def _fits_tight(table: Table) -> bool:
    """In smaller type, and with each word of a heading on a line of its own."""
    columns = zip(table.heads, zip(*table.rows, strict=True), strict=True)
    widths = (max([*map(_width, head.split()), *map(_cell_width, cells)]) for head, cells in columns)
    return sum(width + _TIGHT_GAP_CHARACTERS for width in widths) <= _TIGHT_LINE_CHARACTERS


def _cell_width(cell: Cell) -> int:
    return _width(str(cell)) + _PLACE_CHARACTERS * bool(cell.place)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(sign) in "WF") for sign in text)


def _cell(cell: Cell, beside_places: bool) -> str:
    if cell.place:
        return rf"\textbf{{{escaped(cell.text)}}}\textsuperscript{{{cell.place}}} {escaped(cell.detail)}".rstrip()
    text = _NEGATIVE.sub("$-$", escaped(str(cell))) if cell.figure else escaped(str(cell))
    return text + r"\hphantom{\textsuperscript{1}}" * beside_places


def _stacked(head: str) -> str:
    return r"\shortstack[r]{" + r"\\".join(rf"\strut {escaped(word)}" for word in head.split()) + "}"


def _part(table: Table, columns: list[int], numbering: str, long: bool, tight: bool) -> str:
    def line(name: str, cells: list[str]) -> str:
        return " & ".join([escaped(name), *cells]) + r" \\"

    size, heading = (_TIGHT, _stacked) if tight else (_COMPACT, escaped)
    head = [r"\toprule", line(table.heads[0], [heading(table.heads[column]) for column in columns]), r"\midrule"]
    marked = {column for column in columns if any(row[column].place for row in table.rows)}
    rows = [line(str(row[0]), [_cell(row[column], column in marked) for column in columns]) for row in table.rows]
    caption, layout = rf"\caption{{{escaped(table.title)}{numbering}}}", f"{{l{'r' * len(columns)}}}"
    notes = rf"\parbox{{\linewidth}}{{\footnotesize {escaped(' '.join(table.notes))}}}"
    if long:
        lines = [rf"\begingroup{size}", rf"\begin{{longtable}}{layout}", rf"{caption} \\", *head, r"\endfirsthead"]
        lines += [*head, r"\endhead", *rows, r"\bottomrule", r"\end{longtable}", rf"\noindent{notes}\par\endgroup"]
    else:
        lines = [
            r"\begin{table}[htbp]",
            rf"\centering{size}",
            caption,
            r"\smallskip",
            rf"\begin{{tabular}}{layout}",
        ]
        lines += [*head, *rows, r"\bottomrule", r"\end{tabular}", rf"\par\smallskip{notes}", r"\end{table}"]
    return "\n".join([*lines, ""])
