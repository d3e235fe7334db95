"""From a definition and the user's choices to items, examples, and what a run keeps of the benchmark."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from assay.benchmarks import hub
from assay.benchmarks.definition import Definition
from assay.benchmarks.files import Copy, Found, excluded, subject_in
from assay.domain.ids import digest
from assay.domain.text import folded, quoted
from assay.errors import InputError
from assay.kinds import traits_of
from assay.published import RULES
from assay.readers.column_use import Columns
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.items import OnColumns, Reading, read_items, readings_of
from assay.readers.sources import Origin, Source, origins_of
from assay.v1.domain_pb2 import Benchmark, Item

LOCAL = "local"


class Loader:
    """One split of a benchmark. `given` are the user's reading options, which replace the definition's."""

    def __init__(
        self,
        definition: Definition,
        *,
        data: Path | None = None,
        split: str = "",
        subjects: Sequence[str] = (),
        given: Mapping[str, Any] | None = None,
        hints: Hints = NO_HINTS,
    ) -> None:
        self.definition, self.split, self.subjects = definition, split or definition.split, sorted(set(subjects))
        self.hints, self._given = hints.noticing_once(), given or {}
        self._data = data or (None if definition.source else definition.path.parent)
        self._copy, self._revision = Copy(definition), ""
        self._snapshot: Path | None = None
        if self.split not in definition.splits:
            raise self._fault(f"there is no split {quoted(split)}. Give --split {' or '.join(definition.splits)}.")
        self.size = definition.splits[self.split].size
        self.columns: dict[str, Columns] = {}

    def readings(self, on_columns: OnColumns = lambda *_: None) -> Iterator[Reading]:
        """Ids and themes do not depend on the layout, nor on which other subjects are read."""
        themes: dict[str, str] = {}
        found = self._find(self.split, for_examples=False)
        # Where no file's name gives the subject, a column does.
        wanted = set(map(folded, self.subjects)) if "" in found.subjects else set()
        for reading in self._read(self.split, found, on_columns):
            if wanted and isinstance(item := reading.result, Item):
                themes[folded(item.theme)] = item.theme
                if folded(item.theme) not in wanted:
                    continue
            yield reading
        if wanted:
            self._check_subjects(list(themes.values()))

    @cached_property
    def items(self) -> list[Item]:
        if not (items := list(items_of(self.readings(self.columns.setdefault)))):
            raise self._fault("it has no items. Check --data.")
        return items

    def examples(self, shots: int, own: Sequence[Source] = ()) -> list[Item]:
        """The user's `own`, or the first of each theme and type, and a spare for a question that is among them."""
        if own:
            given = {"type": self.definition.reading.get("type", ""), **self._given}
            return list(read_items(own, replace(self.hints, **given), to_ask=True))
        if not self.definition.examples:
            raise self._fault("it has no examples. Give --examples FILE, or leave --shots out.")
        examples, counts = [], Counter[tuple[str, str]]()
        found = self._find(self.definition.examples, for_examples=True)
        for item in items_of(self._read(self.definition.examples, found, lambda *_: None)):
            counts[item.theme, item.type] += 1
            if counts[item.theme, item.type] <= shots + 1:
                examples.append(item)
        return examples

    def record(self, count: int, limit: int = 0) -> Benchmark:
        """For a run that has `count` of the items, once they have been read."""
        definition, split = self.definition, self.definition.splits[self.split]
        return Benchmark(
            name=definition.name,
            source=LOCAL if self._data else definition.source,
            revision=self._revision,
            split=self.split,
            rule=definition.rule,
            average_by=definition.average_by,
            licence=definition.licence,
            citation=definition.citation,
            keyless=split.keyless,
            part=self._part(count, limit),
            submission=split.submission if split.keyless else "",
        )

    def _part(self, count: int, limit: int) -> str:
        """Only the whole default split goes by the benchmark's bare name."""
        words = [] if self.split == self.definition.split else [self.split]
        if self.subjects:
            named = "-".join(self.subjects).lower()
            words.append(named if len(named) <= 60 else f"subjects-{digest(named)[:8]}")
        whole = self.size if self.size and not self.subjects else len(self.items)
        if count != whole:
            words.append("partial" if count < whole else "extended")
            self.hints.on_notice(
                f"{self.definition.title} has {whole:,} items to answer, and here are {count:,}. "
                f"The run is marked {words[-1]}, as its score is not the benchmark's."
            )
        return "-".join(words + [f"limit-{limit}"] * (0 < limit < count))

    def _read(self, split: str, found: Found, on_columns: OnColumns) -> Iterator[Reading]:
        for subject, paths in found.subjects.items():
            hints = replace(self._hints_for(paths, found.hub_layout), keyless=self.definition.splits[split].keyless)
            for reading in readings_of([self._origin(subject, paths, hints)], hints, on_columns):
                if isinstance(item := reading.result, Item):
                    item.id = item.key = item.id if subject in item.id else f"{subject}:{item.id}"
                    item.final_only = self.definition.rule in RULES and traits_of(item.type).has_marks
                yield reading

    def _origin(self, subject: str, paths: list[Path], hints: Hints) -> Origin:
        """A subject's shards are one file, so that its rows are numbered through."""
        shards = origins_of(paths, hints=hints)
        if self._snapshot:
            shards = [hub.with_pictures(one, self.definition.source, self._snapshot) for one in shards]

        def rows() -> Iterator[Any]:
            # A sheet's name, or the key that rows are under, would outrank the subject.
            return (row._replace(theme="") if subject else row for row in chain(*(one.rows() for one in shards)))

        return replace(shards[0], default_theme=subject or self.definition.name, rows=rows)

    def _hints_for(self, paths: list[Path], hub_layout: bool) -> Hints:
        definition = self.definition
        layers: list[Mapping[str, Any]] = [
            definition.reading,
            definition.hub_reading if hub_layout else definition.local_reading,
            {name: value for name, value in self._given.items() if value != ""},
        ]
        columns: dict[str, str] = {}
        for layer in layers:
            # A later layer may give a field to another column.
            over = layer.get("columns", {})
            columns = {name: field for name, field in columns.items() if field == "tag" or field not in over.values()}
            columns |= over
        merged: dict[str, Any] = {key: one[key] for one in layers for key in one}
        merged["columns"] = columns
        hints = replace(self.hints, **merged)
        # One definition serves several layouts, so a column that a file lacks is no news.
        absent = _absent(columns.keys() - self._given.get("columns", {}).keys(), paths, hints)
        return replace(hints, columns={name: field for name, field in columns.items() if folded(name) not in absent})

    def _find(self, name: str, *, for_examples: bool) -> Found:
        split = self.definition.splits[name]
        wanted = set(map(folded, self.subjects))
        on_hub: set[str] = set()

        def fetched(path: str) -> bool:
            if (subject := subject_in(path, split.files)) is None or excluded(path, split):
                return False
            on_hub.add(subject)
            return not (wanted and subject) or folded(subject) in wanted

        if self._data:
            found = self._copy.find(self._data, name, beside=for_examples)
        elif split.files:
            snapshot = hub.download(self.definition.source, self._revision or self.definition.revision, fetched)
            found, self._revision = self._copy.among(snapshot.paths, split), snapshot.folder.name
            self._snapshot = snapshot.folder
        else:
            raise self._fault(f"its {name} split is not on the hub. Give --data the folder of a copy.")
        if not (found.subjects or on_hub - {""}):
            patterns = ", ".join(dict.fromkeys(split.local + split.files if self._data else split.files))
            way_out = "Give --shots 0 to go without examples, or" if for_examples else "Check the files, or"
            raise self._fault(
                f"{self._data or self.definition.source} has no file of the {name} split, which would be named "
                f"{patterns}. {way_out} give --data the folder that has them."
            )
        if not wanted or "" in found.subjects:
            return found
        if not for_examples:
            self._check_subjects(sorted({*found.subjects, *on_hub} - {""}))
        return found._replace(subjects={one: paths for one, paths in found.subjects.items() if folded(one) in wanted})

    def _check_subjects(self, known: list[str]) -> None:
        for subject in self.subjects:
            if folded(subject) not in map(folded, known):
                raise self._fault(f"there is no subject {quoted(subject)}. Give --subject one of {', '.join(known)}.")

    def _fault(self, text: str) -> InputError:
        return InputError(f"bench:{self.definition.name}: {text}")


def _absent(columns: set[str], paths: list[Path], hints: Hints) -> set[str]:
    absent = set(map(folded, columns))
    for row in chain.from_iterable(origin.rows() for origin in origins_of(paths, hints=hints)) if absent else ():
        absent -= {folded(str(name)) for name in row.values}
        # The rows of a table all have the same columns, but those of JSON need not.
        if not absent or row.tabular or paths[0].suffix == ".parquet":
            break
    return absent


def items_of(readings: Iterator[Reading]) -> Iterator[Item]:
    for reading in readings:
        if isinstance(reading.result, InputError):
            raise reading.result
        yield reading.result
