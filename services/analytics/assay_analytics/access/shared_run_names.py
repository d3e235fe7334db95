"""Calls a shared run TEAM/RUN.

Caches serve every team that can read a run, so they hold its owner's name for it, and the reader's name is
put in on the way out.
"""

from collections.abc import Callable, Iterator
from typing import Any

from google.protobuf.message import Message

from assay_analytics.caller import Caller


def naming_as_asked(answer: Callable[..., Any]) -> Callable[..., Any]:
    """The same RPC about one run, whose responses call that run what the request did."""

    def named(request: Any, caller: Caller) -> Any:
        response, name = answer(request, caller), getattr(request, "run", "")
        if "/" not in name:
            return response
        if isinstance(response, Iterator):
            return (_renamed(part, name) for part in response)
        return _renamed(response, name)

    return named


def _renamed(message: Message, name: str) -> Message:
    """Rows are left alone: an answer has its team and its run in two fields, as its event does."""
    for field, value in message.ListFields():
        if field.name == "run" and isinstance(value, str):
            setattr(message, "run", name)  # noqa: B010
        elif isinstance(value, Message):
            _renamed(value, name)
    return message
