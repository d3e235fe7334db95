import random

import pytest

from assay.sandbox.inside.program import program_of

PROMPT = 'import math\n\n\ndef double(x):\n    """Twice x."""\n'
WHOLE = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x\n"


def fenced(code, language="python"):
    return f"```{language}\n{code}```\n"


def double_from(reply, prompt=PROMPT):
    namespace = {"__name__": "solution"}
    exec(prompt, namespace)
    exec(program_of(reply, prompt, ["double"]), namespace)
    return namespace["double"]


@pytest.mark.parametrize("prompt", [PROMPT, PROMPT.strip(), PROMPT + "    "])
@pytest.mark.parametrize(
    "reply",
    [
        "    return 2 * x\n",
        "\n    y = 2 * x\n    return y",
        "y = 2 * x\n    return y",
        "y = 2 * x\nreturn y",
        "if x:\n        return 2 * x\n    return 0",
        "if x:\n    return 2 * x\nreturn 0",
        "for _ in 'a':\n    x *= 2\nreturn x",
        "    return twice(x)\n\n\ndef twice(x):\n    return 2 * x\n",
        "    return 2 * x\n\n\nprint(double())\n\ndef triple(x):\n    return (3 *",
        "    return 2 * x<|endoftext|>Once upon a time",
        "    return 2 * x\n```\nThat's it. Try:\n```python\ndouble(1)\n```",
        "    def double(y):\n        return 2 * y\n    return double(x)\n",
        "The body is:\n" + fenced("    return 2 * x\n"),
        "The body (all of it):\n" + fenced("return 2 * x\n") + "Try:\n" + fenced("print(double(1))\n"),
        "Answer: below\n" + fenced("    return 2 * x\n"),
        fenced("import operator\n") + "Then:\n" + fenced("    return operator.mul(2, x)\n"),
    ],
)
def test_a_continuation_completes_the_prompt(reply, prompt):
    assert double_from(reply, prompt)(4) == 8


@pytest.mark.parametrize("prompt", [PROMPT, ""])
@pytest.mark.parametrize(
    "reply",
    [
        WHOLE,
        " " + WHOLE,
        WHOLE.replace("\n", "\r\n"),
        f"Sure! Here's the function:\n\n{WHOLE}\nIt doesn't need a loop.",
        f"[PYTHON]\n{WHOLE}[/PYTHON]",
        fenced(WHOLE, ""),
        fenced(WHOLE, "Python3"),
        f"```python\n{WHOLE}",
        f"Here: ```python\n{WHOLE.strip()}```",
        f"```python\n{WHOLE}``` That is all.",
        "1. Write:\n   ```python\n   def double(x):\n       return 2 * x\n   ```",
        fenced("pip install x\n", "bash") + fenced(WHOLE) + fenced("8\n", "") + fenced(">>> double(4)\n8\n"),
        fenced(WHOLE) + fenced("from solution import double\nassert double(1) == 3\n"),
        fenced(WHOLE) + fenced("import pytest_absent\n\ndef test_it():\n    assert double(1) == 2\n"),
        fenced(WHOLE) + fenced("y = double(undefined)\n"),
        fenced(WHOLE + "n = int(input())\ny = double(n)\nprint(y)\n"),
        fenced(WHOLE + "def main():\n    double()\nmain()\n"),
        fenced(WHOLE + 'if __name__ == "__main__":\n    raise SystemExit\n'),
        fenced(WRONG) + "No, rather:\n" + fenced(WHOLE),
        fenced(WHOLE) + "Its signature:\n" + fenced("def double(x): ...\n"),
        fenced(WHOLE) + "Its signature:\n" + fenced("def double(x):\n"),
        fenced(WHOLE) + "This line does it:\n" + fenced("    return x\n"),
        fenced("TWO = 2\ndef times(a, b):\n    return a * b\n") + fenced("def double(x):\n    return times(TWO, x)\n"),
        fenced("from __future__ import annotations\ndef double(x: Absent):\n    return 2 * x\n"),
        fenced("def double(x):\n    return double.by * x\ndouble.by = 2\n"),
        fenced('def double(x):\n    return x * """\n  \n""".count(" ")\n'),
        fenced("double = lambda x: 2 * x\n"),
        fenced('def double(x):\n    return len("```") * x - x\n'),
        'def double(x):\n    """\n    ```\n    double(1)\n    ```\n    """\n    return 2 * x\n',
        fenced('def double(x):\n    """\n    ```\n    double(1)\n    ```\n    """\n    return 2 * x\n'),
    ],
)
def test_a_whole_function_is_found_among_prose_and_examples(reply, prompt):
    assert double_from(reply, prompt)(4) == 8


@pytest.mark.parametrize(
    "reply",
    [
        WHOLE + "    return (\n",
        "    return 2 * x\n    else:\n",
        fenced(WHOLE) + "Better:\n" + fenced("def double(x):\n    return 2 *\n"),
    ],
)
def test_a_broken_function_is_not_mended(reply):
    with pytest.raises(SyntaxError):
        double_from(reply)


def test_any_text_gives_a_program_or_a_syntax_error():
    pieces = [*WHOLE.split(" "), "```", "```python", "\n", "\n", "    ", '"""', "(", "</s>", "好", "\r", "\f"]
    chance, found = random.Random(0), 0
    for _ in range(400):
        try:
            program = program_of(" ".join(chance.choices(pieces, k=chance.randrange(12))), PROMPT, ["double"])
        except SyntaxError:
            continue
        found += bool(compile(program, "reply", "exec"))
    assert found > 50


@pytest.mark.parametrize(
    "reply",
    [
        "\tif x:\n\t\treturn 2 * x\n\treturn 0\n",
        "  if x:\n    return 2 * x\n  return 0\n",
        "def f(x):\n    return 2 * x\nimport sys\nn = int(sys.stdin.readline())\nprint(f(n))",
        "def f(x):\n    return 2 * x\nimport unittest\nunittest.main()",
        "```python\nT = {}\nfor n in range(9):\n    T[n] = 2 * n\n```\n```python\ndef f(x):\n    return T[x]\n```",
        "```python\nK: int = 2\n```\n```python\ndef f(x):\n    return K * x\n```",
        "def g(input):\n    return 2 * input\nL = []\nL.append(g(1))\ndef f(x):\n    return L[0] * x",
    ],
)
def test_other_indents_drivers_and_tables(reply):
    exec(program_of(reply, 'def f(x):\n    """Twice x."""\n', ["f"]), namespace := {})
    assert namespace["f"](3) == 6
