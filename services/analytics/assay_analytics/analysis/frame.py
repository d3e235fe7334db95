"""The `Frame`: one grading's answers as NumPy arrays. It is the input of every metric, and holds no reply text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.kinds import Kind, traits_of
from assay.sampling.estimation import Estimates
from assay.sampling.plan import Plan
from assay.store import figures
from assay.store.reuse import Reused

OUTCOMES = tuple(Outcome)
PENDING = figures.NO_OUTCOME
"""The outcome code of an answer that the run needs and that has no current verdict."""
CUT_BY_PROVIDER = PENDING + 1
"""The outcome code of a truncated answer that is unsettled. Only frames have it: the database holds `truncated`."""
DECIDERS = (None, *DecidedBy)

OUTCOME_CODES = figures.OUTCOME_CODES
OUTCOME_NAMES = (*OUTCOME_CODES, "pending", Outcome.TRUNCATED.value)
"""By code."""
TRUNCATED = OUTCOME_CODES[Outcome.TRUNCATED]
DECIDER_CODES = figures.DECIDER_CODES


class Grouping(NamedTuple):
    names: list[str]
    """Distinct, in order of first appearance."""
    code: NDArray[np.int32]
    """For each item, an index into `names`."""


@dataclass(frozen=True)
class Items:
    """One entry for each item, in the run's order."""

    ids: list[str]
    themes: list[str]
    """The distinct themes, in order of first appearance."""
    theme: NDArray[np.int32]
    """Indexes into `themes`."""
    types: list[str]
    """The built-in kinds, and then the others that the run has."""
    type: NDArray[np.int8]
    """Indexes into `types`."""
    subtheme: Grouping
    """The name is empty where the item has none."""
    domain: Grouping
    """The theme where the item has none."""
    capability: Grouping
    """The type where the item has none."""
    chance: NDArray[np.float64]
    """The accuracy of a blind guess, or NaN for open types."""
    points: NDArray[np.float64]
    content: NDArray[np.uint64]
    """A digest of type, question and options: the item's identity across runs."""
    key: NDArray[np.uint64]
    """A digest of the references and blanks."""
    reviewed: tuple[int, ...] = ()
    """The numbers of the items whose key a person has upheld or corrected."""
    instructions: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """The ids of the instructions of those items that have any."""

    @property
    def groupings(self) -> dict[str, Grouping]:
        """The tags that a frame holds, by name."""
        return {"subtheme": self.subtheme, "domain": self.domain, "capability": self.capability}

    @property
    def uneven(self) -> bool:
        return bool((self.points != self.points[:1]).any())

    @property
    def types_present(self) -> list[str]:
        return [self.types[code] for code in np.unique(self.type)]

    def types_where(self, test: Callable[[Kind], bool]) -> NDArray[np.bool_]:
        """A flag for each of `types`."""
        return np.array([test(traits_of(name)) for name in self.types])


class Sample(NamedTuple):
    plan: Plan
    estimates: Estimates
    """Of each model's score over the whole run, without `plan.goal.widening`."""


class Unfinished(NamedTuple):
    whole: "Frame"
    """With every answer that the run needs."""
    unreached: dict[str, int]
    """For each model that is narrowed to a prefix of its answers, how many answers lie outside it."""
    unfair: list[str]
    """The models whose scored answers form no such prefix. They keep all their pending ones."""


