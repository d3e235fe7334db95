"""What a judge made of probes, and of the rules' verdicts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from assay.client.probes.replies import Kind
from assay.domain.cutoffs import is_settled
from assay.domain.intervals import wilson
from assay.domain.vocabulary import SETTLED, DecidedBy, Outcome
from assay.kinds import traits_of
from assay.v1.events_pb2 import AnswerScored
from assay.v1.runs_pb2 import Run

BY_RULES = (DecidedBy.RULE, DecidedBy.SYMBOLIC)

AnswerKey = tuple[str, str, int]


@dataclass(frozen=True)
class Disagreement:
    """A verdict of the judge that is not the expected one."""

    item_id: str
    model: str
    repeat: int
    question: str
    reference: str
    reply: str
    expected: str
    expected_reason: str
    outcome: str
    decided_by: str
    reason: str


@dataclass(frozen=True)
class KindResult:
    kind: str
    error: str
    """false_pass or false_fail: the only error that this kind can draw."""
    probes: int
    decided: int
    undecided: int
    failed: int
    """The judge's call failed, or has not been made."""
    errors: int
    rate: float | None
    """Errors among those decided."""
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class ProbeReport:
    run: str
    grading: str
    state: str
    judge: str
    with_rules: bool
    kinds: list[KindResult]
    errors: list[Disagreement]


@dataclass(frozen=True)
class SpotCheck:
    run: str
    """The derived run, which holds the sample."""
    grading: str
    state: str
    judge: str
    population: int
    """The rule and symbolic verdicts from which the sample was drawn."""
    size: int
    decided: int
    undecided: int
    failed: int
    agreement: float | None
    interval: tuple[float, float] | None
    disagreements: list[Disagreement]


def key_of(answer: AnswerScored) -> AnswerKey:
    return answer.item_id, answer.model, answer.repeat


def probe_report(
    run: Run, judge: str, with_rules: bool, made: Counter[Kind], answers: Sequence[AnswerScored]
) -> ProbeReport:
    kinds, errors = [], []
    for kind in Kind:
        own = [answer for answer in answers if answer.model == kind.model]
        decided, undecided = _decided(own, with_rules)
        is_right = kind.expected == Outcome.CORRECT
        # A wrong reply that is called not attempted gains nothing, so it is no error.
        mistaken = [answer for answer in decided if (answer.outcome == Outcome.CORRECT) != is_right]
        errors += [_disagreement(answer, kind.expected, kind.value) for answer in mistaken]
        counts = made[kind], len(decided), undecided, made[kind] - len(decided) - undecided, len(mistaken)
        error = "false_fail" if is_right else "false_pass"
        kinds.append(KindResult(kind.value, error, *counts, *_share(len(mistaken), len(decided))))
    return ProbeReport(run.name, run.latest_grading, run.progress.state, judge, with_rules, kinds, errors)


def spot_check_report(
    run: Run, judge: str, population: int, ruled: Mapping[AnswerKey, AnswerScored], answers: Iterable[AnswerScored]
) -> SpotCheck:
    decided, undecided = _decided([answer for answer in answers if key_of(answer) in ruled], with_rules=False)
    disagreements = [
        _disagreement(answer, first.outcome, first.reason)
        for answer in decided
        if (first := ruled[key_of(answer)]).outcome != answer.outcome
    ]
    counts = population, len(ruled), len(decided), undecided, len(ruled) - len(decided) - undecided
    agreement = _share(len(decided) - len(disagreements), len(decided))
    return SpotCheck(run.name, run.latest_grading, run.progress.state, judge, *counts, *agreement, disagreements)


def _decided(answers: Sequence[AnswerScored], with_rules: bool) -> tuple[list[AnswerScored], int]:
    """The decided answers and the number of undecided ones. The rules' verdict is not to pass for the judge's."""
    judged = [answer for answer in answers if answer.outcome in (*SETTLED, Outcome.UNDECIDED)]
    decided = [a for a in judged if is_settled(a) and (with_rules or _is_the_judges(a))]
    return decided, len(judged) - len(decided)


def _is_the_judges(answer: AnswerScored) -> bool:
    committed = answer.outcome in (Outcome.CORRECT, Outcome.INCORRECT)
    if traits_of(answer.type).free_text:
        # With the rules skipped, only a plugin that calls its method a rule can have graded free text by one.
        return committed or answer.decided_by not in BY_RULES
    # `lexical` reads no letter or truth value: it calls not attempted whatever the rules could not read.
    return answer.decided_by not in BY_RULES and (committed or answer.decided_by != DecidedBy.LEXICAL)


def _share(count: int, size: int) -> tuple[float | None, tuple[float, float] | None]:
    return (count / size, wilson(count / size, size)) if size else (None, None)


def _disagreement(answer: AnswerScored, expected: str, why: str) -> Disagreement:
    texts = answer.question, answer.reference, answer.reply
    return Disagreement(*key_of(answer), *texts, str(expected), why, answer.outcome, answer.decided_by, answer.reason)
