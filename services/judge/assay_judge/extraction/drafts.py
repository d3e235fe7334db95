"""Tell an answer from a draft, in a reply that was cut off.

Some chat templates open the reasoning block themselves, so a reply that is cut off inside it has no tag.
"""

import re

from assay.domain.answer_cues import EXPLANATION
from assay_judge.extraction.collect import Mark, Rank
from assay_judge.extraction.sentences import CORRECTION

# How reasoning models open, and how they go on after a draft.
_THINKS_ALOUD = re.compile(
    r"(?:okay|ok|alright|hmm+|so),|we need to|the user|thinking process|嗯|好的?，(?:我|现在|用户)", re.IGNORECASE
)
_GOES_ON_THINKING = re.compile(
    r"\b(?:hmm+|let me(?! know)|let's|(?:i|we) (?:should|need to|must|want to)|double.check|alternatively|hold on)\b"
    r"|让我|再[检想看算核确验]|嗯|不过|[?？]",
    re.IGNORECASE,
)
_EXPLAINS = re.compile(rf"[\s.。)#]*(?:{EXPLANATION}|here's why|why )", re.IGNORECASE)
_ONLY_CONFIDENCE = re.compile(r"""[\s.。)\]}"]*(?:C[a-z:]{0,10}|置[信度:：]{0,3})?\s?""")
_FINISHED = re.compile(
    r"""(?<=[)\]】}".。\n])|[\n.。!)\]】}"]|[,，]? (?!an?d?\b|or?\b)[a-z]{2}|[,，]?[\u4e00-\u9fff]{4}"""
)


def is_a_draft(text: str, marks: list[Mark]) -> bool:
    if not marks:
        return bool(_THINKS_ALOUD.match(text) or CORRECTION.search(text))
    after = text[marks[-1].end :]
    if after and _closes(after):
        return False
    runs_on = in_passing(text, marks) and "\n" not in after[:4]
    return bool(runs_on or CORRECTION.search(after) or _GOES_ON_THINKING.search(after) or _THINKS_ALOUD.match(text))


def in_passing(text: str, marks: list[Mark]) -> bool:
    """Whether the last answer is a remark in the middle of the reply."""
    opens = marks[0].start <= len("所以正确")
    return marks[-1].rank == Rank.PROSE and not opens and not _closes(text[marks[-1].end :])


def is_finished(text: str, mark: Mark) -> bool:
    """An answer that runs up to the cut may be only the start of one."""
    return bool(_FINISHED.match(text, mark.end))


def _closes(after: str) -> bool:
    return bool(_ONLY_CONFIDENCE.fullmatch(after) or _EXPLAINS.match(after))
