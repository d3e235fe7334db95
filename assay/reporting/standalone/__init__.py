"""The report as one HTML file that needs nothing else."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from google.protobuf.message import Message

from assay.errors import InputError
from assay.messages import Text, msg
from assay.messages.wire import add_notices, add_problems, decoded
from assay.redaction import redacted_text, without_secrets
from assay.reporting.standalone.document import document
from assay.reporting.standalone.preview import preview
from assay.reporting.standalone.trimming import trimmings
from assay.reporting.view_model import view_model
from assay.rpc.methods import Call
from assay.v1.domain_pb2 import Progress
from assay.v1.runs_pb2 import Run

MAX_BYTES = 10_000_000


def report_file(
    call: Call, run: str, grading: str, models: Sequence[str], language: str, by: Sequence[str] = ()
) -> tuple[bytes, list[str]]:
    """The file, and what was left out of it for size."""
    data = view_model(_redacting(call), run, grading, models, by)
    data["written"] = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    for left_out in trimmings(data):
        if (
            len(file := document("report", data["report"]["run"], preview(data, language), data, language).encode())
            < MAX_BYTES
        ):
            return file, left_out
    raise InputError(f'The report of "{run}" would be over {MAX_BYTES // 10**6} MB. Choose some models with --model.')


def _redacting(call: Call) -> Call:
    """A run's problems quote its endpoints' addresses, and findings quote the problems."""

    def redacting_call(name: str, request: Message) -> Any:
        answer = call(name, request)
        return map(_redacted, answer) if isinstance(answer, Iterator) else _redacted(answer)

    return redacting_call


def _redacted(message: Message) -> Message:
    if isinstance(message, Progress):
        known, problems, notices = decoded(message.translatable), list(message.problems), list(message.notices)
        del message.problems[:], message.notices[:], message.translatable[:]
        add_problems(message, *(_redacted_line(known.get(line, line)) for line in problems))
        add_notices(message, *(_redacted_line(known.get(line, line)) for line in notices))
    if isinstance(message, Run):
        message.meta.update({key: without_secrets(label) for key, label in message.meta.items()})
    for _, value in message.ListFields():
        if isinstance(value, Message):
            _redacted(value)
    return message


def _redacted_line(line: Any) -> Any:
    """In its arguments, so that it can still be translated."""
    if isinstance(line, Text) and line.arguments:
        return msg(line.id, **{name: _redacted_line(value) for name, value in line.arguments.items()})
    return redacted if isinstance(line, str) and (redacted := redacted_text(line)) != line else line