@dataclass(frozen=True)
class Frame:
    """One entry for each answer that the run needs, sorted by model, item and repeat.

    Imported models may have answered different items, and some items several times.
    """

    run: str
    grading: str
    judge: str
    judge_fingerprint: str
    policy: str
    models: list[str]
    simulated: list[bool]
    items: Items
    slot: NDArray[np.int64]
    model: NDArray[np.int32]
    """Indexes into `models`."""
    item: NDArray[np.int32]
    """Indexes into `items`."""
    outcome: NDArray[np.int8]
    """Indexes into `OUTCOMES`, `PENDING` or `CUT_BY_PROVIDER`."""
    score: NDArray[np.float64]
    """0 to 1, and 0 where the answer is unsettled."""
    confidence: NDArray[np.float64]
    """0 to 1, or NaN where none was stated."""
    decided_by: NDArray[np.int8]
    """Indexes into `DECIDERS`."""
    reply_length: NDArray[np.int32]
    """In characters, or 0 where the answer is pending."""
    format_ok: NDArray[np.int8]
    """1, 0, or -1 where unknown."""
    process: NDArray[np.int8]
    """The process mark, 0 to 5, or -1 where there is none."""
    chosen: NDArray[np.uint32]
    """Bit 0 for option A or true, bit 1 for B or false, and so on. 0 where none was read."""
    cost: NDArray[np.float64]
    """NaN where unknown, like `latency`."""
    latency: NDArray[np.float64]
    prompt_tokens: NDArray[np.int32]
    """-1 where unknown, like `completion_tokens`."""
    completion_tokens: NDArray[np.int32]
    origin: NDArray[np.uint64]
    """Equal in two frames only where they hold the very same reply. 0 where there is none, or the call failed.

    An imported reply is known by its model, item and text.
    """
    label: NDArray[np.int8]
    """The one that came with the reply. Indexes into `OUTCOMES`, or `PENDING` where there is none.

    Another judge's has `figures.BY_A_JUDGE` added.
    """
    weight: NDArray[np.float64] | None = None
    """Each answer's sampling weight. None, like `sample`, unless the run is sampled."""
    sample: Sample | None = None
    decisive: Sample | None = None
    """In place of `sample`, where a run that sought a decision came to hold every answer."""
    entire: "Frame | None" = None
    """The same with the replies that lie outside the sample, at weight 0. None if there are none."""
    unfinished: Unfinished | None = None
    """Only from `Frames.for_scores`."""
    reused: Sequence[Reused] = ()
    followed: NDArray[np.int64] | None = None
    """Columns for strict and loose, with a bit for each instruction that is followed, or -1 where that is unknown.

    None unless the run has such items.
    """

    @property
    def whole(self) -> "Frame":
        """With the answers that an unfinished run has not reached."""
        return self.unfinished.whole if self.unfinished else self

    @property
    def widening(self) -> float:
        """The factor on standard errors that allows for early stopping. 1 for an ordinary run."""
        return self.sample.plan.goal.widening(self.sample.plan.design.size) if self.sample else 1.0

    @property
    def default_weights(self) -> NDArray[np.float64]:
        """Of the domains, adding up to 1."""
        domains = len(self.items.domain.names)
        return np.ones(domains) / domains

    @property
    def sampled_models(self) -> NDArray[np.bool_]:
        return np.full(len(self.models), self.sample is not None)

    @property
    def scored(self) -> bool:
        """Whether scores can differ from accuracies: items differ in points, or an answer has partial credit."""
        return bool((self.items.points != self.items.points[:1]).any() or ((self.score > 0) & (self.score < 1)).any())

    @property
    def overridden(self) -> NDArray[np.bool_]:
        return np.asarray(self.decided_by == DECIDER_CODES[DecidedBy.PERSON])

    def rows(self, model: int) -> slice:
        """Where the model's answers are in each array."""
        return slice(*np.searchsorted(self.model, np.array([model, model + 1], self.model.dtype)).tolist())

    def weights(self, rows: slice | NDArray[Any]) -> NDArray[np.float64] | None:
        return None if self.weight is None else self.weight[rows]

    def same_items(self, models: Iterable[int]) -> bool:
        """Whether the models answered the same items equally often."""
        return all(starmap(np.array_equal, pairwise(self.item[self.rows(model)] for model in models)))

    def where(self, kept: NDArray[np.bool_]) -> "Frame":
        arrays: dict[str, Any] = {name: own[kept] for name, own in vars(self).items() if isinstance(own, np.ndarray)}
        return replace(self, **arrays)


@dataclass(frozen=True)
class Labels:
    """What people say of a frame's answers, with one entry for each answer."""

    outcome: NDArray[np.int8]
    """Indexes into `OUTCOMES`, or `PENDING` where there is no label."""
    replied: NDArray[np.bool_]
    """The answer has a reply that could be labelled."""
    random: NDArray[np.bool_]
    """The answer is labelled, and nobody chose it: it was drawn, or all of its model's replies are labelled."""
    stored: int
    """How many were stored for the run. The others came with the replies."""
    lapsed: int
    """How many more were given before their item was corrected."""


@dataclass(frozen=True)
class ImportedVerdicts:
    """What another judge, such as the tool that wrote a log, said of a frame's answers."""

    outcome: NDArray[np.int8]
    """Indexes into `OUTCOMES`, or `PENDING` where it gave no verdict."""
