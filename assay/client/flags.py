"""How an option is declared once, to be both a Python keyword and a flag of the command line.

The command line imports this at start-up, so it imports nothing heavy.
"""

import inspect
import math
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, get_args

from assay.errors import InputError

MAX_UINT32 = 2**32 - 1

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Flag(NamedTuple):
    """Annotates a key of a `TypedDict`. A function takes those keys as `**options: Unpack[ThatDict]`."""

    help: str
    metavar: str | None = None
    name: str = ""
    """On the command line, if it is not the keyword with dashes."""
    kind: Any = None
    """Its type on the command line, if that is not the keyword's: `Path`, an enum of choices, or a list."""
    least: int | None = None
    """Makes it a count, which is checked against `least` and `most`."""
    most: int = MAX_UINT32
    parse: Callable[[str], float] | None = None
    """Reads what was typed, such as "5%", or raises `ValueError` with advice."""
    gather: Callable[[list[str]], object] | None = None
    """Like `parse`, for all the texts of a flag that is repeated."""
    hidden: bool = False


def flags_in(options: type) -> dict[str, Flag]:
    return {name: get_args(annotation)[1] for name, annotation in options.__annotations__.items()}


def options_of(function: Callable[..., object]) -> type:
    """The `TypedDict` in a function's `**options: Unpack[…]`."""
    options: type = get_args([*inspect.signature(function).parameters.values()][-1].annotation)[0]
    return options


def checks_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Refuses an unknown keyword or a count out of range, drops options that are None, and lists them for `help`."""
    flags = flags_in(options_of(function))
    own = [one.name for one in inspect.signature(function).parameters.values() if one.kind is not one.VAR_KEYWORD]

    @wraps(function)
    def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        for name in [name for name in keywords if name not in own]:
            if name not in flags:
                known = ", ".join([*own[1:], *flags])
                raise TypeError(f"{function.__name__}() has no option {name!r}. Choose from {known}.")
            if keywords[name] is None:
                del keywords[name]
            elif (least := flags[name].least) is not None:
                check_count(name, keywords[name], least, flags[name].most)
        return function(*arguments, **keywords)

    listed = "".join(f"\n    {name}: {flag.help}" for name, flag in flags.items())
    checked.__doc__ = f"{inspect.getdoc(function)}\n\nOptions, as the command's flags:{listed}"
    return checked


def check_count(name: str, count: object, least: int = 0, most: int = MAX_UINT32) -> None:
    """Refuse what a message cannot carry, or would take for a setting that was left out."""
    if count is not None and not (isinstance(count, int) and least <= count <= most):
        raise InputError(f"`{name}` cannot be {count!r}. Give a whole number from {least} to {most}.")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def share(text: str) -> float:
    share = _number(text[:-1]) / 100 if text.endswith(("%", "％")) else _number(text)
    if not 0 < share <= 1:
        raise ValueError("give a share above 0 and up to 1, such as 0.05 or 5%.")
    return share


def points(text: str) -> float:
    """As a share of 1."""
    if not (points := _number(text.removeprefix("±").removesuffix("%"))) >= 0:
        raise ValueError("give points of accuracy, such as 1 or 0.5.")
    return points / 100


def positive_points(text: str) -> float:
    if not (share := points(text)):
        raise ValueError("give more than 0 points, such as 1 or 0.5. Only a full run is exact.")
    return share


def amount(text: str) -> float:
    amount = math.inf if text.lower() == "none" else _number(text)
    if not amount >= 0:
        raise ValueError("give an amount such as 2.50, with no currency sign, or `none`.")
    return amount


def _named(flag: str, form: str, texts: list[str], *, free_name: bool) -> list[tuple[str, str]]:
    """Splits each NAME=VALUE. A name may hold `=` if it is free, and otherwise a value may."""
    if bare := [text for text in texts if "=" not in text]:
        raise InputError(f'{flag}: "{bare[0]}" has no "=". Write {form}.')
    pairs = [(text.rpartition("=") if free_name else text.partition("="))[::2] for text in texts]
    if twice := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
        raise InputError(f'{flag}: "{twice[0]}" is there twice. Give it once.')
    return pairs


def named_numbers(flag: str, form: str, texts: list[str]) -> dict[str, float]:
    numbers = {}
    for name, value in _named(flag, form, texts, free_name=True):
        try:
            numbers[name] = float(value)
        except ValueError:
            raise InputError(f'{flag}: "{value}" is not a number. Write {form}, and repeat {flag} for more.') from None
    return numbers


def model_groups(texts: list[str]) -> dict[str, list[str]]:
    groups = _named("--group", "NAME=M1,M2", texts, free_name=False)
    return {name: [model.strip() for model in models.split(",") if model.strip()] for name, models in groups}


def model_pairs(texts: list[str]) -> list[tuple[str, str]]:
    pairs = []
    for text in texts:
        model, _, other_model = text.partition("=")
        if not (model and other_model):
            raise InputError(f'--pair "{text}" does not name two models. Write it as A=B.')
        pairs.append((model, other_model))
    return pairs


def thresholds(flag: str, texts: list[str]) -> dict[str, float]:
    shares: dict[str, float] = {}
    for text in texts:
        name, named, number = text.rpartition("=")
        try:
            share = float(number)
        except ValueError:
            raise InputError(f'{flag} "{text}" does not end in a share. Write it as NAME=0.8.') from None
        if flag == "--min-model" and not named:
            raise InputError(f'{flag} "{text}" names no model. Write it as NAME={text}, or use --min-accuracy.')
        if shares.setdefault(name if named else "*", share) is not share:
            raise InputError(f'{flag} "{text}" sets a threshold for the second time. Give it once.')
    return shares


def column_meanings(texts: list[str]) -> dict[str, str]:
    columns: dict[str, str] = {}
    for text in texts:
        name, equals, meaning = text.rpartition("=")
        if not equals or name in columns:
            raise ValueError("name each column once, as in --column Frage=question.")
        columns[name] = meaning.strip()
    return columns


def labels(texts: list[str]) -> dict[str, str]:
    meta: dict[str, str] = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals or key in meta:
            raise ValueError("give each label once, as in --meta checkpoint=1200.")
        meta[key] = value
    return meta


def tag_values(texts: list[str]) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f'--tag "{text}" has no value. Write NAME=VALUE, such as source=textbook.')
        tags.setdefault(name, []).append(value)
    return tags
