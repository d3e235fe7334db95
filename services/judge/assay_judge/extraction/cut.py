"""Step 1: cut a reply to the model's own final turn."""

import re
from itertools import islice
from typing import NamedTuple

from assay.domain.thoughts import CLOSING, OPENING, SIGNS, WHOLE
from assay_judge.text.tracing import Span, as_lines, part, replaced, stripped

_END_OF_TURN = (
    r"<\|(?:im_end|im_start|endoftext|end_of_text|eot_id|end|return|user|end_of_turn(?:_token)?|end_response)\|>",
    r"<｜(?:end▁of▁sentence|User)｜>|<end_of_turn>|<turn\|>|</s>|<eo[smh]>|\[(?:EOS|INST|END FINAL RESPONSE)\]",
    r"\n[ #*]{0,6}(?:(?:Human|User|用户)\*{0,2} ?[:：]|<human>|user\n|Instruction:\n)|[.。!]Human:",
)
_SIGNS = (*SIGNS, "human", "user", "用户", "instruction")
_MARKER = re.compile(
    # Trying every marker at every letter is several times slower.
    r"(?=[^\w ]|\A|assistant|here)"
    f"(?:(?P<whole>{WHOLE})|(?P<closing>{'|'.join(CLOSING)})|(?P<opening>{'|'.join(OPENING)})|{'|'.join(_END_OF_TURN)})",
    re.IGNORECASE,
)
_OPENS, _CLOSED = (re.compile("|".join(some), re.IGNORECASE) for some in (OPENING, (WHOLE, *CLOSING)))
_OPENED = re.compile(rf"\s*+(?:{_OPENS.pattern}|{WHOLE}|## Thinking\n(?=(?s:.*)\n## Final Response))", re.IGNORECASE)
_STOP_TOKEN = re.compile(r"(?:<[|｜][A-Za-z_▁]{2,30}[|｜]>|<end_of_turn>|</s>)\s*+\Z")
# Whatever is left of the special tokens. The box tokens are a cue.
_TOKEN = re.compile(r"<[|｜](?!(?:begin|end)_of_box)[A-Za-z_▁]{2,30}[|｜]>|<(?:s|eo[aet]|bos|pad)>|\[/INST\]")
_ROLE = re.compile(r"\A\s*assistant\n")
_ZERO_WIDTH = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")

_HEADING = re.compile(
    r"(?m)^[ #*]{0,6}(?:(?:(?:Next |New |Another )?(?:[Qq]uestion|[Pp]roblem)|Q|Statement(?! ?\d)|Passage|Exercise"
    r"|问题|题目|问|例题|练习|[判单多选填][断选择空]题) ?\d{0,3}\*{0,2} ?[:：]|[【\[](?:题目|问题|Question)[】\]]"
    r"|Next question|下一题|Answer the multiple|Decide whether the|The following are multiple"
    r"|以下是[^\n]{0,30}选择题|请回答下面|请判断下面)"
)
# With no heading, a question shows by the options that follow it.
_OPTIONS = re.compile(r"(?<![A-Za-z0-9])\(?A[.:)、．：][^\n]{1,200}?\s{0,3}(?<![A-Za-z0-9])\(?B[.:)、．：][^\n]{0,200}")
_SECOND_OPTION = re.compile("B[.:)、．：]")
_ASKS = re.compile(r"[?？哪]|[(（]\s{0,4}[)）]|Which of")
_DISCUSSES = re.compile(r"(?i:correct|wrong|because|option)|[,，。](?:错误|正确|因为)|分析|解析")
_WORD = re.compile(r"[a-z]{3,}|\d+|[\u4e00-\u9fff]")
_LONGEST = 600
_MOST_QUESTIONS = 4


class Turn(NamedTuple):
    text: str
    thought: bool
    """The reply closed a reasoning block, so the text is past its drafts."""
    ended: bool
    """An end-of-turn marker followed the text."""


