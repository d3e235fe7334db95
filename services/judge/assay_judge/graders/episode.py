"""An episode has the score that its environment gave when it was played. No judge is asked."""

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Reply, Verdict
from assay_judge import rules
from assay_judge.case import Case
from assay_judge.graders.base import Grader

_AT_LIMIT = {
    "steps": msg("The episode reached its limit of steps, and the environment scored it as it stood."),
    "tokens": msg("The episode reached its limit of tokens, and the environment scored it as it stood."),
    "budget": msg("The episode spent its budget, and the environment scored it as it stood."),
}


class EpisodeGrader(Grader):
    def reader(self, item: Item) -> None:
        return None

    def given(self, case: Case, reply: Reply) -> Verdict | None:
        if reply.HasField("episode_score"):
            outcome = Outcome.CORRECT if reply.episode_score == 1 else Outcome.INCORRECT
            reason = _AT_LIMIT.get(reply.episode_limit) or msg("The environment scored the episode.")
            verdict = case.verdict(outcome, DecidedBy.RULE, reason)
            verdict.score = reply.episode_score
            verdict.ClearField("extracted")
            return verdict
        if reply.refused:
            return rules.without_an_answer(case, reply)
        if reply.cut_off:
            return rules.truncated(case)
        return case.verdict(Outcome.UNDECIDED, None, msg('The episode has no score. Give one in a "reward" column.'))


GRADER = EpisodeGrader
