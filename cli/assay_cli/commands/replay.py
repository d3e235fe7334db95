"""The command that replays a finished run through the adaptive scheduler."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
