"""An episode has the score that its environment gave when it was played. No judge is asked."""

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.messages import msg
from assay.v1.domain_pb2 import Item, Reply, Verdict
from assay_judge import rules
from assay_judge.case import Case
from assay_judge.graders.base import Grader


class EpisodeGrader(Grader):
    def reader(self, item: Item) -> None:
        return None

    def given(self, case: Case, reply: Reply) -> Verdict | None:
        if reply.HasField("episode_score"):
            outcome = Outcome.CORRECT if reply.episode_score == 1 else Outcome.INCORRECT
            score = f"{reply.episode_score:.9g}"
            reason = msg("The environment gave a score of {score}.", score=score)
            if reply.episode_limit:
                flag = f"--episode-{reply.episode_limit}"
                reason = msg("The episode reached {flag}, with a score of {score} so far.", flag=flag, score=score)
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
