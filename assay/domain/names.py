"""Which names a run, a model or a group may have."""

from assay.domain.text import has_control
from assay.errors import InputError

MAX_NAME = 200


def check_name(kind: str, name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME or has_control(name):
        raise InputError(f"{name[:40]!r} cannot name {kind}. Use 1 to {MAX_NAME} printable characters.")
