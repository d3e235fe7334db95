import random
from fractions import Fraction

import pytest

from assay_judge.symbolic.algebra import SymPyAlgebra
from assay_judge.symbolic.comparison import Pair, compare

# reference | answer | question
EQUAL = r"""
5/8 | 0.625
\frac12 | ½
1\frac{1}{2} | 1 1/2
0.\overline{3} | 1/3
1,000,000 | 10^6
1\,000 | 1{,}000
10³ | 1000
1.6e-19 | 1.6 × 10⁻¹⁹
6.02\times10^{23} | 6.022 x 10^23
-5 | −５
2\sqrt{2} | √8
\frac{\sqrt{3}}{3} | 1/sqrt(3)
\sqrt{3+2\sqrt2} | 1+\sqrt2
\sqrt[3]{-8} | -2
0 | \sin^2 1+\cos^2 1-1
\log_2 8 | 3
\ln 4 | 2\ln 2
\binom{5}{2} | C_5^2
5! | 120
(1+i)^2 | 2i
\pi | 3.14
2/3 | 0.667
0.33 | 1/3
1.27\% | 1.3%
35% | 0.35
35 | 35% | What percentage is left?
35% | 百分之三十五
2/3 | 三分之二
2/3 | two thirds
-3.5 | 负三点五
120 | 一百二十
21 | twenty-one
35000 | 3.5万
3 | 3万元 | 利润为____万元
1.4 billion | 1,400,000,000
12 | 12^{\text{th}}
3 | 三个
18 | \$18
7 | 7 apples | How many apples are left?
0.98 | 估计值为 0.98
1500 m | 1.5 km
1.5\,\mathrm{kJ/mol} | 1500 J·mol⁻¹
72 km/h | 20 米每秒
25 ℃ | 298.15 K
25^\circ C | 298 K
1 atm | 101.3 kPa
0.1 M | 100 mmol/L
4.2 J/(g·°C) | 4200 J/(kg K)
2 小时 | 120 min
1 平方米 | 10000 cm^2
9.8 m/s^2 | 9.81 m/s²
5 μm | 5000 nm
5 cm | 5 | How long is it, in centimetres?
30^\circ | \frac{\pi}{6}
30° | 30
0.082 ~ 0.093 | 0.085 M
0.082 ~ 0.093 M | 85 mM
9.8 ± 0.1 | 9.75
400~700 nm | 400 nm 至 700 nm
(x+1)^2 | x^2+2x+1
\frac{3m}{2} | 1.5m
2mgh | 2 h g m
\sin 2x | 2\sin x\cos x
2\arcsin\sqrt{a} | \arccos(1-2a)
\lfloor (n+1)/2 \rfloor | \lceil n/2 \rceil
\binom{n}{2} | n(n-1)/2
y=2x+1 | 4x-2y+2=0
xy=1 | y=\frac{1}{x}
\frac{x^2}{4}+y^2=1 | x^2+4y^2=4
f(n)=2n+1 | f(m)=1+2m
3 | x=3
1/3 | x=\frac{2}{6}\approx 0.33
1/2 | 0.5 (或 1/2)
11 | (2a+b)\cdot b=11 | 则 $(2a+b)\cdot b=$
\pm 2 | x=2 或 x=-2
1\pm\sqrt2 | x_1=1-\sqrt2, x_2=1+\sqrt2
(\pm 1,0) | (-1,0), (1,0)
\{1,2,3\} | {3, 1, 2}
1,-2 | -2 and 1 | Find all the roots.
100,200 | 100, 200
x=1,y=2 | y=2, x=1
(1,2) | x=1, y=2
(1,2),(3,4) | (3,4),(1,2)
\begin{pmatrix}1&2\\3&4\end{pmatrix} | [[1,2],[3,4]]
\begin{pmatrix}1\\2\end{pmatrix} | (1,2)
\emptyset | 空集
(1,2] | 1<x\le 2
[a,2a] | a\le x\le 2a
\{x \mid x<0 \text{ or } x>1\} | (1,+\infty)\cup(-\infty,0)
x>0 且 x\ne1 | (0,1)∪(1,∞)
x \ne 1 | \mathbb{R}\setminus\{1\}
[\sqrt2,\infty) | a \ge 2/\sqrt2
x+y>1 | 2-2y<2x
k\pi+\frac{\pi}{4}, k\in\mathbb{Z} | \frac{\pi}{4}+n\pi \text{ for any integer } n
x=k\pi (k\in Z) | x=\pi k
2:3 | 4:6
②④ | 2, 4
30.5° | 30^\circ 30'
\\frac{\\pi}{3} | \pi/3
f(x)=2x | f(x)=2x \text{ for all } x\in\mathbb{Q}^+
x=4 | only 4
12 | Area = 12
3, 5 | Width: 3, Length: 5
6 | 6 bags of rice | How many bags of rice are sold?
①③ | ③、①
y=\pm 2x | 2x\pm y=0
1/3 | 0.\dot{3}
\textbf{(B)}\ 5 | 5
Nd₂Fe₁₄B | Nd2Fe14B
\mathrm{Nd_2Fe_{14}B} | Nd2Fe14B
Fe³⁺ | Fe3+
H₂O 和 CO₂ | H2O, CO2
∀x＞0, 3<sup>x</sup>≥x | \forall x > 0, 3^x \geq x
SO_4^{2-} | SO₄²⁻
CuSO4·5H2O | \ce{CuSO_4\cdot 5H_2O}
2H2+O2=2H2O | O₂ + 2H₂ → 2H₂O
"""
DIFFERENT = r"""
1.6e-19 | 3.2e-19
12.31% | 38.25%
0.082 ~ 0.093 | 0.045 M
10³ | 103
1990 | 1991
1000000 | 1000001
2^{2024} | 2^{2024}+1
\sqrt2 | \sqrt2+10^{-50}
0 | 10^{-30}
0.5 | 0.6
-2 | 2
365 days | 366 days
5 m | 5 km
5 mW | 5 MW
5 kg | 5 m
25 ℃ | 25 K | At what temperature is it stored?
30° | \pi/3
x^2 | x^3
3^n-1 | 3^n+1
y=2x | y=2x+1
x^2+y^2=2 | x^2+y^2=1
\pm2 | 2
2 | 2 或 3
(1,2) | (2,1)
x=1,y=2 | x=2,y=1
1, 2 | 2, 1 | 最小值和最大值分别为
1, 2, 3 | 1, 2
(1,2] | [1,2]
x>1 | x\ge1
(0,1) | [0,1] | Find the range of a.
2:3 | 3:2
①③④ | ①③
Co | CO
Nd2Fe14B | Nd2Fe17B
Fe²⁺ | Fe³⁺
CO2 | CO
Nd | Sm
"""
UNKNOWN = r"""
cerium | Ce
Paris | London
on | no
No | NO
A | B
最小值为 3 | 最大值为 3
3 | Wrong guess: 3
①③ | 13
US | UK
三角形 | 3
三四 | 34
15000 | 一万五
NdFeB | Nd2Fe14B
C2H5OH | CH3CH2OH
Eu | Eu³⁺
F-16 | F16
f-f | d-d
Sm-Co | Co-Sm
C-H | H-C
U-235 | 235U
1990 | 1990s
10.5% | 11%
2.5 | \frac{2\sqrt{14}}{3}
5 | 5 km | How far is it, in metres?
300000 km/s | 299792 km/s
3-1 | 2-0
2020-01-05 | 2020/1/5
1914-1918 | 1916
15:30 | 3:30
400~700 nm | 500 nm | 可见光的波长范围是
5 | not 5
5 | 不是 5
5 | 至少为 5
5 | 5 or more
5 | 5 dozen | How many are there in a dozen boxes?
5 | 5 以上 | 有多少个以上
300 | 300 BC
5 apples | 5 pears | How many apples or pears?
500 | 0.5 km
5 kg | 5
2 | 2m | Let $m$ be a number.
35 | 35%
0.5 | 0.54
0.25 | 0.252
100 | 99.99
46.2 | 46
3.14 | 3,14
1/3 | 0.3
0.5 | 0.5 (50%)
1 T | 10000 Gs
-3, 0 | 0, -3 | Find b and c.
2 或 3 | 2
x=3 | y=3
2x+y=5 | 5
x | \sqrt{x^2}
\frac{1}{2x} | 1/2x
2 | \log 100
4\pi | 4\pi r^2
x^2+C | x^2+1+C
k\pi, k\in Z | k\pi, k\in N
101_2 | 1012
1 | 1/0
1 | 9^9^9^9
1 | 2^{2^{100}}
1 | (10^{9})!
1 | 1e999999999
1 | \sqrt{2}^{10^{20}}
1 | e^{e^{e^{e^{e}}}}
1 | __import__('os').getpid()
"""


