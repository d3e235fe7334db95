"""Builds a run's report a model at a time, and keeps each model's part until that model's answers change."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from assay.domain.ids import model_of
from assay.store.runs import Grading, Model
from assay.v1.analytics_pb2 import ModelReport, Report
from assay.v1.domain_pb2 import Verdict
from assay_analytics.analysis.answers.names import choose_models
from assay_analytics.analysis.audit.evidence import before_overrides, labels_of, load_labels, with_verdicts
from assay_analytics.analysis.cache import Cache
from assay_analytics.analysis.changes import Changes, Stamp
from assay_analytics.analysis.columns import Column
from assay_analytics.analysis.frame import PENDING, Frame, Unfinished
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.analysis.metrics.counts import Indexes
from assay_analytics.analysis.report.build import assembled, build_report, scored_model
from assay_analytics.analysis.report.by_column import add_column
from assay_analytics.analysis.report.careful import add_careful
from assay_analytics.analysis.report.corrected import Evidence
from assay_analytics.analysis.report.repeats import with_ballots
from assay_analytics.analysis.report.standing import Standing
from assay_analytics.store import audited, draws, labels

REPORT_BUDGET_BYTES, PARTS_BUDGET_BYTES = 64 << 20, 256 << 20


class _Labelling(NamedTuple):
    """What people have drawn and labelled of one model's answers."""

    stored: labels.Stored
    draw: draws.Draw


class _Part(NamedTuple):
    report: bytes
    """A `ModelReport`, without what depends on other models."""
    standing: Standing
    needed: bytes
    """A digest of the items that the run needs of the model."""
    unfair: bool
    labelled: bool
    judged: Indexes | None
    """The outcomes before any override, if its corrected score needed them."""
    labelling: _Labelling
    any_labelling: bool | None
    """Whether the run had any, which decides if a file's labels count. None if the model's replies came with none."""

    @property
    def size(self) -> int:
        return len(self.report) + self.standing.size + (0 if self.judged is None else self.judged.nbytes)


class _Parts(NamedTuple):
    stamp: Stamp
    label_changes: int
    lapsed: int
    by_model: list[_Part]


@dataclass
class _Judged:
    """Finds a model's outcomes before any override. Verdicts have no index by slot, so it starts from the kept ones."""

    changes: Changes
    grading: Grading
    model: Model
    frame: Frame
    old: _Parts | None
    judges_own: Callable[[int], dict[int, Verdict]]
    found: Indexes | None = None

    def __call__(self) -> Indexes:
        updated = self._updated()
        self.found = self._after(0) if updated is None else updated
        return self.found

    def _after(self, sequence: int) -> Indexes:
        return with_verdicts(self.changes.run, self.frame, partial(self.judges_own, sequence)).outcome

    def _updated(self) -> Indexes | None:
        changed = self.old and self.changes.since(self.old.stamp, self.grading.number, self.model.number)
        if not self.old or not changed or (kept := self.old.by_model[self.model.number].judged) is None:
            return None
        outcome = self._after(self.old.stamp.stored)
        earlier = self.frame.overridden & (outcome == PENDING)
        if (kept[earlier] == PENDING).any() or np.isin(self.frame.slot[earlier], changed.replies).any():
            return None
        return np.where(earlier, kept, outcome)


