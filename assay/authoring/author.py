"""`assay.author`: from documents to a folder of items."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import structlog

from assay.authoring.documents import Passage, read_documents
from assay.authoring.documents.files import Location
from assay.authoring.drafting import Drafter
from assay.authoring.estimate import Estimate, estimate
from assay.authoring.journal import Journal, open_journal
from assay.authoring.model_calls import ModelCalls
from assay.authoring.procedure import Procedure
from assay.authoring.quotas import DEFAULT_TARGET, by_theme, targets_for
from assay.authoring.review.decisions import (
    ITEMS,
    Record,
    apply_decisions,
    read_folder,
    read_log,
    read_records,
    write_items,
)
from assay.domain.ids import behaviour_of, digest
from assay.domain.money import money
from assay.errors import InputError
from assay.logs import configure_logs, log_notice
from assay.models.client import ModelClient
from assay.models.config import is_preset, load_config, resolve
from assay.settings import load_settings
from assay.v1.domain_pb2 import Endpoint

DEFAULT_OUTPUT = "authored"
GRACE_SECONDS = 3.0
"""How long the calls in flight, which are paid for, get to arrive after Ctrl-C."""


@dataclass(frozen=True, slots=True)
class Tally:
    theme: str
    type: str
    items: int
    target: int


@dataclass(frozen=True, slots=True)
class Headway:
    items: int
    target: int
    rejected: int
    calls: int
    spent: float


@dataclass(frozen=True, slots=True)
class Authored:
    path: Path
    """Of items.jsonl."""
    items: list[Record]
    rejected: list[Record]
    tallies: list[Tally]
    calls: int
    """Made by this invocation."""
    reused: int
    spent: float | None
    """By every invocation on the folder. None without prices."""
    budget: float | None
    problems: list[str]
    """Why the work is unfinished, if it is. A target that the text cannot meet is not among them."""
    written: bool
    """False after a dry run, and when unfinished work would have replaced more items than it has."""
    estimate: Estimate | None


def author(
    documents: Location | Iterable[Location],
    model: str,
    *,
    output: Location = DEFAULT_OUTPUT,
    targets: int | Mapping[str, int] = DEFAULT_TARGET,
    theme: str = "",
    theme_from: str = "name",
    domain: str = "",
    seed: int = 0,
    judge: str = "",
    base_url: str = "",
    api_key_env: str = "",
    api: str = "",
    judge_base_url: str = "",
    judge_api: str = "",
    concurrency: int = 0,
    max_tokens: int | None = None,
    temperature: float | None = None,
    budget: float | None = None,
    dry_run: bool = False,
    config: Location | None = None,
    on_progress: Callable[[Headway], None] = lambda _: None,
    on_notice: Callable[[str], None] = log_notice,
) -> Authored:
    """Does what `assay author` does, in this process. Call it again to finish what `problems` names.

    `targets` is one count for every theme and type, or counts by `"THEME:TYPE"`, `"THEME"`, `"TYPE"` and `""`.
    The budget stays with the folder until it is changed, and `math.inf` removes it.
    """
    settings = load_settings()
    if not structlog.is_configured():
        configure_logs(settings.log_level or "warning")
    models = load_config(Path(config) if config else settings.config)
    flags: dict[str, Any] = {"base_url": base_url, "api_key_env": api_key_env, "api": api, "concurrency": concurrency}
    writer = auditor = resolve(model, models, **flags, max_tokens=max_tokens, temperature=temperature)
    if judge_base_url or judge_api or judge not in ("", model):
        # As in a run, the author's address and key are not for a judge that is served elsewhere.
        if judge_base_url or is_preset(judge):
            flags |= {"base_url": judge_base_url, "api_key_env": "", "api": ""}
        flags["api"] = judge_api or flags["api"]
        auditor = resolve(judge or model, models, **flags)

    passages = by_theme(read_documents(documents, on_notice), theme, theme_from)
    wanted, folder = targets_for(passages, targets), Path(output).expanduser()

    with open_journal(folder, read_only=dry_run) as journal:
        _set_budget(journal, budget, (writer, auditor))

        def report_progress() -> None:
            reached = procedure.passing + sum(min(target, procedure.counts[cell]) for cell, target in wanted.items())
            on_progress(Headway(reached, sum(wanted.values()), len(procedure.rejected), calls.made, journal.spent))

        client = None if dry_run else ModelClient()
        calls = ModelCalls(journal, client, writer, auditor, report_progress)
        procedure = Procedure(calls, Drafter(calls, seed, domain), passages, wanted)
        decided = read_log(folder).latest()
        procedure.count_reviewed(decided.values())
        recipe = digest(seed, domain, behaviour_of(writer), behaviour_of(auditor), *_texts(passages))
        # Decisions change what the procedure picks, and a sheet that is half filled must not lose its other items.
        in_review = decided and recipe == journal.recipe and (folder / ITEMS).is_file()
        waiting, dropped = read_folder(folder) if in_review else ([], [])
        waiting = procedure.carry_over(row for row in waiting if row["id"] not in decided)
        _run_in_thread(_run(procedure, client), calls.interrupt)

        kept = sorted(procedure.kept, key=lambda draft: (draft.source.theme, draft.source.position, draft.span))
        rows = [[draft.row(writer.name) for draft in drafts] for drafts in (kept, procedure.rejected)]
        rows = [waiting + rows[0], _rejections(dropped + rows[1], waiting)]
        items, rejected = apply_decisions(folder, *rows)
        problems = _problems(calls)
        # A mistyped key or model must not empty a folder that had its items.
        if written := not dry_run and not (problems and len(items) < len(read_records(folder / ITEMS))):
            write_items(folder, *rows)
            journal.set_recipe(recipe)

    counts = Counter((row["theme"], row["type"]) for row in items)
    return Authored(
        path=folder / ITEMS,
        items=items,
        rejected=rejected,
        tallies=[Tally(name, kind.value, counts[name, kind], target) for (name, kind), target in wanted.items()],
        calls=calls.made,
        reused=calls.reused,
        spent=journal.spent if writer.HasField("prices") and auditor.HasField("prices") else None,
        budget=journal.budget,
        problems=problems,
        written=written,
        estimate=estimate(procedure, passages, writer, auditor, done=not calls.unanswered) if dry_run else None,
    )


def _rejections(rows: Iterable[Record], waiting: Iterable[Record]) -> list[Record]:
    """Each once. A waiting item that was drafted again was turned away for resting on its own sentence."""
    ids = {row["id"] for row in waiting}
    return list({orjson.dumps(row): row for row in rows if row.get("id") not in ids}.values())


def _texts(passages: Mapping[str, Iterable[Passage]]) -> list[str]:
    return [digest(theme, passage.text) for theme, among in passages.items() for passage in among]


def _set_budget(journal: Journal, given: float | None, endpoints: Iterable[Endpoint]) -> None:
    if given is not None and not given >= 0:
        raise InputError(f"The budget cannot be {given}. Give an amount of 0 or more, or --budget none.")
    budget = journal.budget if given is None else None if math.isinf(given) else given
    unpriced = dict.fromkeys(f'"{endpoint.name}"' for endpoint in endpoints if not endpoint.HasField("prices"))
    if budget is not None and unpriced:
        raise InputError(
            f"The budget of {money(budget)} cannot be kept without the prices of {', '.join(unpriced)}. "
            "Set input_price and output_price under [models.NAME] in assay.toml (0 for a free model), "
            "or give --budget none."
        )
    journal.set_budget(budget)


def _problems(calls: ModelCalls) -> list[str]:
    problems = [calls.stopped] if calls.stopped else []
    if calls.failures:
        problems.append(f"{len(calls.failures)} of the calls failed, such as: {min(calls.failures)}")
    return problems


async def _run(procedure: Procedure, client: ModelClient | None) -> None:
    try:
        await procedure.run()
    finally:
        if client:
            await client.close()


def _run_in_thread(work: Coroutine[Any, Any, None], wind_down: Callable[[], None]) -> None:
    """Uses a thread, since a notebook already runs an event loop. Ctrl-C ends the work before the lock is released."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    with ThreadPoolExecutor(1) as thread:
        served = thread.submit(serve)
        try:
            served.result()
        except KeyboardInterrupt:
            try:
                wind_down()
                wait([served], GRACE_SECONDS)
            finally:
                with suppress(RuntimeError):  # The loop has closed.
                    loop.call_soon_threadsafe(task.cancel)
            raise
    task.result()