def result(reference, answer, question="", tolerance=None):
    return compare(Pair(answer, reference, question, tolerance), SymPyAlgebra())


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (row, expected)
        for expected, table in (("equal", EQUAL), ("different", DIFFERENT), ("unknown", UNKNOWN))
        for row in table.strip().splitlines()
    ],
)
def test_a_pair_is_equal_different_or_unknown(row, expected):
    assert result(*row.split(" | ")) == expected


@pytest.mark.parametrize(
    ("reference", "answer", "question", "tolerance", "expected"),
    [
        ("100", "105", "", 0.05, "equal"),
        ("100", "105.1", "", 0.05, "different"),
        ("1.6e-19", "3.2e-19", "", 0.05, "different"),
        ("1 km", "1040 m", "", 0.05, "equal"),
        ("(1, 100)", "(1, 101)", "", 0.05, "equal"),
        (r"\pi", "3.14", "", 0, "different"),
        ("1990", "1991", "In which year was it found?", 0.05, "different"),
    ],
)
def test_a_stated_tolerance_replaces_rounding(reference, answer, question, tolerance, expected):
    assert result(reference, answer, question, tolerance) == expected


@pytest.mark.parametrize("opening", ["(", "{", r"\sqrt{", r"\frac{1}{", "2^", "-(", "(1,", "|", "¥", "±"])
def test_deep_nesting_is_unknown(opening):
    closing = {"(": ")", "{": "}"}.get(opening[-1], ")" if "(" in opening else "")
    assert result("7", opening * 90 + "2" + closing * 90) == "unknown"


