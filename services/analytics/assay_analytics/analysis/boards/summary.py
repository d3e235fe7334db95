"""What a board needs of a run: each model's figures, and its scores item by item for paired tests."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import orjson

from assay.domain.ids import behaviour_of, digest
from assay.domain.vocabulary import ItemType, Outcome
from assay.kinds import kind_of_template
from assay.sampling.plan import Plan
from assay.sampling.scheduler import calls_allowed
from assay.store.runs import Model, Run
from assay_analytics.analysis.frame import OUTCOME_CODES, PENDING, Frame
from assay_analytics.analysis.metrics.counts import IS_SETTLED, Floats, Indexes, share
from assay_analytics.analysis.metrics.means import effective_sizes, effective_sizes_of, item_counts, means, variances
from assay_analytics.analysis.metrics.sampling_error import score_covariance
from assay_analytics.analysis.tallies import Tallies

FORMAT = 2
"""Raise it with any change to what a summary holds, or to how a score is computed. Stored ones then lapse."""

UNFINISHED, FAILED, PARTIAL, KEYLESS = "unfinished", "failed", "partial", "keyless"
_FAILURES = [OUTCOME_CODES[Outcome.GENERATION_FAILED], OUTCOME_CODES[Outcome.JUDGE_FAILED]]
_MOST_FAILED = 0.05
"""Up to this share of a model's answers, failed calls are unsettled answers. More is an outage."""

Place = tuple[int, int, bool]
"""Where a vector lies in `Summary.scores`, and whether it has one bit for each item."""


@dataclass(frozen=True, eq=False)
class Summary:
    """Of the primary grading. Vectors follow one order of the items, whatever the run's own."""

    id: int
    name: str
    suite: str
    meta: dict[str, str]
    benchmark: str
    part: str
    items: int
    judge: str
    content_digest: str
    key_digest: str
    points_digest: str
    judge_digest: str
    asking_digest: str
    points: Place | None
    """None where all items weigh the same."""
    scores: bytes

    def weights(self) -> Floats:
        points = self.vector(self.points) if self.points else np.ones(self.items)
        return np.asarray(points / points.sum())

    def vector(self, place: Place) -> Floats:
        start, stop, bits = place
        packed = self.scores[start:stop]
        if bits:
            return np.unpackbits(np.frombuffer(packed, np.uint8), count=self.items).astype(np.float64)
        return np.frombuffer(zlib.decompress(packed), "<f8")


class Entry(NamedTuple):
    """One model in one run."""

    run: Summary
    model: str
    simulated: bool
    time: float
    settings: dict[str, str]
    """A digest of each setting of its endpoint. Empty where the replies came from a file."""
    lacks: str
    """Why it is not complete. Then the figures are not set."""
    failed: bool = False
    sampled: bool = False
    score: float | None = None
    provisional: bool = False
    ends: tuple[float, float] = (0, 1)
    """The score with every unsettled answer wrong, and with every one right."""
    sizes: tuple[float, float] = (1, 1)
    """The effective number of items behind each end."""
    variance: float = 0
    step: float = 0
    """The most that one item moves the score."""
    by_item: tuple[Place, Place] | None = None
    """Both ends for each item. None unless every item was answered, and equally often."""


def entries_of(head: bytes, scores: bytes, name_prefix: str = "") -> list[Entry]:
    fields, models = orjson.loads(head)
    fields["name"] = name_prefix + fields["name"]
    run = Summary(**fields, scores=scores)
    return [Entry(run, **model) for model in models]


