"""A table before it has a form. Its text is not yet escaped or translated: each form does that."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay.messages import msg, translate


@dataclass(frozen=True)
class Cell:
    text: str
    detail: str = ""
    """Such as an interval. It follows the text, or goes below it where there is little room."""
    figure: bool = False
    """Assay wrote it. Any other cell may hold a user's text."""
    answers: Mapping[str, str] | None = None
    """On the page, the cell links to the answers that match this filter."""
    style: str = ""
    """A CSS class on the page."""
    place: int = 0
    """1, 2 or 3 where an exported table marks the cell as among its column's best."""
    numbers: Mapping[str, float | None] = field(default_factory=dict, compare=False)
    """For a DataFrame: the figure under "", an interval under low and high, and a range under min and max."""

    def __str__(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text

    def holding(self, value: float | None, *others: "Cell") -> "Cell":
        """With `value` as its figure, and the numbers of the `others` that its text was made from."""
        ends = {part: number for cell in (self, *others) for part, number in cell.numbers.items()}
        return replace(self, numbers=ends | {"": value})


MISSING, BLANK = Cell("–", figure=True), Cell("", figure=True)
GROUP = "group"
Row = Mapping[str, Cell | str]
"""Cells by heading."""


class Table:
    """The first column names the row. `minor` has the headings of the columns that give way first for room."""

    def __init__(
        self,
        title: str,
        heads: Iterable[str],
        rows: Iterable[Iterable[Cell | str]],
        notes: Iterable[str] = (),
        minor: Collection[str] = (),
    ) -> None:
        self.title, self.heads, self.minor = title, list(heads), minor
        self.rows = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in rows]
        self.notes = [note for note in notes if note]

    @classmethod
    def of(cls, title: str, rows: Iterable[Row], notes: Iterable[str] = (), minor: Collection[str] = ()) -> "Table":
        """A column that is missing or blank in every row is left out."""
        rows = list(rows)
        heads = dict.fromkeys(head for row in rows for head in row)
        kept = [head for head in heads if any(row.get(head, MISSING) not in (MISSING, BLANK) for row in rows)]
        return cls(title, kept, ([row.get(head, MISSING) for head in kept] for row in rows), notes, minor)

    @classmethod
    def grouped(cls, title: str, groups: Iterable[tuple[str, Sequence[Row]]], notes: Iterable[str] = ()) -> "Table":
        """Each group's rows, under a row that holds only its name. A group without rows is left out."""
        groups = [(name, members) for name, members in groups if members]
        heads = cls.of(title, (row for _, members in groups for row in members)).heads
        rows: list[list[Cell | str]] = []
        for name, members in groups:
            rows.append([Cell(name, style=GROUP), *[BLANK] * (len(heads) - 1)])
            rows += ([row[head] for head in heads] for row in members)
        return cls(title, heads, rows, notes)

    def __bool__(self) -> bool:
        """Whether it has anything but the rows' names."""
        return any(cell not in (MISSING, BLANK) for row in self.rows for cell in row[1:])

    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures, and so is aligned to the right."""
        columns = list(zip(*self.rows, strict=True))[1:]
        return [False, *(any(cell.figure and cell not in (MISSING, BLANK) for cell in column) for column in columns)]

    def texts(self) -> list[list[str]]:
        return [self.heads, *([str(cell) for cell in row] for row in self.rows)]

    def transposed(self, corner: str) -> "Table":
        names, *columns = zip(*self.rows, strict=True)
        rows = ([head, *column] for head, column in zip(self.heads[1:], columns, strict=True))
        return Table(self.title, [corner, *(name.text for name in names)], rows, self.notes)

    def brief(self, without: Collection[str] = ()) -> "Table":
        """With no intervals in the minor columns, and without the columns named."""
        kept = [(at, head) for at, head in enumerate(self.heads) if not at or head not in without]
        rows = (
            [replace(row[at], detail="") if head in self.minor else row[at] for at, head in kept] for row in self.rows
        )
        return Table(self.title, (head for _, head in kept), rows, self.notes, self.minor)

    def for_paper(self) -> "Table":
        """Brief, and with % in a column's heading in place of its cells, or in the title if every column has it."""

        def bare(cell: Cell) -> Cell:
            text, detail = cell.text.replace("%", ""), cell.detail.replace("%", "")
            return replace(cell, text=text, detail=detail) if is_share(cell) else cell

        def is_share(cell: Cell) -> bool:
            return cell.figure and "%" in cell.text

        rows = self.brief().rows
        title, heads, shares = (
            self.title,
            self.heads,
            [any(map(is_share, column)) for column in zip(*rows, strict=True)],
        )
        if shares[1:] == self.numeric()[1:] and any(shares):
            title = msg("{heading} (%)", heading=title)
        else:
            heads = [
                msg("{heading} (%)", heading=head) if share else head for head, share in zip(heads, shares, strict=True)
            ]
        return Table(title, heads, (map(bare, row) for row in rows), self.notes)

    def translated(self, language: str) -> "Table":
        def said(text: str) -> str:
            return translate(text, language)

        rows = ([replace(cell, text=said(cell.text), detail=said(cell.detail)) for cell in row] for row in self.rows)
        return Table(said(self.title), map(said, self.heads), rows, map(said, self.notes))
