"""Which names a run, a model or a group may have."""

from assay.domain.text import has_control
from assay.errors import InputError
from assay.messages import msg

MAX_NAME = 200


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
