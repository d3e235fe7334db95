"""Normalises LaTeX, Unicode and plain-text mathematics to one notation."""

import re
import unicodedata
from functools import lru_cache

from assay_judge.text.markup import INVISIBLE, unboxed, unwrapped
from assay_judge.text.rewriting import rewriter

_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho varsigma sigma tau"
_GREEK += " upsilon phi chi psi omega"
_SPELLINGS = {
    "*": "times cdot ast bullet",
    "/": "div",
    "±": "pm",
    "∓": "mp",
    "≤": "le leq leqslant leqq",
    "≥": "ge geq geqslant geqq",
    "<": "lt",
    ">": "gt",
    "≠": "ne neq",
    "≈": "approx simeq",
    "=": "equiv",
    "∈": "in",
    "∞": "infty",
    "∪": "cup bigcup",
    "∖": "setminus backslash",
    "∅": "emptyset varnothing",
    "∀": "forall",
    "|": "mid vert lvert rvert",
    "{": "lbrace",
    "}": "rbrace",
    "(": "langle",
    ")": "rangle",
    "⌊": "lfloor",
    "⌋": "rfloor",
    "⌈": "lceil",
    "⌉": "rceil",
    "√": "sqrt",
    "°": "circ degree textdegree",
    "∠": "angle",
    "〜": "sim",
    "→": "to rightarrow longrightarrow",
    "⇌": "rightleftharpoons",
    ":": "colon",
    "…": "dots ldots cdots",
    "Å": "AA",
    "ℏ": "hbar",
    "l": "ell",
    "φ": "varphi",
    "ε": "varepsilon",
    " or ": "lor vee",
    " and ": "land wedge",
    " frac ": "frac dfrac tfrac cfrac",
    " binom ": "binom dbinom tbinom",
    " ": "quad qquad displaystyle textstyle rm bf it",
    "": "left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr",
}
FUNCTIONS = "arcsin arccos arctan sinh cosh tanh sin cos tan cot sec csc exp log ln lg".split()  # noqa: SIM905
_COMMANDS = {
    **{name: chr(ord("α") + place) for place, name in enumerate(_GREEK.split())},
    **{name.title(): chr(ord("Α") + place) for place, name in enumerate(_GREEK.split())},
    **{name: f" {name} " for name in FUNCTIONS},
    **{name: sign for sign, names in _SPELLINGS.items() for name in names.split()},
}
_SIGNS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("×·⋅∙•∗・‧", "*"),
        **dict.fromkeys("÷⁄∕", "/"),
        **dict(zip("⩽≦⩾≧∶、∣⟨⟩∘。", "≤≤≥≥:,|()°.", strict=True)),
        "∛": "√[3]",
        "∜": "√[4]",
        "\n": ";",
    }
)
_MATRIX = re.compile(r"\\begin\{([pb]matrix)\}(.*?)\\end\{\1\}", re.DOTALL)
_FONTS = r"text(?:bf|it|rm|normal)?|math(?:rm|bf|it|sf|bb)|boldsymbol|operatorname|mbox|ce|unit"
# Unicode normalisation would flatten 10³ to 103, so these come before it.
_raised = rewriter(
    ("[⁰¹²³⁴-⁹⁺⁻ⁿ]+", r"^{\g<0>}"),
    ("[₀-₉ₙ]+", r"_{\g<0>}"),
    ("[¼-¾⅐-⅞]", r" \g<0>"),
    (r"<sup>([^<]{1,20})</sup>", r"^{\1}"),
    (r"<sub>([^<]{1,20})</sub>", r"_{\1}"),
    ("[º˚]", "°"),
    ("，", ", "),
)
_without_latex = rewriter(
    (r"(?<=\d)(?:\{,\}|,\\!|\\,)\s?(?=\d{3}(?!\d))", ""),
    (r"\\(?:left|right)\.|\\!|(?<!\\)\\\Z", ""),
    # Text that went through JSON twice has its backslashes doubled.
    (r"\\(?=\\(?:[A-Za-z]{2}|[()%]))", ""),
    (r"\\\\|\n\s*", ";"),
    (r"\\[()\[\],;: ]|\\?\$", " "),
    (r"(?<=[\d.])\s*\\(?:overline|bar)\s*\{(\d+)\}", r"⟮\1⟯"),
    (r"\\dot\s*\{(\d)\}(\d*)\\dot\s*\{(\d)\}|\\dot\s*\{(\d)\}", r"⟮\1\2\3\4⟯"),
    (r"\\(?:vec|overrightarrow)\s*\{\s*([A-Za-z]{1,2})\s*\}", r" \1 "),
    (rf"([_^])\s*\\(?:{_FONTS})\s*\{{([^{{}}]*)\}}", r"\1{\2}"),
    *[(rf"\\(?:{_FONTS})\s*\{{((?:[^{{}}]|\{{[^{{}}]*\}})*)\}}", r" \1 ")] * 2,
    (r"\\([{}%_])", r"\1"),
)
_tidied = rewriter(
    (r"\s+", " "),
    (r"(?:\{ ?\} ?)?\^ ?(?:\{ ?° ?\}|°)", "°"),
    (r"(?<=\d) ?(?:\^ ?\{ ?(?:st|nd|rd|th) ?\}|(?:st|nd|rd|th)\b)", ""),
    (r"(\d+)° ?(\d\d?) ?(?:'|′|\^ ?\{? ?\\prime ?\}?)(?!['′]| ?\d)", r"(\1+\2/60)°"),
    (r"(?<!\.)\.(?= ?[\])])", ""),
    (r"<=", "≤"),
    (r">=", "≥"),
    (r"(?<= )!=", "≠"),
    (r"\+/-", "±"),
    (r"\*\*", "^"),
    (r"(?<![a-z])sqrt|根号下?", "√"),
    (r"(?<![a-z])pi(?![a-z])", "π"),
    (r"(?<![A-Za-z])(?:[Ii]nfinity|[Ii]nfinitely many|inf)\b|正?无穷[大多]?", "∞"),
    (r"(?<=\d) ?[xX] ?(?=10 ?\^)", "*"),
    (r"(?<=[\d%°]) ?~ ?(?=-?\d)|(?<=[A-Za-z一-鿿]) ?~ ?(?=-?\d)", "〜"),
    (r"\A ?[~〜]", "≈"),
    (r" ?~ ?", " "),
    (r"(?<=[\])]) ?U ?(?=[\[(])", "∪"),
    (r"(?<=R) ?(?:\\|-) ?(?=\{)", "∖"),
    (r"\A(-?0\.) (?=\d+\Z)", r"\1"),
    (r"(?<![\d.])(\d{1,3}) (\d{3})(?: (\d{3}))?(?: (\d{3}))?(?![\d/])", r"\1\2\3\4"),
)


@lru_cache(maxsize=64)
def plain(text: str) -> str:
    """The text with one sign for each operation. A LaTeX command that is not known keeps its backslash."""
    text = _raised(unwrapped(unboxed(text.translate(INVISIBLE))))
    text = _MATRIX.sub(_as_tuples, unicodedata.normalize("NFKC", text))
    text = re.sub(r"\\([A-Za-z]+)", lambda command: _COMMANDS.get(command[1], command[0]), _without_latex(text))
    return _tidied(text.translate(_SIGNS)).strip(" ;,").removesuffix(" .")


def _as_tuples(matrix: re.Match[str]) -> str:
    rows = [" ".join(row.replace("&", ", ").split()) for row in matrix[2].split("\\\\") if row.strip()]
    return "(" + ", ".join(f"({row})" for row in rows) + ")"
