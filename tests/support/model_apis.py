"""Bodies and streams of the Responses and Messages APIs, for a scripted endpoint."""

import json

from tests.support.endpoint import Raw, sse

PATHS = {"anthropic": "/v1/messages", "responses": "/v1/responses"}


def answer(request, text):
    """In the API of the request, and streamed if it asks for that."""
    if "input" in request:
        body, events = response([said(text)]), response_events
    else:
        body, events = message([{"type": "text", "text": text}]), message_events
    return Raw(body=sse(*events(body)) if request.get("stream") else body)


def message(blocks, stop_reason="end_turn"):
    usage = {"input_tokens": 15, "cache_creation_input_tokens": 5, "cache_read_input_tokens": 80, "output_tokens": 5}
    return {"type": "message", "model": "served", "content": blocks, "stop_reason": stop_reason, "usage": usage}


def message_events(whole):
    opening = whole | {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, block in enumerate(whole["content"]):
        growing = {name: block[name] for name in ("text", "thinking", "signature") if name in block}
        empty = block | dict.fromkeys(growing, "")
        if "input" in block:
            empty["input"], growing["partial_json"] = {}, json.dumps(block["input"]) if block["input"] else ""
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        for name, text in growing.items():
            kind = f"{name.replace('partial', 'input')}_delta"
            for piece in (text[:3], text[3:]):
                events.append({"type": "content_block_delta", "index": index, "delta": {"type": kind, name: piece}})
        events.append({"type": "content_block_stop", "index": index})
    usage = {"input_tokens": None, "output_tokens": whole["usage"]["output_tokens"]}
    end = {"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": usage}
    return [*events, end, {"type": "message_stop"}]


def said(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def response(output, incomplete=None):
    return {
        "model": "served",
        "status": "incomplete" if incomplete else "completed",
        "error": None,
        "incomplete_details": incomplete and {"reason": incomplete},
        "output": output,
        "usage": {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 80}, "output_tokens": 5},
    }


def response_events(whole):
    events = [{"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "usage": None}}]
    for item in whole["output"]:
        for part in item.get("content", []):
            events.append({"type": f"response.{part['type']}.delta", "delta": part.get("text") or part["refusal"]})
        events.append({"type": "response.output_item.done", "item": item})
    return [*events, {"type": f"response.{whole['status']}", "response": whole}]
