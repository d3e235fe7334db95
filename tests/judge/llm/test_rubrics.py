import json

import pytest

from assay.domain.scores import rubric_result
from assay.kinds.rubric import Criterion, rubric_json
from assay.v1.domain_pb2 import Item, ReplyCheck
from tests.support.judges import says

CRITERIA = [Criterion("names it", 5), Criterion("dates it", 3), Criterion("is brief", 2), Criterion("invents", -4)]
ITEM = Item(id="q", type="rubric", theme="t", question="Who found it?", data={"rubric": rubric_json(CRITERIA)})


def case_in(request):
    prompt = request["messages"][0]["content"]
    return json.JSONDecoder().raw_decode(prompt, prompt.index("{\n"))[0]


def finds(*met):
    return lambda request: says("met" if case_in(request)["criterion"] in met else "not met")


@pytest.mark.parametrize(
    ("passed", "expected"),
    [("1010", (0.3, "incorrect")), ("1111", (1, "correct")), ("0010", (0, "incorrect")), ("1110", (0.6, "incorrect"))],
)
def test_the_score_is_the_points_met_over_the_positive_points(passed, expected):
    checks = [ReplyCheck(points=one.points, passed=mark == "1") for one, mark in zip(CRITERIA, passed, strict=True)]
    assert rubric_result(checks) == expected


async def test_each_criterion_is_asked_alone(bench):
    judge = bench.model("j", "")
    judge.script = finds("names it", "is brief", "invents")
    async with bench.working():
        verdict = await bench.judged("j", ITEM)
    assert (verdict.outcome, verdict.score, len(judge.calls)) == ("incorrect", 0.3, 4)
    assert [(check.name, check.points, check.passed, check.reason) for check in verdict.checks] == [
        ("names it", 5, True, "It is met."),
        ("dates it", 3, False, "It is not met."),
        ("is brief", 2, True, "It is met."),
        ("invents", -4, False, "It is met."),
    ]
    assert list(case_in(judge.calls[0])) == ["question", "reply", "criterion"]