def final_turn(reply: str, *, may_run_on: bool = True) -> Turn | None:
    """The reply without its reasoning and all that follows its turn. None when a reasoning block never closes."""
    reply = reply if reply.isascii() else replaced(_ZERO_WIDTH, "", reply)
    if not any(map(reply.lower().__contains__, _SIGNS)):
        return Turn(stripped(reply), thought=False, ended=False)
    said: list[Span] = []
    start, thinking, thought, ended = 0, False, False, False
    for marker in _MARKER.finditer(reply):
        if not thinking:
            said.append((start, marker.start()))
        start = marker.end()
        if marker["opening"] or marker["unclosed"] is not None:
            thinking = True
        elif marker["closing"] or marker["whole"]:
            # With no opening, the chat template opened the block. But a model may repeat the tag at its very end.
            if not thinking and not (thought and start >= len(reply.rstrip())):
                said = []
            thinking, thought = False, True
        elif may_run_on and not thinking and (ended := bool(_cleaned(reply, said[-1:]))):
            break
    if thinking:
        return None
    return Turn(_cleaned(reply, said if ended else [*said, (start, len(reply))]), thought, ended)


def without_reasoning(text: str) -> str:
    """For a judge's output, which may quote the end of a turn."""
    turn = final_turn(text, may_run_on=False)
    return turn.text if turn else ""


def as_written(reply: str, question: str, *, cut_off: bool) -> tuple[str, bool]:
    """For a reply whose form is graded: its text, and whether that is cut off.

    Only reasoning before it and a stop token after it go. It may well hold <<Thoughts>>, or a dialogue with "User:".
    """
    opened = _OPENED.match(reply)
    closed = _CLOSED.search(reply)
    if closed and closed[0].lower().replace("/", "") in question.lower().replace(
        "/", ""
    ):  # The prompt asks for these tags.
        return reply, cut_off
    if closed and (opened or (closed[0][0] != "#" and not _OPENS.search(reply, 0, closed.start()))):
        reply = part(reply, len(reply) - len(reply[closed.end() :].lstrip()))
    elif opened and (cut_off or opened[0].lstrip()[0] in "<[◁") and opened[0].strip().lower() not in question.lower():
        return "", True
    return replaced(_STOP_TOKEN, "", reply), cut_off


def _cleaned(reply: str, said: list[Span]) -> str:
    # A token becomes a line break, so that the words on either side do not fuse.
    return stripped(replaced(_ROLE, "", replaced(_TOKEN, "\n", as_lines(reply, said))))


class Question(NamedTuple):
    start: int
    wording: str
    plain: bool
    """False for a line that only stands before a list of options."""


def questions_in(text: str) -> list[Question]:
    """The first few questions that the reply poses, whether it repeats ours or invents them."""
    found: dict[int, Question] = {}
    for heading in islice(_HEADING.finditer(text), _MOST_QUESTIONS):
        line = text[heading.end() : heading.end() + _LONGEST].lstrip(" *\n").partition("\n")[0]
        found[heading.start()] = Question(heading.start(), line, plain=True)
    for options in islice(_OPTIONS.finditer(text), _MOST_QUESTIONS) if _SECOND_OPTION.search(text) else ():
        before, _, stem = text[: options.start()].rstrip().rpartition("\n")
        start = len(before) + bool(before)
        if not _DISCUSSES.search(options[0]):
            found.setdefault(start, Question(start, stem[-_LONGEST:], plain=bool(_ASKS.search(stem[-_LONGEST:]))))
    return sorted(found.values())


def repeats(wording: str, question: str) -> bool:
    """Whether the wording is our question or a part of it. With another name or number it is another question."""
    said, asked = (set(_WORD.findall(text.lower())) for text in (wording, question))
    foreign = said - asked
    nearly_all_ours = len(foreign) <= len(said) // 10 and not any(map(str.isdigit, foreign))
    return nearly_all_ours or (asked <= said and len(asked) > 8)
