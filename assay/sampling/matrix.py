"""A table of known scores by model and item: the input of `assay replay`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from assay.domain.ids import short_digest
from assay.errors import InputError
from assay.sampling.design import Counts, Design, Floats, history_features


@dataclass(frozen=True)
class Matrix:
    """The tables are by model and item."""

    models: Sequence[str]
    content: NDArray[np.uint64]
    stratum: Counts
    scores: Floats
    """From 0 to 1, or NaN where no answer is settled."""
    calls: Counts
    costs: Floats | None = None
    history: NDArray[np.float32] | None = None
    points: Floats | None = None
    """By item."""

    @classmethod
    def of(cls, models: Sequence[str], ids: Sequence[str], strata: Sequence[str], scores: Floats) -> Self:
        for model, own in zip(models, scores, strict=True):
            if np.isnan(own).all():
                raise InputError(f'"{model}" has no score on any item. Choose the other models with --model.')
        content = np.array([short_digest(name) for name in ids], np.uint64)
        return cls(models, content, np.unique(strata, return_inverse=True)[1], scores, np.ones(scores.shape, np.int64))

    @cached_property
    def means(self) -> Floats:
        weights = ~np.isnan(self.scores) * (1.0 if self.points is None else self.points)
        return np.asarray(np.average(np.nan_to_num(self.scores), axis=1, weights=weights))

    def stratum_costs(self, design: Design) -> Floats | None:
        if self.costs is None:
            return None
        stratum = design.stratum[np.argsort(design.item)]
        return np.array([np.bincount(stratum, own) / design.sizes for own in self.costs])

    def number_of(self, model: str) -> int:
        if model not in self.models:
            raise InputError(f'There is no model "{model}". Choose from {", ".join(self.models)}.')
        return self.models.index(model)

    def as_new(self, model: str) -> Self:
        """The one model, with the others' results as its history."""
        row = [self.number_of(model)]
        others = np.delete(self.scores, row, axis=0).astype(np.float32)
        return replace(
            self,
            models=[model],
            scores=self.scores[row],
            calls=self.calls[row],
            costs=None if self.costs is None else self.costs[row],
            history=history_features(others),
        )
