"""Makes flags of the options that `assay.client.options` declares."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

from typer import BadParameter, Option

from assay.client.flags import Flag, flags_in, options_of
from assay.client.options import RunOptions

_TIME_FORMATS = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows a flag for each key of the command's `**options: Unpack[…]`, and passes it those that were given."""
    options = options_of(command)
    flags = flags_in(options)
    *own, _ = inspect.signature(command).parameters.values()
    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in own]
    for name, flag in flags.items():
        kind: Any = list[str] if flag.gather else flag.kind or get_args(options.__annotations__[name])[0]
        annotation = Annotated[kind | None, _option(name, flag)]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation))

    @wraps(command)
    def flagged(**given: Any) -> None:
        for name, flag in flags.items():
            if given.get(name) is None:
                given.pop(name, None)
            elif flag.gather:
                given[name] = _parsed(flag.gather, given[name], flag.name or None)
        command(**given)

    vars(flagged)["__signature__"] = inspect.Signature(parameters)
    flagged.__annotations__ = {one.name: one.annotation for one in parameters}
    return flagged


def run_flag(name: str, help: str = "") -> Any:
    """One of a run's flags, for a command that takes only a few of them."""
    return _option(name, flags_in(RunOptions)[name], help)


def _option(name: str, flag: Flag, help: str = "") -> Any:
    return Option(
        flag.name or f"--{name.replace('_', '-')}",
        help=help or flag.help,
        metavar=flag.metavar,
        min=flag.least,
        max=None if flag.least is None else flag.most,
        parser=_parser(flag.parse) if flag.parse else None,
        formats=_TIME_FORMATS,
        show_default=False,
        hidden=flag.hidden,
    )


def _parser(parse: Callable[[str], float]) -> Callable[[str], object]:
    return lambda text: _parsed(parse, text)


def _parsed(parse: Callable[[Any], object], typed: object, flag: str | None = None) -> object:
    try:
        return parse(typed)
    except ValueError as error:
        raise BadParameter(str(error), param_hint=flag) from None
