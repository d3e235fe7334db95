"""The command that builds items from documents."""

from collections.abc import Callable

COMMANDS: list[Callable[..., None]] = []
