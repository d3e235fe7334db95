"""Asks one model until it gives a readable verdict, a bounded number of times."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from assay.domain.ids import location_of
from assay.domain.vocabulary import DecidedBy, Outcome
from assay.kinds import kind_named
from assay.kinds.rubric import Rubric
from assay.messages import msg
from assay.models.client import ModelClient
from assay.models.faults import EndpointDown
from assay.models.meter import Meter
from assay.models.prices import total_cost
from assay.targets.base import NO_PICTURES
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, Verdict
from assay_judge.case import Case
from assay_judge.llm.prompting import showing
from assay_judge.llm.verdict_parser import Opinion, read_opinion

ATTEMPTS = 3
REMINDER = (
    "That was not readable. Answer with exactly one JSON object, with the keys that were asked for and no others. "
    "Give the reason in your own words, and quote nothing."
)
MARK_REMINDER = 'Give that JSON object again, with "process" as a whole number from 0 to 5, whatever the verdict.'
CRITERION_REMINDER = (
    'That was not readable. Answer with exactly one JSON object, with a "reason" in your own words, '
    'and a "verdict" that is "yes" or "no".'
)
SIGN_OF_LIFE = "Answer with the word OK."


class LlmGrading:
    """One model's calls about one case."""

    def __init__(
        self,
        client: ModelClient,
        endpoint: Endpoint,
        wanted: Callable[[], bool],
        meter: Meter | None = None,
        pictures: Mapping[str, bytes] = NO_PICTURES,
    ) -> None:
        self._pictures = pictures
        self._client, self._endpoint, self._wanted, self._meter = client, endpoint, wanted, meter
        self._said: list[Reply] = []

    async def verdict(self, case: Case, prompt: str) -> Verdict:
        verdict = await self._reach(case, prompt)
        verdict.judge_calls = len(self._said)
        verdict.judge_tokens = sum(reply.prompt_tokens + reply.completion_tokens for reply in self._said)
        if (cost := total_cost(self._said, self._endpoint)) is not None:
            verdict.judge_cost = cost
        return verdict

    async def _reach(self, case: Case, prompt: str) -> Verdict:
        messages = opening = [
            showing(case.item, prompt) if self._pictures else ChatMessage(role="user", content=prompt)
        ]
        with_process = kind_named(case.item.type).has_marks
        criterion = case.item.type == Rubric.name
        read = partial(read_opinion, with_process=with_process, criterion=criterion)
        reminder = CRITERION_REMINDER if criterion else REMINDER
        first: Opinion | None = None
        for _ in range(ATTEMPTS):
            reply = await self._ask_through_faults(messages)
            if reply.refused:
                # Not a failure, which every later submission would pay to try again.
                return case.verdict(Outcome.UNDECIDED, None, msg("The provider's moderation blocked the judge."))
            if reply.failed:
                return case.verdict(Outcome.JUDGE_FAILED, None, reply.error)
            # What a judge said before it was cut off may be a draft.
            if not reply.cut_off and (opinion := read(reply.text, case.answer_text)):
                # Asking for a missing mark must not reopen the verdict: it is wrong answers that tend to lack one.
                first = first or opinion
                if opinion.process is not None or not with_process:
                    verdict = case.verdict(first.outcome, DecidedBy.LLM, first.reason)
                    if opinion.process is not None:
                        verdict.marks.process, verdict.marks.feedback = opinion.process, verdict.reason
                    return verdict
            said = ChatMessage(role="assistant", content=reply.text or "…")
            messages = [*opening, said, ChatMessage(role="user", content=MARK_REMINDER if first else reminder)]
        last = (
            msg("was cut off; raise its max_tokens")
            if reply.cut_off
            else msg("was {reply}", reply=repr(reply.text[:200]))
        )
        reason = msg("No readable verdict in {attempts} attempts. The last {last}.", attempts=ATTEMPTS, last=last)
        return case.verdict(Outcome.JUDGE_FAILED, None, reason)

    async def _ask_through_faults(self, messages: Sequence[ChatMessage]) -> Reply:
        """A failure is the case's own only if the model answers something else, and then fails the case again."""
        for _ in range(2):
            reply = await self._ask(messages)
            if not reply.failed:
                break
            if (check := await self._ask([ChatMessage(role="user", content=SIGN_OF_LIFE)])).failed:
                raise EndpointDown(
                    f"{self._endpoint.name} at {location_of(self._endpoint)} fails even a trivial request "
                    f"({check.error}). Check the server, or wait for it to recover, then run again."
                )
        return reply

    async def _ask(self, messages: Sequence[ChatMessage]) -> Reply:
        reply = await self._client.ask(
            self._endpoint, messages, self._wanted, meter=self._meter, pictures=self._pictures
        )
        self._said.append(reply)
        return reply
