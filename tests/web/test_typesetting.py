import random
import re

import pytest

import assay
from assay_analytics.web.texts.formulas import faithful_tex
from assay_analytics.web.texts.typesetting import MAX_CHARACTERS, typeset


def shown(text, **more):
    return ["", {}, *typeset([{"text": text, **more}])["texts"][0]["nodes"]]


def text_of(node):
    return node if isinstance(node, str) else "".join(map(text_of, node[2:]))


def elements(node):
    if not isinstance(node, str):
        yield node
        for child in node[2:]:
            yield from elements(child)


def outline(node):
    if isinstance(node, str):
        return node
    inner = "".join(map(outline, node[2:]))
    return inner if node[0] in ("", "div", "thead", "tbody") else f"{node[0]}«{inner}»"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"So $x^2$, $$y$$, \(z\) and \[w\].", ["$x^2$", "$$y$$", r"\(z\)", r"\[w\]"]),
        (r"We get \boxed{\frac{1}{2}} at last.", [r"\boxed{\frac{1}{2}}"]),
        (r"\frac{1}{2} | 0.5 ; \sqrt{3}", [r"\frac{1}{2}", r"\sqrt{3}"]),
        (r"\{x | x \ge 1\}", [r"\{x | x \ge 1\}"]),
        (r"设 $ a \in R $，则$b=2$。", [r"$ a \in R $", "$b=2$"]),
        ("It costs $5 and $10.", []),
        ("Pay 5$ or 10$ now, US$ 3 and US$ 4.", []),
        ("From $5 to $10, so $x$ doubles.", ["$x$"]),
        ("一个$5，另一个$ 10", []),
        (r"\$5 and \$x\$", []),
        ("`$a$` and ```\n$b$\n``` but $c$", ["$c$"]),
        ("$a\n\nb$", []),
        ("```sh\necho $a$", []),
        ("echo $PATH:$HOME ${A}${B} $(pwd)/$(date) $a=$b $x_1$y", []),
        ("echo $$ and then kill $$", []),
        (r"5 $\mu$m, $10^3$kg", [r"$\mu$", "$10^3$"]),
        (r"$\phantom{7}1$ $\href{//x.invalid}{a}$ $\def\a{\a\a}\a$ $\color{white}1$ $1\hspace{-1em}2$", []),
        (r"$2^10$ $10^-3$ $e^(x+1)$ $\sqrt 16$ $3~5$ $A={1,2}$", []),
        (r"\boxed{A or B} \(2 sin x\) $A \text{ or else } B$", [r"$A \text{ or else } B$"]),
        (r"$\ce{^14C}$ $1{,}000$ $a_{1,2}$", [r"$\ce{^14C}$", "$1{,}000$", "$a_{1,2}$"]),
        (r"$1\llap{2}$ $\mathclap{3}4$", []),
        (r"Take \boxed{ and \boxed{\{1\}} then }} and \boxed{", [r"\boxed{ and \boxed{\{1\}} then }"]),
        ("So it is " + r"\boxed{" * 14_000 + "1}", [r"\boxed{1}"]),
        ("$" + "x+" * 1500 + "1$", []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_formulas_are_told_from_money_code_and_what_cannot_be_shown(text, expected):
    assert [text_of(node) for node in elements(shown(text)) if node[0] == "formula"] == expected


@pytest.mark.parametrize(
    ("tex", "given"),
    [
        (r"50% + 5\%", r"50\% + 5\%"),
        (r"1 1/2 + \frac 1 2", r"1\ 1/2 + \frac 1 2"),
        (r"\begin{align}x\end{align}", r"\begin{align*}x\end{align*}"),
    ],
)
def test_a_formula_shows_all_that_was_written_and_no_more(tex, given):
    assert faithful_tex(tex) == given


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4, a*b and c*d, (a+b)*(c+d)*(e), 2**3 + 4**2, 长*宽*高, x* and y*",
        "a_1 + b_2, __init__, f(*args, **kwargs), ~~5~~",
        "Fill in ____ and ____.\n\n____\n",
        "<answer>B</answer> <!-- C --> &lt; \\* \\[",
        "[a](javascript:x) ![b](//x.invalid/b.png) <http://x.invalid>\n\n[1]: note",
        "> 5\n\nTotal\n===",
        "def f(x):\n    # Double it\n    y = x\n\n    return y\n# Test\nf(1)",
        "# of apples = 5\n\nSo 18.\n#### 18",
        "| a | b |\n|---|---|\n| 1 | P(A|B) |",
    ],
)
def test_what_only_looks_like_markdown_stays_as_written(text):
    assert outline(shown(text, markdown=True)) in (text, f"p«{text}»")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**答案：**B，即**2*3**。", "strong«答案：»B，即strong«2*3»。"),
        ("*So* `**a** $b$` **$x*y*z$**", "em«So» code«**a** $b$» strong«formula«$x*y*z$»»"),
        ("## Use C #\r\none\r\n  two\n\n---", "h5«Use C #»p«one\n  two»hr«»"),
        ("3. 3\n3. b\n   - 5\n7. c", "ol«li«span«3.»p«3»»li«span«3.»p«b»ul«li«span«-»p«5»»»»li«span«7.»p«c»»»"),
        ("* a\n  ```py\n  if a:\n\n      *b*\n  ```", "ul«li«span«•»p«a»figure«figcaption«py»pre«if a:\n\n    *b*»»»»"),
        ("|x|y|\n|-|-|\n|-|$|a|$|", "table«tr«th«x»th«y»»tr«td«-»td«formula«$|a|$»»»»"),
        ("$$\na\n- b\n$$", "formula«$$\na\n- b\n$$»"),
    ],
)
def test_markdown_is_rendered(text, expected):
    assert outline(shown(text, markdown=True)) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("😀 B?\n\n1. B\n2. **⟦B⟧**", ["B"]),
        ("⟦**4** m⟧", ["4", " m"]),
        ("|2|2|\n|-|-|\n|2|⟦2⟧0|", ["2"]),
        (r"$2$, so $\boxed{⟦2⟧}$", [r"$\boxed{2}$"]),
        ("```\nx = ⟦1⟧\n```", ["1"]),
    ],
)
def test_the_mark_survives_rendering(marked, expected):
    places = [{"start": marked.index("⟦"), "end": marked.index("⟧") - 1}]
    tree = shown(re.sub("[⟦⟧]", "", marked), places=places, markdown=True)
    assert [text_of(node) for node in elements(tree) if node[0] == "mark"] == expected


