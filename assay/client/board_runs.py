"""Puts models on a board: one run for each suite and model, one after another, under one budget."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, cast

from assay.benchmarks.definition import definition_paths, find_definition, name_like
from assay.client import streams, uploads
from assay.client.benchmarks import BENCH
from assay.client.connection import Connection
from assay.client.options import RunOptions, Source
from assay.domain.money import money
from assay.domain.names import MAX_NAME
from assay.domain.progress import stopped_at_budget
from assay.domain.vocabulary import ACTIVE_STATES, RunState
from assay.errors import AssayError, InputError, NotFoundError
from assay.models.config import Config, load_config
from assay.v1.boards_pb2 import Board, BoardCell, GetBoardRequest
from assay.v1.runs_pb2 import BoardRun, CallEstimate, Estimate, GetRunRequest, Run

Follower = Callable[[Run], object]
"""Is given each run once it is submitted, and may follow it."""

_PAUSES_IN_A_ROW = 2
"""After one, a model may only be unfit for that suite, as for pictures. After this many, it is taken to be down."""

_NOT_FOR_BOARDS = {
    "suite": "the board names its suites",
    **dict.fromkeys(("data", "split", "subjects"), "each suite has its own. Set it under [suites.NAME] in assay.toml"),
    "decide": "each model has a run of its own. Sample with --adaptive or --precision",
    "fresh": "the same command must be able to go on. To ask again, give a new --meta label",
}


@dataclass
class _Cell:
    suite: str
    model: str
    name: str
    stored: Run | None
    sources: list[Source]
    like: str
    options: dict[str, Any]

    @property
    def spent(self) -> float:
        return self.stored.progress.spent if self.stored else 0.0

    @property
    def paused(self) -> bool:
        """A model or a judge stopped it before its end. Failed calls alone do not."""
        if not self.stored or stopped_at_budget(progress := self.stored.progress):
            return False
        return progress.state == RunState.INCOMPLETE and progress.scored < progress.total

    def submit(self, api: Connection, **options: Any) -> Run:
        """`like` and `shared_budget` go to the fields of those names, as the options do."""
        own = copy(api)
        own.on_notice = lambda notice: api.on_notice(f"{self.suite}: {notice}")
        given = {**self.options, "name": self.name, "suite": self.suite, "like": self.like, **options}
        try:
            return uploads.submit_items(own, self.sources, [self.model], cast(RunOptions, given), wait=False)
        except AssayError as error:
            error.args = (f'The suite "{self.suite}": {error}',)
            raise


def run_board(
    api: Connection, name: str, models: list[str], options: RunOptions, follower: Follower | None
) -> BoardRun:
    for option, cause in _NOT_FOR_BOARDS.items():
        if options.get(option):
            raise InputError(f"--{option.removesuffix('s')} is not for a board: {cause}.")
    if not models:
        raise InputError("Name a model to put on the board, with --model.")
    config = load_config(api.config)
    board = api.boards.GetBoard(GetBoardRequest(board=name)).board
    if board.owner:
        raise InputError(f'The board "{board.name}" shows only the runs of the team "{board.owner}". Name your own.')
    quiet = copy(api)
    quiet.on_notice = lambda notice: None
    members = dict.fromkeys(member for model in models for member in _members(quiet, config, board, model, options))
    cells = [cell for model in members for cell in _cells(api, config, board, model, options)]
    # One that a server still works on is spending, so it must end before the rest of the budget is known.
    # One that was paused goes last, or it could hold up the others each time.
    cells.sort(key=lambda cell: (not (cell.stored and cell.stored.progress.state in ACTIVE_STATES), cell.paused))
    budget = _budget(cells, options.get("budget"))
    result = BoardRun(board=board.name, budget=None if math.isinf(budget) else budget)
    shared = {"shared_budget": result.budget} if result.HasField("budget") else {}

    # A dry run meets every refusal that the real one would.
    rehearsing = api if options.get("dry_run") else quiet
    rehearsed = [cell.submit(rehearsing, dry_run=True, budget=budget, **shared) for cell in cells]
    if keyless := next((run.suite for run in rehearsed if run.benchmark.keyless), ""):
        raise InputError(f'The suite "{keyless}" has no keys, so it would get no score. Give it a split that has keys.')
    estimate = _total([run.estimate for run in rehearsed], budget)
    if options.get("dry_run"):
        result.MergeFrom(BoardRun(runs=rehearsed, estimate=estimate))
        return result
    if estimate.cost and estimate.spent + estimate.cost > budget:
        api.on_notice(f"The suites may cost {money(estimate.spent + estimate.cost)}, more than the budget.")

    pauses, waiting, ended = Counter[str](), [], False
    for cell in cells:
        if ended or pauses[cell.model] == _PAUSES_IN_A_ROW:
            waiting.append(cell.name)
            continue
        others = sum(other.spent for other in cells if other is not cell)
        run = cell.submit(api, budget=max(budget - others, 0), **shared)
        if follower:
            follower(run)
        cell.stored = streams.accepted(quiet if follower else api, run, (), wait=True)
        result.runs.append(run)
        pauses[cell.model] = pauses[cell.model] + 1 if cell.paused else 0
        # A spent budget would stop the next run too, after it had paid for a first call.
        ended = stopped_at_budget(run.progress) or run.progress.state not in (RunState.COMPLETE, RunState.INCOMPLETE)
    if waiting:
        api.on_notice(f"After a run that stopped early, these have to wait: {', '.join(waiting)}.")
    result.complete = sum(run.progress.state == RunState.COMPLETE for run in result.runs) == len(cells)
    if any(cell.stored and cell.stored.progress.HasField("spent") for cell in cells):
        result.spent = sum(cell.spent for cell in cells)
    return result


def _members(api: Connection, config: Config, board: Board, model: str, options: RunOptions) -> Sequence[str]:
    """Each model of a group has its own runs, or one that is on the board would be paid for again."""
    if not model.startswith("@") or not (cell := next(_cells(api, config, board, model, options), None)):
        return [model]
    # Only the server knows its groups.
    return cell.submit(api, dry_run=True, budget=math.inf, system_prompt=()).models


def _cells(api: Connection, config: Config, board: Board, model: str, options: RunOptions) -> Iterator[_Cell]:
    meta = {str(key): str(value) for key, value in options.get("meta", {}).items()}
    held = next((dict(row.suites) for row in board.models if row.model == model), {})
    for suite in dict.fromkeys(suite for group in board.groups for suite in group.suites):
        name = "+".join(filter(None, [options.get("name"), suite, model, *map("=".join, sorted(meta.items()))]))
        name = uploads.shortened(name, MAX_NAME)
        stored = _stored(api, name)
        if not stored and suite in held and _serves(held[suite], meta, options):
            api.on_notice(
                f'{suite}: "{model}" is on the board already, from the run "{held[suite].run}". '
                "To ask again, give a new --meta label."
            )
            continue
        like = _pattern(api, board, suite)
        sources, configured = _source(api, config, suite, like)
        yield _Cell(suite, model, name, stored, sources, like.name if like else "", {**configured, **options})


def _stored(api: Connection, name: str) -> Run | None:
    try:
        return api.runs.GetRun(GetRunRequest(run=name)).run
    except NotFoundError:
        return None


def _serves(cell: BoardCell, meta: dict[str, str], options: RunOptions) -> bool:
    """Whether a run that was started in another way gives what is asked for."""
    enough = not cell.sampled or uploads.sampling_of(options) is not None
    return enough and not options.get("name") and meta.items() <= dict(cell.meta).items()


def _pattern(api: Connection, board: Board, suite: str) -> Run | None:
    """The column's latest run. Only one that asks models knows how they were asked, so that comes first."""
    cells = sorted((row.suites[suite] for row in board.models if suite in row.suites), key=lambda c: -c.time.seconds)
    first = None
    for run in filter(None, (_stored(api, name) for name in dict.fromkeys(cell.run for cell in cells))):
        if run.asks_models:
            return run
        first = first or run
    return first


