"""Separate what a model said from what it only thought."""

import re

from assay.thoughts import CLOSING, OPENING

_TAG = re.compile(f"(?P<opening>{'|'.join(OPENING)})|{'|'.join(CLOSING)}", re.IGNORECASE)
_BOX_TOKEN = re.compile(r"<\|(?:begin|end)_of_box\|>")
_END_TOKEN = re.compile(r"<[|｜][A-Za-z_▁]{2,30}[|｜]>|</?s>|<(?:eo[aehmst]|bos|pad|end_of_turn)>|\[(?:EOS|/INST)\]")
_ZERO_WIDTH = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def visible(reply: str) -> str | None:
    """The reply without reasoning blocks, end tokens and zero-width characters.

    None when a reasoning block never closes: a draft inside one is not an answer.
    """
    if not reply.isascii():
        reply = _ZERO_WIDTH.sub("", reply)
    if "<" not in reply and "[" not in reply and "◁" not in reply:
        return reply.strip()
    said = _outside_reasoning(reply)
    if said is None:
        return None
    # An end token becomes a line break, so that the words on either side do not fuse.
    return _END_TOKEN.sub("\n", _BOX_TOKEN.sub("", said)).strip()


def _outside_reasoning(reply: str) -> str | None:
    kept: list[str] = []
    start, end, thinking = 0, len(reply.rstrip()), False
    for tag in _TAG.finditer(reply):
        if tag["opening"]:
            if not thinking:
                kept.append(reply[start : tag.start()])
            thinking = True
            continue
        if not thinking:
            if kept and tag.end() == end:
                return "\n".join([*kept, reply[start : tag.start()]])  # A stray repeat after the answer.
            # The chat template opened the block, so all that came before was reasoning.
            kept = [""]
        start, thinking = tag.end(), False
    return None if thinking else "\n".join([*kept, reply[start:]])
