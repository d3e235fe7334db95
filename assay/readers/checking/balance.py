"""Whether keys fall on some letter, or on true or false, more or less often than chance allows."""

from collections import Counter
from collections.abc import Iterator, Mapping

from assay.kinds import kind_named
from assay.readers.checking.problems import Finding, Problem, ProblemKind, Severity
from assay.v1.domain_pb2 import Item

_FALSE_ALARMS = 0.001
# In a large set even a harmless lean is significant.
_LEAST_GAP = 0.05

# The labels offered, and those of them that are right.
Key = tuple[tuple[str, ...], tuple[str, ...]]
Keys = Counter[Key]


def key_in(item: Item) -> list[Key]:
    """None or one."""
    kind = kind_named(item.type)
    if not (kind.closed and item.references) or item.labels:
        return []
    return [(tuple(kind.choices(item)), tuple(item.references[0]) if item.options else (item.references[0],))]


def lopsided_files(files: Mapping[str, Keys]) -> list[Problem]:
    found = [finding.at(file, file) for file, keys in files.items() for finding in lopsided(keys)]
    # Many small files can lean one way though none of them shows it.
    return found or [finding.at("", "all files") for finding in lopsided(sum(files.values(), Keys()))]


def lopsided(keys: Keys) -> Iterator[Finding]:
    offered: Counter[str] = Counter()
    keyed: Counter[str] = Counter()
    expected: dict[str, float] = {}
    for (labels, key), count in keys.items():
        for label in labels:
            offered[label] += count
            keyed[label] += count * (label in key)
            expected[label] = expected.get(label, 0) + count * len(key) / len(labels)
    letters = sorted(label for label in offered if len(label) == 1)
    truths = ["true", "false"] if "true" in offered else []
    for labels_, tests, way_out in (
        (letters, len(letters), "Shuffle the options, or a model that favours a letter gains or loses by it."),
        (truths, 1, "Negate some statements, or a model that always answers alike gains or loses by it."),
    ):
        odd = [
            label
            for label in labels_
            if abs(keyed[label] - expected[label]) >= _LEAST_GAP * offered[label]
            and _chance(keyed[label], offered[label], expected[label]) * tests < _FALSE_ALARMS
        ]
        if odd:
            worst = max(odd, key=lambda label: (abs(keyed[label] - expected[label]), keyed[label]))
            spread = ", ".join(f"{label} {keyed[label]:,}" for label in labels_)
            message = (
                f"the keys are lopsided ({spread}): {worst} is right in {keyed[worst] / offered[worst]:.0%} of "
                f"{offered[worst]:,} items, where chance gives {expected[worst] / offered[worst]:.0%}. {way_out}"
            )
            yield Finding(Severity.WARNING, ProblemKind.LOPSIDED_KEYS, message)


def _chance(seen: int, trials: int, expected: float) -> float:
    """A two-sided binomial test. Unequal option counts only narrow the true distribution, so it is cautious."""
    from scipy.special import bdtr, bdtrc

    share = min(expected / trials, 1.0)
    return 2 * float(bdtr(seen, trials, share) if seen < expected else bdtrc(seen - 1, trials, share))
