"""The client's calls that put a judge to the test."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count
from typing import Unpack

from assay.client.exporting import Exporting
from assay.client.probes.replies import probes_of
from assay.client.probes.results import BY_RULES, ProbeReport, SpotCheck, key_of, probe_report, spot_check_report
from assay.client.reading import Reading
from assay.client.running import Running
from assay.client.uploads import as_sources
from assay.domain.ids import digest
from assay.domain.vocabulary import LABELS
from assay.errors import InputError
from assay.judges import JudgeKind
from assay.readers import Source, item_as_row, read_items
from assay.readers.hints import HintArguments
from assay.v1.domain_pb2 import Progress
from assay.v1.runs_pb2 import Run

Follower = Callable[[Iterator[Progress]], object]


class Probing(Exporting, Reading, Running):
    def probe(
        self,
        items: Source | Iterable[Source] = (),
        *,
        judge: str,
        run: str = "",
        limit: int = 50,
        seed: int = 0,
        with_rules: bool = False,
        policy: str = "",
        base_url: str = "",
        api_key_env: str = "",
        concurrency: int = 0,
        follower: Follower | None = None,
        **hints: Unpack[HintArguments],
    ) -> ProbeReport:
        """Count the judge's errors on adversarial replies to `limit` of `items`, or of the items of `run`.

        `follower` is given the progress to iterate over. Called again, it finishes what is missing.
        """
        sources = as_sources(items)
        if bool(sources) == bool(run):
            raise InputError("Give either files of items or, with --run, a run whose items are to be used.")
        _check_positive("limit", limit)
        if judge in ("", JudgeKind.LABELS) or (judge == JudgeKind.RULES and not with_rules):
            raise InputError(
                f'"{judge}" is no judge to probe. Name a model, a plugin or lexical, or rules with --with-rules.'
            )
        pool = self.items(run) if run else read_items(sources, self._hints(hints))
        chosen = heapq.nsmallest(limit, pool, key=lambda item: digest(seed, item.id))
        for item in chosen:
            # Exact matching would fail the padded right answers, whatever the judge made of them.
            item.match = ""
        probes = [(item, kind, reply) for item in chosen for kind, reply in probes_of(item, seed).items()]
        rows = [
            item_as_row(item)
            | {"model": kind.model, "reply": reply, "label": kind.expected.value, "label_judge": "assay probe"}
            for item, kind, reply in probes
        ]
        self._on_notice(f"{len(rows)} probes from {len(chosen)} items: {_calls(len(rows), judge)}.")
        submit = partial(self.judge, policy=policy, base_url=base_url, api_key_env=api_key_env, concurrency=concurrency)
        derived = submit(rows, name=_name("probe", rows), judge=judge, skip_rules=not with_rules, wait=False)
        self._finish(derived, follower)
        answers = list(self.answers(derived.name, grading=derived.latest_grading))
        return probe_report(derived, judge, with_rules, Counter(kind for _, kind, _ in probes), answers)

    def spot_check(
        self,
        run: str,
        *,
        judge: str,
        size: int = 100,
        seed: int = 0,
        grading: str = "",
        policy: str = "",
        base_url: str = "",
        api_key_env: str = "",
        concurrency: int = 0,
        follower: Follower | None = None,
    ) -> SpotCheck:
        """Have the judge grade a random sample of the run's rule and symbolic verdicts. The run does not change."""
        _check_positive("size", size)
        if judge in ("", JudgeKind.LABELS, JudgeKind.RULES):
            raise InputError(f'"{judge}" gives no second opinion on the rules. Name a model, a plugin or lexical.')
        counter = count()
        eligible = (
            answer
            for answer in self.answers(run, grading=grading)
            if answer.decided_by in BY_RULES and answer.outcome in LABELS and answer.reply.strip()
        )
        counted = (answer for answer, _ in zip(eligible, counter, strict=False))
        drawn = heapq.nsmallest(size, counted, key=lambda answer: digest(seed, *key_of(answer)))
        if not drawn:
            raise InputError(f'The run "{run}" has no rule or symbolic verdicts to check. Choose another --grading.')
        population, ids = next(counter), {answer.item_id for answer in drawn}
        items = {item.id: item_as_row(item) for item in self.items(run) if item.id in ids}
        rows = [
            items[a.item_id]
            | {"model": a.model, "repeat": a.repeat, "reply": a.reply, "finish_reason": a.finish_reason}
            | {"label": a.outcome, "label_judge": "Assay's rules"}
            for a in drawn
        ]
        self._on_notice(f"{len(rows)} of {population} rule and symbolic verdicts: {_calls(len(rows), judge)}.")
        submit = partial(self.judge, policy=policy, base_url=base_url, api_key_env=api_key_env, concurrency=concurrency)
        derived = submit(rows, name=_name("spot-check", rows), judge=judge, skip_rules=True, wait=False)
        self._finish(derived, follower)
        answers = self.answers(derived.name, grading=derived.latest_grading)
        return spot_check_report(derived, judge, population, {key_of(answer): answer for answer in drawn}, answers)

    def _finish(self, run: Run, follower: Follower | None) -> None:
        def updates() -> Iterator[Progress]:
            for progress in self.follow(run.name):
                run.progress.CopyFrom(progress)
                yield progress

        following = updates()
        if follower:
            follower(following)
        deque(following, maxlen=0)


def _check_positive(name: str, value: int) -> None:
    if value < 1:
        raise InputError(f"The {name} is {value}. Make it 1 or more.")


def _calls(replies: int, judge: str) -> str:
    if judge in (JudgeKind.RULES, JudgeKind.LEXICAL):
        return "no model is called"
    return f"up to {replies} judge calls (in a panel, for each member), not counting retries"


def _name(prefix: str, rows: list[dict[str, object]]) -> str:
    """The same replies make the same run, so it resumes, and another judge becomes another grading of it."""
    return f"{prefix}-{digest(*rows)[:10]}"
