"""One pass over the rows, then the problems that only the whole set shows."""

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from assay.domain.text import printable
from assay.errors import InputError
from assay.kinds import kind_named
from assay.readers.checking.balance import Keys, key_in, lopsided_files
from assay.readers.checking.problems import Finding, ItemCheck, Problem, ProblemKind, Severity
from assay.readers.checking.single import findings_in
from assay.readers.column_use import AmbiguousColumnsError, Columns
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.items import OnColumns, Reading, readings_of
from assay.readers.similar import Questions, Twin
from assay.readers.sources import Source, as_list, origins_of
from assay.readers.wording import plain
from assay.v1.domain_pb2 import Item


def check_items(sources: Source | Iterable[Source], hints: Hints = NO_HINTS) -> ItemCheck:
    """Reads as `read_items` does, but reports a bad row or file instead of raising at it."""
    return check_readings(partial(_readings, sources), hints)


def check_readings(read: Callable[[Hints, OnColumns], Iterable[Reading]], hints: Hints) -> ItemCheck:
    notices: dict[str, None] = {}
    columns: dict[str, Columns] = {}
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    keys: defaultdict[str, Keys] = defaultdict(Counter)
    # Each with the number of items before it, to restore the order of the rows.
    found: list[tuple[int, Problem]] = []
    # By the item's position.
    files: list[str] = []
    places: list[str] = []
    spellings, questions = array("q"), Questions()
    for file, place, item in read(replace(hints, on_notice=notices.setdefault), columns.setdefault):
        if isinstance(item, InputError):
            found.append((len(places), _unread(file, place, item)))
            continue
        found += [(len(places), finding.at(file, place)) for finding in findings_in(item)]
        counts[item.theme][item.type] += 1
        keys[file].update(key_in(item))
        files.append(file)
        places.append(place)
        spellings.append(_spelling(item))
        questions.add(item)
    for twin in questions.twins():
        later, other = twin.later, places[twin.earlier]
        certain = spellings[later] == spellings[twin.earlier] != 0
        found.append((later, _repetition(twin, other, certain).at(files[later], places[later], other)))
    problems = [problem for _, problem in sorted(found, key=lambda pair: pair[0])] + lopsided_files(keys)
    errors = sum(problem.severity == Severity.ERROR for problem in problems)
    by_theme = {theme: dict(types) for theme, types in counts.items()}
    return ItemCheck(len(places), errors, len(problems) - errors, by_theme, problems, list(notices), columns)


def _readings(sources: Source | Iterable[Source], hints: Hints, on_columns: OnColumns) -> Iterator[Reading]:
    """A file that cannot be opened must not hide the problems of the others."""
    listed = as_list(sources)
    usable = []
    for source in listed:
        if isinstance(source, str | os.PathLike):
            try:
                origins_of([source], hints=hints)
            except InputError as error:
                shown = printable(os.fspath(source))
                yield Reading(shown, shown, error)
                continue
        usable.append(source)
    if usable or not listed:
        yield from readings_of(usable, hints, on_columns)


def _unread(file: str, place: str, error: InputError) -> Problem:
    kind, message = ProblemKind.BAD_FILE if place == file else ProblemKind.BAD_ROW, str(error)
    if isinstance(error, AmbiguousColumnsError):
        kind = ProblemKind.UNKNOWN_COLUMN
    # A fault that ends a file may still name a row of it.
    if message.startswith(place):
        within, _, cause = message.removeprefix(place).partition(": ")
        if cause:
            place, message = place + within, cause
    return Problem(Severity.ERROR, kind, file, place, message)


def _spelling(item: Item) -> int:
    """Equal only where two keys cannot both be right, so case and brackets count. 0 if answers are free text."""
    if not (kind := kind_named(item.type)).closed:
        return 0
    question, *options = (
        "".join(plain(text).split()).rstrip(".。?:") for text in (kind.asked(item), *(one.text for one in item.options))
    )
    return hash((question, *sorted(options)))


def _repetition(twin: Twin, other: str, certain: bool) -> Finding:
    if not twin.identical:
        answer = "" if twin.same_answer else ", with another answer"
        share = min(twin.similarity, 0.99)
        message = f"the question is {share:.0%} like the one at {other}{answer}. Keep one if they match."
        return Finding(Severity.WARNING, ProblemKind.NEAR_DUPLICATE, message)
    if twin.same_answer:
        return Finding(
            Severity.WARNING, ProblemKind.DUPLICATE, f"the question is a duplicate of the one at {other}. Keep one."
        )
    message = f"the question is the same as at {other}, but the answer differs. Keep the one that is right."
    return Finding(Severity.ERROR if certain else Severity.WARNING, ProblemKind.CONFLICTING_KEYS, message)
