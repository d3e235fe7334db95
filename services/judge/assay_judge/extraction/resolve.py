"""Step 3: settle which of a reply's marked answers stands, if any."""

import re

from assay.domain.answer_cues import EXPLANATION
from assay_judge.extraction.collect import Mark, Rank
from assay_judge.extraction.reader import Answer, Reader
from assay_judge.extraction.sentences import CORRECTION, LONGEST_PROSE
from assay_judge.text.tracing import part, places_of, stripped

_HOWEVER = re.compile(r"[ .。,，\n]{1,4}(?:however|but|但是?|然而|不过)[ ,，]{0,2}", re.IGNORECASE)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_CONCLUSION = re.compile(r"(?i)(?:\b(?:so|therefore|thus|hence|total|in all|altogether)\b|所以|因此|[总一]共)[^\n。]*")
_AFTERWORD = re.compile(rf"(?i){EXPLANATION}|reasoning|check|verif|note|[检验]验")
_QUESTION_MARK = re.compile("[?？]")


def resolved(text: str, marks: list[Mark], reader: Reader) -> Answer | None:
    """The last mark's answer. It is sure if the others agree, were corrected, or are marked less formally."""
    if not marks:
        return reader.unmarked(text)
    last = marks[-1]
    after = part(text, last.end)
    if last.heads_prose:
        answer = reader.unmarked(stripped(after, ' \n"'))
    elif last.value is None:
        return None
    else:
        answer = Answer(last.value, verbatim=last.verbatim, places=places_of(text, last.mention))
    if answer is None:
        return None
    if not last.heads_prose and (correction := CORRECTION.search(text, last.end)):
        corrected = reader.unmarked(stripped(part(text, correction.end()), " ,，:."))
        return corrected or Answer(answer.text, sure=False, places=answer.places)
    rivals = _rivals(text, marks, answer.text)
    if however := _HOWEVER.match(after):
        other = reader.unmarked(after[however.end() :])
        rivals += [other.text] if other and other.sure and other.text != answer.text else []
    if last.rank < Rank.FINAL and not last.heads_prose and (result := _later_result(answer.text, after)):
        rivals.append(result)
    return Answer(answer.text, False, tuple(dict.fromkeys(rivals)), places=answer.places) if rivals else answer


def _later_result(answer: str, after: str) -> str | None:
    """The number with which the working goes on, as in "\\boxed{60} on Tuesday. So in all there are 180"."""
    given, concluded = _NUMBER.findall(answer), _CONCLUSION.findall(_AFTERWORD.split(after[:LONGEST_PROSE])[0])
    later = _NUMBER.findall(concluded[-1]) if given and concluded else []
    return later[-1] if later and not set(later) & set(given) else None


def _rivals(text: str, marks: list[Mark], value: str) -> list[str]:
    """The other answers that still stand, going back from the end as far as the last correction."""
    rivals: list[str] = []
    rank, following, asked = Rank.PROSE, marks[-1], False
    for mark in reversed(marks):
        if CORRECTION.search(text, mark.end, following.end) and not rivals:
            break
        # After another question, a formal answer may be the answer to that one.
        asked = asked or bool(_QUESTION_MARK.search(text, mark.end, following.start))
        if mark.value == value or mark is marks[-1]:
            rank = max(rank, mark.rank)
        elif mark.value is not None and (mark.rank >= rank or (asked and rank < Rank.FINAL)):
            rivals.append(mark.value)
        following = mark
    return rivals
