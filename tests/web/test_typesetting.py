import random

import pytest

import assay
from assay_analytics.web.texts import formulas
from assay_analytics.web.texts.formulas import text_of, tree_of
from assay_analytics.web.texts.typesetting import MAX_CHARACTERS, pieces, typeset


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
        (r"C:\temp\new", []),
        (r"$\nosuch{1}$ $\phantom{7}1$ $\cancel{2}$ $\href{//x.invalid}{a}$ $\def\a{\a\a}\a$ $\frac{$", []),
        (r"$1\llap{2}$ $\mathclap{3}4$", []),
        (r"Take \boxed{ and \boxed{\{1\}} then }} and \boxed{", [r"\boxed{ and \boxed{\{1\}} then }"]),
        ("So it is " + r"\boxed{" * 14_000 + "1}", [r"\boxed{1}"]),
        ("$" + "{" * 100 + "x" + "}" * 100 + "$", []),
        ("$" + "x+" * 1500 + "1$", []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_formulas_are_told_from_money_code_and_what_cannot_be_shown(text, expected):
    assert [piece["text"] for piece in pieces(text) if "tree" in piece] == expected


@pytest.mark.parametrize(
    ("tex", "shown"),
    [("50% + 1", "50%+1"), (r"\text{5\%}", "5%"), (r"a<b \le \pi", "a<b≤π"), (r"\text{<img>}", "<img>")],
)
def test_a_formula_shows_all_that_was_written(tex, shown):
    assert text_of(tree_of(tex)) == shown


def nodes(tree):
    yield tree
    for child in tree[2:]:
        if not isinstance(child, str):
            yield from nodes(child)


def test_any_text_is_kept_whole_and_gives_only_harmless_trees():
    atoms = [
        *("$", "$", "$$", r"\(", r"\)", r"\[", r"\]", "{", "}", "^", "_", "&", "\\\\", "\\", "%", "`", "\n", " "),
        *("x", "12", "A", "答案：", "😀", r"\frac{1}{2}", r"\boxed{7}", r"\sqrt", r"\left(", r"\right)", "&#xD800;"),
        *(r"\text{<img src=x>}", r"\href{javascript:x}{y}", r"\style{top:0}{y}", r"\color{white}", r"\hspace{99em}"),
        *(r"\begin{cases}", r"\end{cases}", r"\colorbox{red}{z}", r"\Huge", r"\rule{9em}{9em}", r"\mathbf{v}"),
    ]
    rng, trees, marks = random.Random(9), 0, 0
    for _ in range(1500):
        parts = ["".join(rng.choices(atoms, k=rng.randint(0, 4))) for _ in range(3)]
        text = rng.choice(["{}${}${}", r"{}\[{}\]{}", "{}{}{}"]).format(*parts)
        (one,) = typeset([{"text": text, "places": [{"start": rng.randrange(9), "end": 12}]}])["texts"]
        assert "".join(piece["text"] for piece in one["pieces"]) == text
        marks += any(piece["marked"] for piece in one["pieces"])
        for tree in filter(None, (piece.get("tree") for piece in one["pieces"])):
            trees += 1
            text_of(tree).encode()
            for tag, attributes, *_ in nodes(tree):
                assert tag in formulas.TAGS
                assert not attributes.keys() & {"href", "style", "class", "id", "mathcolor", "mathsize", "height"}
                assert not set("".join(attributes.values())) & set(':(<"')
    assert trees > 200
    assert marks > 200


@pytest.mark.parametrize("texts", [[{"text": 1}], ["x"], [{"text": "x" * (MAX_CHARACTERS + 1)}], [{"text": ""}] * 201])
def test_a_malformed_or_oversized_call_is_refused(texts):
    with pytest.raises(assay.InputError):
        typeset(texts)
