"""Detects false negations: changes to a sentence that look like a negation and may leave it true."""

import re

from assay.authoring.quotes import holds

_NEGATOR = re.compile(
    r"\b(?:not|no|never|none|neither|cannot|without|false|untrue|fails? to)\b|n['’]t\b|[不没未无]|非(?!常)",
    re.IGNORECASE,
)
_OPPOSITE = re.compile(r"\b(?:un|in|im|ir|il|dis|non-?)([a-z]{4,})", re.IGNORECASE)


def negates_twice(sentence: str, statement: str) -> bool:
    """As "does not fail to rise", "is not unstable" and "并非不稳定" do."""
    opposites = sum(
        holds(sentence, found[1]) and not holds(sentence, found[0]) for found in _OPPOSITE.finditer(statement)
    )
    return _negators(statement) + opposites > max(1, _negators(sentence))


def only_shortens(sentence: str, statement: str) -> bool:
    """Whether the statement is the sentence's opening or closing clauses, which the sentence asserts too."""
    clauses = re.split(r"(?<=[,;.])\s+(?:(?:and|but|so)\s+)?|(?<=[，；。])(?:而且|但是?|所以|因而)?", sentence)
    parts = [part for cut in range(1, len(clauses)) for part in (clauses[:cut], clauses[cut:])]
    return _bare(statement) in {_bare(" ".join(part)) for part in parts}


def _bare(text: str) -> str:
    return re.sub(r"\b(?:and|but|so)\b|[\s,;，；。]|\.(?!\d)", "", text.casefold())


def _negators(text: str) -> int:
    return len(_NEGATOR.findall(text))
