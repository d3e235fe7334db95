"""Whether a real model answers alike through llama.cpp's chat, Messages and Responses routes, plain and streamed.

llama-server -m MODEL.gguf -c 2048 -np 1 --api-key KEY --chat-template-file benchmarks/llama_cpp.jinja
ASSAY_API_KEY=KEY python -m benchmarks.llama_cpp http://127.0.0.1:8080/v1

The items are model-written. It exits with 1 if a check fails on any route.
"""

import asyncio
import json
import os
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import Any

import assay
from assay.domain.vocabulary import ModelApi
from assay.models.client import ModelClient
from assay.models.config import Config, resolve
from assay.models.faults import EndpointDown
from assay.v1.domain_pb2 import ChatMessage, Endpoint, MessagePart, RequestContext, ToolResultPart, ToolSpec

CAPITALS = {"France": "Paris", "Japan": "Tokyo", "Egypt": "Cairo"}
ITEMS: list[dict[str, Any]] = [
    {"type": "short_answer", "question": f"What is the capital of {land}?", "reference": city}
    for land, city in CAPITALS.items()
]
ITEMS.append(
    {"type": "short_answer", "system": "Be brief.", "question": "What is my name?", "reference": "Ada"}
    | {"history": [["My name is Ada.", "Hello, Ada."]]}
)
CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = ToolSpec(name="weather.now", description="The weather in a city.", parameters_json=json.dumps(CITY))


def user(text: str) -> ChatMessage:
    return ChatMessage(role="user", content=text)


async def checks(table: dict[str, Any]) -> dict[str, bool]:
    def endpoint(**changes: object) -> Endpoint:
        return resolve("m", Config.model_validate({"models": {"m": table | changes}}))

    client, tools = ModelClient(), RequestContext(tools=[WEATHER])
    cut = await client.ask(endpoint(max_tokens=3), [user("Tell a long story.")])
    overflow = await client.ask(endpoint(), [user(" ".join(map(str, range(3000))))])
    # A model this small calls a tool only when it must.
    must = {"tool_choice": {"type": "any"} if table["api"] == ModelApi.ANTHROPIC else "required"}
    question = user("What is the weather in Paris?")
    calls = (await client.ask(endpoint(extra_body=must, max_tokens=60), [question], context=tools)).tool_calls[:1]
    results = [MessagePart(tool_result=ToolResultPart(call_id=call.id, text="17 degrees, rain")) for call in calls]
    turn = ChatMessage(role="assistant", parts=[MessagePart(tool_call=call) for call in calls])
    told = await client.ask(
        endpoint(), [question, turn, ChatMessage(role="tool", parts=results), user("How many degrees is it?")]
    )
    try:
        await client.ask(endpoint(api_key_env=""), [question])
        keyless = ""
    except EndpointDown as error:
        keyless = str(error)
    await client.close()
    return {
        "cut-off": cut.cut_off and cut.completion_tokens == 3,
        "overflow": overflow.failed and "context" in overflow.error,
        "tool call": [(call.name, json.loads(call.arguments)) for call in calls] == [(WEATHER.name, {"city": "Paris"})],
        "tool result": "17" in told.text,
        "no key": "needs a key" in keyless,
    }


def main(url: str) -> int:
    common = {"base_url": url, "api_key_env": "ASSAY_API_KEY", "temperature": 0, "max_tokens": 24, "concurrency": 1}
    tables = {
        f"{api}-{'streamed' if stream else 'plain'}": common | {"api": api.value, "stream": stream}
        for api, stream in product(ModelApi, (False, True))
    }
    with tempfile.TemporaryDirectory() as home:
        config = Path(home, "assay.toml")
        lines = (f"models.{name}.{key} = {json.dumps(one)}" for name in tables for key, one in tables[name].items())
        config.write_text("\n".join(lines))
        os.environ.update(ASSAY_HOME=home, ASSAY_CONFIG=str(config))
        with assay.Client() as client:
            client.run(ITEMS, list(tables), name="routes", judge="lexical")
            answers = sorted(client.answers("routes"), key=lambda answer: answer.item_id)
    replies = {name: [(one.reply, one.prompt_tokens) for one in answers if one.model == name] for name in tables}
    failures = 0
    for name, table in tables.items():
        passed = {"same replies and usage": replies[name] == replies["chat-plain"]} | asyncio.run(checks(table))
        failed = [check for check in passed if not passed[check]]
        right = sum(answer.outcome == "correct" for answer in answers if answer.model == name)
        print(f"{name}: {right} of {len(ITEMS)} right;", f"FAILED {failed}" if failed else f"passed {list(passed)}")
        failures += len(failed)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
