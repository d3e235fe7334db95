"""One audit of the answers of many runs."""

from dataclasses import replace

import numpy as np

from assay.kinds import BUILT_IN
from assay.v1.audit_pb2 import Audit
from assay_analytics.analysis.audit.build import is_own
from assay_analytics.analysis.audit.paired_outcomes import PairedOutcomes
from assay_analytics.analysis.audit.raters import Raters
from assay_analytics.analysis.audit.statistics import audit_figures
from assay_analytics.analysis.frame import PENDING, Labels


class Pool:
    """Items are identified by content, so an item that several runs share counts as one cluster in the intervals."""

    def __init__(self) -> None:
        self._parts: list[PairedOutcomes] = []
        self._models: dict[tuple[str, bool, bool], int] = {}
        self._types = {name: code for code, name in enumerate(BUILT_IN)}
        self._against: dict[str, None] = {}
        self._total = self._chosen_labels = self._overridden = self._sampled = 0

    def add(self, raters: Raters) -> None:
        pairs, judge = raters.paired(), raters.grading.judge
        keys = [(model.name, model.simulated, is_own(model, judge)) for model in raters.run.models]
        numbers = np.array([self._models.setdefault(key, len(self._models)) for key in keys], np.int32)
        contents = raters.frame.items.content.view(np.int64)
        types = np.array([self._types.setdefault(name, len(self._types)) for name in raters.frame.items.types])
        self._parts.append(
            replace(pairs, model=numbers[pairs.model], item=contents[pairs.item], type=types[pairs.type])
        )
        self._against[raters.against_name] = None
        self._sampled += raters.frame.sample is not None
        self._total += len(raters.frame.slot)
        self._overridden += int(raters.overridden[raters.audited].sum())
        if isinstance(labels := raters.reference, Labels):
            self._chosen_labels += int(((labels.outcome != PENDING) & ~labels.random).sum())

    def audit(self, judge: str) -> Audit | None:
        if not self._parts:
            return None
        columns = {name: np.concatenate([vars(part)[name] for part in self._parts]) for name in vars(self._parts[0])}
        columns["item"] = np.unique(columns["item"], return_inverse=True)[1]
        names, simulated, own = zip(*self._models, strict=True)
        audit = audit_figures(PairedOutcomes(**columns), list(self._types), names, simulated, np.array(own, np.bool_))
        del audit.ranks[:]
        audit.ranks_provisional = False
        audit.grading = audit.judge = judge
        audit.against, audit.total = ", ".join(self._against), self._total
        audit.notes.extend(self._notes(audit))
        return audit

    def _notes(self, audit: Audit) -> list[str]:
        notes = [
            "Every answer counts once, so large runs weigh most. False passes and fails take the other side as right."
        ]
        if audit.overall.unsettled:
            notes.append(
                f"Unsettled on one side or both: {audit.overall.unsettled:,} of the {audit.audited:,} audited answers. "
                "Agreement on the settled ones says nothing of them."
            )
        if self._sampled:
            notes.append(f"Sampled: {self._sampled:,} of the runs. The figures describe the answers that were asked.")
        if self._overridden:
            notes.append(f"Overridden by a person: {self._overridden:,} of the verdicts. The judge's own are audited.")
        if self._chosen_labels:
            notes.append(f"Not known to be a random sample: {self._chosen_labels:,} of the labels.")
        if simulated := [name for name, is_simulated, _ in self._models if is_simulated]:
            notes.append(f"The replies of {len(simulated)} of the {len(self._models)} models are simulated.")
        return notes
