"""Assay evaluates language models.

import assay

with assay.Client() as client:
    run = client.run("items.csv", ["deepseek/deepseek-flash"])
    for model in client.report(run.name).models:
        print(model.model, model.accuracy)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from assay.errors import (
    AssayError,
    ConflictError,
    DeniedError,
    InputError,
    LimitError,
    NotFoundError,
    UnauthenticatedError,
    UnavailableError,
)

if TYPE_CHECKING:
    from assay.authoring.author import author
    from assay.client.client import Client
    from assay.client.frames import to_frame
    from assay.plain import to_plain
    from assay.readers import read_items
    from assay.readers.checking import check_items

__all__ = [
    "AssayError",
    "Client",
    "ConflictError",
    "DeniedError",
    "InputError",
    "LimitError",
    "NotFoundError",
    "UnauthenticatedError",
    "UnavailableError",
    "author",
    "check_items",
    "read_items",
    "to_frame",
    "to_plain",
]

# Loaded on first use, so that `assay --help` and a subscriber that wants only `assay.v1` start quickly.
_LAZY = {
    "author": "assay.authoring.author",
    "check_items": "assay.readers.checking",
    "Client": "assay.client.client",
    "read_items": "assay.readers",
    "to_frame": "assay.client.frames",
    "to_plain": "assay.plain",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'assay' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
