"""Read which options a reply chose, as sorted letters."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from assay.domain.answer_cues import CHOICE, COMMON, EXPLANATION, ODD_ONE_OUT, Cue, Scope
from assay_judge.extraction.letters import mention_of, named_at
from assay_judge.extraction.options import Options
from assay_judge.extraction.prose import implied
from assay_judge.extraction.reader import Answer, Reading
from assay_judge.extraction.sentences import DENIAL, SHORT, asks_for_the_wrong_one, spans
from assay_judge.extraction.truth import Truth, truth_of
from assay_judge.extraction.typography import plain
from assay_judge.text.tracing import Span, edited, places_of, replaced, stripped

_DISOWNED = re.compile(
    r" ?(?:的话|是?错误的?[,。]|是?不对|是不正确|则|时)| (?:is|would be) (?:wrong|incorrect)| (?:only )?if\b"
)
_TRANSCRIPT = re.compile(r"\AA: (?=\(?[B-H](?:\)|\.?(?:\n|\Z)|\. )|\(A\))")
_LETTER = re.compile(r"(?<![A-Za-z0-9])(?!I |A [a-z]{3})[A-Z](?![A-Za-z0-9'])")
# "A, because it is dense, and C, because it is soft."
_ADDED = re.compile(r"[^\n.]{0,200}?\b(?:and|also) (?:option )?\(?([A-Z])\)?,?(?: because| since| as |[.\n]|\Z)")
_EXPLANATION = re.compile(rf"(?:{EXPLANATION})(?:(?<![A-Za-z])|:)")
_NARROWS = re.compile(r"[^\n]{0,60}(?:\b(?:but|[Hh]owever)\b|但)")


class Choice:
    closed = True

    def __init__(self, options: Mapping[str, str], question: str, *, multiple: bool) -> None:
        self._options, self._given, self._multiple = Options(options), question, multiple

    @cached_property
    def cues(self) -> tuple[Cue, ...]:
        return (*COMMON, *CHOICE, *(ODD_ONE_OUT if asks_for_the_wrong_one(self._question) else ()))

    @cached_property
    def _question(self) -> str:
        return plain(self._given)

    def prepared(self, text: str) -> str:
        """Without the reply's copies of the question and of the whole list of options."""
        if text in self._options.letters:
            return text
        text, listings = self._options.without_listings(replaced(_TRANSCRIPT, "", plain(text)))
        if len(self._question) > 8:
            text = edited(text, [(start, end, " …\n") for start, end in _copies(self._question, text)])
        # Of a reply that loops over the list, what is left between the copies is no prose.
        return stripped(text) if listings < 2 else edited(text, [(0, 0, text.partition("\n")[0] + "\n\0")])

    def marked(self, text: str, start: int, limit: int, scope: Scope) -> Reading | None:
        if text in self._options.letters:
            return Reading(str(text), 1, (0, len(text)))
        named = named_at(text, start, self._options, multiple=self._multiple)
        if named is None or _DISOWNED.match(text, named.end):
            return None
        letters = named.letters
        if "\n" in text[start : start + 3] and len(letters) == 1 and self._options.listed_from(text, start):
            return None  # The cue heads a walk through the options.
        too_many = len(letters) > 1 and not self._multiple
        if too_many and "正确" in text[max(0, start - 6) : start] and asks_for_the_wrong_one(self._question):
            return None  # "The correct options are A, C and D" names the rest.
        # "A, D and E are all true, but the best is …"
        narrows = too_many and _NARROWS.match(text, named.end)
        goes_on = narrows or self._adds_another(text[named.end : min(limit, named.end + SHORT)], letters)
        return Reading(None if goes_on or not letters else letters, named.end, mention_of(named, text, start))

    def unmarked(self, text: str) -> Answer | None:
        if "\0" in text:
            first = text.partition("\n")[0].strip()
            at = text.find(first, text.index("\0"))
            return (
                Answer(first, places=places_of(text, (at, at + len(first)))) if first in self._options.letters else None
            )
        chosen = implied(text, self._options, self._question, multiple=self._multiple)
        return Answer(chosen.letters, places=places_of(text, *chosen.mentions)) if chosen else self._by_truth(text)

    def _adds_another(self, after: str, letters: str) -> bool:
        """Whether the reply goes on to choose more. Part of a selection is a wrong one."""
        others = set(self._options.letters) - set(letters)
        if not self._multiple:
            added = _ADDED.match(after)
            return bool(added and added[1] in others and not DENIAL.search(added[0]))
        following = _EXPLANATION.split(after)[0]
        sentences = (following[start:end] for start, end in spans(following))
        return any(others & set(_LETTER.findall(sentence)) and not DENIAL.search(sentence) for sentence in sentences)

    def _by_truth(self, text: str) -> Answer | None:
        """Where the options are yes and no, a reply may answer as it would a yes-or-no question."""
        letters = {truth_of(option): letter for letter, option in self._options.texts.items()}
        if not {"true", "false"} <= letters.keys() or self._options.labelled(text):
            return None
        return Truth(self._question, letters["true"], letters["false"]).unmarked(text)


def _copies(words: str, text: str) -> Iterator[Span]:
    end = 0
    while (start := text.find(words, end)) >= 0:
        end = start + len(words)
        yield start, end
