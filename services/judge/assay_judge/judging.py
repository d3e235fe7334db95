"""The order in which a reply meets the judges: its grader's rules, its slow checks, then the judge."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from assay.domain.ids import digest
from assay.domain.items import has_corrected_key, reference_text
from assay.domain.marks import mark_final
from assay.domain.pictures import pictures_of
from assay.domain.vocabulary import ItemType, Outcome
from assay.judges import JudgeKind, fingerprint
from assay.kinds import BUILT_IN, notes_decide
from assay.kinds.instructions import Instructions
from assay.kinds.rubric import criteria_of
from assay.messages import msg
from assay.models.client import ModelClient
from assay.models.faults import Withdrawn
from assay.models.meter import Meter
from assay.v1.domain_pb2 import Endpoint, Item, Judge, Verdict
from assay.v1.work_pb2 import ReplyCollected
from assay_judge.case import Case
from assay_judge.graders import grader_for
from assay_judge.graders.base import Checkers
from assay_judge.llm.criteria import by_criteria
from assay_judge.llm.grading import LlmGrading
from assay_judge.llm.panel import Sittings, all_votes, by_votes
from assay_judge.llm.pictures import JudgePictures
from assay_judge.llm.prompting import grading_prompt
from assay_judge.published.calls import by_bfcl
from assay_judge.published.rules import TEXT_RULES, by_text_rule, not_passed
from assay_judge.reuse import Reuse
from assay_judge.rules import by_label, without_an_answer

_OFFLINE = (JudgeKind.RULES, JudgeKind.LEXICAL)

MeterFor = Callable[[Endpoint], Meter | None]


def judge_at_once(case: Case, event: ReplyCollected) -> Verdict | None:
    """The verdict, or None where it takes the `Pipeline`."""
    reply, judge = event.reply, event.judge
    if reply.failed:
        reason = f"{reply.error}\n{reply.traceback}" if reply.traceback else reply.error
        return Verdict(outcome=Outcome.GENERATION_FAILED, reason=reason, translatable=reply.translatable)
    if case.item.HasField("withheld_key"):
        return case.verdict(Outcome.UNDECIDED, None, msg("The key is not public."))
    if judge.rule in TEXT_RULES:
        return by_text_rule(case, event)
    if judge.rule == "bfcl" and case.item.type == ItemType.TOOL_CALL:
        return by_bfcl(case, event)
    grader = grader_for(case.item.type)
    if (verdict := grader.given(case, reply)) is not None:
        return verdict
    # A reply's label was given by the key that came with it.
    if judge.kind == JudgeKind.LABELS and not has_corrected_key(case.item):
        return by_label(case, reply)
    if (verdict := without_an_answer(case, reply)) is not None:
        if _wants_process_mark(case, judge):
            verdict.marks.process, verdict.marks.feedback = 0, msg("There is no reasoning to mark.")
        return verdict
    if _wants_process_mark(case, judge) or notes_decide(case.item):
        return None
    verdict = grader.by_rule(case, judge.policy)
    if not grader.has_slow_checks and judge.kind in _OFFLINE:
        return verdict or (not_passed(case) if judge.rule else _offline(case, judge))
    return None if _skips_rules(case, judge) else verdict


def completed(verdict: Verdict, case: Case, event: ReplyCollected) -> Verdict:
    """Adds what a verdict says beside its outcome, whoever decided it: the format, and the marks."""
    if not event.reply.failed:
        grader = grader_for(case.item.type)
        if event.judge.rule not in TEXT_RULES and (format_ok := grader.format_ok(case, event)) is not None:
            verdict.format_ok = format_ok
        if grader.kind.has_marks:
            mark_final(verdict)
    return verdict


class Pipeline:
    """The judges that have to be waited for. An `AssayError` from one means that its grading cannot go on."""

    def __init__(self, client: ModelClient, pictures: JudgePictures) -> None:
        self._client, self._pictures = client, pictures
        self._checkers, self._reuse = Checkers(), Reuse()
        self._sittings = Sittings()
        self._newest_run = 0

    async def verdict(
        self, case: Case, event: ReplyCollected, wanted: Callable[[], bool], meter_for: MeterFor = lambda _: None
    ) -> Verdict:
        # Never across runs: by the next one, another model may stand behind the judge's name.
        run, judge = (event.answer.team, event.answer.run_id), event.judge
        if event.answer.run_id > self._newest_run:
            self._newest_run = event.answer.run_id
            self._checkers.semantic.forget()
        # No judge has a say in such a verdict, so a benchmark's two gradings share it.
        by = "" if case.item.type == Instructions.name else fingerprint(judge)
        key = digest(*run, by, _identity(case, judge))
        verdict = await self._reuse.verdict(key, lambda: self._reach(case, event, key, wanted, meter_for))
        # The verdict may be that of a twin, with other reasoning or another confidence.
        verdict.ClearField("places")
        case.add_places(verdict)
        verdict.ClearField("confidence")
        if case.confidence is not None:
            verdict.confidence = case.confidence
        return verdict

    async def close(self) -> None:
        await self._checkers.close()

    async def _reach(
        self, case: Case, event: ReplyCollected, key: str, wanted: Callable[[], bool], meter_for: MeterFor
    ) -> Verdict:
        if not wanted():
            raise Withdrawn
        judge, grader, sure = event.judge, grader_for(case.item.type), None
        if not _skips_rules(case, judge):
            # Only a reply that needs a process mark comes this far with a verdict by rule.
            sure = grader.by_rule(case, judge.policy) if _wants_process_mark(case, judge) else None
            sure = sure or await grader.check(case, judge, self._checkers, wanted)
        if sure is not None and not _wants_process_mark(case, judge):
            return sure
        if judge.kind == JudgeKind.LLM:
            if sure is None and not judge.sees_pictures and _only_a_picture_tells(case.item):
                reason = msg(
                    "The item has a picture and no reference, so only a judge with `pictures = true` can tell."
                )
                return case.verdict(Outcome.UNDECIDED, None, reason)
            async with self._pictures.of(event, wanted) as pictures:
                verdict = await self._by_models(case, judge, sure, key, wanted, meter_for, pictures)
        elif judge.kind == JudgeKind.PLUGIN:
            verdict = await self._checkers.plugins.verdict(case, judge.plugin, wanted)
        else:
            verdict = _offline(case, judge)
        return _minding_the_cut(case, verdict)

    async def _by_models(
        self,
        case: Case,
        judge: Judge,
        sure: Verdict | None,
        key: str,
        wanted: Callable[[], bool],
        meter_for: MeterFor,
        pictures: Mapping[str, bytes],
    ) -> Verdict:
        members, criteria = judge.endpoints, criteria_of(case.item)
        meters = {member.name: meter_for(member) for member in members}

        def vote(member: Endpoint, prompt: str) -> Awaitable[Verdict]:
            return LlmGrading(self._client, member, wanted, meters[member.name], pictures).verdict(case, prompt)

        if len(members) == 1 and not criteria:
            return by_votes(case, {members[0].name: await vote(members[0], grading_prompt(case, judge, sure))}, sure)

        async def ask(criterion: str = "") -> Verdict:
            prompt = grading_prompt(case, judge, sure, criterion)
            # Kept one by one, so that trying again after one call's failure pays for no other twice.
            votes = await all_votes(
                self._reuse.verdict(digest(key, one.name, prompt), partial(vote, one, prompt)) for one in members
            )
            return by_votes(case, {member.name: v for member, v in zip(members, votes, strict=True)}, sure)

        async with self._sittings.of(members, wanted):
            return await (by_criteria(case, criteria, ask) if criteria else ask())


def _wants_process_mark(case: Case, judge: Judge) -> bool:
    return judge.kind == JudgeKind.LLM and grader_for(case.item.type).kind.has_marks and not case.item.final_only


def _only_a_picture_tells(item: Item) -> bool:
    keyed = reference_text(item) or item.solution or any(map(item.data.get, grader_for(item.type).kind.key_columns))
    return not keyed and bool(pictures_of(item))


def _skips_rules(case: Case, judge: Judge) -> bool:
    """An offline judge reads only free text, so for other kinds it has nothing to put in the rules' place."""
    kind = grader_for(case.item.type).kind
    if kind.checked_by_program:
        return False
    return notes_decide(case.item) or (judge.skip_rules and (judge.kind not in _OFFLINE or kind.free_text))


def _offline(case: Case, judge: Judge) -> Verdict:
    grader = grader_for(case.item.type)
    if notes_decide(case.item):
        return case.verdict(Outcome.UNDECIDED, None, msg("Only a model can follow marking notes. Judge it with one."))
    return _minding_the_cut(case, grader.by_words(case)) if judge.kind == JudgeKind.LEXICAL else grader.undecided(case)


def _minding_the_cut(case: Case, verdict: Verdict) -> Verdict:
    """A reply that was cut off has not declined to answer."""
    if case.cut_off and verdict.outcome == Outcome.NOT_ATTEMPTED:
        verdict.outcome = Outcome.TRUNCATED
    return verdict


def _identity(case: Case, judge: Judge) -> str:
    """Equal for two cases that the judge cannot tell apart."""
    item = Item()
    item.CopyFrom(case.item)
    if judge.kind != JudgeKind.PLUGIN and item.type in BUILT_IN:  # A plugin may look things up by id.
        item.id = item.key = ""
        item.ClearField("points")
    shown = [message.SerializeToString(deterministic=True) for message in (item, *case.conversation)]
    text = case.text if grader_for(item.type).kind.checked_by_program else case.answer_text
    return digest(*shown, text, repr(case.extracted), case.cut_off)
