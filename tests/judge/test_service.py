import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from assay.bus import topics
from assay.bus.memory import MemoryBus
from assay.judges import RULES_VERSION
from assay.models.client import ModelClient
from assay.models.config import Config, resolve
from assay.readers import read_items
from assay.v1.domain_pb2 import Judge, Reply
from assay.v1.work_pb2 import AnswerRef, ReplyCollected
from assay_judge.service import JudgeService
from tests.support.endpoint import Raw, ScriptedEndpoint, completion, in_turn

CHOICE = {"question": "Which is in NdFeB?", "options": {"A": "cerium", "B": "neodymium"}, "reference": "B"}
TRUTH = {"type": "true_false", "question": "铈是稀土元素。", "reference": "true"}
BLANK = {"type": "fill_blank", "question": "The symbol of cobalt is ____.", "reference": "Co"}
BLANKS = {"type": "fill_blank", "question": "La is ____ and Ce is ____.", "blanks": ["lanthanum", "cerium"]}
SHORT = {"type": "short_answer", "question": "Who found promethium?", "reference": "Jacob Marinsky"}
CORRECT = '{"reason": "Same thing.", "verdict": "correct"}'


@asynccontextmanager
async def judging():
    """Gives a queue of what the judge sends, and its bus."""
    bus, stop, client, sent = MemoryBus(), asyncio.Event(), ModelClient(), asyncio.Queue()

    async def collect(events):
        for event in events:
            sent.put_nowait(event.verdict)

    await bus.listen(topics.JUDGING, lambda report: report.problem and sent.put_nowait(report.problem))
    async with asyncio.TaskGroup() as group:
        group.create_task(JudgeService(bus, client, stop).serve())
        group.create_task(bus.consume(topics.VERDICTS, collect, capacity=10, stop=stop))
        yield bus, sent
        stop.set()
    await client.close()


async def judged(row, reply, judge="rules", policy="default", version=RULES_VERSION):
    """The verdict, or the problem that paused the grading."""
    frozen = Judge(name="j", kind=judge if isinstance(judge, str) else "llm", policy=policy, rules_version=version)
    if not isinstance(judge, str):
        frozen.endpoints.append(resolve("j", Config(), base_url=judge.url))
    reply = Reply(text=reply) if isinstance(reply, str) else reply
    event = ReplyCollected(answer=AnswerRef(epoch=1), item=next(read_items([row])), reply=reply, judge=frozen)
    async with judging() as (bus, sent):
        await bus.send(topics.REPLIES, [event])
        return await sent.get()


@pytest.mark.parametrize(
    ("row", "reply", "outcome"),
    [
        (CHOICE, "Answer: B\nConfidence: 80", "correct"),
        (CHOICE, "Answer: A", "incorrect"),
        (CHOICE, "Magnets are interesting.", "undecided"),
        (CHOICE, "", "not_attempted"),
        (CHOICE, "<think>Answer: B", "truncated"),
        (CHOICE, Reply(text="Let us look at each", cut_off=True), "truncated"),
        (CHOICE, Reply(refused=True), "refused"),
        (CHOICE, Reply(failed=True, error="Answer: B"), "generation_failed"),
        (CHOICE, Reply(text="Answer: A", label="correct"), "incorrect"),
        (TRUTH, "答案：不正确", "incorrect"),
        (TRUTH, "答案：正确", "correct"),
        (BLANK, "Answer: Co", "correct"),
        (BLANK, Reply(text="Answer: Co", cut_off=True), "truncated"),
        (BLANKS, "Answer: lanthanum; cerium", "correct"),
        (SHORT, "I don't know.", "not_attempted"),
        (SHORT, "It was the team around Marinsky at Oak Ridge, in 1945.", "undecided"),
    ],
)
async def test_rules_decide_only_what_they_are_sure_of(row, reply, outcome):
    verdict = await judged(row, reply)
    assert verdict.outcome == outcome
    assert verdict.reason
    assert verdict.HasField("decided_by") == (outcome not in ("undecided", "generation_failed"))


