"""The streams that Assay keeps in JetStream."""

from typing import Any

from nats.js.api import DiscardPolicy, RetentionPolicy, StorageType, StreamConfig

from assay.bus.topics import QUEUES, STORED_EVENT_KINDS

_HOUR, _DAY = 3600, 24 * 3600

EVENTS = StreamConfig(
    name="ASSAY_EVENTS",
    subjects=[f"assay.v1.{kind}.>" for kind in STORED_EVENT_KINDS],
    retention=RetentionPolicy.LIMITS,
    storage=StorageType.FILE,
    max_age=7 * _DAY,
    max_bytes=2**30,
)


def _name(subject: str) -> str:
    return subject.replace(".", "_").upper()


def work_stream(subject: str) -> StreamConfig:
    return StreamConfig(
        name=_name(subject),
        subjects=[subject],
        retention=RetentionPolicy.WORK_QUEUE,
        storage=StorageType.FILE,
        # Planners send lost work again, so old work is only clutter.
        max_age=_HOUR,
        max_msgs=100_000,
        discard=DiscardPolicy.NEW,
    )


def _blob_store(prefix: str, **limits: Any) -> StreamConfig:
    return StreamConfig(
        name=_name(prefix), subjects=[f"{prefix}.>"], storage=StorageType.FILE, max_msgs_per_subject=1, **limits
    )


# These two outlive the work that they belong to, so that age clears only what a crash has left behind.
BODIES = _blob_store("assay.bodies", max_age=2 * _HOUR)
DEATHS = _blob_store("assay.deaths", max_age=2 * _HOUR)
SET_ASIDE = _blob_store("assay.set_aside", max_age=30 * _DAY, max_msgs=10_000)
SET_ASIDE_BODIES = _blob_store("assay.set_aside_bodies", max_age=30 * _DAY)

ALL = (EVENTS, *(work_stream(queue.subject) for queue in QUEUES), BODIES, DEATHS, SET_ASIDE, SET_ASIDE_BODIES)
