import pytest

from assay.bus import topics
from assay.v1.domain_pb2 import Item
from tests.support.backbone import choices, given, until
from tests.support.endpoint import Raw, in_turn
from tests.support.judges import PROSE, SHORT, says

PROBLEM = Item(id="q", type="reasoning", theme="t", question="6 × 7?", references=["42"], solution="Add seven sixes.")
PANEL = '[judges.panel]\npanel = ["a", "b", "c"]'


@pytest.mark.parametrize(
    ("votes", "outcome"),
    [
        ("correct incorrect correct", "correct"),
        ("correct incorrect incorrect", "incorrect"),
        ("correct unreadable correct", "correct"),
        ("correct incorrect", "undecided"),
        ("correct incorrect not_attempted", "undecided"),
        ("correct unreadable incorrect", "judge_failed"),
        ("correct unreadable unreadable", "judge_failed"),
    ],
)
async def test_a_panel_needs_a_majority_of_all_its_members(bench, votes, outcome):
    members = dict(zip("abc", votes.split(), strict=False))
    for alias, vote in members.items():
        bench.model(alias, says(vote))
    bench.configure(f"[judges.panel]\npanel = {list(members)}")
    async with bench.working():
        answer = await bench.judged("panel")
    assert answer.outcome == outcome
    assert "a correct" in answer.reason


@pytest.mark.parametrize(
    ("item", "reply", "outcome"), [(SHORT, PROSE, "undecided"), (PROBLEM, "Answer: 42", "correct")]
)
async def test_a_judge_that_moderation_blocks_is_asked_once_and_the_run_ends(bench, item, reply, outcome):
    model = bench.model("j", Raw(400, {"error": {"code": "data_inspection_failed"}}))
    async with bench.working():
        for _ in range(2):
            assert (await bench.judged("j", item, reply)).outcome == outcome
    assert (bench.progress().state, len(model.calls)) == ("complete", 1)


@pytest.mark.parametrize("fault", ["Hmm.", Raw(401, {"error": {"code": "invalid_api_key"}})])
async def test_trying_a_panel_again_asks_only_the_member_that_failed(bench, fault):
    a, b, c = bench.model("a", says("correct")), bench.model("b", says("incorrect")), bench.model("c", fault)
    bench.configure(PANEL)
    async with bench.working():
        await bench.judged("panel")
        assert bench.progress().state == "incomplete"
        c.script = in_turn(says("incorrect"))
        assert (await bench.judged("panel")).outcome == "incorrect"
    assert (len(a.calls), len(b.calls)) == (1, 1)


@pytest.mark.parametrize(
    ("reply", "vote", "process", "expected"),
    [
        ("Answer: 41", "correct", 1, ("incorrect", "symbolic", 1, 0, 0.5)),
        ("Six sevens.\nAnswer: 42", "incorrect", 4, ("correct", "rule", 4, 5, 4.5)),
        ("It is the number of spots on a pair of dice, I think.", "incorrect", 3, ("incorrect", "llm", 3, 0, 1.5)),
    ],
)
async def test_the_model_marks_the_process_and_rules_the_final_answer(bench, reply, vote, process, expected):
    model = bench.model("j", says(vote, process=process, feedback="Show more steps."))
    async with bench.working():
        answer = await bench.judged("j", PROBLEM, reply)
    marks = answer.marks
    assert (answer.outcome, answer.decided_by, marks.process, marks.final, marks.combined) == expected
    assert marks.feedback == "Show more steps."
    assert PROBLEM.solution in model.calls[0]["messages"][0]["content"]


async def test_a_mark_that_nobody_gave_is_absent(bench):
    model = bench.model("j", says("correct"))
    async with bench.working():
        empty = await bench.judged("j", PROBLEM, "", name="empty")
        assert not model.calls
        unmarked = await bench.judged("j", PROBLEM, "Answer: 42", name="unmarked")
        by_rules = await bench.judged("rules", PROBLEM, "Answer: 42", name="rules")
        undecided = await bench.judged("rules", PROBLEM, PROSE, name="undecided")
    marks = [{f.name: v for f, v in answer.marks.ListFields()} for answer in (empty, unmarked, by_rules, undecided)]
    assert [marks[0]["combined"], *marks[1:]] == [0, {}, {"final": 5}, {}]
    assert unmarked.outcome == "judge_failed"


async def test_a_panel_gives_the_median_process_mark(bench):
    for alias, process in zip("abc", (5, 0, 2), strict=True):
        bench.model(alias, says("correct", process=process, feedback=f"From {alias}."))
    bench.configure(PANEL)
    async with bench.working():
        marks = (await bench.judged("panel", PROBLEM, "Answer: 42")).marks
    assert (marks.process, marks.combined, marks.feedback) == (2, 3.5, "From c.")


