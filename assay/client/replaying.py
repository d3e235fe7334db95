"""What sampled runs would have given, from results that are already known."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from assay.client.exporting import Exporting
from assay.client.running import Running
from assay.errors import InputError

if TYPE_CHECKING:
    from assay.sampling.matrix import Matrix
    from assay.sampling.replay_summary import Replay

_TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".parquet"}


class Replaying(Exporting, Running):
    def replay(
        self,
        source: str | os.PathLike[str],
        *,
        adaptive: float | Sequence[float] = (),
        precision: float | None = None,
        decide: str = "",
        baseline: str = "",
        margin: float | None = None,
        new: str = "",
        models: Sequence[str] = (),
        grading: str = "",
        seeds: int = 20,
        seed: int = 0,
    ) -> "Replay":
        """Sample a finished full run, or a file of items by models, through the scheduler. No model is called.

        `adaptive`, `precision` and `margin` are shares of 1. With `new`, only that model is sampled, and the others'
        results are its history. The seeds count up from `seed`.
        """
        from assay.client.matrices import read_matrix
        from assay.client.replay_goals import goals_for, seeds_from
        from assay.sampling.replay_summary import compare

        chosen = [models] if isinstance(models, str) else list(dict.fromkeys(models))
        shares = [adaptive] if isinstance(adaptive, int | float) else adaptive
        numbers, goals = seeds_from(seed, seeds), goals_for(shares, precision, decide, baseline, margin)
        if isinstance(source, str) and Path(source).suffix.lower() not in _TABLES:
            matrix = self._matrix(source, chosen, grading)
        elif grading:
            raise InputError("--grading is for a run, and a file has none. Leave it out.")
        else:
            matrix = read_matrix(source, chosen)
        if new:
            matrix = matrix.as_new(new)
        if decide and len(matrix.models) < 2:
            raise InputError("--decide compares models, and only one is replayed. Give more, without --new.")
        if baseline:
            goals = [replace(goal, baseline=matrix.number_of(baseline)) for goal in goals]
        return compare(matrix, goals, numbers)

    def _matrix(self, run: str, models: Sequence[str], grading: str) -> "Matrix":
        from assay.client.matrices import matrix_of

        stored = self.status(run)
        if pending := next(self.answer_pages(run, grading=grading, page_size=1, models=models)).pending:
            raise InputError(f'The run "{run}" has answers without a verdict: {pending:,}. Finish it first.')
        answers = self.answers(run, grading=grading, models=models)
        return matrix_of(run, list(models or stored.models), stored.items, answers)