def _source(api: Connection, config: Config, suite: str, like: Run | None) -> tuple[list[Source], dict[str, Any]]:
    """What the server cannot take from `like`."""
    if like and like.asks_models:
        return [], {"repeats": 0}
    options = config.suites[suite].model_dump(exclude_none=True) if suite in config.suites else {}
    sources = options.pop("items", None)
    if like:
        asking = uploads.only(("prompts", "examples", "shots"), options)
        if not like.benchmark.name or not name_like(like.benchmark.name, definition_paths(api.definitions)):
            return [], asking
        # A published rule reads the form that its benchmark's prompts ask for.
        definition = find_definition(like.benchmark.name, api.definitions)
        if options.get("shots", definition.shots):
            return [BENCH + definition.name], asking | uploads.only(["data"], options)
        return [], {"prompts": definition.prompts or None} | asking
    if not sources and not name_like(suite, definition_paths(api.definitions)):
        raise InputError(
            f'The suite "{suite}" has no complete run to take its items from, and no benchmark has that name. '
            f'Add [suites.{suite}] with items = "FILE" to assay.toml, or first run its file with --suite {suite}.'
        )
    return sources or [BENCH + suite], options


def _budget(cells: Sequence[_Cell], given: float | None) -> float:
    """As with a run, it is kept until it is changed."""
    if given is not None:
        return given
    kept = (cell.stored.shared_budget for cell in cells if cell.stored and cell.stored.HasField("shared_budget"))
    return min(kept, default=math.inf)


def _total(estimates: Sequence[Estimate], budget: float) -> Estimate:
    total = Estimate(
        models=_by_name([row for one in estimates for row in one.models]),
        judges=_by_name([row for one in estimates for row in one.judges]),
        cost=_cost(estimates),
        budget=None if math.isinf(budget) else budget,
        spent=sum(one.spent for one in estimates),
        assumptions=dict.fromkeys(text for one in estimates for text in one.assumptions),
    )
    for saving in (one.saving for one in estimates if one.HasField("saving")):
        total.saving.calls += saving.calls
        total.saving.cost += saving.cost
        total.saving.stops_early |= saving.stops_early
    return total


def _by_name(rows: Sequence[CallEstimate]) -> Iterator[CallEstimate]:
    for name in dict.fromkeys(row.name for row in rows):
        own = [row for row in rows if row.name == name]
        counts = ("calls", "stored", "reused", "prompt_tokens", "completion_tokens")
        sums: dict[str, Any] = {field: sum(getattr(row, field) for row in own) for field in counts}
        basis = "; ".join(dict.fromkeys(row.basis for row in own if row.calls))
        yield CallEstimate(name=name, cost=_cost(own), basis=basis, system_prompt=own[0].system_prompt, **sums)


def _cost(parts: Sequence[Estimate] | Sequence[CallEstimate]) -> float | None:
    return sum(part.cost for part in parts) if all(part.HasField("cost") for part in parts) else None
