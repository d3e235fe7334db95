"""The flags that settle a file, for every command that reads items or replies."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from assay.domain.vocabulary import ItemType, KeyForm, ListKeys, Matching, UnknownColumns

if TYPE_CHECKING:
    from assay.readers.hints import Hints


def _hints(
    column: Annotated[
        list[str] | None,
        Option(metavar="NAME=FIELD", help="What a column holds: a field, an option's letter, or tag. Repeatable."),
    ] = None,
    unknown_columns: Annotated[
        UnknownColumns | None, Option(help="What every unknown column of sentences, messages or picture paths is.")
    ] = None,
    match: Annotated[Matching | None, Option(help="Only the reference itself, after trimming, is right.")] = None,
    key_form: Annotated[KeyForm | None, Option(help="How an answer names the right option.")] = None,
    list_keys: Annotated[ListKeys | None, Option(help="What a list of answers stands for.")] = None,
    type: Annotated[
        ItemType | None, Option("--type", metavar="TYPE", help="The type of items that state no known one.")
    ] = None,
    sheet: Annotated[str, Option(metavar="NAME", help="Read only this sheet of a workbook.")] = "",
    rows_key: Annotated[str, Option(metavar="KEY", help="The top-level key that the rows are under.")] = "",
    option_seed: Annotated[int, Option(metavar="N", help="Orders options given as right and wrong answers.")] = 0,
    read_flagged: Annotated[
        bool, Option("--read-flagged", help="Read on past cells with dates, pictures or equations.")
    ] = False,
) -> "Hints":
    from assay.readers.hints import Hints
    from assay_cli.terminal import say

    columns: dict[str, str] = {}
    for pair in column or ():
        name, equals, meaning = pair.rpartition("=")
        if not equals or name in columns:
            raise BadParameter("name each column once, as in --column Frage=question.", param_hint="--column")
        columns[name] = meaning.strip()
    return Hints(
        columns=columns,
        unknown_columns=unknown_columns or "",
        match=match or "",
        key_form=key_form or "",
        list_keys=list_keys or "",
        type=type or "",
        sheet=sheet,
        rows_key=rows_key,
        option_seed=option_seed,
        read_flagged=read_flagged,
        on_notice=lambda notice: say(notice, "yellow"),
    )


def with_hints(command: Callable[..., None]) -> Callable[..., None]:
    """Shows the flags in place of the command's keyword-only `hints`, and passes them to it as `Hints`."""
    flags = inspect.signature(_hints).parameters
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "hints"]
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *flags.values())]

    @wraps(command)
    def hinted(**given: Any) -> None:
        hints = _hints(**{name: given.pop(name) for name in flags})
        command(**given, hints=hints)

    vars(hinted)["__signature__"] = inspect.Signature(parameters)
    hinted.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return hinted
