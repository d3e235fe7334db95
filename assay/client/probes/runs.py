"""The runs that put a judge to the test: probes, and spot checks of the rules' verdicts."""

import heapq
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from assay.client.options import JudgeOptions, Source
from assay.client.probes.answers import PROBED_TYPES
from assay.client.probes.replies import probes_of
from assay.client.probes.results import BY_RULES, ProbeReport, SpotCheck, key_of, probe_report, spot_check_report
from assay.client.uploads import only
from assay.domain.ids import digest
from assay.domain.vocabulary import LABELS
from assay.errors import InputError
from assay.judges import JudgeKind
from assay.kinds import traits_of
from assay.readers import Hints, item_as_row, read_items
from assay.rpc.pictures import PictureSpool
from assay.v1.domain_pb2 import ChatMessage, Item, Progress
from assay.v1.events_pb2 import AnswerScored
from assay.v1.runs_pb2 import Run

if TYPE_CHECKING:
    from assay.client.client import Client

Follower = Callable[[Iterator[Progress]], object] | None


class JudgeTest(NamedTuple):
    """What probes and spot checks have in common: replies are drawn by `seed`, and `judge` grades them as a run."""

    client: "Client"
    judge: str
    seed: int
    options: JudgeOptions
    follower: Follower

    def probe(self, sources: list[Source], hints: Hints, run: str, limit: int, with_rules: bool) -> ProbeReport:
        client, judge = self.client, self.judge
        if bool(sources) == bool(run):
            raise InputError("Give either files of items or, with --run, a run whose items are to be used.")
        _check_positive("limit", limit)
        if judge in ("", JudgeKind.LABELS) or (judge == JudgeKind.RULES and not with_rules):
            raise InputError(
                f'"{judge}" is no judge to probe. Name a model, a plugin or lexical, or rules with --with-rules.'
            )
        with closing(PictureSpool()) as read:
            pool = client.items(run) if run else read_items(sources, replace(hints, on_picture=read.add))
            keyless: Counter[str] = Counter()
            chosen = heapq.nsmallest(limit, _keyed(pool, keyless), key=lambda item: digest(self.seed, item.id))
            if keyless:
                left_out = ", ".join(f"{number:,} of the type {name}" for name, number in keyless.items())
                why = f"Probes are made from a reference answer, so these items give none: {left_out}."
                if not chosen:
                    raise InputError(f"{why} To measure a rubric's judge, use `assay sample` and `assay audit`.")
                client._api.on_notice(why)
            for item in chosen:
                # Exact matching would fail the padded right answers, whatever the judge made of them.
                item.match = ""
            as_row = {
                id(item): item_as_row(item, partial(client.picture, run) if run else read.read) for item in chosen
            }
        probes = [(item, kind, reply) for item in chosen for kind, reply in probes_of(item, self.seed).items()]
        rows = [
            as_row[id(item)]
            | {"model": kind.model, "reply": reply, "label": kind.expected.value, "label_judge": "assay probe"}
            for item, kind, reply in probes
        ]
        client._api.on_notice(f"{len(rows)} probes from {len(chosen)} items: {_calls(len(rows), judge)}.")
        derived, answers = self._judged("probe", rows, skip_rules=not with_rules)
        return probe_report(derived, judge, with_rules, Counter(kind for _, kind, _ in probes), answers)

    def spot_check(self, run: str, size: int, grading: str) -> SpotCheck:
        client, judge = self.client, self.judge
        _check_positive("size", size)
        if judge in ("", JudgeKind.LABELS, JudgeKind.RULES):
            raise InputError(f'"{judge}" gives no second opinion on the rules. Name a model, a plugin or lexical.')
        counter = count()
        eligible = (
            answer
            for answer in client.answers(run, grading=grading)
            if answer.decided_by in BY_RULES and answer.outcome in LABELS and answer.reply.strip()
            if not (traits_of(answer.type).has_task or traits_of(answer.type).checked_by_program)
        )
        counted = (answer for answer, _ in zip(eligible, counter, strict=False))
        drawn = heapq.nsmallest(size, counted, key=lambda answer: digest(self.seed, *key_of(answer)))
        if not drawn:
            raise InputError(
                f'The run "{run}" has no rule or symbolic verdicts to check. Those on instructions, code and episodes '
                "take no second opinion. For others, choose another --grading."
            )
        population, ids = next(counter), {answer.item_id for answer in drawn}
        items = {item.id: item for item in client.items(run) if item.id in ids}

        def as_answered(answer: AnswerScored) -> Item:
            if not (item := items[answer.item_id]).turns:
                return item
            found = client.answer(run, answer.model, item.id, repeat=answer.repeat, grading=grading)
            return _with_own_turns(item, found.answer.messages[:])

        rows = [
            item_as_row(as_answered(a), partial(client.picture, run))
            | {"model": a.model, "repeat": a.repeat, "reply": a.reply, "finish_reason": a.finish_reason}
            | {"label": a.outcome, "label_judge": "Assay's rules"}
            for a in drawn
        ]
        client._api.on_notice(f"{len(rows)} of {population} rule and symbolic verdicts: {_calls(len(rows), judge)}.")
        derived, answers = self._judged("spot-check", rows, skip_rules=True)
        return spot_check_report(derived, judge, population, {key_of(answer): answer for answer in drawn}, answers)

    def _judged(self, prefix: str, rows: list[dict[str, object]], skip_rules: bool) -> tuple[Run, list[AnswerScored]]:
        # The same replies make the same run, so it resumes, and another judge becomes another grading of it.
        name, judge_options = f"{prefix}-{digest(*rows)[:10]}", only(JudgeOptions.__annotations__, self.options)
        run = self.client.judge(rows, name=name, judge=self.judge, skip_rules=skip_rules, wait=False, **judge_options)

        def updates() -> Iterator[Progress]:
            for progress in self.client.follow(run.name):
                run.progress.CopyFrom(progress)
                yield progress

        following = updates()
        if self.follower:
            self.follower(following)
        deque(following, maxlen=0)
        return run, list(self.client.answers(run.name, grading=run.latest_grading))


def _keyed(items: Iterable[Item], others: Counter[str]) -> Iterator[Item]:
    for item in items:
        if item.type in PROBED_TYPES:
            yield item
        else:
            others[item.type] += 1


def _check_positive(name: str, value: int) -> None:
    if value < 1:
        raise InputError(f"The {name} is {value}. Make it 1 or more.")


def _calls(replies: int, judge: str) -> str:
    if judge in (JudgeKind.RULES, JudgeKind.LEXICAL):
        return "no model is called"
    return f"up to {replies} judge calls (in a panel, for each member), not counting retries"


def _with_own_turns(item: Item, sent: list[ChatMessage]) -> Item:
    """The last reply may make sense only after the earlier ones. One from a file may have come without them."""
    replies = sent[-2 * len(item.turns) :: 2]
    if [message.role for message in replies] != ["assistant"] * len(item.turns):
        return item
    item = copy(item)
    for turn, reply in zip(item.turns, replies, strict=True):
        item.messages.extend([ChatMessage(role="user", content=turn), reply])
    item.ClearField("turns")
    return item
