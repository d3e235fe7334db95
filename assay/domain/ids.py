"""Ids are derived from what they stand for, so that doing a thing twice gives the same id."""

from collections.abc import Iterable
from hashlib import blake2b

import orjson

from assay.v1.domain_pb2 import ChatMessage, Endpoint, MessagePart, RequestContext

REPEAT_BITS, ITEM_BITS = 12, 28
MODEL_SHIFT = REPEAT_BITS + ITEM_BITS
MAX_REPEATS, MAX_ITEMS = 1 << REPEAT_BITS, 1 << ITEM_BITS


def digest(*parts: object) -> str:
    """32 hex digits. Each part carries its length, so no two lists of parts give the same text."""
    text = "".join([f"{len(part)}:{part}" for part in map(str, parts)])
    return blake2b(text.encode(), digest_size=16).hexdigest()


def short_digest(text: str) -> int:
    """63 bits and never 0, to fit a database's integer and an array."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1 or 1


def slot_of(model: int, item: int = 0, repeat: int = 0) -> int:
    """An answer's place in its run, as one number that sorts by model, item and repeat."""
    return model << MODEL_SHIFT | item << REPEAT_BITS | repeat


def model_of(slot: int) -> int:
    return slot >> MODEL_SHIFT


def item_of(slot: int) -> int:
    return slot >> REPEAT_BITS & MAX_ITEMS - 1


def repeat_of(slot: int) -> int:
    return slot & MAX_REPEATS - 1


def behaviour_of(endpoint: Endpoint) -> dict[str, str]:
    """The settings that can change what a model says. Keys, concurrency and deadlines cannot."""
    behaviour = {
        "base URL": endpoint.base_url,
        "model": endpoint.model,
        "request settings": endpoint.body_json,
        "system prompt": endpoint.system_prompt,
    }
    # Left out for the chat API, whose digests were stored before there were other targets.
    version = "code" if endpoint.api == "python" else "target version"
    target = {"api": endpoint.api, version: endpoint.api_version, "target settings": endpoint.options_json}
    return behaviour | target if endpoint.api and not endpoint.api_from_preset else behaviour


def model_key(endpoint: Endpoint) -> str:
    """Equal for aliases of one model in one place, which share its limits."""
    return digest(endpoint.base_url.rstrip("/") or (endpoint.api, endpoint.options_json), endpoint.model)


def location_of(endpoint: Endpoint) -> str:
    """Where calls go, for a message."""
    return endpoint.base_url or f'api "{endpoint.api}"'


def request_id(
    team: str, endpoint: Endpoint, messages: Iterable[ChatMessage], repeat: int, context: RequestContext | None = None
) -> bytes:
    """Equal for calls whose replies may stand for each other. The name that the user gave the model is not in it."""
    turns = [(message.role, message.content, *map(_hex, message.parts[:])) for message in messages]
    request = orjson.dumps([team, *behaviour_of(endpoint).values(), repeat, turns])
    if context is not None:
        request += context.SerializeToString(deterministic=True)
    return blake2b(request, digest_size=16).digest()


def _hex(part: MessagePart) -> str:
    return part.SerializeToString(deterministic=True).hex()