class Reports:
    def __init__(self, frames: Frames) -> None:
        self._frames = frames
        self._reports = Cache[bytes](REPORT_BUDGET_BYTES, len)
        self._parts = Cache[_Parts](PARTS_BUDGET_BYTES, lambda parts: sum(one.size for one in parts.by_model))

    def load(self, changes: Changes, grading: Grading, models: Sequence[str], columns: Sequence[Column]) -> Report:
        run = changes.run
        careful = run.careful if grading.judge.rule else None
        # A sample's weights and intervals come from all models at once.
        sampled = run.asking.HasField("sampling")
        build = partial(self._of_frame if sampled else self._of_parts, changes, grading, careful, models)
        key, stamp = (run.id, grading.number, frozenset(models)), (changes.stamp, run.label_changes, _number(careful))
        report = Report.FromString(self._reports.get(key, stamp, lambda: build().SerializeToString()))
        for column in columns:
            if sampled:
                add_column(report, self._frames.for_scores(changes.connection, run, grading), column)
            else:
                standings = [part.standing for part in self._current(changes, grading, careful).by_model]
                add_column(report, self._frames.outline(changes, grading), column, standings)
        return report

    def _of_frame(self, changes: Changes, grading: Grading, careful: Grading | None, models: Sequence[str]) -> Report:
        connection, run = changes.connection, changes.run
        frame = self._frames.for_scores(connection, run, grading)
        found = load_labels(connection, run, grading, frame.whole, only_if_random=True)
        judged = cache(partial(before_overrides, connection, run, grading, frame.whole))
        return build_report(
            with_ballots(connection, run.id, grading.number, frame),
            models,
            Evidence(found, lambda: judged().outcome, frame.whole) if found else None,
            run.endpoints,
            run.asking.sampling.seed,
            self._frames.for_scores(connection, run, careful) if careful else None,
        )

    def _of_parts(self, changes: Changes, grading: Grading, careful: Grading | None, models: Sequence[str]) -> Report:
        outline = self._frames.outline(changes, grading)
        chosen = choose_models(outline, models)
        parts = self._current(changes, grading, careful)
        own = [parts.by_model[model] for model in chosen]
        scored = [ModelReport.FromString(part.report) for part in own]
        if not (parts.lapsed or any(part.labelled for part in parts.by_model)):
            for model in scored:
                model.ClearField("corrected")
        unreached = {model.model: model.unreached for model in scored if model.unreached}
        unfair = [model.model for model, part in zip(scored, own, strict=True) if part.unfair]
        return assembled(
            replace(outline, unfinished=Unfinished(outline, unreached, unfair)),
            {number: (model, part.standing) for number, model, part in zip(chosen, scored, own, strict=True)},
            same_items=len({part.needed for part in own}) < 2,
            lapsed=parts.lapsed,
            careful=careful.name if careful else "",
        )

    def _current(self, changes: Changes, grading: Grading, careful: Grading | None) -> _Parts:
        key = changes.run.id, grading.number, _number(careful)
        renew = partial(self._renewed, changes, grading, careful, self._parts.latest(key))
        return self._parts.get(key, (changes.stamp, changes.run.label_changes), renew)

    def _renewed(self, changes: Changes, grading: Grading, careful: Grading | None, old: _Parts | None) -> _Parts:
        connection, run = changes.connection, changes.run
        if old and (old.stamp.of_items, old.label_changes) == (changes.stamp.of_items, run.label_changes):
            labellings, lapsed = [part.labelling for part in old.by_model], old.lapsed
        else:
            stored = labels.stored(connection, run.id)
            labellings, lapsed = _by_model(stored, draws.load(connection, run.id), run.models), stored.lapsed
        any_labelling = any(stored.by_slot or draw.slots for stored, draw in labellings)
        judges_own = cache(partial(audited.overridden, connection, run.id, grading.number))

        def part_of(model: Model, labelling: _Labelling) -> _Part:
            gradings = (grading, careful) if careful else (grading,)
            if old and all(changes.untouched(old.stamp, one.number, model.number) for one in gradings):
                part = old.by_model[model.number]
                if part.labelling == labelling and part.any_labelling in (None, any_labelling):
                    return part
            frame = self._frames.of_model(changes, grading, model)
            whole = frame.whole
            found = labels_of(*labelling, grading, whole, only_if_random=not any_labelling)
            judged = _Judged(changes, grading, model, whole, old, judges_own)
            evidence = Evidence(found, judged, whole)
            voted = with_ballots(connection, run.id, grading.number, frame)
            report = scored_model(voted, model.number, evidence, run.endpoints)
            if careful:
                add_careful([report], frame, self._frames.of_model(changes, careful, model))
            return _Part(
                report.SerializeToString(),
                Standing.of(frame, model.number),
                blake2b(whole.item.tobytes()).digest(),
                unfair=bool(frame.unfinished and frame.unfinished.unfair),
                labelled=bool((found.outcome != PENDING).any()),
                judged=judged.found,
                labelling=labelling,
                any_labelling=any_labelling if (whole.label != PENDING).any() else None,
            )

        return _Parts(changes.stamp, run.label_changes, lapsed, list(map(part_of, run.models, labellings)))


def _number(grading: Grading | None) -> int | None:
    return grading.number if grading else None


def _by_model(stored: labels.Stored, draw: draws.Draw, models: Sequence[Model]) -> list[_Labelling]:
    labelled: dict[int, dict[int, str]] = defaultdict(dict)
    drawn: dict[int, list[int]] = defaultdict(list)
    for slot, label in stored.by_slot.items():
        labelled[model_of(slot)][slot] = label
    for slot in draw.slots:
        drawn[model_of(slot)].append(slot)
    return [
        _Labelling(labels.Stored(labelled[n], 0), draws.Draw(drawn[n], draw.seed if drawn[n] else 0))
        for n in range(len(models))
    ]
