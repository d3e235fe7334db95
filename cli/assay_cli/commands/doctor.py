"""The `doctor` command."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from assay_cli.commands import options
from assay_cli.commands.flags import run_flag
from assay_cli.output import say, write_json


def doctor(
    models: Annotated[
        list[str] | None,
        typer.Option("--model", metavar="MODEL", help="Call only this model or @group. Repeat it for more."),
    ] = None,
    base_url: Annotated[str, run_flag("base_url")] = "",
    api_key_env: Annotated[str, run_flag("api_key_env")] = "",
    api: Annotated[str, run_flag("api")] = "",
    offline: Annotated[bool, typer.Option("--offline", help="Call no model.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Check the set-up and say what to mend.

    Checks the configuration, keys, judges, database, broker and server, and makes one tiny call to each model, which
    its provider may bill. Creates and changes nothing. Exits with 1 if there is a problem.
    """
    import asyncio

    from assay.logs import configure_logs
    from assay_cli.doctor.examination import examine
    from assay_cli.doctor.findings import Status, print_findings
    from assay_cli.doctor.models import Choice
    from assay_cli.terminal import results

    configure_logs("error")
    with redirect_stdout(sys.stderr):  # A function that is being asked may print.
        findings = asyncio.run(examine(Choice(models or [], base_url, api_key_env, offline, api), say))
    healthy = all(finding.status != Status.PROBLEM for finding in findings)
    if as_json:
        write_json({"ok": healthy, "findings": findings}, indent=True)
    else:
        print_findings(findings, results)
    if not healthy:
        raise typer.Exit(1)
