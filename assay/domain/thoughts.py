"""The markers around a model's reasoning, as patterns to be matched without regard to case.

The page folds reasoning by them too, so one that does not start with \\A must also be valid in JavaScript.
"""

import re

_NAME = r"(?:[a-z]{1,12}[:_])?(?:think|thinking|thoughts?|reasoning|scratchpad|思考)"
_AFTER_ANALYSIS = r"<\|channel\|>final<\|message\|>|(?<=assistant)(?=<\|channel\|>commentary| to=functions)"

# An empty opening stands for one that is also ordinary text, so that only its closing tells.
_PAIRS = (
    (rf"<{_NAME}>", rf"</{_NAME}>"),
    (r"\[think\]", rf"\[/{_NAME}\]"),  # Magistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|(?:begin_of_thought|start_thinking|inner_prefix)\|>", r"<\|(?:end_of_thought|end_thinking|inner_suffix)\|>"),
    (r"<\|channel\|>analysis", rf"(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?(?:{_AFTER_ANALYSIS})"),  # gpt-oss
    (r"\A(?-i:analysis(?![a-z\s:.,]))", "assistant(?:final|(?=commentary| to=functions))"),  # gpt-oss, tokens stripped
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    (r"<unused94>", r"<unused95>"),  # MedGemma
    ("", r"\[begin final response\]"),  # Apriel
    ("", r"(?<![^\n])#{1,3} ?final response:?(?=\n)"),  # HuatuoGPT-o1
    (r"\AHere is my thought process:", r"(?<=\s)Here is my response:"),  # Granite
    ("", r"\.\.\.done thinking\."),  # Ollama's terminal
)
OPENING = tuple(opening for opening, _ in _PAIRS if opening)
CLOSING = tuple(closing for _, closing in _PAIRS)
SIGNS = (*"<[◁#", "analysis", "assistant", "here is my", "done thinking")
"""Every marker has one of these, in lower case. Most replies have none, and need no search."""

# Elsewhere </details> closes ordinary HTML, so Open WebUI's block is known only as a whole.
DETAILS = r"\s*<details type=.reasoning"
WHOLE = rf"\A{DETAILS}(?s:.*?)(?:</details>|(?P<unclosed>\Z))"


def after_thoughts(text: str) -> str:
    """What a model says to the other side of a conversation, without the reasoning before it."""
    *thoughts, said = re.split("|".join(CLOSING), text, flags=re.IGNORECASE)
    return said.lstrip() if thoughts else text
