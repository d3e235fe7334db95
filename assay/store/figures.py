"""The numbers that analytics needs of each reply and each score, packed into one column of fixed width.

The database joins a whole range of them into one value, which NumPy reads as an array. So a million
answers make no Python rows, and no text is touched. Codes are places in the vocabulary's enums, which may
therefore grow only at their ends.
"""

import math
import re
import zlib
from functools import lru_cache
from struct import Struct
from typing import Any

from sqlalchemy import Connection

from assay.domain.vocabulary import DecidedBy, Outcome
from assay.v1.domain_pb2 import Reply
from assay.v1.work_pb2 import VerdictReached

OUTCOME_CODES = {outcome.value: code for code, outcome in enumerate(Outcome)}
NO_OUTCOME = len(OUTCOME_CODES)
BY_A_JUDGE = 64
"""Added to the code of a label that a program gave, and not a person."""
DECIDER_CODES: dict[str | None, int] = {decider: code for code, decider in enumerate((None, *DecidedBy))}

REPLY_FIELDS = {
    "slot": "q",
    "origin": "Q",
    "cost": "d",
    "latency": "d",
    "prompt_tokens": "i",
    "completion_tokens": "i",
    "label": "b",
}
SCORE_FIELDS = {
    "slot": "q",
    "item_version": "i",
    "reply_version": "i",
    "confidence": "d",
    "reply_length": "i",
    "chosen": "I",
    "outcome": "b",
    "decided_by": "b",
    "format_ok": "b",
    "process": "b",
    "score": "d",
}
_REPLY, _SCORE = (Struct("<" + "".join(fields.values())) for fields in (REPLY_FIELDS, SCORE_FIELDS))
_BEFORE_SCORE = Struct("<" + "".join(SCORE_FIELDS.values())[: list(SCORE_FIELDS).index("score")]).size
CREDIT = f"substr(figures, {_BEFORE_SCORE + 1}, 8)"
"""SQL for a score's packed partial credit, which `unpack_credit` reads."""
_MOST_TOKENS = 2**31 - 1
_WORDED = re.compile(r"\w")
_TRUTHS = {"true": 1, "false": 2}


def of_reply(slot: int, reply: Reply, origin: int) -> bytes:
    has = reply.HasField
    return _REPLY.pack(
        slot,
        0 if reply.failed else origin,
        reply.cost if has("cost") else math.nan,
        reply.latency if has("latency") else math.nan,
        min(reply.prompt_tokens, _MOST_TOKENS) if has("prompt_tokens") else -1,
        min(reply.completion_tokens, _MOST_TOKENS) if has("completion_tokens") else -1,
        _label_code(reply),
    )


def unpack_reply(packed: bytes) -> dict[str, Any]:
    return dict(zip(REPLY_FIELDS, _REPLY.unpack(packed), strict=True))


def _label_code(reply: Reply) -> int:
    if reply.failed or reply.label not in OUTCOME_CODES:
        return NO_OUTCOME
    return OUTCOME_CODES[reply.label] + BY_A_JUDGE * bool(reply.label_judge)


def unpack_credit(packed: bytes, outcome: str) -> float:
    (score,) = Struct("<d").unpack(packed)
    return float(outcome == Outcome.CORRECT if math.isnan(score) else score)


def of_score(event: VerdictReached) -> bytes:
    basis, verdict = event.basis, event.verdict
    return _SCORE.pack(
        event.answer.slot,
        basis.item_version,
        basis.reply_version,
        verdict.confidence if verdict.HasField("confidence") else math.nan,
        event.reply_length,
        option_bits(verdict.extracted),
        OUTCOME_CODES[verdict.outcome],
        DECIDER_CODES[verdict.decided_by or None],
        verdict.format_ok if verdict.HasField("format_ok") else -1,
        verdict.marks.process if verdict.marks.HasField("process") else -1,
        verdict.score if verdict.HasField("score") else math.nan,
    )


@lru_cache(maxsize=64)
def option_bits(answer: str) -> int:
    """Bit 0 for option A or for true, bit 1 for B or for false, and so on.

    Other words, such as a label, gives the top bit and a checksum, so that equal answers still vote together.
    """
    if answer.isascii() and answer.isalpha() and answer.isupper():
        return sum(1 << letter - ord("A") for letter in set(answer.encode()))
    return _TRUTHS.get(answer) or (1 << 31 | zlib.crc32(answer.encode()) if _WORDED.search(answer) else 0)


def joined(connection: Connection, column: str) -> str:
    """SQL for the column's bytes from every row, in hex."""
    if connection.dialect.name == "sqlite":
        return f"coalesce(group_concat(hex({column}), ''), '')"
    return f"coalesce(encode(string_agg({column}, ''), 'hex'), '')"
