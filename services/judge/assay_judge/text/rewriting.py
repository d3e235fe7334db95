"""Tables of substitutions."""

import re
from collections.abc import Callable
from functools import reduce


def rewriter(*rules: tuple[str, str]) -> Callable[[str], str]:
    """A function that replaces each pattern in turn."""
    compiled = [(re.compile(pattern), replacement) for pattern, replacement in rules]
    return lambda text: reduce(lambda text, rule: rule[0].sub(rule[1], text), compiled, text)
