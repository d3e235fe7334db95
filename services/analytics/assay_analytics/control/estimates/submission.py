"""What a submission would ask its models, and then its judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from sqlalchemy import Connection

from assay.domain.ids import request_id, slot_of
from assay.domain.language import language_of
from assay.domain.request_templates import WHOLE_PROMPT, sent_to
from assay.models.usage import with_tools
from assay.prompts import context_for, messages_for, template_name
from assay.prompts.tools import offered_tools
from assay.sampling.plan import Plan
from assay.store import items, replies, reuse, samples
from assay.store.runs import Run
from assay.v1.domain_pb2 import Endpoint, Item, RequestContext
from assay.v1.runs_pb2 import CallEstimate, Estimate, SamplePrompt
from assay_analytics.control.estimates.judging import Caseload, caseload_of, estimate_of, judges_at_work
from assay_analytics.control.estimates.sampled import add_saving, items_at_most
from assay_analytics.control.estimates.steps import OF_EPISODES, USER_TOKENS, Calls, calls_for, user_calls
from assay_analytics.control.estimates.tokens import priced, tokens_in, tokens_of, totalled
from assay_analytics.control.estimates.usage import Usage, model_usage, recent_runs

REQUESTS_PER_LOOKUP = 2000

_Missing = tuple[Item, float, RequestContext | None, list[bytes]]


@dataclass(frozen=True)
class Rehearsal:
    """What is kept of a submission that is rolled back, so that the long part of the estimate locks nothing."""

    run: Run
    items: list[Item]
    caseloads: list[Caseload]
    plan: Plan | None
    taken: set[reuse.Found] = field(default_factory=set)
    user_calls: list[Calls] = field(default_factory=list)

    @classmethod
    def of(cls, connection: Connection, run: Run) -> Self:
        asks = any(model.wanted and model.endpoint for model in run.models)
        asked = list(items.every(connection, run.id)) if asks else []
        caseloads = [caseload_of(connection, run, judge) for judge in judges_at_work(run)]
        return cls(run, asked, caseloads, samples.load(connection, run) if asked else None)

    @cached_property
    def _sampled(self) -> list[list[int]]:
        return items_at_most(self.plan) if self.plan else []

    def numbers_for(self, model: int) -> Sequence[int]:
        """Of the items that the model would have answered in the end."""
        return self._sampled[model] if self.plan else range(len(self.items))

    def take_one(self, found: Sequence[reuse.Found]) -> bool:
        """Whether one of these would be reused. As in the generator, a run takes no reply twice, nor its own."""
        for one in found:
            if one.run_id != self.run.id and one not in self.taken:
                self.taken.add(one)
                return True
        return False


def estimate_submission(connection: Connection, rehearsal: Rehearsal) -> Estimate:
    run = rehearsal.run
    recent = recent_runs(connection, run.team)
    models = [
        _calls_to(connection, rehearsal, model.number, model.endpoint, model_usage(connection, recent, model.endpoint))
        for model in run.models
        if model.wanted and model.endpoint
    ]
    estimate = estimate_of(connection, run.team, rehearsal.caseloads)
    estimate.models.extend(models)
    estimate.prompts.extend(_example_prompts(run, rehearsal.items))
    estimate.assumptions.extend(
        f"{model.name} is sent each item's question alone, without the rest of the prompt."
        for model in run.models
        if model.wanted and model.endpoint and WHOLE_PROMPT.isdisjoint(sent_to(model.endpoint))
    )
    if rehearsal.plan:
        add_saving(estimate, run, rehearsal.plan)
    if rehearsal.user_calls:
        user = priced(run.asking.episodes.user, *map(sum, zip(*rehearsal.user_calls, strict=True)))
        user.name, user.basis = f"{user.name} (as the user)", f"an assumed {USER_TOKENS} for a turn"
        estimate.models.append(user)
    if run.asking.episodes.versions:
        estimate.assumptions.append(OF_EPISODES)
    return totalled(estimate)


def _example_prompts(run: Run, asked: Sequence[Item]) -> list[SamplePrompt]:
    examples: dict[tuple[str, str], SamplePrompt] = {}
    for item in asked:
        language, name = key = language_of(item), template_name(item)
        if key not in examples:
            messages = messages_for(item, run.prompts, run.asking)
            examples[key] = SamplePrompt(language=language, template=name, item_id=item.id, messages=messages)
            examples[key].tools.extend(offered_tools(item, run.asking))
        examples[key].items += 1
    return list(examples.values())


def _calls_to(
    connection: Connection, rehearsal: Rehearsal, model: int, endpoint: Endpoint, usage: Usage
) -> CallEstimate:
    """Each reply that the run would gain also joins the judge's caseload."""
    run = rehearsal.run
    answered = replies.answered(connection, run.id, slot_of(model), slot_of(model + 1))
    calls = reused = 0
    prompt = completion = 0.0
    system = tokens_in(endpoint.system_prompt)
    for page in _missing(rehearsal, model, endpoint, answered):
        found = reuse.stored(connection, [one for *_, ids in page for one in ids]) if run.asking.reuse else {}
        rehearsal.taken.update(reuse.taken(connection, run.id, [one for some in found.values() for one in some]))
        for item, tokens, context, ids in page:
            needed = sum(not rehearsal.take_one(found.get(request, ())) for request in ids)
            each = calls_for(context, (tokens + system) * usage.prompt_factor, usage.completion[item.type])
            calls, reused = calls + needed * each.calls, reused + len(ids) - needed
            prompt += needed * each.prompt
            completion += needed * each.completion
            if context and context.episode.user_instructions:
                rehearsal.user_calls.extend([user_calls(context.episode, usage.completion[item.type])] * needed)
            for caseload in rehearsal.caseloads:
                if caseload.judge.endpoints:
                    caseload.add_unasked(item, len(ids))
    estimate = priced(endpoint, calls, prompt, completion)
    estimate.stored, estimate.reused = len(answered), reused
    estimate.basis, estimate.system_prompt = usage.basis, endpoint.system_prompt
    return estimate


def _missing(rehearsal: Rehearsal, model: int, endpoint: Endpoint, answered: set[int]) -> Iterator[list[_Missing]]:
    """Pages of the items that lack replies, each with its prompt's tokens and the ids of those requests."""
    run = rehearsal.run
    page: list[_Missing] = []
    for number in rehearsal.numbers_for(model):
        item = rehearsal.items[number]
        if repeats := [repeat for repeat in range(run.repeats) if slot_of(model, number, repeat) not in answered]:
            messages = messages_for(item, run.prompts, run.asking)
            context = context_for(item, run.prompts, run.asking, endpoint)
            requests = [request_id(run.team, endpoint, messages, repeat, context) for repeat in repeats]
            page.append((item, tokens_of(with_tools(messages, offered_tools(item, run.asking))), context, requests))
        if len(page) * run.repeats >= REQUESTS_PER_LOOKUP:
            yield page
            page = []
    if page:
        yield page
