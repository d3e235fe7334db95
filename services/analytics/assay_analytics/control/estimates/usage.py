"""The tokens that a model used in the team's recent runs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from sqlalchemy import Connection

from assay.domain.ids import behaviour_of, item_of, model_key, slot_of
from assay.kinds import Kind, kinds
from assay.models.usage import with_tools
from assay.prompts import messages_for
from assay.prompts.tools import offered_tools
from assay.store import items, replies, runs
from assay.store.database import execute
from assay.store.runs import Run
from assay.v1.domain_pb2 import Endpoint, Item, Reply, Verdict
from assay_analytics.control.estimates.tokens import capped, tokens_in, tokens_of

RECENT_RUNS = 50
MEASURED_CALLS = 200

_VERDICTS = """SELECT body FROM verdicts WHERE run_id = :run AND sequence IN (
                 SELECT sequence FROM scores WHERE run_id = :run AND grading = :grading AND decided_by = 'llm'
                 LIMIT :limit)"""


@dataclass(frozen=True)
class Usage:
    prompt_factor: float
    """The provider's count of a prompt's tokens over ours."""
    completion: dict[str, float]
    """A reply's tokens, by the type of its item."""
    basis: str


def recent_runs(connection: Connection, team: str) -> list[Run]:
    return runs.newest(connection, team, None, RECENT_RUNS)


def model_usage(connection: Connection, recent: Sequence[Run], endpoint: Endpoint) -> Usage:
    asked_in = [(run, model.number, model.endpoint) for run in recent for model in run.models if model.endpoint]
    same = [one for one in asked_in if model_key(one[2]) == model_key(endpoint)]
    counted, ours, lengths = 0, 0.0, defaultdict(list)
    # Other settings, such as thinking, change the length, so those runs come last.
    for run, model, asked in sorted(same, key=lambda one: behaviour_of(one[2]) != behaviour_of(endpoint)):
        for item, reply in _with_usage(connection, run, model):
            if item.type not in kinds():
                continue
            counted += reply.prompt_tokens
            messages = with_tools(messages_for(item, run.prompts, run.asking), offered_tools(item, run.asking))
            ours += tokens_of(messages) + tokens_in(asked.system_prompt)
            lengths[item.type].append(reply.completion_tokens)
        if every := [length for of_type in lengths.values() for length in of_type]:
            completion = {name: capped(fmean(lengths.get(name, every)), endpoint) for name in kinds()}
            return Usage(counted / ours, completion, f'the usage of {len(every)} of its replies in "{run.name}"')
    completion = {name: capped(kind.reply_tokens, endpoint) for name, kind in kinds().items()}
    usual, reasoning = capped(Kind.reply_tokens, endpoint), max(completion.values())
    return Usage(1.0, completion, f"an assumed {usual:g} for a reply, and {reasoning:g} for a reasoning item")


def judge_usage(connection: Connection, recent: Sequence[Run], endpoint: Endpoint) -> tuple[float, str] | None:
    """The tokens of one verdict, prompt and reply together, and their source. A panel's are not kept by member."""
    for run in recent:
        for grading in run.gradings:
            if list(map(model_key, grading.judge.endpoints)) == [model_key(endpoint)]:
                rows = execute(connection, _VERDICTS, run=run.id, grading=grading.number, limit=MEASURED_CALLS)
                if used := [tokens for (body,) in rows if (tokens := Verdict.FromString(body).judge_tokens)]:
                    return fmean(used), f'the usage of {len(used)} of its verdicts in "{run.name}"'
    return None


def _with_usage(connection: Connection, run: Run, model: int) -> Iterator[tuple[Item, Reply]]:
    """Replies from all over the run, or from its beginning if it did not get far."""
    reach = min(run.item_count, replies.count(connection, run.id, model)[0])
    numbers = range(0, reach, reach // MEASURED_CALLS + 1)
    if numbers:
        asked = items.load(connection, run.id, list(numbers))
        for slot, reply in replies.load(connection, run.id, [slot_of(model, n) for n in numbers]).items():
            if reply.prompt_tokens and reply.HasField("completion_tokens") and not (reply.failed or reply.conversation):
                yield asked[item_of(slot)], reply
