"""Environments: plugin classes in which a model acts through tools. See docs/agents.md."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from assay.entry_points import load_entry_point
from assay.errors import InputError


class ToolError(Exception):
    """The model's call cannot be carried out. The model is given the message, and may try again."""


class Environment(ABC):
    """Constructed for each episode, and used on one thread.

    After a kill it is constructed again and given the stored calls, so the same calls must give the same results.
    """

    tools: Sequence[Mapping[str, Any]] = ()
    """Each has a `name`, a `description`, and `parameters`: a JSON schema, which calls are checked against."""
    done: bool = False
    """Set it to end the episode."""

    def __init__(self, task: dict[str, Any]) -> None:
        self.task = task

    @abstractmethod
    def call(self, name: str, arguments: dict[str, Any]) -> object:
        """The tool's result, as text or a JSON value."""

    @abstractmethod
    def score(self, said: list[str]) -> float:
        """From 0 to 1, by the final state and what the model said in words."""


@cache
def load_environment(name: str) -> tuple[type[Environment], str]:
    """The class, and its package's version."""
    loaded, version = load_entry_point("assay.environments", name, "environment")
    if not (isinstance(loaded, type) and issubclass(loaded, Environment)):
        raise InputError(f'The environment "{name}" must be a subclass of assay.plugins.Environment.')
    return loaded, version
