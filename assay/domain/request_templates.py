"""An HTTP application's request: a JSON value with placeholders in its strings."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from assay.v1.domain_pb2 import Endpoint

HTTP_API = "http"
WHOLE_PROMPT = frozenset({"prompt", "messages"})
PLACEHOLDER = re.compile(r"\{(prompt|question|messages|id)\}")


def fill_request(template: Any, values: Mapping[str, Any]) -> Any:
    """A string that is one placeholder becomes its value. Values are never searched for placeholders."""
    if isinstance(template, dict):
        return {name: fill_request(one, values) for name, one in template.items()}
    if isinstance(template, list):
        return [fill_request(one, values) for one in template]
    if not isinstance(template, str):
        return template
    if whole := PLACEHOLDER.fullmatch(template):
        return values[whole[1]]
    return PLACEHOLDER.sub(lambda found: _as_text(values[found[1]]), template)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def strings_in(template: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string, after the name of the field that holds it."""
    if isinstance(template, str):
        yield name, template
    elif isinstance(template, dict):
        for inner, one in template.items():
            yield from strings_in(one, inner)
    elif isinstance(template, list):
        for one in template:
            yield from strings_in(one, name)


def placeholders_in(template: Any) -> frozenset[str]:
    return frozenset(name for _, text in strings_in(template) for name in PLACEHOLDER.findall(text))


def sent_to(endpoint: Endpoint) -> frozenset[str]:
    """The placeholders whose values the endpoint gets. Any other target gets the messages."""
    return _in_request(endpoint.options_json) if endpoint.api == HTTP_API else WHOLE_PROMPT


@lru_cache(maxsize=256)
def _in_request(options_json: str) -> frozenset[str]:
    return placeholders_in(json.loads(options_json or "{}").get("request"))
