"""What a submission would ask its models, and then its judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlalchemy import Connection

from assay.domain.ids import item_of, slot_of
from assay.domain.language import language_of
from assay.domain.request_templates import WHOLE_PROMPT, sent_to
from assay.models.usage import with_tools
from assay.prompts import context_for, messages_for, template_name
from assay.prompts.tools import offered_tools
from assay.sampling.plan import Plan
from assay.store import items, replies, samples
from assay.store.runs import Run
from assay.v1.domain_pb2 import Endpoint, Item
from assay.v1.runs_pb2 import CallEstimate, Estimate, SamplePrompt
from assay_analytics.control.estimates.judging import Caseload, caseload_of, estimate_of, judges_at_work
from assay_analytics.control.estimates.reusable import Reusable
from assay_analytics.control.estimates.sampled import add_saving, items_at_most
from assay_analytics.control.estimates.steps import OF_EPISODES, USER_TOKENS, Steps, steps_of, user_steps
from assay_analytics.control.estimates.tokens import priced, tokens_in, tokens_of, totalled
from assay_analytics.control.estimates.usage import Usage, model_usage, recent_runs


@dataclass(frozen=True)
class Rehearsal:
    """What is kept of a submission that is rolled back, so that the long part of the estimate locks nothing."""

    run: Run
    items: list[Item]
    caseloads: list[Caseload]
    plan: Plan | None

    @classmethod
    def of(cls, connection: Connection, run: Run) -> Self:
        asks = any(model.wanted and model.endpoint for model in run.models)
        asked = list(items.every(connection, run.id)) if asks else []
        caseloads = [caseload_of(connection, run, judge) for judge in judges_at_work(run)]
        return cls(run, asked, caseloads, samples.load(connection, run) if asked else None)


class _Workload:
    """The calls for the replies that a run lacks. Each item is measured once, for all models and repeats."""

    def __init__(self, connection: Connection, rehearsal: Rehearsal) -> None:
        self._connection, self._run = connection, rehearsal.run
        run, asked = rehearsal.run, rehearsal.items
        prompts = [messages_for(item, run.prompts, run.asking) for item in asked]
        # An endpoint changes only the parts of a context that take no tokens.
        contexts = [context_for(item, run.prompts, run.asking, Endpoint()) for item in asked]
        sent = map(with_tools, prompts, (offered_tools(item, run.asking) for item in asked))
        self._opening = np.array([tokens_of(messages) for messages in sent])
        self._steps = np.array([steps_of(one) for one in contexts]).reshape(-1, len(Steps._fields)).T
        self._user_steps = np.array([user_steps(one) for one in contexts]).reshape(-1, len(Steps._fields)).T
        self._types, self._type = np.unique([item.type for item in asked], return_inverse=True)
        self._sampled = items_at_most(rehearsal.plan) if rehearsal.plan else None
        self._reusable = Reusable(connection, run, asked, prompts) if run.asking.reuse else None
        self.gained = np.zeros(len(asked), np.int64)
        """The replies to each item that the run would gain from the models so far."""
        self.user_calls, self.user_prompt = 0, 0.0

    def add(self, model: int, endpoint: Endpoint, usage: Usage) -> CallEstimate:
        run, size = self._run, len(self.gained)
        answered = replies.answered(self._connection, run.id, slot_of(model), slot_of(model + 1))
        wanted = np.ones(size, bool) if self._sampled is None else np.isin(np.arange(size), self._sampled[model])
        missing = wanted * (run.repeats - np.bincount(np.fromiter(map(item_of, answered), int), minlength=size))
        self.gained += missing
        copies = (
            self._reusable.numbers(model, endpoint, np.flatnonzero(missing).tolist(), answered)
            if self._reusable
            else ()
        )
        reused = np.bincount(np.fromiter(copies, int), minlength=size)
        needed = missing - reused

        opening = (self._opening + tokens_in(endpoint.system_prompt)) * usage.prompt_factor
        reply = np.array([usage.completion[name] for name in self._types])[self._type]
        calls, replies_read, other_tokens = needed * self._steps
        prompt = calls @ opening + replies_read @ reply + other_tokens.sum()
        estimate = priced(endpoint, round(calls.sum()), float(prompt), float(calls @ reply))
        estimate.stored, estimate.reused = len(answered), int(reused.sum())
        estimate.basis, estimate.system_prompt = usage.basis, endpoint.system_prompt

        calls, replies_read, other_tokens = needed * self._user_steps
        self.user_calls += round(calls.sum())
        self.user_prompt += float(replies_read @ reply + other_tokens.sum())
        return estimate


def estimate_submission(connection: Connection, rehearsal: Rehearsal) -> Estimate:
    run = rehearsal.run
    recent, workload = recent_runs(connection, run.team), _Workload(connection, rehearsal)
    models = [
        workload.add(model.number, model.endpoint, model_usage(connection, recent, model.endpoint))
        for model in run.models
        if model.wanted and model.endpoint
    ]
    for caseload in rehearsal.caseloads:
        for number in np.flatnonzero(workload.gained) if caseload.judge.endpoints else ():
            caseload.add_unasked(rehearsal.items[number], int(workload.gained[number]))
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
    if turns := workload.user_calls:
        user = priced(run.asking.episodes.user, turns, workload.user_prompt, turns * USER_TOKENS)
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
