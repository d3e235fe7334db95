"""Answers whose verdict turns on what the question asks for. The cases are model-written and model-labelled."""

import random

import pytest

from assay.v1.domain_pb2 import Item, Reply
from assay_judge.graders import grader_for, read_case
from assay_judge.semantic.rewording import pairs_to_compare
from assay_judge.symbolic.algebra import SymPyAlgebra
from assay_judge.symbolic.comparison import Pair, compare

# question | reference | answers, each marked: = is equal, ! is different,
# + is right and - is wrong, where rules may also hand it over.
CASES = r"""
Factor $x^2+7x+10$. | (x+2)(x+5) | = (x+5)(x+2) | = \left(2+x\right)\cdot(x+5) | ! x² + 7x + 10 | - x(x+7)+10
Factor the following expression: $45x+30$. | 15(3x+2) | = 15(2+3x) | ! 45x+30 | - 5(9x+6)
Completely factor $x^4-16$. | (x-2)(x+2)(x^2+4) | = (x^2+4)(x+2)(x-2) | - (x^2-4)(x^2+4) | ! x**4 - 16
Factor $t^2-6t+9$. | (t-3)^2 | = (t-3)(t-3) | = (3-t)^2 | ! t^2-6t+9
求中微子的能量，保留三位有效数字。 | 29.8 MeV | + 0.0298 GeV | ! 33.9 MeV
Factor $ab+ac$. | a(b+c) | = (c+b)a | ! ab+ac
因式分解：$2a^2-8=$____ | 2(a+2)(a-2) | = 2(a-2)(a+2) | - 2(a^2-4) | ! 2a²-8 | = 2a^2-8=2(a-2)(a+2)
Expand $(x+3)(2x-1)$. | 2x^2+5x-3 | = -3+5x+2x^{2} | ! (2x-1)(x+3) | - 2x^2+6x-x-3
Expand the product $\frac{3}{7}\left(\frac{7}{y}+14y^3\right)$. | \frac{3}{y}+6y^3 | = 6y^3+3/y | ! (3/7)(7/y+14y^3)
Simplify $(3-2i)^2$. | 5-12i | = -12i+5 | ! (3-2i)^2 | - 9-12i+4i^2
Simplify $\frac{1}{1+\sqrt2}\cdot\frac{1}{1-\sqrt2}$. | -1 | ! \dfrac{1}{1+\sqrt{2}} \times \dfrac{1}{1-\sqrt{2}}
Simplify $\sqrt{50}+\sqrt{18}$. | 8\sqrt{2} | = \sqrt2\cdot 8 | ! sqrt(50)+sqrt(18) | - 5\sqrt2+3\sqrt2 | - \sqrt{128}
Simplify: $$\frac{x^2-1}{x+1}$$ | x-1 | = -1+x | ! (x^2-1)/(x+1)
Simplify $\frac{6x}{4}$. | \frac{3x}{2} | = \frac{3}{2}x | = 3x/2 | ! 6x/4 | + 1.5x
Simplify $5m+2m$. | 7m | = 7 m | = m\cdot 7 | ! 2m+5m
Simplify 3y + 4y - 2. | 7y-2 | = -2+7y | ! 3y+4y-2
Simplify $-(-4)$. | 4 | ! -(-4)
Simplify $\frac{1}{\frac{2}{5}}$. | \frac52 | = 5/2 | = 2.5 | ! \frac{1}{2/5}
Simplify $\frac{\sin 2x}{\cos x}$. | 2\sin x | = 2\sin(x) | ! sin(2x)/cos(x)
Simplify \[\tan 20^\circ + 4 \sin 20^\circ.\] | \sqrt{3} | = √3 | - \tan 20^\circ + 4\sin 20^\circ
Simplify the ratio 12:18. | 2:3 | = 2 : 3 | - 12:18 | - 4:6
化简：$\sqrt{18}-\sqrt{8}$ | \sqrt2 | = √2 | ! √18-√8
计算：(-2)³×3=____ | -24 | = −24 | ! (-2)^3\times 3 | - -8×3
Evaluate $\log_3 81$. | 4 | = 4.0 | ! \log_{3}{81} | - \log_3 3^4
Evaluate $\left\lceil 2.3\right\rceil+|-5|$. | 8 | - \lceil 2.3\rceil+|-5| | - 3+5
Evaluate $x^2+4$ at $x=5$. | 29 | - 5^2+4 | - 25+4
Compute $\dbinom{9}{2}$. | 36 | ! \binom{9}{2} | - \frac{9\cdot8}{2} | - C_9^2
Compute $7!$. | 5040 | = 5,040 | - 7!
Compute $1+\frac12$. | 1\frac{1}{2} | = 3/2 | = 1 1/2 | ! 1+1/2
Compute $\frac12\cdot 7$. | \frac72 | = 3.5 | ! \frac{1}{2}\times 7
Compute $3 \div 8$. | \frac38 | = 0.375 | = \dfrac{3}{8} | - 3 \div 8
What is $\frac23+\frac16$? | \frac56 | = 5/6 | - 2/3+1/6
Compute $\tan 60^\circ$. | \sqrt3 | - \tan(\pi/3)
Simplify $\cos x/\sin x$. | \cot x | = \cot(x)
Of $1/\sqrt2$ and $1/\sqrt3$, compute the larger. | \frac{\sqrt2}{2} | + 1/\sqrt2
What is 15% of 80? | 12 | - 0.15\times 80
What is seven times eight? | 56 | - 7×8
What is the square root of 169? | 13 | - \sqrt{169}
What is the square root of 20? | 2\sqrt5 | - \sqrt{20}
What is $16^{1/2}$? | 4 | - \sqrt{16} | - 16^{0.5}
$(a+b)(a-b)=$ ____ | a^2-b^2 | = -b^2+a^2 | - (a-b)(a+b)
Find the product of $x+1$ and $x+4$. | x^2+5x+4 | - (x+1)(x+4)
What is $(2x^3)^2$? | 4x^6 | - (2x^{3})^{2}
Find $\sin 30^\circ$. | \frac12 | = 0.5 | - \sin 30°
Solve $3x+2=11$. | x=3 | = 3 | - 3x+2=11 | - 3x=9
Solve $2x-1>5$. | x>3 | = (3,\infty) | = 3<x | - 2x-1>5
Write $x>3$ in interval notation. | (3,\infty) | = (3,+∞) | - x>3
Write $2x+y=5$ in slope-intercept form. | y=-2x+5 | = y=5-2x | - 2x+y=5
Write $x^2+4x+1$ in the form $(x+a)^2+b$. | (x+2)^2-3 | = -3+(x+2)^2 | - x^2+4x+1
Rationalize the denominator of $\frac{2}{\sqrt6}$. | \frac{\sqrt6}{3} | = \frac13\sqrt{6} | ! 2/√6
Write $x^{-3}$ with positive exponents. | \frac{1}{x^3} | = 1/x³ | ! x^{-3}
Express $0.\overline{6}$ as a common fraction. | \frac23 | = 2/3 | - 0.\overline{6} | - 4/6 | - 0.667
Write 7/4 as a mixed number. | 1\frac34 | = 1 3/4 | - 7/4 | - 1.75
Write 0.45 as a percentage. | 45% | = 45\% | = 45 | - 0.45
把 3/5 化成百分数。 | 60% | - 3/5 | - 0.6
Write 52000 in scientific notation. | 5.2\times10^4 | = 5.2e4 | = 5.2×10⁴ | - 52000 | - 52×10^3
用科学记数法表示 0.00031 | 3.1×10^{-4} | = 3.1e-4 | - 0.00031
Find the prime factorization of 90. | 2\cdot3^2\cdot5 | = 2×3×3×5 | - 90 | - 9×10
Write 47 in words. | forty-seven | - 47
Convert 2.5 km to metres. | 2500 m | = 2500 | - 2.5 km
How long is the track, in metres? | 1500 m | = 1,500 metres | - 1.5 km
Convert $45^\circ$ to radians. | \frac{\pi}{4} | = \pi/4 | - 45°
What is the chance of two heads? | \frac14 | = 0.25 | = 25% | = 2/8
Find the line through (0, 1) with slope 2. | y=2x+1 | = 2x-y+1=0
Give e to 3 d.p. | 2.718 | = 2.718 | ! 2.71828 | ! 2.72 | - e
Find $\sqrt7$ to the nearest hundredth. | 2.65 | ! 2.646 | - \sqrt7 | - 2.6
Give it to the hundredths place. | 1.41 | ! 1.414
Round 8.996 to two decimal places. | 9.00 | - 9 | - 8.996
Give the mass to 2 significant figures. | 4.6 g | = 4.6 grams | ! 4.57 g
How many litres, to the nearest whole number? | 33 | = 33.0 | ! 33.3333333333
Round 4,372 to the nearest hundred. | 4400 | = 4,400 | - 4372
Give the share to one decimal place. | 12.3% | = 12.3 \% | ! 12.34%
Give the speed to two decimal places. | 3.5 | = 3.50
求 √5 的近似值（精确到0.01） | 2.24 | ! 2.236 | = 2.236≈2.24 | - √5≈2.236
圆的面积是多少？（结果保留一位小数） | 28.3 | ! 28.27 | - 9\pi
测得密度为____（保留三位有效数字） | 2.70 | - 2.7 | - 2.703≈2.7 | ! 2.703
What does it cost? | $35 | = 35 dollars | = 35 | = \$35.00 | - £35 | - 35 euros | - 35 yuan | - 35 cents | ! $36
What does it cost? | €1,200 | = 1200 euros | - $1,200 | - USD 1200
A pen costs $2. What do nine cost? | 18 | = $18 | = 18 dollars | = 18.0 | - €18 | ! 0.5 | ! 3/4 | ! 2.3333333333
一共多少钱？ | 50元 | = ¥50 | - 50美元 | - $50
What is the fare? | $0.50 | + 50 cents | = 0.5 USD
What is the fee? | HK$80 | - US$80
What was the revenue, in millions of euros? | 4.5 | + €4,500,000 | = €4.5 million | ! 5
总产值是多少万元？ | 12 | + 120000元 | = 12万元
How much change is there, in cents? | 75 | + $0.75 | = 75 cents
The value is ____. | 4.5e-3 | = 4.5\text{e-}3 | = 4.5\,\mathrm{E}\,{-3} | = 4.5 x 10-3 | + 4.5e^{-3} | ! 4.5×10-4
The value is ____. | 300000 | + 3\mathrm{e}{5} | = 3.0\mathrm{e}{+5} | + 3×105
The value is ____. | 6.02\times10^{23} | = 6.02×1023 | = 6.02\text{E}23
The value is ____. | 10^{-7} mol/L | = 10-7 mol/L | = 1×10−7 mol/L
The value is ____. | 25 | + 3×10-5
The value is ____. | 2e-1 | = -1+2e | = 2\mathrm{e}-1
Solve $y'=y$ and $z'=0$. | y=Ce^x | + y=2Ce^x | + y=Ae^x
Solve y''=y. | y=Ae^x+Be^{-x} | + y=Be^x+Ae^{-x}
Solve tan x = 1 in degrees. | 45+180n | + 225+180n
求微分方程的通解。 | y=C_1+C_2e^{2x} | = y=C_2+C_1e^{2x} | + y=C_1e^{2x}-C_2
Solve $\sin x=1$. | \frac{\pi}{2}+2k\pi | + 2k\pi-\frac{3\pi}{2} | - \frac{\pi}{2}+k\pi
与 30° 终边相同的角是____ | 30°+k·360° | + k·360°-330°
Find an antiderivative of $2\sin x\cos x$. | \sin^2 x | + -\cos^2 x
The formula is ____. | Na2CO3·10H2O | = Na2CO3.10H2O | = Na₂CO₃•10H₂O | = Na_2CO_3 \cdot 10H_2O | ! Na2CO3.7H2O
The formula is ____. | CaSO4·0.5H2O | = CaSO4.0.5H2O | ! CaSO4.2H2O
The formula is ____. | 3CaO·SiO2 | = 3CaO.SiO2
The formula is ____. | (NH4)2Fe(SO4)2.6H2O | = (NH₄)₂Fe(SO₄)₂·6H₂O
The formula is ____. | Fe0.95O | ! Fe0.85O
Water is heated from 20 °C to 35 °C. What is the temperature change? | 15 K | = 15 °C | ! 288.15 °C
水温升高了多少？ | 8 ℃ | = 8 K | ! 281.15 K | ! 9 K
How much warmer is the oven than the room? | 90 °F | = 50 °C
The gas cools. Find its drop in kelvin or Celsius. | 12 K | + 12 °C
The water warms by 5 K from 20 °C. What is its final temperature? | 25 °C | + 298.15 K | - 25 K
What does the heater add? | 10 K | + 10 °C | ! 12 °C
At what temperature does water boil? | 100 °C | = 373.15 K | ! 100 K
Which release of Go came before generics were refined? | 1.20 | - 1.2
哪个版本的 Python 引入了 match 语句？ | 3.10 | - 3.1 | ! 3.9
What version of Ubuntu is Groovy Gorilla? | 20.10 | - 20.1
Name the interpreter that added match. | Python 3.10 | - Python 3.1
Which version of HTTP has multiplexing? | 2.0 | = 2
What is the latest Node LTS? | 18.20 | - 18.2
What is the price? | 3.10 | = 3.1
What is six times seven? | 42 | = 42! | = **42**! | ! 41!
How many hours are in a day? | 24 | - 4! | = 24!
In how many ways can five books be arranged? | 120 | + 5! | + 120! | ! 6!
In how many ways can five books be arranged? | 5! | = 120 | - 5
"""
ALLOWED = {"=": {"equal"}, "!": {"different"}, "+": {"equal", "unknown"}, "-": {"different", "unknown"}}
ROWS = [
    (question, reference, answer[0], answer[2:])
    for question, reference, *answers in (row.split(" | ") for row in CASES.strip().splitlines())
    for answer in answers
]


