"""Estimates the calls, tokens and cost that authoring still needs, for `--dry-run`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from assay.authoring.documents import Passage
from assay.authoring.drafting import Source
from assay.authoring.procedure import Procedure
from assay.authoring.prompts import Step, messages_for
from assay.domain.conversations import text_of
from assay.domain.vocabulary import OBJECTIVE_TYPES, ItemType
from assay.models.prices import priced
from assay.models.usage import tokens_in
from assay.v1.domain_pb2 import Endpoint

_ITEM_TOKENS = 60
_MEASURED_PASSAGES = 50


@dataclass(frozen=True, slots=True)
class Estimate:
    """Takes it that nothing is rejected and that the model does not think aloud, so expect more."""

    calls: int
    prompt_tokens: int
    reply_tokens: int
    cost: float | None
    """None without prices."""


def estimate(
    procedure: Procedure, passages: Mapping[str, Sequence[Passage]], author: Endpoint, judge: Endpoint, *, done: bool
) -> Estimate:
    """Of what `procedure` still lacks when it has had every stored reply."""
    calls, prompt_tokens, reply_tokens, price = 0, 0.0, 0.0, 0.0
    for theme, among in () if done else passages.items():
        sources = [Source(theme, passage, among, position) for position, passage in enumerate(among)]
        measured = sources[:: math.ceil(len(sources) / _MEASURED_PASSAGES)]
        for step, count in _calls(procedure, theme, sources).items():
            prompt = count * fmean(_prompt_tokens(step, source) for source in measured)
            copied = fmean(tokens_in([source.passage.text]) for source in measured)
            reply = count * (copied if step in (Step.LIFT, Step.QUESTIONS) else _ITEM_TOKENS)
            calls, prompt_tokens, reply_tokens = calls + count, prompt_tokens + prompt, reply_tokens + reply
            price += priced((judge if step == Step.FILTER else author).prices, prompt, reply)
    known = author.HasField("prices") and judge.HasField("prices")
    return Estimate(calls, round(prompt_tokens), round(reply_tokens), price if known or not calls else None)


def _calls(procedure: Procedure, theme: str, sources: Sequence[Source]) -> dict[Step, int]:
    def lacking(kind: ItemType, most: float) -> float:
        return max(0, min(procedure.targets[theme, kind], most) - procedure.counts[theme, kind])

    sentences, questions = sum(one.most_sentences for one in sources), sum(one.most_questions for one in sources)
    short = lacking(ItemType.SHORT_ANSWER, questions)
    wanted = sum(procedure.targets[theme, kind] for kind in OBJECTIVE_TYPES)
    share = min(1, max(0, sentences - short) / max(wanted, 1))
    lifted = {kind: lacking(kind, procedure.targets[theme, kind] * share) for kind in OBJECTIVE_TYPES}
    counts = {
        Step.LIFT: sum(lifted.values()) / sentences * len(sources),
        Step.QUESTIONS: short / questions * len(sources),
        Step.CHOICE: lifted[ItemType.CHOICE],
        Step.NEGATE: lifted[ItemType.TRUE_FALSE] / 2,
        Step.BLANK: lifted[ItemType.FILL_BLANK],
        Step.FILTER: sum(lifted.values()) + short,
    }
    return {step: math.ceil(count) for step, count in counts.items()}


def _prompt_tokens(step: Step, source: Source) -> float:
    text = {Step.CHOICE: source.context(), Step.NEGATE: "", Step.BLANK: ""}.get(step, source.passage.text)
    return _ITEM_TOKENS + tokens_in(map(text_of, messages_for(step, source.language, {"text": text})))
