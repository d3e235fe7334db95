import asyncio
import sys

import pytest

from assay.models.faults import EndpointDown
from assay.v1.domain_pb2 import Endpoint, Item, Reply, SemanticFilter
from assay_judge.graders import read_case
from assay_judge.semantic.filter import Semantic
from tests.support.embeddings import EmbeddingsEndpoint, alike, embeddings
from tests.support.endpoint import Raw

REFERENCE, REWORDED, WRONG = "it rusts rapidly", "it rusts quickly", "it rusts inside"
SCRIPT = alike((REFERENCE, REWORDED, WRONG), ("rapidly", "quickly"), ("large", "big"))


@pytest.fixture
async def semantic():
    semantic = Semantic()
    yield semantic
    await semantic.close()


@pytest.fixture
def server():
    with EmbeddingsEndpoint(SCRIPT) as server:
        yield server


def settings(server, **more):
    return SemanticFilter(endpoint=Endpoint(name="embedder", model="e", base_url=server.url), **more)


def case(text, cut_off=False, **item):
    item = Item(**(item or {"type": "short_answer", "references": ["it peels", REFERENCE]}))
    return read_case(item, Reply(text=text, cut_off=cut_off))


async def test_a_rewording_of_any_reference_passes(semantic, server):
    verdict = await semantic.verdict(case(f"Answer: {REWORDED}\nConfidence: 80"), settings(server))
    assert (verdict.outcome, verdict.decided_by, verdict.confidence) == ("correct", "semantic", 0.8)


async def test_alike_sentences_do_not_pass_an_unlike_word(semantic, server):
    assert await semantic.verdict(case(WRONG), settings(server)) is None


async def test_cut_off_replies_are_handed_over_unasked(semantic, server):
    assert await semantic.verdict(case(REWORDED, cut_off=True), settings(server)) is None
    assert not server.calls


@pytest.mark.parametrize(
    ("text", "passes"), [("quickly; big", True), ("big; quickly", False), ("quickly; wet", False), ("quickly", False)]
)
async def test_every_blank_must_pass_in_order(semantic, server, text, passes):
    blanks = [{"references": ["rapidly"]}, {"references": ["large"]}]
    verdict = await semantic.verdict(case(f"Answer: {text}", type="fill_blank", blanks=blanks), settings(server))
    assert (verdict is not None) == passes


async def test_concurrent_cases_share_batches_and_no_text_is_embedded_twice(semantic, server):
    cases = [case(f"it rusts {a}{b}ish") for a in "bcdfg" for b in "aeiou"] + [case(REWORDED)] * 5
    verdicts = await asyncio.gather(*(semantic.verdict(one, settings(server)) for one in cases))
    assert [verdict is not None for verdict in verdicts] == [False] * 25 + [True] * 5
    texts = [text for call in server.calls for text in call["input"]]
    assert len(texts) == len(set(texts))
    assert max(len(call["input"]) for call in server.calls) == 10


async def test_a_cancelled_case_does_not_take_a_shared_text_away(semantic, server):
    server.latency = 0.05
    first, second = (asyncio.create_task(semantic.verdict(case(REWORDED), settings(server))) for _ in range(2))
    while not server.calls:  # noqa: ASYNC110 (the server has its own thread)
        await asyncio.sleep(0.005)
    first.cancel()
    assert (await second).outcome == "correct"


async def test_a_rejected_text_is_handed_over(semantic, server):
    server.script = lambda request: Raw(413) if REWORDED in request["input"] else SCRIPT(request)
    assert await semantic.verdict(case(REWORDED), settings(server)) is None


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (lambda request: Raw(404), "was not found"),
        (lambda request: Raw(body={"choices": []}), "no usable embeddings"),
        (lambda request: embeddings([[1.0, 0.0]] * len(request["input"])), "would pass wrong answers"),
    ],
)
async def test_an_unusable_endpoint_pauses_until_it_is_mended(semantic, server, script, message):
    server.script = script
    with pytest.raises(EndpointDown, match=message):
        await semantic.verdict(case(REWORDED), settings(server))
    server.script = SCRIPT
    assert (await semantic.verdict(case(REWORDED), settings(server))).outcome == "correct"


async def test_the_threshold_decides(semantic, server):
    near = {"quickly": [1.0] + [0.0] * 63, "rapidly": [0.8, 0.6] + [0.0] * 62}

    def script(request):
        rows = zip(request["input"], SCRIPT(request).body["data"], strict=True)
        return embeddings(near.get(text, row["embedding"]) for text, row in rows)

    server.script = script
    assert await semantic.verdict(case(REWORDED), settings(server)) is None
    assert "0.80 alike" in (await semantic.verdict(case(REWORDED), settings(server, threshold=0.75))).reason


async def test_a_local_model_without_the_extra_says_how_to_install_it(semantic, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(EndpointDown, match=r"pip install 'assay-eval\[local\]'"):
        await semantic.verdict(case("something else entirely"), SemanticFilter(local_model="any/model"))