def result(question, reference, answer):
    return compare(Pair(answer, reference, question), SymPyAlgebra())


def by_lexical(question, reference, reply, kind="short_answer"):
    case = read_case(Item(type=kind, question=question, references=[reference]), Reply(text=reply))
    return grader_for(kind).by_words(case).outcome


@pytest.mark.parametrize(("question", "reference", "mark", "answer"), ROWS)
def test_no_judge_goes_further_than_the_question_allows(question, reference, mark, answer):
    found = result(question, reference, answer)
    assert found in ALLOWED[mark]
    by_word = {by_lexical(question, reference, rf"\boxed{{{answer}}}", kind) for kind in ("short_answer", "fill_blank")}
    if mark in "!-":
        assert found == "different" or ("correct" not in by_word and not pairs_to_compare(answer, reference, question))
    elif found == "unknown":
        assert "incorrect" not in by_word


@pytest.mark.parametrize(
    ("question", "reference", "reply", "expected"),
    [
        ("Simplify (x^2-1)/(x+1).", "x-1", "It comes to x - 1, once the factor cancels.", "correct"),
        ("Simplify (x^2-1)/(x-1).", "x+1", "It stays (x-1)(x+1)/(x-1), as far as I can see.", "undecided"),
        ("Which is larger, 15 or 20?", "20", "15", "incorrect"),
        ("Which is the sensitiser, Ce3+ or Tb3+?", "Ce", "Tb", "incorrect"),
        ("Of Ce and Tb, which is the sensitiser?", "Ce", "Tb", "incorrect"),
        ("What is 2*2/2?", "2", "That would be 2*2/2 exactly.", "undecided"),
        ("Round 12.3456 to two decimal places.", "12.35", "Rounding gives 12.3456 here.", "undecided"),
        ("What does it cost?", "$20", "The ticket costs €20 at the door.", "undecided"),
        ("What does it cost?", "$20", "The ticket costs $20 (€18 at the door).", "correct"),
        ("Which Python version added match?", "3.10", "It came with Python 3.1 in the end.", "undecided"),
        ("Which Python version added match?", "3.10", "It came with Python 3.10 in the end.", "correct"),
    ],
)
def test_word_overlap_passes_prose_only_with_the_reference_as_asked(question, reference, reply, expected):
    assert by_lexical(question, reference, reply) == expected