def summarise(
    run: Run, whole: Frame, times: Mapping[int, float], of_model: Callable[[Model], Frame] | None = None
) -> tuple[bytes, bytes]:
    """The arguments of `entries_of`. Given `of_model`, `whole` needs no answers."""
    items, scores = whole.items, bytearray()
    # Published sets ask some questions twice. Then the id says which copy is which.
    order = np.lexsort((np.array(items.ids), items.points, items.key, items.content))

    def pack(values: Floats) -> Place:
        start, bits = len(scores), bool(((values == 0) | (values == 1)).all())
        own = values[order].astype("<f8")
        scores.extend(np.packbits(own == 1).tobytes() if bits else zlib.compress(own.tobytes(), 1))
        return start, len(scores), bits

    models, of_all = [], [] if of_model else _figures(whole)
    for model in run.models:
        frame = of_model(model) if of_model else whole
        figures = (of_all or _figures(frame))[model.number]
        rows = frame.rows(model.number)
        answers = np.bincount(frame.item[rows], minlength=len(order))
        failed = int(np.isin(frame.outcome[rows], _FAILURES).sum())
        lacks = KEYLESS if run.asking.benchmark.keyless else _lacks(frame, model.number, answers, failed)
        if not lacks and not figures["sampled"] and (answers == answers[0]).all():
            least, unsettled = frame.score[rows], ~IS_SETTLED[frame.outcome[rows]]
            low, high = (np.bincount(frame.item[rows], end) / answers for end in (least, least + unsettled))
            place = pack(low)
            figures["by_item"] = place, pack(high) if unsettled.any() else place
        settings = behaviour_of(model.endpoint) if model.endpoint else {}
        known = {
            "model": model.name,
            "simulated": model.simulated,
            "time": times.get(model.number, run.created),
            "settings": {name: digest(value)[:8] for name, value in settings.items()},
            "lacks": lacks,
            "failed": bool(failed),
        }
        models.append(known if lacks else known | figures)
    judge, relative = run.grading_named("").judge, share(items.points[order], items.points.sum())
    fields = {
        "id": run.id,
        "name": run.name,
        "suite": run.asking.suite,
        "meta": dict(run.asking.meta),
        "benchmark": run.asking.benchmark.name,
        "part": run.asking.benchmark.part,
        "items": len(order),
        "judge": whole.judge,
        "content_digest": digest(items.content[order].tobytes().hex()),
        "key_digest": digest(items.key[order].tobytes().hex()),
        # Points that differ only by a common factor give the same scores.
        "points_digest": digest(relative.astype("<f4").tobytes().hex()),
        "judge_digest": digest(whole.judge_fingerprint, sorted(judge.kind_versions.items())),
        "asking_digest": _asking_digest(run, items.types_present),
        "points": pack(items.points) if items.uneven else None,
    }
    return orjson.dumps([fields, models]), bytes(scores)


def _lacks(frame: Frame, model: int, answers: Indexes, failed: int) -> str:
    outcome, plan = frame.outcome[frame.rows(model)], frame.sample.plan if frame.sample else None
    if not len(outcome) or (outcome == PENDING).any() or (plan and _may_ask_more(plan, model)):
        return UNFINISHED
    if failed > _MOST_FAILED * len(outcome):
        return FAILED
    return "" if plan or answers.all() else PARTIAL


def _may_ask_more(plan: Plan, model: int) -> bool:
    """A model that has had its even part of a fixed share is done, though another that joined later is not."""
    if plan.stop or not plan.sampled[model]:
        return False
    if plan.goal.precision or plan.goal.decision or not plan.design.proportional:
        return True
    models = int(plan.sampled.sum())
    return bool(plan.counts[model].sum() < calls_allowed(plan.design, plan.goal, models) // models)


def _figures(frame: Frame) -> list[dict[str, Any]]:
    """As in the run's report."""
    tallies = Tallies.of(frame, frame.model, len(frame.models))
    scores, sums = tallies.scores(), tallies.sums
    sizes, variance, step = effective_sizes(sums), variances(sums).max(axis=1), 1 / item_counts(sums[:, 0])
    sampled = np.zeros(len(frame.models), np.bool_)
    if frame.sample:
        variance, step = np.diagonal(score_covariance(frame)), step / frame.widening**2
        sizes = np.maximum(sizes, effective_sizes_of(means(sums), variance[:, None], item_counts(sums)))
        sampled = frame.sample.plan.counts.sum(axis=1) < len(frame.items.ids)
    columns = {
        "sampled": sampled,
        "score": scores.accuracy,
        "provisional": scores.provisional,
        "ends": np.column_stack([scores.lowest, scores.highest]),
        "sizes": sizes,
        "variance": variance,
        "step": step,
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*(c.tolist() for c in columns.values()), strict=True)]


def _asking_digest(run: Run, types: list[str]) -> str:
    asking, episodes = run.asking, run.asking.episodes
    used = {name for named in run.prompts.values() for name in named}
    used = {name for name in used if (kind_of_template(name).name or name) in types}
    return digest(
        sorted((language, *one) for language, named in run.prompts.items() for one in named.items() if one[0] in used),
        asking.shots,
        [example.SerializeToString(deterministic=True) for example in asking.examples],
        asking.native_tools and ItemType.TOOL_CALL in types,
        episodes.limits.SerializeToString(),
        behaviour_of(episodes.user),
        sorted(episodes.versions.items()),
    )
