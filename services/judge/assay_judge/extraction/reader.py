"""The `Reader` protocol: how the answers to one kind of item are written."""

from typing import NamedTuple, Protocol

from assay.domain.answer_cues import Cue, Scope


class Answer(NamedTuple):
    text: str
    sure: bool = True
    """False for a guess, which is never enough to call a reply wrong."""
    rivals: tuple[str, ...] = ()
    """Other answers that the reply marks just as plainly."""
    verbatim: str = ""
    """A marked answer with the quotes and the full stop around it."""


class Reading(NamedTuple):
    value: str | None
    """None where the words hedge between answers, or contradict themselves."""
    end: int
    verbatim: str = ""


class Reader(Protocol):
    closed: bool
    """Whether the answer is one of a known few."""

    @property
    def cues(self) -> tuple[Cue, ...]: ...

    def prepared(self, text: str) -> str:
        """The text in the form that the other methods read."""

    def marked(self, text: str, start: int, limit: int, scope: Scope) -> Reading | None:
        """The answer after a cue, or None if the words there are no answer. The next cue is at `limit`."""

    def unmarked(self, text: str) -> Answer | None:
        """The answer of a text that has no cue."""
