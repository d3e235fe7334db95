"""One pass over the rows, then the problems that only the whole set shows."""

import os
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from assay.domain.text import printable
from assay.errors import InputError
from assay.kinds import kind_named
from assay.readers.checking.balance import Keys
from assay.readers.checking.problems import Finding, ItemCheck, Problem, ProblemKind, Severity
from assay.readers.checking.single import findings_in
from assay.readers.column_use import AmbiguousColumnsError, Columns
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.items import OnColumns, Reading, readings_of
from assay.readers.similar import Questions, Twin
from assay.readers.sources import Source, origins_of
from assay.readers.wording import plain
from assay.v1.domain_pb2 import Item


def check_items(sources: Source | Iterable[Source], hints: Hints = NO_HINTS) -> ItemCheck:
    """Reads as `read_items` does, but reports a bad row or file instead of raising at it."""
    notices: dict[str, None] = {}
    columns: dict[str, Columns] = {}
    with Questions() as questions:
        survey = _Survey(questions)
        for reading in _readings(sources, replace(hints, on_notice=notices.setdefault), columns.setdefault):
            survey.add(reading)
        problems = survey.problems()
    errors = sum(problem.severity == Severity.ERROR for problem in problems)
    counts = {theme: dict(types) for theme, types in survey.counts.items()}
    return ItemCheck(len(survey.places), errors, len(problems) - errors, counts, problems, list(notices), columns)


def _readings(sources: Source | Iterable[Source], hints: Hints, on_columns: OnColumns) -> Iterator[Reading]:
    """A file that cannot be opened must not hide the problems of the others."""
    listed = [sources] if isinstance(sources, str | os.PathLike | Mapping) else list(sources)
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


class _Survey:
    def __init__(self, questions: Questions) -> None:
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.places: list[str] = []
        self._files: list[str] = []
        self._spellings = array("q")
        self._questions = questions
        self._keys: defaultdict[str, Keys] = defaultdict(Keys)
        # Each with the number of items before it, to restore the order of the rows.
        self._found: list[tuple[int, Problem]] = []

    def add(self, reading: Reading) -> None:
        file, place, item = reading.file, reading.place, reading.result
        position = len(self.places)
        if isinstance(item, InputError):
            self._found.append((position, _unread(file, place, item)))
            return
        for severity, kind, message in findings_in(item):
            self._found.append((position, Problem(severity, kind, file, place, message)))
        self.counts[item.theme][item.type] += 1
        self.places.append(place)
        self._files.append(file)
        self._spellings.append(_spelling(item))
        self._questions.add(item)
        self._keys[file].add(item)

    def problems(self) -> list[Problem]:
        for twin in self._questions.twins():
            place, other = self.places[twin.later], self.places[twin.earlier]
            certain = self._spellings[twin.later] == self._spellings[twin.earlier] != 0
            severity, kind, message = _repetition(twin, other, certain)
            self._found.append((twin.later, Problem(severity, kind, self._files[twin.later], place, message, other)))
        self._found.sort(key=lambda found: found[0])
        return [problem for _, problem in self._found] + self._lopsided()

    def _lopsided(self) -> list[Problem]:
        found = [(file, finding) for file, keys in self._keys.items() for finding in keys.findings()]
        if not found and len(self._keys) > 1:
            # Many small files can lean one way though none of them shows it.
            pooled = Keys()
            for keys in self._keys.values():
                pooled.counts.update(keys.counts)
            found = [("", finding) for finding in pooled.findings()]
        return [Problem(severity, kind, file, file or "all files", text) for file, (severity, kind, text) in found]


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
    if not kind_named(item.type).closed:
        return 0
    question, *options = (
        "".join(plain(text).split()).rstrip(".。?:") for text in (item.question, *(one.text for one in item.options))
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
