"""The filter and the NLI judge on real models, in an environment that has the `local` extra."""

import asyncio
import json

import pytest

from assay import Client
from assay.errors import AssayError
from assay.plugins import JudgeCase
from assay.v1.domain_pb2 import Item, Reply, SemanticFilter
from assay_judge.graders import read_case
from assay_judge.nli import NliJudge
from assay_judge.semantic.filter import Semantic
from assay_judge.semantic.local import Encoder

pytestmark = [pytest.mark.local, pytest.mark.timeout(900)]

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def item(question, reference):
    return Item(type="short_answer", question=question, references=[reference])


async def test_the_filter_passes_synonyms_and_not_their_opposites():
    expected = {
        ("the furnace needs a big crucible", "the furnace needs a large crucible"): True,
        ("可以减少涡流损耗", "可以降低涡流损耗"): True,
        # No table knows these, so they rest on the model.
        ("on cooling the alloy becomes ductile", "on cooling the alloy becomes brittle"): False,
        ("the traders buy the ore", "the traders sell the ore"): False,
        ("会促进晶粒生长", "会抑制晶粒生长"): False,
        ("诗人杜甫的作品", "诗人李白的作品"): False,
    }
    semantic, settings = Semantic(), SemanticFilter(local_model=ENCODER)
    cases = [read_case(item("", reference), Reply(text=reply)) for reply, reference in expected]
    verdicts = await asyncio.gather(*(semantic.verdict(case, settings) for case in cases))
    await semantic.close()
    assert {pair: verdict is not None for pair, verdict in zip(expected, verdicts, strict=True)} == expected


def test_text_that_the_encoder_cannot_read_whole_gets_no_vector():
    long, unknown, plain = Encoder(ENCODER).embed(["word " * 600, "𠜎", "word"])
    assert (long, unknown, len(plain)) == (None, None, 384)


def test_the_nli_judge_reads_both_languages_and_never_a_truncated_reply():
    english, chinese = item("What does heating do to the magnet?", "It weakens"), item("中国的首都是哪里？", "北京")
    expected = [
        (english, "The magnet loses strength as it gets hotter.", "correct"),
        (english, "It makes the magnet stronger.", "incorrect"),
        (english, "It weakens. " * 200 + "No, in fact it gets stronger.", None),
        (chinese, "中国的首都是北京市。", "correct"),
        (chinese, "不是北京，而是上海。", "incorrect"),
    ]
    judge = NliJudge()
    rulings = [judge.grade(JudgeCase(asked, reply, None)) for asked, reply, _ in expected]
    assert [ruling and ruling.outcome for ruling in rulings] == [outcome for *_, outcome in expected]


def test_a_model_that_cannot_judge_is_refused(tmp_path):
    with pytest.raises(AssayError, match="not trained for this job"):
        NliJudge(model=ENCODER)
    with pytest.raises(AssayError, match="cannot be loaded"):
        NliJudge(model=str(tmp_path))


def test_the_filter_goes_before_the_nli_judge_in_a_run(tmp_path):
    config, replies = tmp_path / "assay.toml", tmp_path / "replies.jsonl"
    config.write_text(f'[judges.nli.semantic]\nlocal = "{ENCODER}"\n')
    row = {"id": "q", "type": "short_answer", "question": "叠片有什么作用？", "reference": "可以降低涡流损耗"}
    texts = {"reworded": "可以减少涡流损耗", "wrong": "会增加涡流损耗"}
    replies.write_text("\n".join(json.dumps({**row, "model": model, "reply": text}) for model, text in texts.items()))
    with Client(config=config) as client:
        client.judge(replies, judge="nli", name="r")
        answers = {answer.model: answer for answer in client.answers("r")}
    assert [answers[model].outcome for model in texts] == ["correct", "incorrect"]
    assert "rewords the reference" in answers["reworded"].reason
    assert "does not entail" in answers["wrong"].reason
