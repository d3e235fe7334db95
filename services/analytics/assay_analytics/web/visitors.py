"""Who is at the page, and what answers their calls."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from assay.errors import DeniedError, UnauthenticatedError
from assay.messages import msg
from assay.rpc.methods import Call, rpcs
from assay_analytics.access.guard import Guard
from assay_analytics.access.limits import within_bytes
from assay_analytics.access.roles import Role, is_bearer_of, needs_of
from assay_analytics.api.routes import Route


@dataclass(frozen=True)
class Visitor:
    call: Call
    team: str = ""
    token: str = ""
    """The name of the token that the browser sent. Empty for the server's owner, and on an open server."""


Admit = Callable[[str, Role, Callable[[], bool]], AbstractContextManager[Visitor]]
"""Takes the Authorization header, the role needed, and a test of whether the browser is still connected."""


def by_token(guard: Guard, routes: Iterable[Route]) -> Admit:
    """On a server, each visitor is let in as a gRPC caller would be."""
    answers = {route.rpc.name: route.answer for route in routes}

    @contextmanager
    def admit(authorization: str, needs: Role, connected: Callable[[], bool]) -> Iterator[Visitor]:
        with guard.admitted(authorization, needs, connected, stream=False) as caller:

            def call(name: str, request: Message) -> Any:
                # One request, such as the view model, can make several calls, and was let in only for `needs`.
                if not needs.covers(needs_of(rpcs()[name])):
                    raise DeniedError(f"{name} needs more than the role {needs}.")
                if caller.limits:
                    request = next(within_bytes(iter([request]), caller.limits))
                return answers[name](request, caller)

            yield Visitor(call, caller.team, caller.token)

    return admit


def as_client(call: Call, secret: str) -> Admit:
    """In `assay view`, whoever has the link's secret acts as the user who started it."""
    visitor = Visitor(call)

    def admit(authorization: str, *_: object) -> AbstractContextManager[Visitor]:
        if not is_bearer_of(authorization, secret):
            raise UnauthenticatedError(msg("This page needs the token in the link that `assay view` printed."))
        return nullcontext(visitor)

    return admit
