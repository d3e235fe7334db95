"""Lays out `--help`. Typer has headings only with rich, which is slow to load."""

import re
from typing import TYPE_CHECKING

from typer.core import TyperCommand, TyperGroup

from assay_cli.help.examples import examples_of
from assay_cli.help.headings import COMMANDS, OPTIONS

if TYPE_CHECKING:
    from typer._click import Context, HelpFormatter, Parameter


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: "Context") -> list[str]:
        arguments = [one for one in self.params if one.param_type_name == "argument"]
        needed = [one for one in self.params if one.required and one not in arguments]
        return [*map(_argument, arguments), *(f"{one.opts[0]} {one.metavar}" for one in needed), "[OPTIONS]"]

    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        _write_examples(ctx, formatter)
        _write_parameters(ctx, formatter)


class Group(TyperGroup):
    def format_options(self, ctx: "Context", formatter: "HelpFormatter") -> None:
        _write_examples(ctx, formatter)
        for heading, names in ({"Commands": self.commands} if ctx.parent else COMMANDS).items():
            with formatter.section(heading):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(200)) for name in names])
        _write_parameters(ctx, formatter)


def _name(ctx: "Context") -> str:
    return f"{_name(ctx.parent)} {ctx.info_name}".strip() if ctx.parent else ""


def _write_examples(ctx: "Context", formatter: "HelpFormatter") -> None:
    examples = examples_of(_name(ctx))
    with formatter.section("Example" if len(examples) == 1 else "Examples"):
        # Never wrapped, so that each can be pasted.
        formatter.write("".join(f"  {line}\n" for line in examples))


def _write_parameters(ctx: "Context", formatter: "HelpFormatter") -> None:
    arguments, options = [], {}
    for one in ctx.command.get_params(ctx):
        if record := one.get_help_record(ctx):
            if one.param_type_name == "argument":
                arguments.append((_argument(one), _plain(record[1])))
            else:
                options[one.opts[0]] = (re.sub("[<>]", "", record[0]), _plain(record[1]))
    headed = {
        heading: [options.pop(flag) for flag in flags.split()] for heading, flags in OPTIONS.get(_name(ctx), {}).items()
    }
    for heading, rows in {"Arguments": arguments, "Options": list(options.values()), **headed}.items():
        if rows:
            with formatter.section(heading):
                formatter.write_dl(rows, col_max=24)


def _argument(argument: "Parameter") -> str:
    name = (argument.metavar or str(argument.name).upper()).strip("[].")
    return (name if argument.required else f"[{name}]") + "..." * (argument.nargs == -1)


def _plain(help: str) -> str:
    """Of Typer's "[default: 10; 0<=x<=10000; required]", only the default is kept, as a sentence."""
    text, _, notes = help.partition("  [")
    default = re.match(r"default: ([^;\]]+)", notes)
    return f"{text} Default: {default[1]}." if default else text
