"""Which of a file's columns the model sees, and which of the others it may need to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from assay.domain.limits import COLUMNS
from assay.domain.text import folded, quoted
from assay.domain.vocabulary import UnknownColumns
from assay.errors import InputError
from assay.readers.columns import Layout
from assay.readers.content import PICTURES, content_in, repeats
from assay.readers.draft import Draft
from assay.readers.hints import Hints
from assay.readers.rows import Flag
from assay.readers.values import is_blank

# A stray remark or two does not make a column of passages.
_FEWEST_PASSAGES = 3
_NAMED = 12


class AmbiguousColumnsError(InputError):
    """The items can be read, but a model must not be asked until the user has said what these columns are."""


@dataclass(frozen=True, slots=True)
class Columns:
    """A file's columns, by whether they go into the prompt."""

    seen: tuple[str, ...]
    unseen: tuple[str, ...]


class ColumnUse:
    """Gathered over one file's rows."""

    def __init__(self, shown: str, hints: Hints, *, replies: bool = False) -> None:
        self._shown, self._hints, self._replies = shown, hints, replies
        self._seen: dict[str, bool] = {}
        self._last: Layout | None = None
        self._rows = 0
        self._filled: Counter[str] = Counter()
        self._content: dict[str, Counter[str]] = {}

    def add(self, draft: Draft) -> None:
        row, layout = draft.row, draft.layout
        self._rows += 1
        if layout is not self._last and len(self._seen) < COLUMNS:
            self._last = layout
            self._seen |= {column: column in layout.asked or self._seen.get(column, False) for column in row.values}
        for column in layout.unknown:
            value = row.values[column]
            pictured = (column, Flag.PICTURE) in row.flags and not self._hints.read_flagged
            if (is_blank(value) and not pictured) or column not in self._seen or self._seen[column]:
                continue
            self._filled[column] += 1
            content = PICTURES if pictured else content_in(value)
            known = (draft.cells.get(field) for field in ("question", "options", "reference", "solution"))
            if content and (pictured or not repeats(value, *known)):
                self._content.setdefault(column, Counter())[content] += 1

    def columns(self) -> Columns:
        seen, unseen = ([str(c) for c, is_seen in self._seen.items() if is_seen == side] for side in (True, False))
        return Columns(tuple(seen), tuple(unseen))

    def ambiguous(self) -> dict[str, str]:
        """What each holds. Empty cells do not count, as a passage may go with only some questions."""
        return {
            column: found.most_common(1)[0][0]
            for column, found in self._content.items()
            if 2 * found.total() > self._filled[column]
            and (found.total() >= _FEWEST_PASSAGES or 2 * found.total() >= self._rows or PICTURES in found)
        }

    def with_passages(self) -> Hints:
        return replace(self._hints, columns={**dict.fromkeys(self.ambiguous(), "passage"), **self._hints.columns})

    def faults(self) -> Iterator[InputError]:
        ambiguous = self.ambiguous()
        for column, found in self._content.items():
            if column not in ambiguous and self._hints.unknown_columns != UnknownColumns.TAG:
                self._hints.on_notice(
                    f"{self._shown}: {quoted(column)} is a tag, though it holds sentences in {found.total():,} of "
                    f"{self._rows:,} rows. If the model needs them, give --column {_argument(column, 'passage')}."
                )
        if self._hints.unknown_columns or not ambiguous:
            return
        first = next(iter(ambiguous))
        send = f"--column {_argument(first, 'image')} to send its pictures, " if ambiguous[first] == PICTURES else ""
        held = ", ".join(f"{quoted(column)} ({content})" for column, content in islice(ambiguous.items(), _NAMED))
        yield AmbiguousColumnsError(
            f"{self._shown}: the {'judge' if self._replies else 'model'} would not see {held}, "
            f"as Assay does not know {'these columns' if len(ambiguous) > 1 else 'that column'}. "
            f"Give {send}--column {_argument(first, 'passage')} to put its text above the question, "
            f"or --column {_argument(first, 'tag')} to leave it out. "
            "--unknown-columns passage or --unknown-columns tag settles all such columns at once."
        )


def described(files: Mapping[str, Columns]) -> Iterator[str]:
    """A sentence for each set of files that have the same columns."""
    alike: dict[Columns, list[str]] = {}
    for file, columns in files.items():
        alike.setdefault(columns, []).append(file)
    for columns, (first, *others) in alike.items():
        more = f" and {len(others):,} more" if others else ""
        unseen = f" It does not see {_listed(columns.unseen)}." if columns.unseen else ""
        yield f"{first}{more}: the model sees {_listed(columns.seen)}.{unseen}"


def _listed(columns: Iterable[str]) -> str:
    names = [quoted(column) for column in columns if folded(column)]
    return ", ".join(names[: 2 * _NAMED]) + (f" and {len(names) - 2 * _NAMED} more" if len(names) > 2 * _NAMED else "")


def _argument(column: str, meaning: str) -> str:
    return f"{column}={meaning}" if column.isidentifier() else quoted(f"{column}={meaning}")
