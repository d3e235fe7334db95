"""Every subject that Assay uses."""

import re
from functools import lru_cache

from assay.bus.base import Topic
from assay.judges import BUILT_IN_JUDGES
from assay.kinds import traits_of
from assay.v1 import bus_pb2, domain_pb2, rates_pb2, work_pb2


def _needs_only_rules(event: work_pb2.ReplyCollected) -> bool:
    calls_a_model = event.judge.kind not in BUILT_IN_JUDGES or event.judge.HasField("semantic")
    return not (calls_a_model or traits_of(event.answer.item_type).runs_code)


# A query's message is done with once its row is claimed, before the model is called.
QUERIES = Topic("assay.work.query", work_pb2.QueryPlanned, is_quick=lambda _: True)
REPLIES = Topic("assay.work.reply", work_pb2.ReplyCollected, is_quick=_needs_only_rules)
VERDICTS = Topic("assay.work.verdict", work_pb2.VerdictReached, is_quick=lambda _: True)
ENDINGS = Topic("assay.work.ended", work_pb2.RunEnded)
QUEUES = (QUERIES, REPLIES, VERDICTS, ENDINGS)

STORED = Topic("assay.signal.stored", work_pb2.WorkStored)
DISK_FULL = Topic("assay.signal.full", work_pb2.DiskFilled)
HALTED = Topic("assay.signal.halted", work_pb2.RunHalted)
JUDGING = Topic("assay.signal.judging", work_pb2.JudgeReported)
JUDGING_SECONDS = 1.0
"""How often a judge says what it holds."""
UNWANTED = Topic("assay.signal.unwanted", work_pb2.RepliesUnwanted)
METERED = Topic("assay.signal.metered", work_pb2.MetersRead)
FUNDED = Topic("assay.signal.funded", work_pb2.CallsFunded)
SET_ASIDE = Topic("assay.signal.set_aside", bus_pb2.MessageSetAside)
RETRIED = Topic("assay.signal.retried", work_pb2.AnswerRef)
PICTURE_WANTED = Topic("assay.signal.picture", work_pb2.PictureWanted)
SANDBOX_WANTED = Topic("assay.signal.sandbox", work_pb2.SandboxWanted)
SPENT = Topic("assay.signal.spent", rates_pb2.RateSpent)

STORED_EVENT_KINDS = ("scored", "totals", "completed", "withdrawn", "primary", "deleted", "ranks")

_UNSAFE_BYTE = re.compile(rb"[^A-Za-z0-9_-]")


@lru_cache(maxsize=4096)
def token(name: str) -> str:
    """`name` as one token of a subject, which no dot, space or wildcard in it can leave."""
    return _UNSAFE_BYTE.sub(lambda byte: b"%%%02X" % byte[0][0], name.encode()).decode()


def picture_inbox(name: str) -> Topic[domain_pb2.PictureChunk]:
    return Topic(f"{PICTURE_WANTED.subject}.{token(name)}", domain_pb2.PictureChunk)


def public_subject(kind: str, *names: str) -> str:
    return ".".join(["assay.v1", kind, *map(token, names)])
