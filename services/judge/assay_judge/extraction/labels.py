"""Read which of a closed set of labels a reply gives: yes, no or maybe; valid or invalid."""

import re
from collections.abc import Sequence

from assay.domain.answer_cues import COMMON, LAST_LINE, TRUTH, Scope
from assay_judge.extraction.reader import Answer, Reader, Reading
from assay_judge.extraction.sentences import CONCLUDES, DOUBT, LONGEST_PROSE, SUPPOSING, WEIGHING, spans
from assay_judge.extraction.truth import Truth, truth_of
from assay_judge.extraction.truth_words import ENDS
from assay_judge.extraction.typography import plain
from assay_judge.text.tracing import Span, places_of

_OPENING = r"""(?:[\s:"'(\[【「{<#\-]|\\boxed ?\{){0,12}+"""
_OR = r"""["')}]? ?(?:[,/、]|,? ?(?:or|and|或者?|还是)) ?["'(]?"""


def reader_of_labels(labels: Sequence[str], question: str) -> Reader:
    """Yes and no have many other spellings, which the reader of true and false knows."""
    named = {truth: label for label in labels if (truth := truth_of(label))}
    return Truth(question, named["true"], named["false"]) if len(named) == len(labels) == 2 else Labels(labels)


class Labels:
    closed = True
    cues = (*COMMON, *TRUTH, LAST_LINE)

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = {_folded(label): label for label in labels}
        names = "|".join(re.escape(name).replace(r"\ ", "[ _-]") for name in sorted(self._labels, key=len)[::-1])
        label = rf"(?<![A-Za-z0-9])({names})(?![A-Za-z0-9]|-[a-z])"
        self._label = re.compile(label, re.IGNORECASE)
        self._stated = re.compile(rf"{_OPENING}{label}(?P<hedge>{_OR}{label}(?! [a-z])|\"? ?[?吗])?", re.IGNORECASE)

    def prepared(self, text: str) -> str:
        return plain(text)

    def marked(self, text: str, start: int, limit: int, scope: Scope) -> Reading | None:
        stated = self._stated.match(text, start)
        if stated is None or not (stated["hedge"] or ENDS.match(text, stated.end())):
            return None
        return Reading(None if stated["hedge"] else self._labels.get(_folded(stated[1])), stated.end(), stated.span(1))

    def unmarked(self, text: str) -> Answer | None:
        """The label with which the reply opens, or its only or concluding sentence ends."""
        sentences = spans(text) if len(text) <= LONGEST_PROSE else []
        if not sentences:
            return None
        opening, last = self.marked(text, 0, len(text), Scope.SENTENCE), text[sentences[-1][0] :].strip(" \n.。!\"'")
        found: dict[str | None, Span] = {opening.value: opening.mention} if opening else {}
        named, rest = list(self._label.finditer(last)), self._label.sub("", last)
        concludes = len(sentences) == 1 or CONCLUDES.match(last) or not rest
        if concludes and len(named) == 1 and named[0].end() == len(last):
            doubted = DOUBT.search(rest) or SUPPOSING.search(rest) or WEIGHING.search(rest)
            at = text.rindex(named[0][1])
            found.setdefault(None if doubted else self._labels.get(_folded(named[0][1])), (at, at + len(named[0][1])))
        label = next(iter(found)) if len(found) == 1 else None
        return Answer(label, places=places_of(text, found[label])) if label else None


def _folded(label: str) -> str:
    return re.sub(r"(?<=\w)[_-](?=\w)", " ", plain(label).lower())
