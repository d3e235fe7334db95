"""The client's calls that start, follow and stop runs."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

from assay.client.connection import RECONNECT_SECONDS, TIMEOUT_SECONDS, Connection
from assay.client.sampling import sampling_of
from assay.client.uploads import Row, as_sources, check_counts, name_after, parts_of
from assay.domain.vocabulary import ACTIVE_STATES
from assay.errors import InputError, UnavailableError
from assay.models.config import is_preset
from assay.prompts.custom import PromptSource, read_custom
from assay.readers import Source, read_items, read_replies
from assay.readers.column_use import Columns, described
from assay.readers.hints import HintArguments, Hints
from assay.readers.items import readings_of
from assay.rpc.parts import spooled
from assay.rpc.statuses import as_assay_errors
from assay.v1 import runs_pb2
from assay.v1.domain_pb2 import Progress
from assay.v1.runs_pb2 import JudgeChoice, Run, RunSettings


class Running(Connection):
    def run(
        self,
        items: Source | Iterable[Source],
        models: str | Sequence[str],
        *,
        name: str = "",
        judge: str = "",
        policy: str = "",
        base_url: str = "",
        api_key_env: str = "",
        judge_base_url: str = "",
        concurrency: int = 0,
        max_tokens: int | None = None,
        temperature: float | None = None,
        examples: Source | Iterable[Source] = (),
        shots: int = 0,
        prompts: PromptSource | None = None,
        repeats: int = 1,
        shuffle: int | None = None,
        limit: int | None = None,
        reuse: bool = False,
        fresh: bool = False,
        adaptive: float | None = None,
        precision: float | None = None,
        decide: str = "",
        baseline: str = "",
        margin: float | None = None,
        strategy: str = "",
        seed: int | None = None,
        budget: float | None = None,
        dry_run: bool = False,
        wait: bool = True,
        **hints: Unpack[HintArguments],
    ) -> Run:
        """Ask, judge and score `items`: files, or rows as dicts. Called again, it finishes what is missing.

        A new run asks afresh, unless `reuse` lets it copy identical replies from the team's other runs. A complete run
        asks nothing: the result then has `nothing_asked`, and `fresh=True` is refused.
        `budget` is the most that the run may spend: None keeps the stored one, and `math.inf` removes it.
        `adaptive`, `precision` or `decide` asks only a sample. All are in shares of 1: `precision=0.01` is one point.
        With `dry_run`, nothing is stored or called, and the result has an `estimate`.
        `hints` settle what the files leave open, as in `key_form="from-1"`; see `assay.readers.Hints`.
        """
        check_counts(0, shots=shots, shuffle=shuffle)
        check_counts(1, repeats=repeats, limit=limit)
        sources = as_sources(items)
        hinted = self._hints(hints)
        names = [models] if isinstance(models, str) else list(models)
        # A hosted judge can grade a local model: `base_url` is not the judge's when its name has a provider.
        hosted = not judge or (is_preset(judge) and judge not in names)
        choice = JudgeChoice(name=judge, policy=policy, concurrency=concurrency, base_url=judge_base_url)
        if not hosted and not judge_base_url:
            choice.base_url, choice.api_key_env = base_url, api_key_env
        settings = RunSettings(
            name=name or name_after(sources),
            models=names,
            judge=choice,
            base_url=base_url,
            api_key_env=api_key_env,
            concurrency=concurrency,
            max_tokens=max_tokens,
            temperature=temperature,
            examples=read_items(worked, hinted, to_ask=True) if (worked := as_sources(examples)) else (),
            shots=shots,
            prompts=None if prompts is None else read_custom(prompts),
            repeats=repeats,
            shuffle_seed=shuffle,
            limit=limit or 0,
            reuse=reuse,
            fresh=fresh,
            sampling=sampling_of(adaptive, precision, decide, baseline, margin, strategy, seed),
            budget=budget,
            dry_run=dry_run,
        )
        columns: dict[str, Columns] = {}
        run = self._submit(settings, _item_rows(sources, hinted, columns), wait)
        for sentence in described(columns) if dry_run else ():
            self._on_notice(sentence)
        return run

    def judge(
        self,
        replies: Source | Iterable[Source],
        *,
        name: str = "",
        judge: str = "",
        policy: str = "",
        base_url: str = "",
        api_key_env: str = "",
        concurrency: int = 0,
        skip_rules: bool = False,
        budget: float | None = None,
        dry_run: bool = False,
        wait: bool = True,
        **hints: Unpack[HintArguments],
    ) -> Run:
        """Judge and score replies that already exist. `skip_rules` sends the judge even what rules could settle."""
        sources = as_sources(replies)
        choice = JudgeChoice(
            name=judge,
            policy=policy,
            base_url=base_url,
            api_key_env=api_key_env,
            concurrency=concurrency,
            skip_rules=skip_rules,
        )
        settings = RunSettings(name=name or name_after(sources), judge=choice, budget=budget, dry_run=dry_run)
        return self._submit(settings, read_replies(sources, self._hints(hints)), wait)

    def rejudge(
        self,
        run: str,
        judge: str,
        *,
        shadow: bool = False,
        policy: str = "",
        base_url: str = "",
        api_key_env: str = "",
        concurrency: int = 0,
        skip_rules: bool = False,
        budget: float | None = None,
        dry_run: bool = False,
        wait: bool = True,
    ) -> Run:
        """Add a grading, asking no model again. It becomes the primary one unless `shadow`."""
        choice = JudgeChoice(
            name=judge,
            policy=policy,
            base_url=base_url,
            api_key_env=api_key_env,
            concurrency=concurrency,
            skip_rules=skip_rules,
        )
        with as_assay_errors(self.server):
            request = runs_pb2.RejudgeRequest(run=run, judge=choice, shadow=shadow, budget=budget, dry_run=dry_run)
            response = self._runs.Rejudge(request, timeout=TIMEOUT_SECONDS)
        return self._accepted(response.run, response.notices, wait)

    def follow(self, run: str) -> Iterator[Progress]:
        """The run's progress as it changes, until the run ends. It waits for a server that is restarting."""
        give_up: float | None = None
        while give_up is None or time.monotonic() < give_up:
            try:
                with as_assay_errors(self.server):
                    for response in self._runs.FollowRun(runs_pb2.FollowRunRequest(run=run)):
                        give_up = math.inf
                        yield response.progress
                        if response.progress.state not in ACTIVE_STATES:
                            return
            except UnavailableError:
                if give_up is None or not self.server:
                    raise
            if not self.server:
                break
            give_up = min(give_up or math.inf, time.monotonic() + RECONNECT_SECONDS)
            time.sleep(0.2)
        raise UnavailableError(
            f'Lost sight of the run "{run}" before it ended. Its replies are stored, and the same command '
            "finishes it" + (f" once {self.server} is back." if self.server else ".")
        )

    def status(self, run: str) -> Run:
        with as_assay_errors(self.server):
            return self._runs.GetRun(runs_pb2.GetRunRequest(run=run), timeout=TIMEOUT_SECONDS).run

    def runs(self) -> Iterator[Run]:
        """Every run, newest first."""
        request = runs_pb2.ListRunsRequest()
        while True:
            with as_assay_errors(self.server):
                page = self._runs.ListRuns(request, timeout=TIMEOUT_SECONDS)
            yield from page.runs
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def cancel(self, run: str, *, force: bool = False) -> Run:
        """The run is `cancelling` until its calls in flight are stored. `force` abandons them instead."""
        with as_assay_errors(self.server):
            return self._runs.CancelRun(runs_pb2.CancelRunRequest(run=run, force=force), timeout=TIMEOUT_SECONDS).run

    def _hints(self, arguments: HintArguments) -> Hints:
        return Hints(**arguments, on_notice=self._on_notice)

    def _submit(self, settings: RunSettings, rows: Iterable[Row], wait: bool) -> Run:
        # gRPC would turn a reader's error in mid-stream into a bare "cancelled".
        with spooled(parts_of(settings, rows)) as parts, as_assay_errors(self.server):
            response = self._runs.SubmitRun(parts)
        return self._accepted(response.run, response.notices, wait)

    def _accepted(self, run: Run, notices: Iterable[str], wait: bool) -> Run:
        for notice in notices:
            self._on_notice(notice)
        said: set[str] = set()
        for progress in self.follow(run.name) if wait and not run.HasField("estimate") else ():
            run.progress.CopyFrom(progress)
            for notice in progress.notices:
                if notice not in said:
                    said.add(notice)
                    self._on_notice(notice)
        return run


def _item_rows(sources: Sequence[Source], hints: Hints, columns: dict[str, Columns]) -> Iterator[Row]:
    for reading in readings_of(sources, hints, columns.setdefault):
        if not isinstance(reading.result, InputError):
            yield reading.result, None
        elif reading.place == reading.file:
            raise reading.result
        else:
            raise InputError(f"{reading.result} `assay items check` lists every problem at once.")
