import pytest

from assay.models.client import ModelClient
from assay.models.config import Config, resolve
from assay.models.faults import RetryPolicy
from assay.v1.domain_pb2 import Verdict
from assay_judge.llm.grading import LlmGrading
from assay_judge.llm.panel import by_votes
from tests.support.endpoint import Raw, ScriptedEndpoint, completion, in_turn
from tests.support.judges import SHORT, says

PRICES = {"input_price": 1e6, "output_price": 2e6}
UNCOUNTED = Raw(body={**completion("Hmm."), "usage": None})


class Case:
    item, answer_text = SHORT, "Somebody."

    def verdict(self, outcome, decided_by, reason):
        return Verdict(outcome=outcome, decided_by=decided_by, reason=reason)


def cost(verdict):
    return verdict.judge_cost if verdict.HasField("judge_cost") else None


@pytest.mark.parametrize(
    ("first", "prices", "known"),
    [
        ("Hmm.", PRICES, 40),
        (UNCOUNTED, PRICES, None),
        (Raw(413), PRICES, 40),
        ("Hmm.", {}, None),
    ],
    ids=["all counted", "one without usage", "one failed", "no prices"],
)
async def test_a_judges_cost_is_whole_or_absent(first, prices, known):
    client = ModelClient(RetryPolicy(attempts=1))
    with ScriptedEndpoint(in_turn(first, says("correct"))) as server:
        endpoint = resolve("j", Config(models={"j": {"base_url": server.url, **prices}}))
        verdict = await LlmGrading(client, endpoint, lambda: True).verdict(Case(), "Grade it.")
        await client.close()
    assert (verdict.outcome, cost(verdict)) == ("correct", known)


@pytest.mark.parametrize(
    ("second", "total"),
    [({"judge_calls": 1, "judge_cost": 2}, 3), ({"judge_calls": 1}, None), ({}, 1)],
    ids=["priced", "unpriced", "reused"],
)
def test_a_panels_cost_needs_that_of_every_member_that_was_called(second, total):
    votes = {"a": Verdict(outcome="correct", judge_calls=1, judge_cost=1), "b": Verdict(outcome="correct", **second)}
    assert cost(by_votes(Case(), votes, None)) == total
