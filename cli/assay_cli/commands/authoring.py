"""The command that builds items from documents."""

from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer
from typer import Argument, Option

import assay
from assay.client.flags import Flag, flags_in
from assay.client.options import EndpointOptions, RunOptions
from assay_cli.commands.flags import with_flags
from assay_cli.output import say, warn

_TARGET_HELP = "Items for each theme and type: N, TYPE=N, THEME=N or THEME:TYPE=N. Repeat it for more. Default: 10."
_BUDGET_HELP = "The most that the folder's calls may cost in all. It is kept until changed; `none` removes it."
_OF_A_RUN = flags_in(RunOptions)


class AuthorOptions(EndpointOptions, total=False):
    theme: Annotated[str, Flag("One theme for every document.", "NAME")]
    theme_from: Annotated[Literal["name", "folder"], Flag("What names a document's theme. Default: its name.")]
    domain: Annotated[str, Flag("The field that items must be in. Default: the text's.", "TEXT")]
    judge: Annotated[str, Flag("The model that filters the items. Default: the author.", "M")]
    judge_base_url: Annotated[str, _OF_A_RUN["judge_base_url"]]
    judge_api: Annotated[str, _OF_A_RUN["judge_api"]]
    max_tokens: Annotated[int, _OF_A_RUN["max_tokens"]]
    temperature: Annotated[float, _OF_A_RUN["temperature"]]
    budget: Annotated[float, _OF_A_RUN["budget"]._replace(help=_BUDGET_HELP)]
    dry_run: Annotated[bool, _OF_A_RUN["dry_run"]]


@with_flags
def author(
    documents: Annotated[list[Path], Argument(metavar="DOCUMENTS", help="Text, Markdown, PDF or DOCX, or folders.")],
    model: Annotated[str, Option(metavar="M", help="An alias, provider/name, or a name with --base-url.")],
    output: Annotated[Path, Option(metavar="DIR", help="The folder for the items and replies.")] = Path("authored"),
    target: Annotated[list[str] | None, Option(metavar="N", help=_TARGET_HELP)] = None,
    seed: Annotated[
        int,
        Option(metavar="N", min=0, help="The seed that picks passages, false statements and the right option's place."),
    ] = 0,
    **options: Unpack[AuthorOptions],
) -> None:
    """Write items from documents with a model. Run it again to finish what is missing."""
    from assay_cli.tables.authoring import closing_lines, estimate_line, print_authored, showing_headway
    from assay_cli.terminal import messages, results

    targets = dict(map(_target, target or ()))
    try:
        with showing_headway(messages) as show:
            authored = assay.author(
                documents, model, output=output, targets=targets, seed=seed, on_progress=show, on_notice=warn, **options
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
