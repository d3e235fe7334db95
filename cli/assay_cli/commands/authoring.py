"""The command that builds items from documents."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Unpack

import typer
from typer import Argument, Option

import assay
from assay.client.options import EndpointOptions
from assay_cli.commands.flags import run_flag, with_flags
from assay_cli.output import say, warn


class ThemeFrom(StrEnum):
    NAME = "name"
    FOLDER = "folder"


_TARGET_HELP = "Items for each theme and type: N, TYPE=N, THEME=N or THEME:TYPE=N. Repeat it for more. Default: 10."
_BUDGET_HELP = "The most that the folder's calls may cost in all. It is kept until changed; `none` removes it."


@with_flags
def author(
    documents: Annotated[
        list[Path], Argument(metavar="DOCUMENTS", help="Text, Markdown, PDF or DOCX, or folders.", show_default=False)
    ],
    model: Annotated[str, Option("--model", metavar="M", help="An alias, provider/name, or a name with --base-url.")],
    output: Annotated[Path, Option(metavar="DIR", help="The folder for the items and replies.")] = Path("authored"),
    target: Annotated[list[str] | None, Option(metavar="N", help=_TARGET_HELP)] = None,
    theme: Annotated[str, Option(metavar="NAME", help="One theme for every document.")] = "",
    theme_from: Annotated[ThemeFrom, Option(help="What names a document's theme.")] = ThemeFrom.NAME,
    domain: Annotated[str, Option(metavar="TEXT", help="The field that items must be in. Default: the text's.")] = "",
    seed: Annotated[int, Option(metavar="N", min=0, help="Decides the passages, negations and keys.")] = 0,
    judge: Annotated[str, Option(metavar="M", help="The model that filters the items. Default: the author.")] = "",
    judge_base_url: Annotated[str, run_flag("judge_base_url")] = "",
    max_tokens: Annotated[int | None, run_flag("max_tokens")] = None,
    temperature: Annotated[float | None, run_flag("temperature")] = None,
    budget: Annotated[float | None, run_flag("budget", _BUDGET_HELP)] = None,
    dry_run: Annotated[bool, run_flag("dry_run")] = False,
    **endpoint: Unpack[EndpointOptions],
) -> None:
    """Write items from documents with a model. Run it again to finish what is missing."""
    from assay_cli.tables.authoring import closing_lines, estimate_line, print_authored, showing_headway
    from assay_cli.terminal import messages, results

    try:
        with showing_headway(messages) as show:
            authored = assay.author(
                documents,
                model,
                output=output,
                targets=dict(map(_target, target or ())),
                theme=theme,
                theme_from=theme_from,
                domain=domain,
                seed=seed,
                judge=judge,
                judge_base_url=judge_base_url,
                max_tokens=max_tokens,
                temperature=temperature,
                budget=budget,
                dry_run=dry_run,
                on_progress=show,
                on_notice=warn,
                **endpoint,
            )
    except KeyboardInterrupt:
        say("Stopped. The replies that arrived are stored, and the same command goes on from them.")
        raise typer.Exit(130) from None
    if authored.estimate:
        say("Dry run. Nothing was stored and nothing was called.", "bold")
        print_authored(authored, results)
        results.print(estimate_line(authored.estimate), soft_wrap=True)
        return
    if authored.items or authored.rejected or not authored.problems:
        print_authored(authored, results)
        for line in closing_lines(authored):
            say(line)
    for problem in authored.problems:
        say(problem, "red")
    if authored.problems or not authored.items:
        raise typer.Exit(1)


def _target(text: str) -> tuple[str, int]:
    key, _, count = text.rpartition("=")
    if not (count.strip().isdecimal() and len(count) < 10):
        raise typer.BadParameter("give a count, as in 20, choice=20 or magnets:choice=20.", param_hint="--target")
    return key.strip(), int(count)


COMMANDS: list[Callable[..., None]] = [author]
