"""Chooses which of a suite's runs compare with each other, and says why the rest do not."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.messages import msg
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.boards.summary import FAILED, KEYLESS, PARTIAL, UNFINISHED, Entry, Summary

_MOST_OF = 0.9
"""An item set of at least this share of another's size may be its revision. A smaller one is a part."""

_LACKS = {
    UNFINISHED: msg("It has not finished. Wait for it, or submit it again to resume it."),
    FAILED: msg("Over 5% of its calls failed. Submit it again to retry them."),
    PARTIAL: msg("The model has no reply to some of the items. Add those replies, and submit it again."),
    KEYLESS: msg("Its items have no keys, so it has no score. Run a split that has keys."),
}

Contents = Callable[[Summary], set[int]]
"""Gives the digests of a run's items."""


@dataclass(frozen=True)
class Column:
    entries: list[Entry]
    """Complete, comparable with each other, and oldest first."""
    left_out: list[tuple[Entry, str]]

    @cached_property
    def cells(self) -> dict[str, Entry]:
        """Each model's latest."""
        return {entry.model: entry for entry in self.entries}


def column_of(entries: Iterable[Entry], contents: Contents) -> Column:
    entries = sorted(entries, key=lambda entry: (entry.time, entry.run.id))
    kept = _choose(list(_comparable_sets(entry for entry in entries if not entry.lacks)), contents)
    column, chosen = Column(kept, []), {(entry.run.id, entry.model) for entry in kept}
    for entry in entries:
        cell = column.cells.get(entry.model)
        if not entry.lacks and (entry.run.id, entry.model) not in chosen:
            column.left_out.append((entry, _difference(entry.run, kept[-1].run)))
        elif entry.lacks and not (cell and cell.time > entry.time):
            column.left_out.append((entry, _LACKS[entry.lacks]))
    return column


def _comparable_sets(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Nobody knows how replies from a file were asked for, so they go with any prompts."""
    alike = defaultdict(list)
    for entry in entries:
        run = entry.run
        alike[run.content_digest, run.key_digest, run.points_digest, run.judge_digest].append(entry)
    for own in alike.values():
        for asking in dict.fromkeys(entry.run.asking_digest for entry in own if entry.settings) or [""]:
            yield [entry for entry in own if not entry.settings or entry.run.asking_digest == asking]


def _choose(sets: Sequence[list[Entry]], contents: Contents) -> list[Entry]:
    """The set with the most models, trials apart. Among equals the older stays, until all its models have moved."""
    if len(sets) < 2:
        return sets[0] if sets else []

    def models(own: list[Entry]) -> frozenset[str]:
        return frozenset(entry.model for entry in own)

    def is_trial(own: list[Entry], other: list[Entry]) -> bool:
        part, whole = own[0].run, other[0].run
        if part.items >= _MOST_OF * whole.items:
            return False
        # A board that many models joined on a part of the items survives one later run of them all.
        stands = own[0].time < other[0].time and len(models(own)) * part.items > len(models(other)) * whole.items
        return not stands and contents(part) <= contents(whole)

    sets = [own for own in sets if not any(is_trial(own, other) for other in sets)]
    most = max(len(models(own)) for own in sets)
    sets = [own for own in sets if len(models(own)) == most]
    largest = max(own[0].run.items for own in sets)
    sets = sorted((own for own in sets if own[0].run.items >= _MOST_OF * largest), key=lambda own: own[-1].time)
    return min({models(own): own for own in sets}.values(), key=lambda own: own[0].time)


def _difference(run: Summary, basis: Summary) -> str:
    if run.content_digest != basis.content_digest:
        return msg(
            'It has other items ({count:,}) than "{basis}" ({expected:,}). '
            "Run the model on the same items, or give the run another --suite.",
            count=run.items,
            basis=basis.name,
            expected=basis.items,
        )
    if (run.key_digest, run.points_digest) != (basis.key_digest, basis.points_digest):
        return msg(
            'Its keys or points differ from those of "{basis}". '
            "Submit the run that has the old ones again with the corrected file, which asks no model again.",
            basis=basis.name,
        )
    if run.judge_digest != basis.judge_digest:
        return msg(
            'Its judge ({judge}) differs from that of "{basis}" ({expected}) in name, settings or version. '
            "Give both the same with `assay rejudge`, which asks no model again.",
            judge=run.judge,
            basis=basis.name,
            expected=basis.judge,
        )
    return msg(
        "It was asked with other prompts, examples, tools or episode settings than the column's runs. "
        "Ask the model as they did, or give the run another --suite."
    )


def source_notes(columns: Iterable[Column]) -> Iterator[str]:
    """Where one name may stand for several models, or a column for several prompts."""
    seen: dict[str, dict[str, str]] = {}
    changed: dict[str, dict[str, None]] = defaultdict(dict)
    imported: dict[str, None] = {}
    for column in columns:
        asked = [entry for entry in column.entries if entry.settings]
        for entry in asked:
            if (first := seen.setdefault(entry.model, entry.settings)) != entry.settings:
                differing = (name for name in first | entry.settings if first.get(name) != entry.settings.get(name))
                changed[entry.model] |= dict.fromkeys(differing)
        imported |= {model: None for model, cell in column.cells.items() if asked and not cell.settings}
    by_change = defaultdict(list)
    for model, settings in changed.items():
        by_change[", ".join(settings)].append(model)
    for change, models in by_change.items():
        yield msg(
            "One name, several endpoints: the runs of {models} differ in {settings}. "
            "If those are different models, give each a name of its own.",
            models=listed(models),
            settings=change,
        )
    if imported:
        yield msg("The replies of {models} came from files, and may have had other prompts.", models=listed(imported))
