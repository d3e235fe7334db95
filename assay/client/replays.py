"""What a replay samples from, and its goals and seeds."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from assay.client.arguments import listed
from assay.client.matrices import matrix_of, read_matrix
from assay.client.options import ReplayOptions, SamplingOptions
from assay.client.uploads import sampling_of
from assay.errors import InputError
from assay.sampling.goals import Decision, Goal
from assay.sampling.matrix import Matrix
from assay.sampling.plan import goal_of
from assay.sampling.replay_summary import Replay, compare
from assay.sampling.settings import check_sampling, with_defaults

if TYPE_CHECKING:
    from assay.client.client import Client

SHARES = (0.02, 0.05, 0.1, 0.3)
MOST_SEEDS = 10_000

_TABLES = {".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".jsonl", ".ndjson", ".json", ".yaml", ".yml", ".parquet"}


def replay(client: "Client", source: str | os.PathLike[str], options: ReplayOptions) -> Replay:
    seeds, goals = _seeds(options.get("seed", 0), options.get("seeds", 20)), _goals(options)
    matrix = _results(client, source, list(dict.fromkeys(listed(options.get("models")))), options.get("grading", ""))
    if new := options.get("new"):
        matrix = matrix.as_new(new)
    if options.get("decide") and len(matrix.models) < 2:
        raise InputError("--decide compares models, and only one is replayed. Give more, without --new.")
    if baseline := options.get("baseline"):
        goals = [replace(goal, baseline=matrix.number_of(baseline)) for goal in goals]
    return compare(matrix, goals, seeds)


def _seeds(first: int, count: int) -> range:
    if not 1 <= count <= MOST_SEEDS:
        raise InputError(f"--seeds cannot be {count}. Give from 1 to {MOST_SEEDS:,}.")
    if not 0 <= first < 2**63:
        raise InputError(f"--seed cannot be {first}. Give a whole number from 0 to 2^63 - 1.")
    return range(first, first + count)


def _goals(options: ReplayOptions) -> list[Goal]:
    """One for each share. The baseline's number is still to be filled in."""
    adaptive, precision, decide = options.get("adaptive", ()), options.get("precision"), options.get("decide", "")
    shares, margin = [adaptive] if isinstance(adaptive, int | float) else adaptive, options.get("margin")
    if bool(options.get("baseline")) != (decide == Decision.WORSE):
        raise InputError("--decide worse and --baseline MODEL go together. Give both or neither.")
    goals = set()
    for share in shares or ((1.0,) if precision or decide else SHARES):
        sampling = sampling_of(SamplingOptions(adaptive=share, precision=precision, decide=decide, margin=margin))
        assert sampling is not None
        check_sampling(sampling)
        goals.add(goal_of(with_defaults(sampling), ()))
    return sorted(goals, key=lambda goal: goal.share)


def _results(client: "Client", source: str | os.PathLike[str], models: list[str], grading: str) -> Matrix:
    """Those of a file, if `source` is named like a table, and otherwise those of a run."""
    if not isinstance(source, str) or Path(source).suffix.lower() in _TABLES:
        if grading:
            raise InputError("--grading is for a run, and a file has none. Leave it out.")
        return read_matrix(source, models)
    stored = client.status(source)
    if pending := next(client.answer_pages(source, grading=grading, page_size=1, models=models)).pending:
        raise InputError(f'The run "{source}" has answers without a verdict: {pending:,}. Finish it first.')
    answers = client.answers(source, grading=grading, models=models)
    return matrix_of(source, list(models or stored.models), stored.items, answers)
