"""Commands with which a person reviews authored items."""

from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from assay_cli.commands import options
from assay_cli.output import print_line, say, warn, write_json

if TYPE_CHECKING:
    from assay.authoring.review.status import Recheck


Folder = Annotated[Path, Argument(metavar="DIR", help="The folder that `assay author` wrote.")]
Output = Annotated[
    Path, Option("--output", "-o", metavar="SHEET", help="The sheet to write, .xlsx or .csv. Never overwritten.")
]
Headings = Annotated[
    options.Language | None, Option("--language", help="The language of the headings. Default: that of most items.")
]


def review(
    folder: Folder,
    output: Output = Path("review.xlsx"),
    decided: Annotated[bool, Option("--all", help="Also the items that a person has decided on.")] = False,
    language: Headings = None,
) -> None:
    """Write a sheet on which to accept, edit or reject authored items."""
    from assay.authoring.review import write_review

    count = write_review(folder, output, decided=decided, language=language)
    _say_next(f"Items written to {output}: {count:,}.", folder, output)


def recheck(
    folder: Folder,
    output: Output = Path("recheck.xlsx"),
    size: Annotated[int, Option(metavar="N", min=1, help="How many items to draw.")] = 100,
    seed: Annotated[int, Option(metavar="N", help="The same seed draws the same items.")] = 0,
    language: Headings = None,
) -> None:
    """Write a sheet with a random sample of the accepted items, for a second look."""
    from assay.authoring.review import write_recheck

    draw = write_recheck(folder, output, size=size, seed=seed, language=language)
    _say_next(f"Items written to {output}: {len(draw.ids):,} of {draw.population:,} accepted.", folder, output)


def apply(folder: Folder, sheet: Annotated[Path, Argument(metavar="SHEET", help="The sheet, filled in.")]) -> None:
    """Store the decisions on a sheet from `review` or `recheck`."""
    from assay.authoring.review import apply_review

    applied = apply_review(folder, sheet)
    for notice in applied.notices:
        warn(notice)
    say(
        f"Rows applied: {applied.accepted:,} accepted, {applied.edited:,} edited, {applied.rejected:,} rejected. "
        f"Applied before: {applied.repeated:,}. Undecided: {applied.undecided:,}."
    )
    status(folder)


def status(folder: Folder, as_json: options.AsJson = False) -> None:
    """Count the authored items by decision, and give each recheck's pass rate."""
    from assay.authoring.review import review_status

    found = review_status(folder)
    if as_json:
        write_json(found, indent=True)
        return
    print_line(f"Items: {found.accepted:,} accepted, {found.edited:,} edited, {found.unaudited:,} unaudited.")
    print_line(f"Rejected: {found.rejected_in_review:,} in review, {found.rejected_in_authoring:,} in authoring.")
    for number, recheck in enumerate(found.rechecks, 1):
        print_line(_recheck_line(number, recheck))


def _recheck_line(number: int, recheck: "Recheck") -> str:
    line = f"Recheck {number} ({recheck.drawn:,} of {recheck.population:,} items, seed {recheck.seed}): "
    if recheck.interval is None:
        return f"{line}no row is filled yet."
    low, high = recheck.interval
    line += (
        f"{recheck.passed:,} of {recheck.passed + recheck.failed:,} passed, {recheck.pass_rate:.1%} "
        f"(95% interval {low:.1%} to {high:.1%})."
    )
    if recheck.unfilled:
        low, high = recheck.bounds
        line += f" Unfilled rows: {recheck.unfilled:,}, so the sample's rate may end between {low:.1%} and {high:.1%}."
    return line


def _say_next(done: str, folder: Path, sheet: Path) -> None:
    say(f"{done} Fill in the first column, then run: assay items apply {quote(str(folder))} {quote(str(sheet))}")
