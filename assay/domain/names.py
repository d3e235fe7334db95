"""Which names a run, a model or a group may have."""

from assay.domain.text import has_control
from assay.errors import InputError
from assay.messages import msg
from assay.v1.domain_pb2 import Benchmark

MAX_NAME = 200


def suite_of(benchmark: Benchmark) -> str:
    """A part of a benchmark must not pass for the whole: bbh-partial is another suite than bbh."""
    return "-".join(filter(None, [benchmark.name, benchmark.part]))


def check_name(kind: str, name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME or has_control(name):
        raise InputError(
            msg(
                "{name} cannot name {kind}. Use 1 to {most} printable characters.",
                name=repr(name[:40]),
                kind=kind,
                most=MAX_NAME,
            )
        )
