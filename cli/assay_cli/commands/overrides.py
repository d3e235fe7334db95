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
    model: Model,
    item: ItemId,
    reason: Annotated[str, Option(metavar="TEXT", help="Why the judge was wrong.")],
    outcome: Annotated[str, Argument(metavar="OUTCOME", help="correct, incorrect or not_attempted.")] = "",
    met: Annotated[
        str | None, Option(metavar="N,N", help="In place of OUTCOME: which of a rubric's criteria are met, or `none`.")
    ] = None,
    repeat: Repeat = 0,
    grading: options.Grading = "",
    author: Annotated[str, Option(metavar="NAME", help="Default: your login name.")] = "",
) -> None:
    """Put your verdict in place of the judge's, which is kept."""
    from assay.domain.criteria import read_met
    from assay.domain.json_values import RowError

    if not outcome and met is None:
        raise assay.InputError("Give the outcome (correct, incorrect or not_attempted) or, for a rubric, --met.")
    try:
        numbers = None if met is None else read_met(met).numbers
    except RowError as error:
        raise error.at("--met") from None
    with assay.Client() as client:
        done = client.override(
            run, model, item, outcome, met=numbers, reason=reason, repeat=repeat, grading=grading, author=author
        )
    if done.pending:
        say("The override is stored, and takes effect once a scorer is running.", "yellow")
    else:
        say(f"The answer was {done.replaced_outcome} and is now {done.outcome}. It scores {done.score:.1%}.")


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
            score = f" {verdict.score:.1%}" * (0 < verdict.score < 1)
            print_line(f"{each.revision}  {time}  {verdict.outcome}{score}  by {who}: {verdict.reason}")
