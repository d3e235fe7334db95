import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay_judge.extraction.cut import final_turn


def visible(reply):
    turn = final_turn(reply)
    return turn and turn.text


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<think>A?</think>\nB", "B"),
        ("A, perhaps.</think>B", "B"),
        ("<think>A</think>B</think>", "B"),
        ("<Thinking>A</Thinking>B<think>C</think>", "B"),
        ("[THINK]A[/THINK]B", "B"),
        ("<|channel|>analysis<|message|>A<|end|><|channel|>final<|message|>B<|return|>", "B"),
        ("analysisMaybe C.assistantfinalB", "B"),
        ("<|channel>thought\nC?<channel|>B", "B"),
        ("<unused94>thought\nC?<unused95>B", "B"),
        ("Here are my reasoning steps:\nC?\n[BEGIN FINAL RESPONSE]\nB\n[END FINAL RESPONSE]", "B"),
        ("## Thinking\n\nC?\n\n## Final Response\n\nB", "B"),
        ('<details type="reasoning" done="true"><summary>Thought</summary>C?</details>\nB', "B"),
        ("B <details>why</details>", "B <details>why</details>"),
        ("Here is my thought process: C? Here is my response: B", "B"),
        ("Thinking...\nC?\n...done thinking.\nB", "B"),
        ("◁think▷C?◁/think▷B", "B"),
        ("B\n用户：还有呢？", "B"),
        ("<mm:think>C?</mm:think>B", "B"),
        ("analysis of the data gives B", "analysis of the data gives B"),
        ("<|im_start|>assistant\nB<|im_end|>\n<|im_start|>user\nMore?<|im_end|>C</think>D", "B"),
        ("<think>a turn ends in <|im_end|></think>B", "B"),
        ("B\n\nHuman: and now?\n\nAssistant: C", "B"),
        ("analysisMaybe the answer is C", None),
        ("<|channel>thought\nThe answer is C", None),
        ("\ufeffB\u200b<｜end▁of▁sentence｜></s>", "B"),
        ("D<eoa>Because", "D\nBecause"),
        ("x < 3 and [y] > 2", "x < 3 and [y] > 2"),
        ("<think>only a thought</think>", ""),
        ("<think>初步看答案是 C，还要核对 D 的", None),
        ("<think>\n先逐项分析。", None),
        ("<think>A</think>B<think>or rather", None),
    ],
)
def test_keeps_only_what_was_said(reply, expected):
    assert visible(reply) == expected


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text(alphabet="ab 答\n"))
def test_no_thought_leaks(thought, said):
    assert visible(f"<think>{thought}</think>{said}") == said.strip()
    assert visible(f"{said}<think>{thought}") is None