def test_any_text_loses_nothing_but_markup():
    atoms = [
        *("$", "$$", r"\(", r"\)", "{", "}", "_", "\\", "`", "```", "~~~", "*", "**", "|", "\n|-|-|\n", "## ", "---"),
        *("\n", "\n", "\n\n", "\r", "\t", " ", "    ", "\u3000", "\0", "\n- ", "\n1. ", "\n" + "+ " * 12, "> ", "<b>"),
        *("x", "12", "A", "答案：", "😀", r"\boxed{7}", "[a](b)", "&amp;"),
    ]
    markup, rng, tags = re.compile(r"[\s*•`~#|-]"), random.Random(9), set()
    for _ in range(1500):
        text = "".join(rng.choices(atoms, k=rng.randint(0, 16)))
        places = [{"start": start, "end": start + 3} for start in rng.choices(range(30), k=2)]
        (one,) = typeset([{"text": text, "places": places, "markdown": True}])["texts"]
        assert "".join(map(text_of, one["source"] or one["nodes"])) == text
        tree = ["", {}, *one["nodes"]]
        assert markup.sub("", text_of(tree)) == markup.sub("", text)
        tags |= {node[0] for node in elements(tree)}
    assert tags >= {"formula", "mark", "li", "pre", "strong", "hr"}


@pytest.mark.parametrize(
    "texts",
    [[{"text": 1}], ["x"], [{"text": "", "places": [1]}], [{"text": "x" * (MAX_CHARACTERS + 1)}], [{"text": ""}] * 201],
)
def test_a_malformed_or_oversized_call_is_refused(texts):
    with pytest.raises(assay.InputError):
        typeset(texts)
