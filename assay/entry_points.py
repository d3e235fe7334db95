"""Loading the classes that other packages register."""

from collections.abc import Callable
from importlib.metadata import entry_points
from inspect import signature
from typing import Any

from assay.errors import InputError


def load_entry_point(group: str, name: str, what: str) -> tuple[Any, str]:
    """What is registered under the name, and the version of its package. Messages call it a `what`."""
    registered = entry_points(group=group)
    found = list(registered.select(name=name))
    if not found:
        installed = ", ".join(sorted(registered.names)) or "none"
        raise InputError(
            f'No installed package has the {what} "{name}" (installed: {installed}). '
            "Install its package beside Assay, on every machine that serves it."
        )
    if len(classes := sorted({entry.value for entry in found})) > 1:
        raise InputError(f'The {what} "{name}" is both {" and ".join(classes)}. Uninstall one of them.')
    entry = found[0]
    try:
        return entry.load(), entry.dist.version if entry.dist else ""
    except (Exception, SystemExit) as error:
        raise InputError(
            f'The {what} "{name}" ({entry.value}) cannot be imported: {error!r}. Mend or reinstall its package.'
        ) from error


def argument_problem(plugin: Callable[..., object], /, *arguments: object, **options: object) -> str:
    """Why the class cannot take these, or "". It is not constructed, which may take minutes and is a worker's job."""
    try:
        signature(plugin).bind(*arguments, **options)
    except TypeError as error:
        return str(error)
    return ""
