"""What the tools' logs have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Entry:
    """One reply, with its item."""

    id: str
    question: str
    # Acceptable alternatives. For a choice item each is letters, joined with "+".
    references: list[str]
    options: dict[str, str] = field(default_factory=dict)
    solution: str = ""
    repeat: int = 0
    reply: str = ""
    # Why the call failed, if it did.
    error: str = ""
    # The tool's own.
    score: float | None = None
    not_attempted: bool = False
    # Further columns of a replies file, such as the reasoning and the tokens.
    details: dict[str, object] = field(default_factory=dict)


@dataclass
class Log:
    """One model's replies to one task. Its reader fills this in as it goes."""

    path: Path
    tool: str = ""
    model: str = ""
    task: str = ""
    # The name of the score that the labels come from, and its mean as the tool reports it.
    metric: str = ""
    reported: float | None = None
    # How many replies the tool set out to collect.
    planned: int = 0
    # The part being read, as an error names it: "line 14".
    part: str = ""
    # What the user should know. A dict keeps each once, in order.
    notices: dict[str, None] = field(default_factory=dict)

    def note(self, notice: str) -> None:
        self.notices[notice] = None


Reader = Callable[[Log], Iterator[Entry]]


class UnjudgeableError(Exception):
    """Why a sound log holds nothing that Assay can judge."""
