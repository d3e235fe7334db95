"""Commands about people's decisions: override, review-key and revisions."""

from typing import Annotated

from typer import Argument, Option

import assay
from assay_cli.commands import options
from assay_cli.output import print_line, say, warn, write_json

Model = Annotated[str, Option("--model", metavar="MODEL", help="The model that answered.")]
ItemId = Annotated[str, Option("--item", metavar="ID", help="The item's id.")]
Author = Annotated[str, Option(metavar="NAME", help="Who decided. Default: your login name.")]
Repeat = Annotated[int, Option("--repeat", metavar="N", min=0, max=2**31, help="Which repeat, from 0.")]


def override(
    run: options.RunName,
    model: Model,
    item: ItemId,
    outcome: Annotated[str, Argument(metavar="OUTCOME", help="correct, incorrect or not_attempted.")] = "",
    reason: Annotated[str, Option(metavar="TEXT", help="Why the judge was wrong. Required, except with --undo.")] = "",
    met: Annotated[
        str | None, Option(metavar="N,N", help="In place of OUTCOME: which of a rubric's criteria are met, or `none`.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Restore the judge's verdict.")] = False,
    repeat: Repeat = 0,
    grading: options.Grading = "",
    author: Author = "",
) -> None:
    """Replace the judge's verdict on one answer with your own. The judge's stays in the history."""
    from assay.domain.criteria import read_met
    from assay.domain.json_values import RowError

    if not outcome and met is None and not undo:
        raise assay.InputError("Give the outcome (correct, incorrect or not_attempted) or, for a rubric, --met.")
    if not reason and not undo:
        raise assay.InputError("Say with --reason why the judge was wrong.")
    try:
        numbers = None if met is None else read_met(met).numbers
    except RowError as error:
        raise error.at("--met") from None
    with assay.Client() as client:
        done = client.override(
            run,
            model,
            item,
            outcome,
            met=numbers,
            reason=reason,
            repeat=repeat,
            grading=grading,
            author=author,
            undo=undo,
        )
    if done.pending:
        say("The override is stored, and takes effect once a scorer is running.", "yellow")
    elif done.unchanged:
        say(f"The answer is {done.outcome}, and has {'no override' if undo else 'this override already'}.")
    elif undo:
        say(f"The answer was {done.replaced_outcome} and has the judge's verdict again: {done.outcome}.")
    else:
        say(f"The answer was {done.replaced_outcome} and is now {done.outcome}. It scores {done.score:.1%}.")


def review_key(
    run: options.RunName,
    item: ItemId,
    key: Annotated[str, Argument(metavar="KEY", help="The right key, as the run shows the options.")] = "",
    stands: Annotated[bool, Option("--stands", help="In place of KEY: the item's key is right.")] = False,
    undo: Annotated[bool, Option("--undo", help="In place of KEY: take the review back.")] = False,
    reason: Annotated[str, Option(metavar="TEXT", help="The reason for your decision.")] = "",
    author: Author = "",
    dry_run: Annotated[bool, Option("--dry-run", help="Only count what would change.")] = False,
) -> None:
    """Correct or uphold the key of a choice or true/false item."""
    if bool(key.strip()) + stands + undo != 1:
        raise assay.InputError("Give one of these: the right key, --stands or --undo.")
    with assay.Client(on_notice=warn) as client:
        done = client.review_key(run, item, key, reason=reason, author=author, dry_run=dry_run, undo=undo)
    if done.unchanged:
        print_line(f"The key is {done.reference}, and has {'no review' if undo else 'this review already'}.")
        return
    print_line(f"Dry run: the key is still {done.reference}." if dry_run else f"The key is {done.reference}.")
    if not stands:
        print_line(
            f"Answers in the primary grading that become correct: {done.to_correct:,}, incorrect: "
            f"{done.to_incorrect:,}, undecided: {done.unread:,}. Unchanged: {done.confirmed:,}."
        )
    if done.unread:
        print_line("The undecided ones are judged when the run is next submitted or rejudged.")
    if done.lapsed:
        print_line(f"Answers whose override or label rests on the former key, and lapses: {done.lapsed:,}.")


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
            who += f", after a change by {verdict.revised_by}" * bool(verdict.revised_by)
            print_line(f"{each.revision}  {time}  {verdict.outcome}{score}  by {who}: {verdict.reason}")
