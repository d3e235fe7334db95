"""Pictures on their way through the chat API."""

import pytest

from assay.domain.pictures import checked_picture
from assay.models.client import ModelClient
from assay.models.faults import EndpointDown
from assay.models.usage import request_bytes, usage_of
from assay.targets.provider_errors import diagnose
from assay.v1.domain_pb2 import ChatMessage, Endpoint, PicturePart
from tests.support.endpoint import Raw, ScriptedEndpoint
from tests.support.pictures_in_files import png, uri

RED = png("red")
PART = checked_picture(RED)


async def ask(server):
    client, message = (
        ModelClient(),
        ChatMessage(role="user", parts=[{"text": "Is"}, {"picture": PART}, {"text": "red?"}]),
    )
    try:
        return await client.ask(Endpoint(model="m", base_url=server.url), [message], pictures={PART.digest: RED})
    finally:
        await client.close()


async def test_a_picture_is_sent_in_its_place():
    with ScriptedEndpoint(lambda _: "Yes") as server:
        assert (await ask(server)).text == "Yes"
    picture = {"type": "image_url", "image_url": {"url": uri(RED)}}
    content = [{"type": "text", "text": "Is"}, picture, {"type": "text", "text": "red?"}]
    assert server.calls[0]["messages"] == [{"role": "user", "content": content}]


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (400, "Failed to deserialize the JSON body: messages[0]: unknown variant `image_url`, expected `text`"),
        (400, "Qwen/Qwen3-8B is not a multimodal model"),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"),
        (500, "this model is missing data required for image input"),
    ],
)
async def test_a_model_that_takes_no_pictures_is_stopped_at_its_first_call(status, message):
    with ScriptedEndpoint(lambda _: Raw(status, {"error": {"message": message}})) as server:
        with pytest.raises(EndpointDown, match="cannot be asked these items"):
            await ask(server)
        assert len(server.calls) == 1


@pytest.mark.parametrize("message", ["image exceeds 5 MB maximum", "We do not support image formats other than PNG"])
def test_a_fault_of_one_picture_does_not_stop_the_model(message):
    assert diagnose("", 400, {"error": {"message": message}}).kind != "unfit"


@pytest.mark.parametrize(("side", "likely", "most"), [(8, 250, 250), (750, 750, 750), (4000, 1600, 16_384)])
def test_a_picture_counts_by_its_pixels_where_usage_is_unknown(side, likely, most):
    messages = [ChatMessage(role="user", parts=[{"picture": PicturePart(width=side, height=side)}])]
    assert likely <= usage_of(Endpoint(), messages, None, 1).prompt_tokens < likely + 10
    assert most <= request_bytes(Endpoint(), messages) < 17_000
