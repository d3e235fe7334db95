"""Calls a shared run TEAM/RUN.

Caches serve every team that can read a run, so they hold its owner's name for it, and the reader's name is
put in on the way out.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from google.protobuf.message import Message
from sqlalchemy import Connection

from assay.store.runs import Grading, Run
from assay.store.shares import shared_name
from assay_analytics.analysis.frame import Frame
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.caller import Caller


class NamedFrames(Frames):
    """For comparisons, which tell runs apart by name: two teams may each have a run "exam"."""

    def __init__(self, frames: Frames) -> None:
        self._frames = frames

    def load(self, connection: Connection, run: Run, grading: Grading) -> Frame:
        return _named(self._frames.load(connection, run, grading), run)

    def for_scores(self, connection: Connection, run: Run, grading: Grading) -> Frame:
        return _named(self._frames.for_scores(connection, run, grading), run)


def _named(frame: Frame, run: Run) -> Frame:
    return replace(frame, run=shared_name(run.team, run.name)) if run.shared else frame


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
