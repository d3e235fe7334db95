"""What every target is given and gives back. docs/extending.md has the contract."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, Protocol

from assay.targets.faults import Fault
from assay.v1.domain_pb2 import ChatMessage, Reply, RequestContext

if TYPE_CHECKING:
    import aiohttp

MAX_TEXT_BYTES = 2_000_000
NO_CONTEXT = RequestContext()
NO_PICTURES: Mapping[str, bytes] = MappingProxyType({})


class Attempt(NamedTuple):
    key: str
    """The value of the variable in `api_key_env`, or ""."""
    timeout: float
    connect_timeout: float
    session: "Callable[[], aiohttp.ClientSession]"
    """Gives the process's pool of connections, which is opened on first use."""
    context: RequestContext = NO_CONTEXT
    """The tools to offer, and the item's id and question."""
    pictures: Mapping[str, bytes] = NO_PICTURES
    """The bytes of the messages' pictures, by digest."""


class Target(Protocol):
    """Constructed on a worker thread with the `Endpoint`, and with its own settings as keyword arguments.

    One that passes on pictures or `context.tools` says so, with `takes_pictures = True` or `takes_tools = True`.
    """

    async def ask(self, messages: Sequence[ChatMessage], attempt: Attempt) -> Reply | str | Fault:
        """One attempt. Many run at once. A `Fault` may be returned or raised; any other exception fails the call."""
