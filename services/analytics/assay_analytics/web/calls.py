"""What the page may call, each as a function from JSON to JSON or to a protobuf message."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message_factory import GetMessageClass
from pydantic import ConfigDict, ValidationError, validate_call

from assay.errors import InputError
from assay.messages import msg
from assay.reporting.board_view_model import board_view_model, history_outline, stability_and_prices
from assay.reporting.results import Results
from assay.reporting.view_model import report_parts, view_model
from assay.rpc.methods import rpcs
from assay.v1.boards_pb2 import GetBoardHistoryResponse
from assay_analytics.access.roles import Role, needs_of
from assay_analytics.web.texts.typesetting import typeset
from assay_analytics.web.visitors import Visitor


def _view_model(visitor: Visitor, /, *, run: str, grading: str | None = None) -> Any:
    return view_model(visitor.call, run, grading or "", live=True)


def _report_parts(
    visitor: Visitor,
    /,
    *,
    run: str,
    grading: str,
    models: list[str] | None = None,
    by: list[str] | None = None,
    fields: list[str] | None = None,
    table: str | None = None,
    export: str | None = None,
) -> Any:
    return report_parts(Results(visitor.call, run, grading, models or (), by or ()), fields or (), table, export)


def _board_view_model(visitor: Visitor, /, *, board: str) -> Any:
    return board_view_model(visitor.call, board)


def _history_outline(visitor: Visitor, /, *, board: str, by: str) -> Any:
    return GetBoardHistoryResponse(history=history_outline(visitor.call, board, by))


def _stability_and_prices(visitor: Visitor, /, *, board: str) -> Any:
    return stability_and_prices(visitor.call, board)


def _typeset(_: Visitor, /, *, texts: list[Any]) -> Any:
    return typeset(texts)


def _whoami(visitor: Visitor, /) -> Any:
    return {"team": visitor.team, "token": visitor.token}


NOT_RPCS: dict[str, Callable[..., Any]] = {
    "view_model": _view_model,
    "report_parts": _report_parts,
    "board_view_model": _board_view_model,
    "history_outline": _history_outline,
    "stability_and_prices": _stability_and_prices,
    "typeset": _typeset,
    "whoami": _whoami,
}
"""Each needs the role read. Its keyword parameters are the request's fields, checked against their types."""

WRITES = ("CancelRun", "ClaimEntry", "DrawSample", "OverrideVerdict", "PutLabels", "ReviewKey")

_WITHIN = re.compile(r"Failed to parse (\w+) field: ")
_CAUSES: dict[str, Callable[..., str]] = {
    r"(?:invalid literal for int\(\) with base 10|Couldn't parse integer): (.*?)(?: at [\w.]+)?": (
        lambda value: msg("{value} is not a whole number", value=value)
    ),
    r"Couldn't parse float: (.*) at \w+\.([\w.]+)": (
        lambda value, field: msg("'{value}' in {field} is not a number", value=value, field=field)
    ),
    r"Value out of range: (.*)": lambda value: msg("{value} is out of range", value=value),
}


class Endpoint(NamedTuple):
    needs: Role
    answer: Callable[[Visitor, dict[str, Any]], Any]


@cache
def endpoints() -> dict[str, Endpoint]:
    offered = {name: Endpoint(needs_of(rpc), partial(_rpc, rpc)) for name, rpc in rpcs().items() if _is_offered(rpc)}
    checked = validate_call(config=ConfigDict(strict=True))
    return offered | {name: Endpoint(Role.READ, partial(_other, name, checked(one))) for name, one in NOT_RPCS.items()}


def _is_offered(rpc: MethodDescriptor) -> bool:
    # The role read may also acknowledge and delete subscriptions, which is more than reading.
    if rpc.server_streaming or rpc.containing_service.name == "SubscriptionService":
        return False
    return needs_of(rpc) == Role.READ or rpc.name in WRITES


def _rpc(rpc: MethodDescriptor, visitor: Visitor, fields: dict[str, Any]) -> Any:
    try:
        request = ParseDict(fields, GetMessageClass(rpc.input_type)())
    except (ParseError, ValueError, TypeError) as error:
        raise InputError(_reworded(rpc.name, str(error)[:500])) from None
    return visitor.call(rpc.name, request)


def _reworded(call: str, complaint: str) -> str:
    """Protobuf's, reworded, as somebody who edits an address by hand gets to read it."""
    path, cause = ".".join(_WITHIN.findall(complaint)), " ".join(_WITHIN.sub("", complaint).split()).rstrip(".")
    for said, meant in _CAUSES.items():
        if found := re.fullmatch(said, cause):
            cause = meant(*found.groups())
    return (
        msg('{call}, field "{field}": {cause}.', call=call, field=path, cause=cause)
        if path
        else msg("{call}: {cause}.", call=call, cause=cause)
    )


def _other(name: str, answer: Callable[..., Any], visitor: Visitor, fields: dict[str, Any]) -> Any:
    try:
        return answer(visitor, **fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f'{name}, field "{str(first["loc"][0])[:80]}": {first["msg"]}.') from None
