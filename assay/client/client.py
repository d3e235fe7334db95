"""`assay.Client`. Each method makes a request and calls an RPC; longer work is in the modules beside this one."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, Unpack

import structlog
from pydantic import SecretStr

from assay.archives import write_archive
from assay.client import notebooks, sheets, streams, uploads
from assay.client.arguments import (
    BOARD,
    answer_filter,
    as_sources,
    board_in,
    filled,
    listed,
    login,
    model_pairs,
    named_models,
    run_choice,
    timestamp,
)
from assay.client.connection import TIMEOUT_SECONDS, Connection, calls_through, pages
from assay.client.exports.answers import export
from assay.client.exports.files import opened
from assay.client.exports.submission import SUBMISSION, submitting_model, write_submission
from assay.client.failures import export_failures
from assay.client.flags import MAX_UINT32, check_count, checks_options
from assay.client.options import (
    CompareOptions,
    EventOptions,
    Examinees,
    FailureFilters,
    Filters,
    GateOptions,
    JudgeOptions,
    PortfolioOptions,
    ProbeOptions,
    RejudgeOptions,
    ReplayOptions,
    RepliesOptions,
    RunChoice,
    RunOptions,
    Sources,
    Values,
)
from assay.client.probes import runs as probes
from assay.client.probes.results import ProbeReport, SpotCheck
from assay.errors import InputError
from assay.logs import configure_logs, log_notice
from assay.private import restrict
from assay.readers import Hints
from assay.settings import load_settings
from assay.targets.functions.objects import Given, submitting
from assay.v1 import (
    access_pb2,
    analytics_pb2,
    answers_pb2,
    audit_pb2,
    boards_pb2,
    comparisons_pb2,
    failures_pb2,
    gradings_pb2,
    item_health_pb2,
    profiles_pb2,
    records_pb2,
    runs_pb2,
    subscriptions_pb2,
    upkeep_pb2,
)
from assay.v1.domain_pb2 import Item, Progress, Seen
from assay.v1.events_pb2 import AnswerScored, Event
from assay.v1.gradings_pb2 import Swap, SwappedRun
from assay.v1.runs_pb2 import AnswerName, Run

if TYPE_CHECKING:
    from assay.sampling.replay_summary import Replay

File = str | os.PathLike[str]


class Client:
    """Does what the `assay` command does, on a shared server or in this process.

    Arguments left out come from ASSAY_SERVER, ASSAY_TOKEN, ASSAY_HOME and ASSAY_CONFIG. `on_notice` gets what a user
    should know before a run spends anything. Results are protobuf messages; `assay.to_plain` makes dicts of
    them, and `assay.to_frame` DataFrames. Without a server, runs go on only while the client is open.

    Start with `run` or `judge`, and then read `report` or `answers`.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        home: File | None = None,
        config: File | None = None,
        on_notice: Callable[[str], None] = log_notice,
    ) -> None:
        given = {
            "server": server,
            "token": None if token is None else SecretStr(token),
            "home": home and Path(home),
            "config": config and Path(config),
        }
        settings = load_settings().model_copy(update={k: v for k, v in given.items() if v is not None})
        if not structlog.is_configured():
            configure_logs(settings.log_level or "warning")
        restrict(settings.folder)
        self._api = Connection(settings, on_notice)
        self.server = self._api.server
        self._functions: list[Given] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect. An embedded run stops, with every reply that has arrived stored."""
        self._api.backend.close()

    # Starting, following and stopping runs

    @checks_options
    def run(self, items: Sources, models: Examinees, *, wait: bool = True, **options: Unpack[RunOptions]) -> Run:
        """Ask, judge and score `items`: files, dicts, a DataFrame or a Dataset. Called again, it finishes the run.

        `models` are names, or functions from the list of messages to text. A dict gives functions their names.
        A complete run asks nothing, and the result then has `nothing_asked`. That of a dry run has an `estimate`.
        Points are given as shares of 1: `precision=0.01` is one point. `budget=math.inf` removes a budget.
        """
        sources = as_sources(items)
        if board_in(sources):
            raise InputError("A board takes several runs. Call client.run_board(NAME, models) instead.")
        with self._examinees(models) as names:
            return uploads.submit_items(self._api, sources, names, options, wait)

    @checks_options
    def run_board(
        self,
        board: str,
        models: Examinees,
        *,
        follower: Callable[[Run], object] | None = None,
        **options: Unpack[RunOptions],
    ) -> runs_pb2.BoardRun:
        """Run models on all of a board's suites, as the board's runs were made. Called again, it finishes them.

        `budget` is for all of the runs together. `follower` is given each run as it starts.
        """
        from assay.client.board_runs import run_board

        with self._examinees(models) as names:
            return run_board(self._api, board.removeprefix(BOARD), names, options, follower)

    @contextmanager
    def _examinees(self, models: Examinees) -> Iterator[list[str]]:
        names, functions = named_models(models)
        if functions and self.server:
            raise InputError(
                'A function cannot be sent to a server. Use assay.Client(server="") to ask it in this process, '
                'or have the operator add it to assay.toml on the server, with api = "python".'
            )
        with submitting(functions, self._functions):
            yield names

    @checks_options
    def judge(self, replies: Sources, *, wait: bool = True, **options: Unpack[RepliesOptions]) -> Run:
        """Judge and score replies that already exist: files, dicts, a DataFrame or a Dataset."""
        return uploads.submit_replies(self._api, as_sources(replies), options, wait)

    @checks_options
    def rejudge(
        self, run: str, judge: str, *, shadow: bool = False, wait: bool = True, **options: Unpack[RejudgeOptions]
    ) -> Run:
        """Add a grading, asking no model again. It becomes the primary one unless `shadow`."""
        choice = filled(runs_pb2.JudgeChoice, options, name=judge)
        response = self._api.runs.Rejudge(
            filled(runs_pb2.RejudgeRequest, options, run=run, judge=choice, shadow=shadow)
        )
        return streams.accepted(self._api, response.run, response.notices, wait)

    def follow(self, run: str) -> Iterator[Progress]:
        """The run's progress as it changes, until the run ends. It waits for a server that is restarting."""
        return streams.follow(self._api, run)

    def status(self, run: str) -> Run:
        """The run's progress, spend and gradings."""
        return self._api.runs.GetRun(runs_pb2.GetRunRequest(run=run)).run

    def runs(self) -> Iterator[Run]:
        """Every run, newest first."""
        for page in pages(self._api.runs.ListRuns, runs_pb2.ListRunsRequest()):
            yield from page.runs

    def cancel(self, run: str, *, force: bool = False) -> Run:
        """The run is `cancelling` until its calls in flight are stored. `force` abandons them instead."""
        return self._api.runs.CancelRun(runs_pb2.CancelRunRequest(run=run, force=force)).run

    # Reports

    def report(self, run: str, *, grading: str = "", models: Values = (), by: Values = ()) -> analytics_pb2.Report:
        """Scores and analytics, of a finished run or of one in progress, whole at any size.

        `by` names columns of the items. Their scores are in each model's `by[column].by_value`.
        """
        request = analytics_pb2.StreamReportRequest(run=run, grading=grading, models=listed(models), by=listed(by))
        report = analytics_pb2.Report()
        for response in self._api.analytics.StreamReport(request, timeout=TIMEOUT_SECONDS):
            report.MergeFrom(response.part)
        notebooks.keep_findings(calls_through(self), run, request.models, report)
        return report

    def write_report(
        self, run: str, path: File, *, grading: str = "", models: Values = (), language: str = "en", by: Values = ()
    ) -> None:
        """Write the report as one HTML file that opens offline, at first in `language`: en or zh."""
        from assay.client.reports import write_report

        self._api.notify(write_report(calls_through(self), run, path, grading, listed(models), language, listed(by)))

    def tables(
        self,
        run: str,
        names: Values = (),
        *,
        format: str = "markdown",
        grading: str = "",
        models: Values = (),
        language: str = "en",
        by: Values = (),
    ) -> str:
        """The named tables, and one for each column in `by`, in markdown, latex or csv. Without either, all."""
        from assay.client.reports import tables

        return tables(calls_through(self), run, listed(names), format, grading, listed(models), language, listed(by))

    def frame(
        self, run: str, table: str = "leaderboard", *, grading: str = "", models: Values = (), by: str = ""
    ) -> Any:
        """One of `tables`, or the scores `by` a column, as a pandas DataFrame. Its notes are in `attrs`."""
        from assay.client.frames import table_frame

        return table_frame(calls_through(self), run, table, grading, listed(models), by)

    def record(self, run: str, *, grading: str = "") -> records_pb2.RunRecord:
        """How the run was made: its items, prompts, settings, models and judge."""
        return self._api.records.GetRunRecord(records_pb2.GetRunRecordRequest(run=run, grading=grading)).record

    def profile(self, run: str, *, grading: str = "", models: Values = ()) -> profiles_pb2.Profile:
        """Scores by domain and capability, weaknesses, rank stability and format compliance."""
        request = profiles_pb2.GetProfileRequest(run=run, grading=grading, models=listed(models))
        return self._api.profiles.GetProfile(request).profile

    @checks_options
    def portfolio(self, run: str, **options: Unpack[PortfolioOptions]) -> profiles_pb2.Portfolio:
        """Which models to choose. Given `weights`, only their domains count. Prices are per 1,000 answers."""
        named = options.get("groups") or {}
        groups = {name: profiles_pb2.ModelGroup(models=listed(models)) for name, models in named.items()}
        request = filled(profiles_pb2.GetPortfolioRequest, options, run=run, groups=groups)
        return self._api.profiles.GetPortfolio(request).portfolio

    @checks_options
    def portfolio_tables(
        self,
        run: str,
        names: Values = (),
        *,
        format: str = "markdown",
        language: str = "en",
        **options: Unpack[PortfolioOptions],
    ) -> str:
        """The tables "groups" and "price-bands" of a run or of board:NAME, in markdown, latex or csv."""
        from assay.client.reports import portfolio_tables

        return portfolio_tables(lambda: self.portfolio(run, **options), listed(names), format, language)

    def item_health(
        self, run: str, *, grading: str = "", models: Values = (), by: str = "", limit: int | None = None
    ) -> item_health_pb2.ListItemHealthResponse:
        """The suspected wrong keys, or every item by "difficulty" or "discrimination": all, or the first `limit`."""
        if limit is not None and limit < 0:
            raise InputError(f"The limit is {limit}. Give 0 or more, or None for all.")
        request = item_health_pb2.ListItemHealthRequest(run=run, grading=grading, models=listed(models), by=by)
        request.page_size = 0 if limit is None else min(limit or 1, MAX_UINT32)
        health = next(rest := pages(self._api.item_health.ListItemHealth, request, "grading"))
        while (limit is None or len(health.items) < limit) and (page := next(rest, None)):
            health.items.extend(page.items)
        if limit is not None:
            del health.items[limit:]
        health.ClearField("next_page_token")
        return health

    @checks_options
    def replay(self, source: File, **options: Unpack[ReplayOptions]) -> "Replay":
        """Sample a finished full run, or a file of items by models, through the scheduler. No model is called.

        `adaptive`, `precision` and `margin` are shares of 1. With `new`, only that model is sampled, and the others'
        results are its history. The seeds count up from `seed`.
        """
        from assay.client.replays import replay

        return replay(self, source, options)

    # Comparing models and runs

    @checks_options
    def compare(
        self, run: str, other_run: str = "", *, limit: int | None = None, **options: Unpack[CompareOptions]
    ) -> comparisons_pb2.Comparison:
        """Test the run's models against one another, or against `other_run`'s. `limit` keeps the first pairs."""
        if limit is not None and not 0 < limit <= MAX_UINT32:
            raise InputError(f"The limit is {limit}. Give a number of pairs from 1, or none for all.")
        request = filled(
            comparisons_pb2.GetComparisonRequest,
            options,
            run=run,
            other_run=other_run,
            pairs=model_pairs(options),
            page_size=limit,
        )
        comparison = next(rest := pages(self._api.comparisons.GetComparison, request)).comparison
        while len(comparison.pairs) != limit and (page := next(rest, None)):
            comparison.pairs.extend(page.comparison.pairs[: limit and limit - len(comparison.pairs)])
        return comparison

    def flips(
        self, comparison: comparisons_pb2.Comparison, pair: comparisons_pb2.PairedTest
    ) -> Iterator[comparisons_pb2.Flip]:
        """The items on which one of a comparison's pairs differs: the first model's losses, then its wins."""
        request = comparisons_pb2.ListFlipsRequest(
            run=comparison.run,
            grading=comparison.grading,
            other_run=comparison.other_run,
            other_grading=comparison.other_grading,
            pair=comparisons_pb2.ModelPair(model=pair.model, other_model=pair.other_model),
        )
        for page in pages(self._api.comparisons.ListFlips, request):
            yield from page.flips

    @checks_options
    def gate(self, run: str, **options: Unpack[GateOptions]) -> comparisons_pb2.Gate:
        """Check a run; the result's `passed` says how it went. "*" stands for every theme or type not named."""
        # As from an unset variable in a CI job, which would otherwise drop the check without a word.
        if options.get("baseline") == "":
            raise InputError("The baseline's name is empty. Name a run, or leave --baseline out.")
        request = filled(comparisons_pb2.GetGateRequest, options, run=run, pairs=model_pairs(options))
        return self._api.comparisons.GetGate(request).gate

    def leaderboard(self, runs: Values, *, grading: str = "") -> comparisons_pb2.Leaderboard:
        """Rank the models of runs that share their items, keys, judge and prompts."""
        request = comparisons_pb2.GetLeaderboardRequest(runs=listed(runs), grading=grading)
        return self._api.comparisons.GetLeaderboard(request).leaderboard

    # Boards

    def boards(self) -> boards_pb2.ListBoardsResponse:
        """The configured boards, and the suites that have runs."""
        return self._api.boards.ListBoards(boards_pb2.ListBoardsRequest())

    def board(self, name: str) -> boards_pb2.Board:
        """Rank models by their latest complete run of each suite. A suite's name is a board of that suite alone."""
        return self._api.boards.GetBoard(boards_pb2.GetBoardRequest(board=name)).board

    def board_history(self, name: str, *, models: Values = (), by: str = "") -> boards_pb2.BoardHistory:
        """Models' scores over time, with significant drops marked. `by` is a key of the runs' `meta`, or "date"."""
        request = boards_pb2.GetBoardHistoryRequest(board=name, models=listed(models), by=by)
        return self._api.boards.GetBoardHistory(request).history

    def write_board(self, name: str, path: File, *, language: str = "en") -> None:
        """Write the board as one HTML file to publish, at first in `language`: en or zh."""
        from assay.client.reports import write_board

        write_board(calls_through(self), name, path, language)

    @checks_options
    def failures(self, board: str, **filters: Unpack[FailureFilters]) -> Iterator[failures_pb2.Failure]:
        """The answers behind a board's cells that are settled and not correct, by suite, model and item."""
        for page in self.failure_pages(board, **filters):
            yield from page.failures

    @checks_options
    def failure_pages(
        self,
        board: str,
        *,
        page_size: int = 0,
        skip: int = 0,
        with_messages: bool = False,
        **filters: Unpack[FailureFilters],
    ) -> Iterator[failures_pb2.ListFailuresResponse]:
        """As `failures`, a page at a time. The first has the counts by model, suite and theme."""
        check_count("page_size", page_size)
        check_count("skip", skip)
        paging = {"page_size": page_size, "skip": skip, "with_messages": with_messages}
        request = filled(failures_pb2.ListFailuresRequest, filters, board=board.removeprefix(BOARD), **paging)
        return pages(self._api.failures.ListFailures, request)

    @checks_options
    def export_failures(
        self, board: str, output: File | BinaryIO, *, format: str = "", **filters: Unpack[FailureFilters]
    ) -> int:
        """As `export`, of a board's failures. Each has its suite as the tag `suite`."""
        found = self.failure_pages(board, with_messages=True, **filters)
        return export_failures(self._api, board.removeprefix(BOARD), found, output, format)

    # Items and single answers

    def items(self, run: str) -> Iterator[Item]:
        """The run's items, in the order of their submission."""
        for page in pages(self._api.runs.ListItems, runs_pb2.ListItemsRequest(run=run)):
            yield from page.items

    def picture(self, run: str, digest: str) -> bytes:
        """The bytes of a picture that one of the run's items or examples names."""
        request, data = runs_pb2.GetPictureRequest(run=run, digest=digest), b""
        while not data or request.offset:
            page = self._api.runs.GetPicture(request)
            data, request.offset = data + page.data, page.next_offset
        return data

    @checks_options
    def answers(self, run: str, *, grading: str = "", **filters: Unpack[Filters]) -> Iterator[AnswerScored]:
        """The scored answers that match every filter, by model and item."""
        for page in self.answer_pages(run, grading=grading, **filters):
            yield from page.answers

    @checks_options
    def answer_pages(
        self,
        run: str,
        *,
        grading: str = "",
        page_size: int = 0,
        with_messages: bool = False,
        **filters: Unpack[Filters],
    ) -> Iterator[answers_pb2.ListAnswersResponse]:
        """As `answers`, a page at a time, each with the `total` that match and the number still `pending`."""
        if page_size < 0:
            raise InputError(f"The page size is {page_size}. Give 1 or more, or 0 to leave it to the server.")
        size = min(page_size, MAX_UINT32)
        request = answers_pb2.ListAnswersRequest(
            run=run, grading=grading, page_size=size, filter=answer_filter(filters), with_messages=with_messages
        )
        return pages(self._api.answers.ListAnswers, request, "grading")

    def answer(
        self, run: str, model: str, item_id: str, *, repeat: int = 0, grading: str = ""
    ) -> answers_pb2.GetAnswerResponse:
        """One answer with its whole item, and the other gradings' verdicts."""
        name = _answer_name(run, grading, model, item_id, repeat)
        return self._api.answers.GetAnswer(answers_pb2.GetAnswerRequest(answer=name))

    def filter_values(self, run: str, tag: str = "") -> answers_pb2.ListValuesResponse:
        """The run's themes, or the values of a tag, and whether there are `more`."""
        return self._api.answers.ListValues(answers_pb2.ListValuesRequest(run=run, tag=tag))

    @checks_options
    def export(
        self, run: str, output: File | BinaryIO, *, format: str = "", grading: str = "", **filters: Unpack[Filters]
    ) -> int:
        """Write the answers as jsonl, csv, xlsx or parquet, by default as the suffix says, and count them.

        The format "submission" is the publisher's, for one model's answers to a split without keys.
        A file is replaced whole or not at all. `on_notice` is told of anything that the export lacks.
        """
        if format == SUBMISSION:
            if any(value for name, value in filters.items() if name != "models"):
                raise InputError("A submission holds every item. Leave out all filters but --model.")
            status = self.status(run)
            own = self.answers(run, grading=grading, models=submitting_model(status, listed(filters.get("models", ()))))
            return write_submission(self._api, status, self.items(run), own, output)
        answers = self.answer_pages(run, grading=grading, with_messages=True, **filters)
        return export(self._api, run, answers, output, format)

    # People's verdicts

    def override(
        self,
        run: str,
        model: str,
        item_id: str,
        outcome: str = "",
        *,
        reason: str = "",
        met: Iterable[int] | None = None,
        repeat: int = 0,
        grading: str = "",
        author: str = "",
        undo: bool = False,
        seen: Seen | None = None,
    ) -> runs_pb2.OverrideVerdictResponse:
        """Give one answer another outcome, as a new revision. `author` defaults to the login name.

        For a rubric, `met` numbers the criteria that are met, from 1. The score and the outcome follow from it.
        `undo` restores the judge's verdict. If `seen` no longer holds, nothing is stored and the result has `conflict`.
        """
        name = _answer_name(run, grading, model, item_id, repeat)
        request = runs_pb2.OverrideVerdictRequest(
            answer=name, outcome=outcome, reason=reason, author=author or login(), undo=undo, seen=seen
        )
        if met is not None:
            request.met.SetInParent()
            for number in met:
                check_count("criterion", number)
                request.met.numbers.append(number)
        return self._api.runs.OverrideVerdict(request)

    def review_key(
        self,
        run: str,
        item_id: str,
        key: str = "",
        *,
        reason: str = "",
        grading: str = "",
        author: str = "",
        dry_run: bool = False,
        undo: bool = False,
        seen: Seen | None = None,
    ) -> item_health_pb2.ReviewKeyResponse:
        """Correct a choice or true/false item's key, in every grading. An empty one upholds it.

        `undo` takes the review back. `seen` is as for `override`.
        """
        request = item_health_pb2.ReviewKeyRequest(
            run=run,
            grading=grading,
            item_id=item_id,
            key=key,
            reason=reason,
            author=author or login(),
            dry_run=dry_run,
            undo=undo,
            seen=seen,
        )
        response = self._api.item_health.ReviewKey(request)
        self._api.notify(response.notices)
        return response

    def revisions(
        self, run: str, model: str, item_id: str, *, repeat: int = 0, grading: str = ""
    ) -> list[runs_pb2.Revision]:
        """Every verdict that one answer has had, oldest first."""
        request = runs_pb2.ListRevisionsRequest(answer=_answer_name(run, grading, model, item_id, repeat))
        return list(self._api.runs.ListRevisions(request).revisions)

    def sample(self, run: str, size: int, *, seed: int | None = None, output: File | None = None) -> audit_pb2.Sample:
        """Draw the run's random sample, or extend it to `size`. A new file `output` gets what needs a label."""
        check_count("size", size)
        check_count("seed", seed)
        if output is not None:
            sheets.check_sheet(output)
        drawn = self._api.audits.DrawSample(audit_pb2.DrawSampleRequest(run=run, size=size, seed=seed))
        self._api.notify(drawn.notices)
        if output is not None:
            sheets.write_sheet(output, self.sampled_answers(run, unlabelled=True))
        return drawn.sample

    def sampled_answers(self, run: str, *, unlabelled: bool = False) -> Iterator[audit_pb2.SampledAnswer]:
        """The sample, in the order in which to label it."""
        for page in pages(self._api.audits.ListSample, audit_pb2.ListSampleRequest(run=run, unlabelled=unlabelled)):
            yield from page.answers

    def label(
        self, run: str, labels: Sources, *, override: audit_pb2.LabelOverride | None = None, author: str = ""
    ) -> audit_pb2.PutLabelsResponse:
        """Store labels from files or dicts, each with `label` or `met`, and with `sample_id` or `item_id` and `model`.

        With `override`, each also takes the place of its answer's verdict. `author` defaults to the login name.
        """
        read = list(sheets.read_labels(as_sources(labels), Hints(on_notice=self._api.on_notice)))
        request = audit_pb2.PutLabelsRequest(run=run, labels=read, override=override, author=author or login())
        if override is not None and not override.author:
            request.override.author = request.author
        response = self._api.audits.PutLabels(request)
        self._api.notify(response.notices)
        return response

    def backlog(self, run: str, *, grading: str = "", against: str = "") -> audit_pb2.GetBacklogResponse:
        """Count what waits for a person's decision."""
        return self._api.audits.GetBacklog(audit_pb2.GetBacklogRequest(run=run, grading=grading, against=against))

    # Measuring a judge

    def audit(self, run: str, *, grading: str = "", against: str = "", random_labels: bool = False) -> audit_pb2.Audit:
        """Compare a grading with another, or with "labels": by default the labels, else the only other grading.

        `random_labels` compares it with just the labels on the drawn sample.
        """
        request = audit_pb2.GetAuditRequest(run=run, grading=grading, against=against, random_labels=random_labels)
        return self._api.audits.GetAudit(request).audit

    def disagreements(
        self, run: str, *, grading: str = "", against: str = "", kind: str = ""
    ) -> Iterator[audit_pb2.Disagreement]:
        """An audit's false passes and false fails by item, or those of one `kind`."""
        request = audit_pb2.ListDisagreementsRequest(run=run, grading=grading, against=against, kind=kind)
        for page in pages(self._api.audits.ListDisagreements, request, "grading", "against"):
            yield from page.disagreements

    @checks_options
    def probe(
        self,
        items: Sources = (),
        *,
        judge: str,
        run: str = "",
        limit: int = 50,
        seed: int = 0,
        with_rules: bool = False,
        follower: probes.Follower = None,
        **options: Unpack[ProbeOptions],
    ) -> ProbeReport:
        """Count the judge's errors on adversarial replies to `limit` of `items`, or of the items of `run`.

        `follower` is given the progress to iterate over. Called again, it finishes what is missing.
        """
        test = probes.JudgeTest(self, judge, seed, options, follower)
        return test.probe(as_sources(items), uploads.hints_in(options, self._api), run, limit, with_rules)

    @checks_options
    def spot_check(
        self,
        run: str,
        *,
        judge: str,
        size: int = 100,
        seed: int = 0,
        grading: str = "",
        follower: probes.Follower = None,
        **options: Unpack[JudgeOptions],
    ) -> SpotCheck:
        """Have the judge grade a random sample of the run's rule and symbolic verdicts. The run does not change."""
        return probes.JudgeTest(self, judge, seed, options, follower).spot_check(run, size, grading)

    # Swapping a judge. The calls on many runs take exactly one of `runs`, `since` and `all_runs`.

    def promote(self, run: str, grading: str, *, force: bool = False) -> SwappedRun:
        """Make a grading the primary one, without judging. One that is unfinished or settles less takes `force`."""
        request = gradings_pb2.PromoteGradingRequest(run=run, grading=grading, force=force)
        return self._api.gradings.PromoteGrading(request).run

    @checks_options
    def shadow_judge(
        self,
        judge: str,
        runs: Values = (),
        *,
        budget: float | None = None,
        dry_run: bool = False,
        on_run: Callable[[SwappedRun], None] | None = None,
        **choice: Unpack[RunChoice],
    ) -> Swap:
        """Grade runs under `judge`, beside their primary gradings. Called again, it finishes what is missing.

        `budget` is for all of the runs, and counts what earlier calls spent on them under this judge.
        """
        chosen, whole = run_choice(runs, choice), Swap()
        request = gradings_pb2.ShadowJudgeRequest(judge=judge, runs=chosen, budget=budget, dry_run=dry_run)
        for response in self._api.gradings.ShadowJudge(request):
            whole.MergeFrom(response.swap)
            if on_run:
                for row in response.swap.runs:
                    on_run(row)
        return whole

    @checks_options
    def audit_judge(self, judge: str, runs: Values = (), *, labels: bool = False, **choice: Unpack[RunChoice]) -> Swap:
        """Compare the gradings under `judge` with those that they would replace, or with people's `labels`."""
        request = gradings_pb2.AuditJudgeRequest(judge=judge, runs=run_choice(runs, choice), labels=labels)
        return self._api.gradings.AuditJudge(request).swap

    @checks_options
    def promote_judge(
        self, judge: str, runs: Values = (), *, force: bool = False, dry_run: bool = False, **choice: Unpack[RunChoice]
    ) -> Swap:
        """Make each run's grading under `judge` its primary one."""
        chosen = run_choice(runs, choice)
        request = gradings_pb2.PromoteJudgeRequest(judge=judge, runs=chosen, force=force, dry_run=dry_run)
        return self._api.gradings.PromoteJudge(request).swap

    @checks_options
    def roll_back_judge(
        self, judge: str, runs: Values = (), *, dry_run: bool = False, **choice: Unpack[RunChoice]
    ) -> Swap:
        """Give each run the primary grading that it had before `promote_judge`."""
        request = gradings_pb2.RollBackJudgeRequest(judge=judge, runs=run_choice(runs, choice), dry_run=dry_run)
        return self._api.gradings.RollBackJudge(request).swap

    # Events

    def watch(self, run: str = "", *, from_start: bool = False) -> Iterator[AnswerScored]:
        """Scored answers of one run or of all, from the moment of this call on. It waits for a server's restart."""
        return streams.watch(self._api, runs_pb2.WatchEventsRequest(run=run, from_start=from_start))

    @checks_options
    def subscribe(
        self, name: str = "", *, since: datetime | None = None, **options: Unpack[EventOptions]
    ) -> Generator[list[Event], None, None]:
        """Batches of events, at least once. Asking for the next batch acknowledges the last.

        A new subscription begins with the first event, and an old one resumes, unless `from_start` or `since`
        moves it. Without a name, nothing is stored and the events begin now.
        """
        if (from_start := options.get("from_start") or None) and since:
            raise InputError("Give either --from-start or --since.")
        start = {"from_start": from_start, "since": timestamp(since)}
        chosen = filled(subscriptions_pb2.EventFilter, options)
        request = filled(subscriptions_pb2.SubscribeRequest, options, name=name, filter=chosen, **start)
        return streams.subscribe(self._api, request)

    def subscriptions(self) -> list[subscriptions_pb2.Subscription]:
        """The team's subscriptions, each with its filter and its lag."""
        request = subscriptions_pb2.ListSubscriptionsRequest()
        return list(self._api.subscriptions.ListSubscriptions(request).subscriptions)

    def delete_subscription(self, name: str) -> None:
        """Forget a subscription's filter and its place."""
        self._api.subscriptions.DeleteSubscription(subscriptions_pb2.DeleteSubscriptionRequest(name=name))

    def republish(self, run: str = "", *, since: datetime | None = None, all_teams: bool = False) -> int:
        """Have one run's events, or all the team's, published on NATS again. Return how many at most."""
        request = subscriptions_pb2.RepublishRequest(run=run, since=timestamp(since), all_teams=all_teams)
        return self._api.subscriptions.Republish(request).events

    # Archiving and deleting. These calls have no deadline, since they take as long as the run is large.

    def archive(self, run: str, output: File) -> None:
        """Write the whole run to a file, which appears only once it is complete."""
        with opened(output) as file:
            responses = self._api.upkeep.ArchiveRun(upkeep_pb2.ArchiveRunRequest(run=run))
            write_archive(file, (response.part for response in responses))

    def restore(self, archive: File, *, name: str = "") -> str:
        """Make a new run from an archive, and return its name."""
        return uploads.restore(self._api, archive, name)

    def delete(
        self, runs: Values = (), *, older_than: timedelta | None = None, all_teams: bool = False, dry_run: bool = False
    ) -> upkeep_pb2.DeleteRunsResponse:
        """Delete for good the named runs, or those last submitted longer ago than `older_than`."""
        request = upkeep_pb2.DeleteRunsRequest(runs=listed(runs), all_teams=all_teams, dry_run=dry_run)
        if older_than is not None:
            request.older_than.FromTimedelta(older_than)
        return self._api.upkeep.DeleteRuns(request, timeout=None)

    # Tokens, and sharing runs between teams

    def create_token(self, name: str, role: str, *, team: str = "") -> access_pb2.CreateTokenResponse:
        """A new token, whose `secret` cannot be had again. Without a server, the caller is the operator."""
        return self._api.access.CreateToken(access_pb2.CreateTokenRequest(team=team, name=name, role=role))

    def tokens(self, *, team: str = "") -> list[access_pb2.Token]:
        """The team's tokens, or for an operator every team's."""
        return list(self._api.access.ListTokens(access_pb2.ListTokensRequest(team=team)).tokens)

    def revoke_token(self, name: str, *, team: str = "") -> access_pb2.Token:
        """End a token, and its open streams."""
        return self._api.access.RevokeToken(access_pb2.RevokeTokenRequest(team=team, name=name)).token

    def share(self, run: str = "", teams: Values = (), *, revoke: bool = False) -> access_pb2.ShareRunResponse:
        """Let other teams read a run, `suite:NAME` or `board:NAME`, or stop them. It returns who can now read it.

        A suite or a board includes its later runs. Without a name, it lists all the team's shares.
        """
        return self._api.access.ShareRun(access_pb2.ShareRunRequest(run=run, teams=listed(teams), revoke=revoke))


def _answer_name(run: str, grading: str, model: str, item_id: str, repeat: int) -> AnswerName:
    check_count("repeat", repeat)
    return AnswerName(run=run, grading=grading, model=model, item_id=str(item_id), repeat=repeat)
