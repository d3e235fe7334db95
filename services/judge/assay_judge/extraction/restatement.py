"""Read a yes or no that is given by restating the question: "不溶于。", "Cerium is not a gas."."""

import re

from assay_judge.extraction.sentences import CONCLUDES, SHORT, SUPPOSING
from assay_judge.text.tracing import Span

NEGATION = re.compile(r"\b(?:not|never|cannot|no|false(?= that))\b|n't|[不没]|并非|无法", re.IGNORECASE)
_VERB = re.compile(
    r"""[\s:"]{0,4}(不|没)?(会|能够?|可以|具?有|存在|属于|需要|算|可能|应[该当]|必须|相同|一样|包括|构成)的?(?=[,。.!\n"]|\Z)"""
)
_GRAMMAR = re.compile(
    r"\bit(?:'s| is) +(?:true +)?that\b|\b(?:is|are|was|were|be|do|does|did|can|ca|could|will|would|wo|has|have|an?"
    r"|the|to|indeed|actually|in fact|generally|typically|usually|therefore|so|thus|hence|but|however)\b"
    r"|是否|确实|的确|其实|因此|所以|可以|能够|属于|但|[是吗并的能会]"
)
_NOT_ASKED = re.compile(r"^(?:判断题?|判断[对正][错误]|true or false) ?:| ?\([^()]{0,40}\)(?=[?.。]?$)", re.IGNORECASE)
_QUALIFIES = re.compile(
    r"\?|\b(?:but|however|only|unless|except|myth|misconception|whether|if)\b"
    r"|但|然而|只|仅|除非|是否|如果",
    re.IGNORECASE,
)


def echoed_verb(text: str, at: int, question: str) -> tuple[bool, int] | None:
    """Chinese answers a question by repeating its verb, with or without a negation."""
    match = _VERB.match(text, at)
    if match is None or not (match[2] in question or ("能" in match[2] and "可以" in question)):
        return None
    return None if NEGATION.search(re.sub(r"(.)[不没]\1", r"\1", question)) else (not match[1], match.end())


def restated(text: str, question: str) -> tuple[bool, Span] | None:
    """The clause in which the reply opens or concludes by asserting the question: False with one negation changed."""
    question = _NOT_ASKED.sub("", question).strip()
    sentences = [sentence.strip() for sentence in re.split(r"[。!\n;]|\.(?!\d)", text) if sentence.strip()]
    asked = _skeleton(question[:SHORT].rstrip("?.。() "))
    stances: dict[bool | None, Span] = {}
    for sentence in sentences[:1] + [sentence for sentence in sentences[1:] if CONCLUDES.match(sentence)][-1:]:
        clauses = (sentence, *re.split(r",| because | since | and (?=one|it)", sentence))
        claim = next((clause for clause in clauses if len(asked) > 1 and _skeleton(clause[:SHORT]) == asked), None)
        if claim is None or SUPPOSING.search(sentence):
            continue
        extra = len(NEGATION.findall(claim)) - len(NEGATION.findall(question))
        # What follows may take an assertion back, and a statement that is copied exactly may be an echo.
        qualified = _QUALIFIES.search(sentence if extra else text[text.find(sentence) :], sentence.find(claim) + 2)
        copied = sentence.startswith(claim) and question.lower().startswith(claim.lower()) and "吗" not in question
        unsure = qualified or copied or abs(extra) > 1 or sentence.lower().startswith(("if ", "如果"))
        at = (text.find(sentence) if sentence == sentences[0] else text.rfind(sentence)) + sentence.find(claim)
        stances[None if unsure else not extra] = at, at + len(claim)
    stance = next(iter(stances)) if len(stances) == 1 else None
    return None if stance is None else (stance, stances[stance])


def _skeleton(sentence: str) -> list[str]:
    content = _GRAMMAR.sub(" ", NEGATION.sub(" ", sentence.lower().replace("cannot", "can not")))
    words = re.findall(r"[a-z0-9]+(?:\.\d+)?|[^\s\x00-\x7f。、]|[-+<>=]", content)
    return [word.removesuffix("s").removesuffix("e") for word in words]
