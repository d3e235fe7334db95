"""Which kind of item a row is: the one that it states, or else the one that its layout shows."""

from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING

from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted
from assay.kinds import BUILT_IN, Kind, kinds
from assay.kinds.true_false import PLAIN_TRUTH
from assay.readers.answers import BLANK, UNDERLINE

if TYPE_CHECKING:
    from assay.readers.draft import Draft


@lru_cache(maxsize=256)
def kind_called(word: str) -> Kind | None:
    """The kind that a cell such as "Multiple choice" or "填空题" names."""
    names = {alias: kind for kind in kinds().values() for alias in kind.aliases}
    return (names | {folded(name): kind for name, kind in kinds().items()}).get(folded(word))


def unknown_type(word: str) -> RowError:
    return RowError(
        f"the type {quoted(word)} is unknown. Use one of {', '.join(kinds())}, or give one with --type. "
        "If the column means something else, say so, as in --column type=theme or --column type=tag."
    )


def kinds_columns() -> dict[str, str]:
    """The columns that any kind claims as its own, by their folded names."""
    return {folded(name): name for kind in kinds().values() for name in kind.columns}


def kind_implied_by(filled: Collection[str]) -> Kind | None:
    """The kind that claims the most of the columns which an untyped row fills."""
    claims = {kind: own for kind in kinds().values() if (own := [name for name in kind.columns if name in filled])}
    counts = {kind: len(own) for kind, own in claims.items() if kind.is_implied_by(own)}
    best = [kind for kind, count in counts.items() if count == max(counts.values())]
    if len(best) > 1:
        raise RowError(f"the columns fit both the type {best[0].name} and {best[1].name}. Choose with --type.")
    return best[0] if best else None


def inferred_kind(draft: "Draft") -> Kind:
    """For a row that has neither a type nor a kind's own columns."""
    if draft.options or draft.labels:
        return BUILT_IN["choice"]
    if len(draft.answers) > 1 or "blanks" in draft.cells:
        return BUILT_IN["fill_blank"]
    if draft.keyless:
        return BUILT_IN["short_answer"]
    if draft.working is not None:
        return BUILT_IN["reasoning"]
    question, answers = draft.question, draft.answers[0]
    key = answers[0]
    if key.lower() in PLAIN_TRUTH and all(answer.lower() in PLAIN_TRUTH for answer in answers):
        underlined = UNDERLINE.search(question)
        # A line within the sentence is a blank (对 also means para-); one after it is room for the verdict.
        within = underlined and question[underlined.end() :].strip("_＿\\ \n.。)）")
        return BUILT_IN["fill_blank" if within else "true_false"]
    # Where the answer closes brackets, "( )" is a pair of them. A lone > may also fill "3 ( ) 2".
    closes = not key.strip(")]}> ") and (key != ">" or "<" in question.split())
    blank = UNDERLINE if closes else BLANK
    return BUILT_IN["fill_blank" if blank.search(question) else "short_answer"]