def random_expression(draw, depth):
    """Its LaTeX, its plain text and its value."""
    if not depth:
        value = draw.randint(1, 30)
        return str(value), str(value), Fraction(value)
    (a, plain_a, x), (b, plain_b, y) = (random_expression(draw, draw.randrange(depth)) for _ in range(2))
    forms = [
        (f"{a}+{b}", f"{plain_a} + {plain_b}", x + y),
        (rf"{a}-\left({b}\right)", f"{plain_a} − ({plain_b})", x - y),
        (rf"({a})\times({b})", f"({plain_a})*({plain_b})", x * y),
        (f"({a})^{{2}}", f"({plain_a})²", x * x),
    ]
    return draw.choice([*forms, (rf"\dfrac{{{a}}}{{{b}}}", f"({plain_a})/({plain_b})", x / y)] if y else forms)


def test_arithmetic_has_its_value_in_every_notation():
    draw = random.Random(1)
    for _ in range(200):
        latex, text, value = random_expression(draw, 4)
        assert result(str(value), latex) == result(latex, text) == "equal", latex
        assert result(str(2 * abs(value) + 1), latex) == "different", latex


def test_a_product_equals_its_expansion_and_no_neighbour():
    draw = random.Random(2)
    for _ in range(15):
        a, b = draw.randint(1, 99), draw.randint(1, 99)
        assert result(f"(x+{a})(x+{b})", f"x^2+{a + b}x+{a * b}") == "equal"
        assert result(f"(x+{a})(x+{b})", f"x^2+{a + b}x+{a * b + 1}") == "different"


def test_noise_raises_nothing_and_never_differs_from_itself():
    draw = random.Random(3)
    pieces = [
        *"0123()[]{}|,;.^_+-*/=<≤±∞∪∈%°!:~√ xyeπ万三分之点或",
        r"\frac",
        r"\sin",
        " km",
        "Fe",
        "10",
        "0.5",
        "٣",
        "²",
    ]
    for _ in range(1000):
        one, other = ("".join(draw.choices(pieces, k=draw.randint(1, 6))) for _ in range(2))
        assert result(one, one) != "different", one
        assert result(one, other) in ("equal", "different", "unknown")
