"""What a judge would be sent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from assay.domain.conversations import exchange
from assay.domain.pictures import picture_tokens, pictures_of
from assay.domain.vocabulary import DecidedBy, Policy
from assay.judges import JudgeKind, fingerprint
from assay.kinds import notes_decide, traits_of
from assay.kinds.rubric import criteria_of
from assay.store import replies, scores
from assay.store.database import AnyRow
from assay.store.runs import Run
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Item, Judge, MessagePart, Reply
from assay.v1.runs_pb2 import CallEstimate, Estimate
from assay_analytics.control.estimates.tokens import capped, priced, tokens_in, tokens_of, totalled
from assay_analytics.control.estimates.usage import judge_usage, recent_runs

PAGE = 1000
INSTRUCTION_TOKENS = 220
VERDICT_TOKENS = 80


@dataclass
class Caseload:
    judge: Judge
    stored: int = 0
    waiting: int = 0
    """Replies that need a verdict."""
    calls: int = 0
    prompt_tokens: float = 0
    guessed: bool = False
    """Whether any reply had no earlier verdict to show if rules settle it."""

    def add(
        self,
        item: Item,
        reply_tokens: float,
        by_rules: bool | None = None,
        *,
        times: int = 1,
        reply: Reply | None = None,
    ) -> None:
        judge, kind = self.judge, traits_of(item.type)
        if kind.has_task or kind.checked_by_program or item.HasField("withheld_key"):
            return
        self.waiting += times
        criteria = criteria_of(item)
        always = judge.skip_rules or (kind.has_marks and not item.final_only) or criteria or notes_decide(item)
        if not (always or (judge.policy == Policy.PAPER and kind.free_text)):
            self.guessed |= by_rules is None
            if not kind.free_text if by_rules is None else by_rules:
                return
        own = judge.prompts.get(kind.judge_prompt)
        shown = [item.question, *(option.text for option in item.options), *item.references]
        shown += [reference for blank in item.blanks for reference in blank.references]
        shown += [item.solution] * (kind.has_marks or bool(criteria)) + [item.marking_notes]
        if criteria:  # Each has a call of its own.
            self.prompt_tokens += times * sum(tokens_in(criterion.text) for criterion in criteria)
            times *= len(criteria)
        else:
            shown += item.data.values()
        instructions = tokens_in(own) if own else INSTRUCTION_TOKENS
        if judge.sees_pictures:
            instructions += picture_tokens([ChatMessage(parts=[MessagePart(picture=one) for one in pictures_of(item)])])
        # The replies to earlier turns are taken to be as long as the last, until they exist.
        conversation = tokens_of(exchange(item, reply)) + (0 if reply else len(item.turns) * reply_tokens)
        self.calls += times
        self.prompt_tokens += times * (instructions + conversation + tokens_in(" ".join(shown)) + reply_tokens)

    def add_unasked(self, item: Item, times: int) -> None:
        self.add(item, traits_of(item.type).reply_tokens, times=times)


def estimate_judging(connection: Connection, run: Run, *judges: Judge) -> Estimate:
    """What it would cost to grade the run's stored replies under the judges, whether or not it has their gradings yet.

    It only reads. `Catalogue.judge` makes a judge of a user's choice.
    """
    return totalled(estimate_of(connection, run.team, [caseload_of(connection, run, one) for one in judges]))


def caseload_of(connection: Connection, run: Run, judge: Judge) -> Caseload:
    load = Caseload(judge)
    if judge.kind != JudgeKind.LLM:
        return load
    grading = next((g.number for g in run.gradings if fingerprint(g.judge) == fingerprint(judge)), len(run.gradings))
    load.stored = sum(sum(replies.count(connection, run.id, model.number)) for model in run.models)
    for rows in _ungraded(connection, run, grading):
        load.stored -= len(rows)
        by_rules = _settled_by_rules(connection, run, rows)
        for row in rows:
            reply = Reply.FromString(row.reply)
            if reply.text.strip() and not reply.failed and not reply.refused:
                load.add(Item.FromString(row.item), tokens_in(reply.text), by_rules.get(row.slot), reply=reply)
    return load


def judges_at_work(run: Run) -> list[Judge]:
    """That of the latest submission, and the other of a benchmark's two."""
    return [
        one.judge
        for one in run.gradings
        if one.number == run.grading or (one.wanted and (one.judge.rule or one == run.careful))
    ]


def estimate_of(connection: Connection, team: str, loads: Sequence[Caseload]) -> Estimate:
    estimate = Estimate()
    for load in loads:
        estimate.MergeFrom(_estimate_of(connection, team, load))
    return estimate


def _estimate_of(connection: Connection, team: str, load: Caseload) -> Estimate:
    judge, estimate = load.judge, Estimate()
    recent = recent_runs(connection, team) if judge.endpoints else []
    for endpoint in judge.endpoints:
        estimate.judges.append(_calls_to(endpoint, load, judge_usage(connection, recent, endpoint)))
    if judge.endpoints and load.guessed:
        estimate.assumptions.append(
            "Where no earlier verdict tells, rules settle choices, true/false and tool calls, and the judge gets "
            f"all free text. If rules settled nothing, it would get {load.waiting:,} replies."
        )
    if judge.kind == JudgeKind.PLUGIN or judge.semantic.HasField("endpoint"):
        estimate.assumptions.append("Calls by a plugin or for embeddings are not counted.")
    return estimate


def _calls_to(endpoint: Endpoint, load: Caseload, usage: tuple[float, str] | None) -> CallEstimate:
    prompt, each = load.prompt_tokens, capped(VERDICT_TOKENS, endpoint)
    basis = f"an assumed {each:g} for a verdict"
    if usage and load.calls:
        # Only the sum is stored, so whatever the prompt does not explain counts as the verdict's.
        each, basis = capped(max(each, usage[0] - prompt / load.calls), endpoint), usage[1]
    estimate = priced(endpoint, load.calls, prompt, each * load.calls)
    estimate.stored, estimate.basis = load.stored, basis
    estimate.name += " (published rule)" * bool(load.judge.rule)
    return estimate


def _ungraded(connection: Connection, run: Run, grading: int) -> Iterator[Sequence[AnyRow]]:
    after = -1
    # The next epoch is the one that would try the judge's failures again.
    while rows := scores.ungraded_after(connection, run.id, grading, run.epoch + 1, after, PAGE):
        yield rows
        after = rows[-1].slot


def _settled_by_rules(connection: Connection, run: Run, rows: Sequence[AnyRow]) -> dict[int, bool]:
    """What the run's gradings show, for the replies that rules have already met."""
    versions = {row.slot: (row.item_version, row.reply_version) for row in rows}
    known: dict[int, bool] = {}
    for grading in run.gradings:
        judge = grading.judge
        if judge.rule or judge.skip_rules or judge.kind == JudgeKind.LABELS or judge.policy == Policy.PAPER:
            continue
        for slot, score in scores.load(connection, run.id, grading.number, list(versions)).items():
            if (score.item_version, score.reply_version) == versions[slot] and score.decided_by != DecidedBy.PERSON:
                known[slot] = score.decided_by in (DecidedBy.RULE, DecidedBy.SYMBOLIC)
    return known