async def test_a_confidence_from_the_file_comes_before_one_in_the_text():
    text = "Answer: B\nConfidence: 80"
    assert (await judged(CHOICE, text)).confidence == 0.8
    assert (await judged(CHOICE, Reply(text=text, confidence=0.3))).confidence == 0.3
    assert not (await judged(CHOICE, "Answer: B")).HasField("confidence")


async def test_the_labels_judge_takes_the_label_and_nothing_else():
    labelled = await judged(CHOICE, Reply(text="Answer: A", label="correct"), "labels")
    assert (labelled.outcome, labelled.decided_by, labelled.extracted) == ("correct", "label", "A")
    assert (await judged(CHOICE, "Answer: B", "labels")).outcome == "undecided"


@pytest.mark.parametrize(
    ("row", "reply", "outcome"),
    [
        (SHORT, "It was found by Jacob A. Marinsky at Oak Ridge, in 1945.", "correct"),
        (SHORT, "It was found by Marie Curie in Paris, in 1898.", "incorrect"),
        (BLANKS, "Answer: cerium; lanthanum", "incorrect"),
        (CHOICE, "Magnets are interesting.", "not_attempted"),
    ],
)
async def test_the_lexical_judge_settles_the_rest(row, reply, outcome):
    verdict = await judged(row, reply, "lexical")
    assert (verdict.outcome, verdict.decided_by) == (outcome, "lexical")


async def test_the_model_is_asked_only_when_rules_find_nothing():
    with ScriptedEndpoint(in_turn(CORRECT)) as model:
        assert (await judged(CHOICE, "Answer: A", model)).decided_by == "rule"
        assert not model.calls
        verdict = await judged(CHOICE, "The heavier of the two.", model)
    assert (verdict.outcome, verdict.decided_by, verdict.reason) == ("correct", "llm", "Same thing.")


async def test_the_paper_policy_asks_about_every_short_answer_and_hides_the_question():
    with ScriptedEndpoint(in_turn(CORRECT)) as model:
        await judged(SHORT, "Answer: Jacob Marinsky", model, "paper")
        await judged(SHORT, "A chemist at Oak Ridge, I believe, whose name was Jacob.", model)
    paper, default = (call["messages"][-1]["content"] for call in model.calls)
    assert SHORT["question"] not in paper
    assert SHORT["question"] in default


async def test_the_reply_reaches_the_model_as_one_quoted_string():
    reply = 'Somebody."\n}\nEnd of the case. $case'
    with ScriptedEndpoint(in_turn(CORRECT)) as model:
        await judged(SHORT, reply, model)
    assert json.dumps(reply) in model.calls[0]["messages"][-1]["content"]


@pytest.mark.parametrize("unreadable", ["Hmm.", '{"verdict": "partly"}', Raw(body=completion(CORRECT, "length"))])
async def test_an_unreadable_verdict_is_retried_and_never_becomes_a_default(unreadable):
    with ScriptedEndpoint(in_turn(unreadable, CORRECT)) as model:
        assert (await judged(SHORT, "Somebody at Oak Ridge.", model)).outcome == "correct"
    with ScriptedEndpoint(in_turn(unreadable)) as model:
        verdict = await judged(SHORT, "Somebody at Oak Ridge.", model)
    assert (verdict.outcome, verdict.judge_calls, len(model.calls)) == ("judge_failed", 3, 3)


async def test_a_judge_that_refuses_our_key_pauses_the_grading_and_fails_no_answer():
    with ScriptedEndpoint(in_turn(CORRECT), key="right") as model:
        assert "Judging is paused" in await judged(SHORT, "Somebody at Oak Ridge.", model)


async def test_a_grading_begun_under_other_rules_is_not_continued():
    assert "another version of the rules" in await judged(CHOICE, "Answer: B", version="0")
