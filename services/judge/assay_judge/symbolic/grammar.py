"""A recursive-descent parser for one expression. Nothing here evaluates anything."""

import re
from collections.abc import Callable

from assay_judge.symbolic.notation import FUNCTIONS
from assay_judge.symbolic.tree import DEGREE, MINUS_ONE, Node, UnreadableError, inverse, number

_DEEPEST = 60
_NAMES = "|".join([*FUNCTIONS, "frac", "binom", "floor", "ceil", "abs"])
_TOKEN = re.compile(rf"\d*\.\d*⟮\d+⟯|(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?|{_NAMES}|[A-Za-z]+|\S")
_MIXED = re.compile(r"(?<![\d.^_/√])(?<!√ )(\d+)(?: ?frac ?(?:\{ ?(\d+) ?\} ?\{ ?(\d+) ?\}|(\d)(\d))| (\d+)/(\d+))")
_SHORT_WORDS = frozenset("or to of is in no if it on am pm as be by".split())  # noqa: SIM905
_CONSTANTS = frozenset("πei∞")
_BRACKETS = {"(": ")", "{": "}", "[": "]", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
MIXED = "⊹"
"""Joins the parts of a mixed number, which has the value of a sum and not its form."""
_PROSE = re.compile(
    r"[A-Za-z]{2,}|(?<![^ ])[aAI](?= [A-Za-z]{2})|[一-鿿]+|\.(?!\d)|[;?]|:(?! ?\d)|(?<!\d):|_{2,}|,(?!\d{3})"
)


def expression(text: str) -> Node:
    """A node of the kind `doubtful` marks a part that might have been meant in another way."""
    parser = _Parser(_tokens(_MIXED.sub(_mixed_number, text)))
    tree = parser.sum()
    if parser.ahead:
        raise UnreadableError(text)
    return tree


def expressions_in(text: str) -> list[str]:
    """The stretches of mathematics between the words of a text in plain notation, and each side of an equation."""

    def cut(found: re.Match[str]) -> str:
        word = found[0]
        letters = word.isascii() and word.isalpha() and len(word) > 1
        return word if letters and (re.fullmatch(f"(?:{_NAMES})[a-z]?", word) or not _is_word(word)) else "\n"

    stretches = _PROSE.sub(cut, text).split("\n")
    pieces = (piece.strip() for stretch in stretches for piece in (stretch, *re.split("[=≈]", stretch)))
    # An exercise may open with its number, as in (2) 3x+x.
    return list(dict.fromkeys(filter(None, (re.sub(r"\A\([1-9a-d]\) ", "", piece) for piece in pieces))))


def _mixed_number(found: re.Match[str]) -> str:
    whole, top, bottom = filter(None, found.groups())
    return f"({whole}{MIXED}{top}/{bottom})" if int(top) < int(bottom) else found[0]


def _tokens(text: str) -> list[str]:
    tokens: list[str] = []
    for token in _TOKEN.findall(text):
        if not token.isalpha() or re.fullmatch(_NAMES, token):
            tokens.append(token)
        elif _is_word(token):
            raise UnreadableError(token)
        else:
            tokens += token
    return tokens


def _is_word(letters: str) -> bool:
    """Whether the letters are something other than a product, such as mgh or abc."""
    if not letters.isascii():
        return not ("Α" <= letters <= "ω" or letters == "ħ")
    spoken = len(letters) > 2 and re.search("[aeiou]", letters) and list(letters) != sorted(letters)
    return bool(spoken) or len(letters) > 4 or letters in _SHORT_WORDS


def _is_number(token: str) -> bool:
    return token.lstrip(".")[:1].isdecimal() or "⟮" in token[1:]


def _doubtful(node: Node) -> Node:
    return Node("doubtful", (node,))


def _joined(kind: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else Node(kind, tuple(parts))


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = tokens[::-1]
        self._open = [""]
        self._depth = 0

    @property
    def ahead(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def sum(self) -> Node:
        terms = [self._product()]
        if self._took(MIXED):
            return Node("sum", (terms[0], self._product()), MIXED)
        while self.ahead in ("+", "-"):
            terms.append(self._product())
        return _joined("sum", terms)

    def _take(self) -> str:
        if not self._tokens:
            raise UnreadableError("the expression stops short")
        return self._tokens.pop()

    def _took(self, token: str) -> bool:
        return self.ahead == token and bool(self._take())

    def _product(self) -> Node:
        factors, divided = [self._signed()], False
        while True:
            if self.ahead in ("*", "/"):
                divided = self._take() == "/"
                factors.append(inverse(self._signed()) if divided else self._signed())
            elif self._factor_follows():
                bracketed = self.ahead == "("
                factor = self._power()
                # "2 3" is no product, nor is "0.5 (1/2)", where the bracket restates the value.
                constant = all(node.kind in ("number", "product", "power") for node in factor.walk())
                restates = bracketed and constant and factors[-1].kind != "sum"
                if factor.kind == "number" or (restates and factors[-1].kind != "number"):
                    raise UnreadableError("two numbers side by side")
                factor = _doubtful(factor) if restates else factor
                # 1/2x is read both ways.
                factors.append(_doubtful(factor) if divided else factor)
            else:
                return _joined("product", factors)

    def _factor_follows(self) -> bool:
        token = self.ahead
        if token == "|":
            return self._open[-1] != "|"
        return token in _BRACKETS or token == "√" or token.isalpha() or _is_number(token)

    def _signed(self) -> Node:
        if self._took("-"):
            return Node("product", (MINUS_ONE, self._power()))
        self._took("+")
        return self._power()

    def _power(self) -> Node:
        base = self._atom()
        if self._took("!"):
            base = Node("call", (base,), "factorial2" if self._took("!") else "factorial")
        if self._took("°"):
            return Node("product", (base, *DEGREE.parts))
        if self._took("%"):
            return Node("product", (base, inverse(number("100"))))
        return Node("power", (base, self._nested(self._signed))) if self._took("^") else base

    def _nested(self, read: Callable[[], Node]) -> Node:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise UnreadableError("nested too deeply")
        node = read()
        self._depth -= 1
        return node

    def _atom(self) -> Node:
        return self._nested(lambda: self._started_by(self._take()))

    def _started_by(self, token: str) -> Node:
        if _is_number(token):
            return number(token)
        if token in _BRACKETS:
            return self._enclosed(token)
        if token == "√":
            index = self._enclosed(self._take(), doubt=False) if self.ahead == "[" else number("2")
            return Node("root", (self._atom(), index))
        if token in ("frac", "binom"):
            top, bottom = self._argument(), self._argument()
            return Node("product", (top, inverse(bottom))) if token == "frac" else Node("call", (top, bottom), token)
        if token in ("floor", "ceil", "abs"):
            return Node("call", (self._atom(),), token)
        if token in FUNCTIONS:
            return self._call(token)
        if token.isalpha() or token == "∞":
            return self._letter(token)
        raise UnreadableError(token)

    def _enclosed(self, opening: str, doubt: bool = True) -> Node:
        self._open.append(opening)
        inner = self.sum()
        if self._take() != _BRACKETS[self._open.pop()]:
            raise UnreadableError("unbalanced brackets")
        if opening in _ENCLOSING:
            return Node("call", (inner,), _ENCLOSING[opening])
        # Square brackets also stand for the whole part.
        return _doubtful(inner) if opening == "[" and doubt else inner

    def _argument(self) -> Node:
        """TeX takes one digit where there are no braces, as in frac12."""
        if self.ahead.isdecimal() and len(self.ahead) > 1:
            digits = self._take()
            self._tokens += [digits[1:], digits[0]]
        return self._atom()

    def _letter(self, letter: str) -> Node:
        if not self._took("_"):
            return Node("constant" if letter in _CONSTANTS else "symbol", text=letter)
        index = self._take()
        if index == "{":
            index = "".join(iter(self._take, "}"))
        if letter in "CAP" and index.isdecimal() and self._took("^"):
            return Node("call", (number(index), self._atom()), "binom" if letter == "C" else "arrangements")
        return Node("symbol", text=f"{letter}_{index}")

    def _call(self, name: str) -> Node:
        base = self._argument() if name == "log" and self._took("_") else None
        exponent = self._argument() if self._took("^") else None
        if self.ahead in ("(", "{"):
            argument = self._atom()
        else:
            factors = [self._signed()]
            while len(self.ahead) == 1 and self.ahead.isalpha():
                factors.append(self._power())
            argument = _joined("product", factors)
        if exponent == Node("product", (MINUS_ONE, number("1"))):
            if f"arc{name}" not in FUNCTIONS:
                raise UnreadableError(name)
            name, exponent = f"arc{name}", None
        call = Node("call", (argument, base) if base else (argument,), name)
        # The base of a bare log is e for some and 10 for others.
        call = _doubtful(call) if name == "log" and not base else call
        return Node("power", (call, exponent)) if exponent else call
