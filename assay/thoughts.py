"""The tags around a model's reasoning, as patterns to be matched without regard to case."""

_NAMES = "think|thinking|thought|thoughts|reasoning|scratchpad|seed:think|思考"
OPENING = (
    rf"<(?:{_NAMES})>",
    r"\[think\]",
    "◁think▷",
    r"<\|(?:begin_of_thought|start_thinking)\|>",
    r"<\|channel\|>analysis<\|message\|>",
)
CLOSING = (
    rf"</(?:{_NAMES})>",
    r"\[/think\]",
    "◁/think▷",
    r"<\|(?:end_of_thought|end_thinking)\|>",
    r"<\|channel\|>final<\|message\|>",
)
