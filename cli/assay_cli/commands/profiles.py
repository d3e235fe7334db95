"""What each model is good at, and which to choose."""

from typing import Annotated

from typer import Option

import assay
from assay.errors import InputError
from assay_cli.commands import options
from assay_cli.output import print_result, write_json


def profile(
    run: options.RunName,
    as_json: options.AsJson = False,
    grading: options.Grading = "",
    models: options.Models = None,
) -> None:
    """Show each model's strengths and weaknesses."""
    from assay_cli.tables.profile import print_profile
    from assay_cli.terminal import results

    with assay.Client() as client:
        built = client.profile(run, grading=grading, models=models or ())
    if as_json:
        write_json(built, indent=True)
    else:
        print_profile(built, results, every_matrix=bool(models))


def portfolio(
    run: options.RunName,
    weights: Annotated[
        list[str] | None,
        Option("--weight", metavar="DOMAIN=W", help="Repeat it: only the domains named count. Default: all, equally."),
    ] = None,
    max_price: Annotated[float | None, Option(metavar="P", help="The most to pay for 1,000 answers.")] = None,
    prices: Annotated[
        list[str] | None, Option("--price", metavar="MODEL=P", help="A model's price for 1,000 answers. Repeat it.")
    ] = None,
    groups: Annotated[
        list[str] | None, Option("--group", metavar="NAME=M1,M2", help="A group of models to compare. Repeat it.")
    ] = None,
    as_json: options.AsJson = False,
    grading: options.Grading = "",
) -> None:
    """Choose models by your own weights and a price limit."""
    from assay_cli.tables.portfolio import print_portfolio

    by_domain, by_model = _numbers("--weight", "DOMAIN=W", weights), _numbers("--price", "MODEL=P", prices)
    members = {
        name: [model.strip() for model in models.split(",") if model.strip()]
        for name, models in _pairs("--group", "NAME=M1,M2", groups, free_name=False).items()
    }
    with assay.Client() as client:
        built = client.portfolio(
            run, grading=grading, weights=by_domain, max_price=max_price, prices=by_model, groups=members
        )
    print_result(built, print_portfolio, as_json)


def _pairs(flag: str, form: str, given: list[str] | None, *, free_name: bool) -> dict[str, str]:
    """A name may hold `=` if it is free, and otherwise a value may."""
    pairs: dict[str, str] = {}
    for text in given or ():
        name, equals, value = text.rpartition("=") if free_name else text.partition("=")
        if not equals:
            raise InputError(f'{flag}: "{text}" has no "=". Write {form}.')
        if name in pairs:
            raise InputError(f'{flag}: "{name}" is there twice. Give it once.')
        pairs[name] = value
    return pairs


def _numbers(flag: str, form: str, given: list[str] | None) -> dict[str, float]:
    numbers = {}
    for name, value in _pairs(flag, form, given, free_name=True).items():
        try:
            numbers[name] = float(value)
        except ValueError:
            raise InputError(f'{flag}: "{value}" is not a number. Write {form}, and repeat {flag} for more.') from None
    return numbers


COMMANDS = (profile, portfolio)