def test_noise_in_a_question_raises_nothing():
    draw = random.Random(5)
    pieces = [
        *"0123()[]{}|,;.^_+-*/=<±∞%°!:√$€ xe万",
        r"\frac",
        " km",
        "10",
        "0.50",
        "Factor ",
        " 2 d.p. ",
        " version ",
    ]
    for _ in range(500):
        question, reference, answer = ("".join(draw.choices(pieces, k=draw.randint(1, size))) for size in (14, 4, 4))
        assert result(question, answer, f"({answer})") in ("equal", "different", "unknown")
        assert by_lexical(question, reference, answer) in ("correct", "incorrect", "not_attempted", "undecided")


def test_a_copy_never_passes_and_a_reordering_always_does():
    draw = random.Random(4)
    for _ in range(25):
        a, b = draw.sample(range(2, 60), 2)
        product, terms = [f"(x+{a})", f"(x+{b})"], ["x^2", f"{a + b}x", str(a * b)]
        forms = [("".join(product), "".join(product[::-1])), ("+".join(terms), " + ".join(draw.sample(terms, 3)))]
        (given, copy), (reference, reordered) = draw.sample(forms, 2)
        question = draw.choice(["Simplify ${}$.", "What is {}?", "{}=____", "求 \\({}\\) 的结果"]).format(given)
        assert result(question, reference, copy) != "equal", question
        assert result(question, reference, reordered) == "equal", question
