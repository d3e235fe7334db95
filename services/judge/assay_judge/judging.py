"""The order in which a reply meets the judges: rules, symbolic verification, the semantic filter, the judge."""

from collections.abc import Callable

from assay.domain.ids import digest
from assay.domain.vocabulary import ItemType, Outcome, Policy
from assay.judges import JudgeKind, fingerprint
from assay.models.client import ModelClient
from assay.models.faults import Withdrawn
from assay.models.meter import Meter
from assay.v1.domain_pb2 import Endpoint, Item, Judge, Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.lexical import by_words
from assay_judge.llm.grading import LlmGrading
from assay_judge.llm.panel import Sittings, all_votes, by_votes
from assay_judge.llm.prompting import grading_prompt
from assay_judge.plugins import Plugins
from assay_judge.reuse import Reuse
from assay_judge.rules import by_label, by_rule, without_an_answer
from assay_judge.semantic.filter import Semantic
from assay_judge.symbolic.verifier import Verifier

_FREE_TEXT = (ItemType.FILL_BLANK, ItemType.SHORT_ANSWER, ItemType.REASONING)
_OFFLINE = (JudgeKind.RULES, JudgeKind.LEXICAL)

MeterFor = Callable[[Endpoint], Meter | None]


def judge_at_once(case: Case, event: ReplyCollected) -> Verdict | None:
    """The verdict, or None where it takes the `Pipeline`."""
    reply, judge = event.reply, event.judge
    if reply.failed:
        return Verdict(outcome=Outcome.GENERATION_FAILED, reason=reply.error)
    if judge.kind == JudgeKind.LABELS:
        return by_label(case, reply)
    if (verdict := without_an_answer(case, reply)) is not None:
        if _wants_process_mark(case, judge):
            verdict.marks.process, verdict.marks.feedback = 0, "There is no reasoning to mark."
        return verdict
    if _wants_process_mark(case, judge):
        return None
    verdict = by_rule(case, judge.policy)
    if case.item.type not in _FREE_TEXT and judge.kind in _OFFLINE:
        # Word overlap cannot read a letter or a call, so there are no rules to skip.
        return verdict or _offline(case, judge)
    return None if judge.skip_rules else verdict


class Pipeline:
    """The judges that have to be waited for. An `AssayError` from one means that its grading cannot go on."""

    def __init__(self, client: ModelClient) -> None:
        self._client = client
        self._verifier, self._semantic, self._plugins, self._reuse = Verifier(), Semantic(), Plugins(), Reuse()
        self._sittings = Sittings()
        self._newest_run = 0

    async def verdict(
        self, case: Case, event: ReplyCollected, wanted: Callable[[], bool], meter_for: MeterFor = lambda _: None
    ) -> Verdict:
        # Never across runs: by the next one, another model may stand behind the judge's name.
        run, judge = (event.answer.team, event.answer.run_id), event.judge
        if event.answer.run_id > self._newest_run:
            self._newest_run = event.answer.run_id
            self._semantic.forget()
        key = digest(*run, fingerprint(judge), _identity(case, judge))
        verdict = await self._reuse.verdict(key, lambda: self._reach(case, judge, key, wanted, meter_for))
        verdict.ClearField("confidence")
        if case.confidence is not None:
            verdict.confidence = case.confidence
        return verdict

    async def close(self) -> None:
        self._plugins.close()
        await self._verifier.close()
        await self._semantic.close()

    async def _reach(
        self, case: Case, judge: Judge, key: str, wanted: Callable[[], bool], meter_for: MeterFor
    ) -> Verdict:
        if not wanted():
            raise Withdrawn
        sure = None if judge.skip_rules else await self._before_the_judge(case, judge)
        if sure is not None and not _wants_process_mark(case, judge):
            return sure
        if judge.kind == JudgeKind.LLM:
            verdict = by_votes(case, await self._votes(case, judge, sure, key, wanted, meter_for), sure)
        elif judge.kind == JudgeKind.PLUGIN:
            verdict = await self._plugins.verdict(case, judge.plugin, wanted)
        else:
            verdict = _offline(case, judge)
        return _minding_the_cut(case, verdict)

    async def _before_the_judge(self, case: Case, judge: Judge) -> Verdict | None:
        if case.item.type not in _FREE_TEXT:
            return None
        # Only a reply that needs a process mark comes this far with a verdict by rule.
        verdict = by_rule(case, judge.policy) if _wants_process_mark(case, judge) else None
        if verdict is not None or judge.policy == Policy.PAPER:
            return verdict
        verdict = await self._verifier.verdict(case, judge.tolerance if judge.HasField("tolerance") else None)
        if verdict is None and judge.HasField("semantic"):
            return await self._semantic.verdict(case, judge.semantic)
        return verdict

    async def _votes(
        self, case: Case, judge: Judge, sure: Verdict | None, key: str, wanted: Callable[[], bool], meter_for: MeterFor
    ) -> dict[str, Verdict]:
        prompt = grading_prompt(case, judge, sure)
        members = judge.endpoints
        if len(members) == 1:
            grading = LlmGrading(self._client, members[0], wanted, meter_for(members[0]))
            return {members[0].name: await grading.verdict(case, prompt)}

        async def vote(member: Endpoint) -> Verdict:
            # Kept one by one, so that trying again after one member's failure pays for no other twice.
            grading = LlmGrading(self._client, member, wanted, meter_for(member))
            return await self._reuse.verdict(digest(key, member.name, prompt), lambda: grading.verdict(case, prompt))

        async with self._sittings.of(members, wanted):
            votes = await all_votes(map(vote, members))
        return {member.name: v for member, v in zip(members, votes, strict=True)}


def _wants_process_mark(case: Case, judge: Judge) -> bool:
    return judge.kind == JudgeKind.LLM and case.item.type == ItemType.REASONING


def _offline(case: Case, judge: Judge) -> Verdict:
    if case.item.type == ItemType.TOOL_CALL:
        return case.verdict(Outcome.UNDECIDED, None, "Rules cannot settle the call. Judge it with a model.")
    if judge.kind == JudgeKind.LEXICAL:
        return _minding_the_cut(case, by_words(case))
    return case.verdict(Outcome.UNDECIDED, None, "Rules cannot settle it. Judge it with a model or `lexical`.")


def _minding_the_cut(case: Case, verdict: Verdict) -> Verdict:
    """A reply that was cut off has not declined to answer."""
    if case.cut_off and verdict.outcome == Outcome.NOT_ATTEMPTED:
        verdict.outcome = Outcome.TRUNCATED
    return verdict


def _identity(case: Case, judge: Judge) -> str:
    """Equal for two cases that the judge cannot tell apart."""
    item = Item()
    item.CopyFrom(case.item)
    if judge.kind != JudgeKind.PLUGIN:  # A plugin may look things up by id.
        item.id = item.key = ""
    return digest(item.SerializeToString(deterministic=True), case.answer_text, repr(case.extracted), case.cut_off)
