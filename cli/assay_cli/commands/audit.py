"""Commands that measure a judge: audit, sample and label."""

import re
import shlex
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import assay
from assay_cli.commands import options
from assay_cli.output import say, warn, write_json

Kind = Literal["false_pass", "false_fail", "criteria", "attempt", "unsettled"]


def audit(
    run: options.RunName,
    grading: options.Grading = "",
    against: Annotated[
        str,
        Option(
            metavar="NAME",
            help="Another grading, `labels` for people's, or `imported` for the verdicts in another tool's log. "
            "Default: the labels, else the imported verdicts, else the only other grading.",
        ),
    ] = "",
    limit: Annotated[int, Option(metavar="N", min=0, max=10**9, help="Disagreements to list.")] = 10,
    kind: Annotated[
        Kind | None, Option(help="List only this kind of disagreement. Default: the first three kinds.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare a judge's verdicts with people's or another judge's."""
    from assay_cli.tables.audit import print_audit
    from assay_cli.terminal import results

    with assay.Client() as client:
        built = client.audit(run, grading=grading, against=against)
        found = client.disagreements(run, grading=built.grading, against=built.against, kind=kind or "")
        listed = list(islice(found, limit))
        more = next(found, None) is not None
    if as_json:
        plain = {"disagreements": listed, "more_disagreements": more}
        write_json(assay.to_plain(built) | plain, indent=True)
    else:
        print_audit(built, listed, results, more=more)


def sample(
    run: options.RunName,
    size: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Answers in all, with earlier draws. Default: enough for corrected scores."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(metavar="FILE", help="A new .csv, .xlsx or .jsonl file. Default: RUN-sample-N.csv."),
    ] = None,
    seed: Annotated[
        int | None,
        Option(metavar="N", min=0, help="The random seed. A run's later samples keep that of its first. Default: 0."),
    ] = None,
) -> None:
    """Write a sheet of random answers for people to label."""
    stem = re.sub(r"[^\w.+-]", "_", run).lstrip(".-")[:60]
    with assay.Client(on_notice=warn) as client:
        if size is None:
            backlog = client.backlog(run)
            size = max(backlog.sample_needed, backlog.sample.size, 1)
        output = output or Path(f"{stem}-sample-{size}.csv")
        drawn = client.sample(run, size, seed=seed, output=output)
    if drawn.labelled == drawn.size:
        say(f"All {drawn.size:,} answers of the sample have a label, so no file was written. Raise --size for more.")
        return
    say(
        f"{output} holds {drawn.size - drawn.labelled:,} of the sample's {drawn.size:,} answers. From the top, and "
        "skipping none, fill in `label` with correct, incorrect or not_attempted (or 1 and 0, 对 and 错). For "
        'a rubric, fill in `met` instead, as "1 3" or "none". Then:'
    )
    say(f"  {shlex.join(['assay', 'label', run, str(output)])}")


def label(
    run: options.RunName,
    files: Annotated[list[Path], Argument(metavar="FILE...", help="A sample with its labels filled in.")],
    override: Annotated[
        str | None, Option(metavar="REASON", help="Also override the primary grading's verdicts.")
    ] = None,
    author: Annotated[str, Option(metavar="NAME", help="Who gave the labels. Default: your login name.")] = "",
) -> None:
    """Store the labels from that sheet, for `audit` to use.

    Audits and reports use them. No verdict changes without --override.
    """
    from assay.v1.audit_pb2 import LabelOverride

    how = None if override is None else LabelOverride(reason=override)
    with assay.Client(on_notice=warn) as client:
        response = client.label(run, files, override=how, author=author)
    drawn = response.sample
    progress = f" Of the sample's {drawn.size:,} answers, {drawn.labelled:,} now have one." if drawn.size else ""
    say(f"Labels stored: {response.stored:,}.{progress} `assay audit` and `assay report` use them.")
    if how is not None:
        say(f"Verdicts overridden: {response.overridden:,}{', once a scorer is running' * response.pending}.")
