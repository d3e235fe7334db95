"""What KaTeX is given of a formula. Where TeX would show something else than the writer meant, it is given nothing."""

import re

MAX_CHARACTERS = 2000

_HIDING = (
    r"\\(?:[gex]?def|(?:future)?let|global|(?:re)?newcommand|providecommand)(?![A-Za-z])",  # Macros
    r"\\(?:href|url|includegraphics|html[A-Z]|@|mathchoice|TextOrMath|(?:err)?message|show(?![A-Za-z]))",
    r"\\(?:[hv]?phantom|(?:math)?[lrc]lap|smash|raisebox|(?:math)?reflect|m?kern|[hm]skip|rule|f?colorbox)",
    r"\\(?:text)?color(?! ?\{(?:red|blue|green|orange|purple|black)\})",
    r"(?:\\hspace\*?\s*\{|\\\\\s*\[)\s*-|(?:\\(?:!|neg[a-z]+space)\s*){4}",
    "[\u202d\u202e]",  # They reverse what follows.
)
_MISREAD = (
    r"(?:[\^_]|\\sqrt) ?(?:\d\.?\d|-\d|\([^)])",  # Of 2^10, only the 1 would be raised.
    r"\d ?~ ?\d",  # The range 3~5 would lose its sign.
    r"(?:\A|=)\s*\{[^{}]*\w,[^{}]*\}",  # The set {1, 2} would lose its braces.
)
_REFUSED = re.compile("|".join((*_HIDING, *_MISREAD)))
# mhchem has a grammar of its own, in which ^14C is right.
_CHEMISTRY = re.compile(r"\\(?:ce|pu) ?\{[^{}\\\u202d\u202e]*\}")
_COMMAND = re.compile(r"\\(?:text[a-z]*|mbox|tag) ?\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+")
# Outside \text, spaces vanish: "A or B" would read AorB, and "2 sin x" 2sinx.
_WORDS = re.compile(r"(?:[A-Za-z][a-z]{2}|\b(?:or|to|of|is|in|if|no|ln|lg)) +[A-Za-z0-9]")
_REWRITES = (
    # A model means per cent, where TeX would drop the rest of the line as a comment.
    (re.compile(r"(?<!\\)((?:\\\\)*)%"), r"\1\\%"),
    # 1 1/2 is not 11/2, but \frac 1 2 has two arguments.
    (re.compile(r"(?<=\d)(?<!(?:frac|inom)\d)(?<!(?:frac|inom) \d) +(?=\d)"), r"\\ "),
    # KaTeX breaks a line only after an operator, which a list of points lacks.
    (re.compile(r"\),(?=\s*(?:\(|\\left))"), r"),\\allowbreak "),
    # These would get equation numbers that the text does not have.
    (re.compile(r"(\\(?:begin|end)\{(?:align|alignat|equation|gather))\}"), r"\1*}"),
)


def faithful_tex(tex: str) -> str | None:
    maths = _CHEMISTRY.sub("x", tex)
    if not tex.strip() or _REFUSED.search(maths) or _WORDS.search(_COMMAND.sub("#", maths)):
        return None
    for pattern, replacement in _REWRITES:
        tex = pattern.sub(replacement, tex)
    return tex
