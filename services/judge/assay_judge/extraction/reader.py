"""The `Reader` protocol: how the answers to one kind of item are written."""

import re
from typing import NamedTuple, Protocol

from assay.domain.answer_cues import Cue, Scope
from assay_judge.text.tracing import Span

_LEAD = re.compile(r"""(?:[\s:,"'\[【「{<>#_]|-(?![\d.\\])|\\boxed ?\{|\((?![^()]*\))){0,14}+""")
_OPENERS = dict(zip("""]】」}>"'_""", """[【「{<"'_""", strict=True))
_CLOSERS = {opener: closer for closer, opener in _OPENERS.items() if opener not in "<'_"}
_MOST_CLOSERS = 4


class Answer(NamedTuple):
    text: str
    sure: bool = True
    """False for a guess, which is never enough to call a reply wrong."""
    rivals: tuple[str, ...] = ()
    """Other answers that the reply marks just as plainly."""
    verbatim: str = ""
    """A marked answer with the quotes and the full stop around it."""
    places: tuple[Span, ...] = ()
    """Where it was read in the reply, if that is `Traced`."""


class Reading(NamedTuple):
    value: str | None
    """None where the words hedge between answers, or contradict themselves."""
    end: int
    mention: Span
    """The words that give the value."""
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


def mention(text: str, start: int, end: int) -> Span:
    """The span without the punctuation that leads up to its words, or closes what opened before them."""
    words = text[start:end]
    words = words[lead.end() :] if (lead := _LEAD.match(words)) else words
    start, words = end - len(words), words.rstrip(" \n.。")
    for _ in range(_MOST_CLOSERS):
        if words[-1:] not in _OPENERS or _OPENERS[words[-1]] in words[:-1]:
            break
        words = words[:-1].rstrip()
    # In 【A】【B】, the first bracket closes among the words.
    before = text[start - 1 : start]
    closer = _CLOSERS.get(before)
    reopened = closer and (words.count(closer) % 2 if closer == before else words.count(closer) > words.count(before))
    return start - bool(reopened), start + len(words)
