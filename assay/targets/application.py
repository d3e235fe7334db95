"""Any HTTP application, by a template for the request and a JMESPath to the reply."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import jmespath
import orjson
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions, signature

from assay.domain.conversations import text_of
from assay.domain.request_templates import WHOLE_PROMPT, fill_request, placeholders_in
from assay.errors import InputError
from assay.redaction import without_key
from assay.targets.base import MAX_TEXT_BYTES, Attempt
from assay.targets.body import TOO_LARGE, BodyReader, parse_json, read_usage, utf8
from assay.targets.faults import EXAMINED_CHARS, Fault, FaultKind
from assay.targets.plain_messages import plain_messages
from assay.targets.transport import HttpTarget
from assay.v1.domain_pb2 import ChatMessage, Endpoint, Reply, RequestContext

_MAX_BODY_BYTES = 8 * MAX_TEXT_BYTES
_WEB_PAGE = re.compile(r"\s*<(!doctype|html)\b", re.IGNORECASE)
_EVENTS = re.compile(r"\s*(data|event|id|retry)?:.*^data:|\s*data:.*\n\r?\n", re.DOTALL | re.MULTILINE)
_SHOWN_FIELDS = 12


class ApplicationTarget(HttpTarget):
    takes_pictures = True

    def __init__(self, endpoint: Endpoint, request: Any, reply: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(endpoint.base_url)
        self._request, self._path, self._sent = request, reply, placeholders_in(request)
        self._headers = {name: _value_of(variable, name) for name, variable in (headers or {}).items()}

    def headers(self, key: str) -> dict[str, str]:
        return (super().headers(key) or {}) | self._headers

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | Fault:
        context, prompt = attempt.context, text_of(messages[-1])
        if dropped := self._dropped(messages, context):
            return Fault(FaultKind.UNFIT, f"its `request` would leave out {dropped}")
        # In a conversation of several calls, the other calls' question is the turn just sent.
        values: dict[str, Any] = {"prompt": prompt, "question": context.question or prompt, "id": context.item_id}
        if "messages" in self._sent:
            values["messages"] = plain_messages(messages, attempt.pictures)
        outcome = await self.post(orjson.dumps(fill_request(self._request, values)), _Reader(self._path), attempt)
        if isinstance(outcome, Fault):
            return replace(outcome, detail=self._without_headers(outcome.detail[:EXAMINED_CHARS], attempt.key))
        # An application in its debug mode echoes the request. A short value may be a word of the answer.
        for value in (attempt.key, *self._headers.values()):
            if len(secret := value.rpartition(" ")[2]) >= 12:
                outcome.text = outcome.text.replace(secret, "[key]")
        return outcome

    def _dropped(self, messages: Sequence[ChatMessage], context: RequestContext) -> str:
        if "messages" not in self._sent and (len(messages) > 1 or context.later_turns):
            lost = "the system message" if messages[0].role == "system" else "the earlier turns or examples"
            return f"{lost}; put {{messages}} in it"
        if "messages" not in self._sent and any(part.HasField("picture") for part in messages[0].parts):
            return "the pictures; put {messages} in it"
        if context.beyond_question and not self._sent & WHOLE_PROMPT:
            return f"the item's {context.beyond_question}; put {{prompt}} in it"
        return ""

    def _without_headers(self, text: str, key: str) -> str:
        for value in (key, *self._headers.values()):
            text = without_key(without_key(text, value), value.rpartition(" ")[2])
        return text


def _value_of(variable: str, header: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value and value.isascii() and value.isprintable()):
        problem = "holds characters that no header has" if value else "is not set"
        raise InputError(f"{variable}, for the header {header}, {problem}")
    return value


class _Functions(Functions):
    @signature({"types": []})
    def _func_to_string(self, value: Any) -> Any:
        """JMESPath's own gives "null" for a missing field, which would be scored as the reply."""
        return value if value is None or isinstance(value, str) else orjson.dumps(value).decode()


_OPTIONS = jmespath.Options(custom_functions=_Functions())


class _Reader(BodyReader):
    """Takes the body whole: an application's `error` field or first word does not mean what a provider's does."""

    def __init__(self, path: str) -> None:
        super().__init__("")
        self._path, self._body = path, bytearray()

    def feed(self, data: bytes) -> bool:
        self._body += data
        return len(self._body) <= _MAX_BODY_BYTES

    def result(self) -> Reply | Fault:
        if len(self._body) > _MAX_BODY_BYTES:
            return TOO_LARGE
        text = self._body.decode("utf-8-sig", "replace")
        if _WEB_PAGE.match(text) or _EVENTS.match(text[:EXAMINED_CHARS]):
            form = "a web page" if _WEB_PAGE.match(text) else "a stream of events; ask for it whole"
            return Fault(FaultKind.NO_TEXT, f"the response is {form}")
        body = parse_json(text.encode())
        # As plain text, 42 and true are answers.
        self.take(text.strip() if self._path == "@" and isinstance(body, int | float) else body)
        return self.finish()

    def take(self, body: Any) -> None:
        read_usage(body, self.reply)
        try:
            found = jmespath.search(self._path, body, _OPTIONS)
        except (JMESPathError, TypeError):  # A function was given what it does not take, such as a missing field.
            found = None
        if isinstance(found, str) and found.strip():
            self.text.append(found)
            return
        what = "nothing" if found is None else _shape(found, 1)
        if isinstance(found, int | float):
            what += f"; to_string({self._path}) makes it text"
        self.fault = Fault(FaultKind.NO_TEXT, f"`{self._path}` finds {what}. The response is {_shape(body, 4)}")

    def finish(self) -> Reply | Fault:
        if len(text := utf8(*self.text)) > MAX_TEXT_BYTES:
            return TOO_LARGE
        self.reply.text = text.decode()
        return self.fault or self.reply


def _shape(value: Any, depth: int) -> str:
    """Names and types, without the values, which may be long or private."""
    if isinstance(value, dict):
        shown = islice(value.items(), _SHOWN_FIELDS if depth else 0)
        fields = [f"{name}: {_shape(one, depth - 1)}" for name, one in shown]
        return "{" + ", ".join(fields + ["…"] * (len(value) > len(fields))) + "}"
    if isinstance(value, list):
        return f"[{_shape(value[0], depth - 1) if depth else '…'}]" if value else "[]"
    if isinstance(value, str):
        return "text" if value.strip() else "empty text"
    return "null" if value is None else "true or false" if isinstance(value, bool) else "number"
