import pytest

from assay.models.embeddings import EmbeddingClient
from assay.models.faults import EndpointDown, NoReply, RetryPolicy
from assay.v1.domain_pb2 import Endpoint
from tests.support.embeddings import EmbeddingsEndpoint, embeddings
from tests.support.endpoint import Raw, completion, in_turn

VECTORS = [[1.0, 0.0], [0.5, 0.5]]


async def embed(server, **settings):
    client = EmbeddingClient(RetryPolicy(first_delay=0.001))
    try:
        return await client.embed(Endpoint(name="e", model="e1", base_url=server.url, **settings), ["a", "钕"])
    finally:
        await client.close()


async def test_a_request_has_the_key_and_no_chat_settings(monkeypatch):
    monkeypatch.setenv("E_KEY", "sk-test")
    with EmbeddingsEndpoint(in_turn(embeddings(VECTORS)), key="sk-test") as server:
        body = '{"dimensions": 2, "temperature": 0, "stream": true}'
        assert await embed(server, api_key_env="E_KEY", body_json=body, system_prompt="Be brief") == VECTORS
    assert server.calls == [{"model": "e1", "input": ["a", "钕"], "dimensions": 2, "encoding_format": "float"}]


async def test_vectors_follow_their_index_and_not_their_place():
    rows = [{"index": 1, "embedding": VECTORS[1]}, {"index": 0, "embedding": VECTORS[0]}]
    with EmbeddingsEndpoint(in_turn(Raw(body={"data": rows}))) as server:
        assert await embed(server) == VECTORS


async def test_passing_faults_are_retried():
    with EmbeddingsEndpoint(in_turn(Raw(429), Raw(500), Raw(body='{"data": ['), embeddings(VECTORS))) as server:
        assert await embed(server) == VECTORS


async def test_a_refused_key_brings_the_endpoint_down_and_is_not_quoted(monkeypatch):
    monkeypatch.setenv("E_KEY", "sk-wrong-key")
    with EmbeddingsEndpoint(in_turn(embeddings(VECTORS)), key="other") as server, pytest.raises(EndpointDown) as down:
        await embed(server, api_key_env="E_KEY")
    assert "Put a valid key in E_KEY" in str(down.value)
    assert "sk-wrong-key" not in str(down.value)


@pytest.mark.parametrize(
    "response",
    [
        embeddings(VECTORS[:1]),
        embeddings([]),
        embeddings([[1.0], [1.0, 2.0]]),
        embeddings([[0.0, 0.0], [1.0, 0.0]]),
        embeddings([[float("nan"), 1.0], [1.0, 0.0]]),
        embeddings(["AACAPw==", "AACAPw=="]),
        embeddings([[[1.0]], [[1.0]]]),
        Raw(body={"data": [{"index": 0, "embedding": [1.0]}] * 2}),
        Raw(body=completion("hello")),
    ],
)
async def test_an_unusable_response_gives_no_vectors(response):
    with EmbeddingsEndpoint(in_turn(response)) as server, pytest.raises(NoReply):
        await embed(server)


async def test_a_web_page_means_a_wrong_address():
    with EmbeddingsEndpoint(in_turn(Raw(body="<html>"))) as server, pytest.raises(EndpointDown, match="base URL"):
        await embed(server)
