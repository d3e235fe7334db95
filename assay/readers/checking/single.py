"""Problems that one item shows by itself."""

import re
from collections.abc import Iterator

from assay.domain.column_names import LIKELY_PLACEHOLDERS, PLACEHOLDERS
from assay.domain.text import folded, quoted
from assay.kinds import kind_named
from assay.readers.checking.problems import Finding, ProblemKind, Severity
from assay.readers.wording import plain
from assay.v1.domain_pb2 import Item

# A number within a line, as in ___(1)___, does not make it two.
_LINE = r"(?:_{3,}|＿{2,}|(?:\\_){2,})"
_UNDERLINE = re.compile(
    rf"{_LINE}(?:(?:[(（]?\d{{1,2}}[)）]?|[①-⑳▲]){_LINE})?|\\underline\{{\s*(?:\\q?quad|\\hspace|\}})"
)
_BRACKETS = re.compile(r"（\s*）|\(\s+\)|\(\s*\\q?quad\s*\)")
_BETWEEN_PARTS = (re.compile(r"[;；\n]"), re.compile(r"[;；\n,，、]|\band\b"))


def findings_in(item: Item) -> Iterator[Finding]:
    if item.options:
        yield from _repeated_options(item)
    elif not item.labels:
        yield from _placeholders(item)
    if kind_named(item.type).has_blanks:
        yield from _unmatched_blanks(item)


def _placeholders(item: Item) -> Iterator[Finding]:
    for key in (*item.references, *(text for blank in item.blanks for text in blank.references)):
        word = folded(key[:40]).strip("()[]<>【】*")
        # "T.B.D.", "TBD?" and "TODO: ask Li" are placeholders too.
        forms = {word, word.partition(":")[0].partition("(")[0].replace(".", "").rstrip("?!。")}
        if not forms.isdisjoint(PLACEHOLDERS | LIKELY_PLACEHOLDERS):
            severity = Severity.WARNING if forms.isdisjoint(PLACEHOLDERS) else Severity.ERROR
            message = f"the answer {quoted(key)} looks like a placeholder. Write the answer, or remove the row."
            yield Finding(severity, ProblemKind.PLACEHOLDER_KEY, message)
            return


def _repeated_options(item: Item) -> Iterator[Finding]:
    labels: dict[str, list[str]] = {}
    for option in item.options:
        # Case counts here: CO is not Co, and AA is not Aa.
        labels.setdefault(" ".join(plain(option.text).split()).rstrip(".。"), []).append(option.label)
    for text, same in labels.items():
        if len(same) == 1:
            continue
        said = f"options {', '.join(same[:-1])} and {same[-1]} are the same, {quoted(text)}"
        keyed = [label in "".join(item.references) for label in same]
        if any(keyed) and not all(keyed):
            message = f"{said}, but the key does not accept them alike. Change one."
            yield Finding(Severity.ERROR, ProblemKind.REPEATED_OPTIONS, message)
        else:
            yield Finding(Severity.WARNING, ProblemKind.REPEATED_OPTIONS, f"{said}. Change or remove one.")


def _unmatched_blanks(item: Item) -> Iterator[Finding]:
    shown = len(_UNDERLINE.findall(item.question)) or len(_BRACKETS.findall(item.question))
    given = len(item.blanks) or 1
    if shown == given or (given == 1 and (not shown or all(_has_parts(text, shown) for text in item.references))):
        return
    way_out = 'Mark each blank with ____ and give one answer for each, in "blanks" or separated by ;; in a cell.'
    if len(item.references) > 1:
        way_out = f"Its {len(item.references)} texts are read as alternatives. {way_out}"
    message = f"the question has {_blanks(shown)} but the answer is for {_blanks(given)}. {way_out}"
    yield Finding(Severity.WARNING, ProblemKind.BLANKS, message)


def _has_parts(reference: str, count: int) -> bool:
    """One text that answers every blank, as published sets write it."""
    return any(sum(bool(part.strip()) for part in between.split(reference)) == count for between in _BETWEEN_PARTS)


def _blanks(count: int) -> str:
    return "1 blank" if count == 1 else f"{count} blanks"
