"""Commands about one answer's verdict: override and revisions."""

from typing import Annotated

from typer import Argument, Option

import assay
from assay_cli.commands import options
from assay_cli.output import print_line, say, write_json

Model = Annotated[str, Option("--model", metavar="M", help="The model that answered.")]
ItemId = Annotated[str, Option("--item", metavar="ID", help="The item's id.")]
Repeat = Annotated[int, Option("--repeat", metavar="N", min=0, max=2**31, help="Which repeat, from 0.")]


def override(
    run: options.RunName,
    outcome: Annotated[str, Argument(metavar="OUTCOME", help="correct, incorrect or not_attempted.")],
    model: Model,
    item: ItemId,
    reason: Annotated[str, Option(metavar="TEXT", help="Why the judge was wrong.")],
    repeat: Repeat = 0,
    grading: options.Grading = "",
    author: Annotated[str, Option(metavar="NAME", help="Default: your login name.")] = "",
) -> None:
    """Put your verdict in place of the judge's, which is kept."""
    with assay.Client() as client:
        done = client.override(run, model, item, outcome, reason=reason, repeat=repeat, grading=grading, author=author)
    if done.pending:
        say("The override is stored, and takes effect once a scorer is running.", "yellow")
    else:
        say(f"The answer was {done.replaced_outcome} and is now {outcome}.")


def revisions(
    run: options.RunName,
    model: Model,
    item: ItemId,
    repeat: Repeat = 0,
    grading: options.Grading = "",
    as_json: options.AsJson = False,
) -> None:
    """List every verdict that one answer has had."""
    with assay.Client() as client:
        listed = client.revisions(run, model, item, repeat=repeat, grading=grading)
    if not listed:
        say("The answer has no verdict in this grading.")
    for each in listed:
        verdict = each.verdict
        if as_json:
            write_json(each)
        else:
            time, who = f"{each.time.ToDatetime():%Y-%m-%d %H:%M} UTC", verdict.author or verdict.decided_by or "nobody"
            print_line(f"{each.revision}  {time}  {verdict.outcome}  by {who}: {verdict.reason}")