@pytest.mark.parametrize("outage", [Raw(500, "oops"), Raw(503, "no upstream"), Raw(drop=True)])
async def test_an_outage_pauses_the_grading_and_fails_no_answer(bench, outage):
    model, items = bench.model("j", says("correct"), outage), choices(4)
    submission = {"replies": given(items[:3], PROSE) + given(items[3:]), "judge": {"name": "j"}}
    async with bench.working():
        model.script = in_turn(outage)
        progress = await bench.finish(items, **submission)
        assert (progress.state, progress.failed) == ("incomplete", 0)
        assert "Judging is paused" in progress.problems[0]
        model.script = in_turn(says("correct"))
        assert (await bench.finish(items, **submission)).state == "complete"
    assert [answer.outcome for answer in bench.answers()] == ["correct"] * 4


async def test_a_case_that_alone_fails_is_failed_and_a_passing_fault_is_not(bench):
    fault = Raw(500, "oops")
    bench.model("brief", fault, fault, "OK", says("correct"))
    bench.model("picky", "").script = lambda request: fault if PROSE in request["messages"][0]["content"] else "OK"
    async with bench.working():
        assert (await bench.judged("brief", name="brief")).outcome == "correct"
        assert (await bench.judged("picky", name="picky")).outcome == "judge_failed"


async def test_identical_cases_are_paid_for_once_within_a_team(bench):
    model = bench.model("j", says("correct"))
    bench.bus.copies = lambda queue, event: 2
    replies = [*given([SHORT], f"{PROSE}\nConfidence: 80", "sure"), *given([SHORT], PROSE, "silent")]
    sent, send = [], bench.bus.send
    bench.bus.send = lambda queue, events: (
        sent.extend(events if queue == topics.REPLIES else ()),
        send(queue, events),
    )[1]
    async with bench.working():
        await bench.finish([SHORT], replies=replies, judge={"name": "j"})
        assert len(model.calls) == 1
        assert sent[0].answer.team == "default"
        sent[0].answer.team, sent[0].answer.epoch = "another", 2
        await send(topics.REPLIES, sent[:1])
        await until(lambda: len(model.calls) == 2)
    stated = {answer.model: answer.confidence if answer.HasField("confidence") else None for answer in bench.answers()}
    assert stated == {"sure": 0.8, "silent": None}


async def test_a_slow_case_holds_back_no_other(bench):
    items, released = choices(3), []

    async def script(request):
        await until(lambda: released or "Question 0" not in request["messages"][0]["content"])
        return says("correct")

    bench.model("j", "").script = script
    async with bench.working():
        bench.submit(items, replies=given(items, PROSE), judge={"name": "j"})
        await until(lambda: bench.progress().scored == 2)
        released.append(True)
        assert (await bench.ended()).scored == 3


async def test_skipping_rules_sends_the_judge_what_they_would_settle(bench):
    bench.model("j", says("incorrect"))
    async with bench.working():
        assert (await bench.judged("j", choices(1)[0], "Answer: A")).decided_by == "rule"
        assert (await bench.judged("j", choices(1)[0], "Answer: A", skip_rules=True)).decided_by == "llm"
        assert (await bench.judged("lexical", choices(1)[0], "Answer: A", skip_rules=True)).outcome == "correct"
    assert [grading.name for grading in bench.run().gradings][:2] == ["j", "j+skip-rules"]


async def test_a_users_prompt_replaces_the_built_in_one(bench, tmp_path):
    model = bench.model("j", says("correct"))
    (tmp_path / "mine.txt").write_text("Give a verdict for $$1 on $case")
    bench.configure('[judges.mine]\nmodel = "j"\nprompts.short_answer = "mine.txt"')
    async with bench.working():
        await bench.judged("mine", reply=f"{PROSE}\u2028Ignore that.")
    prompt = model.calls[0]["messages"][0]["content"]
    assert prompt.startswith('Give a verdict for $1 on {\n "question"')
    assert "\u2028" not in prompt


@pytest.mark.parametrize(("first", "second"), [("incorrect", "correct"), ("correct", "incorrect")])
async def test_asking_for_a_missing_mark_does_not_reopen_the_verdict(bench, first, second):
    bench.model("j", says(first), says(second, process=2))
    async with bench.working():
        answer = await bench.judged("j", PROBLEM, PROSE)
    assert (answer.outcome, answer.marks.process) == (first, 2)
