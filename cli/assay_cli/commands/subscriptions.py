"""Following scored answers, named subscriptions to them, and publishing events again."""

import sys
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Unpack

from typer import Argument, Option, Typer

import assay
from assay.client.options import EventOptions
from assay.errors import InputError
from assay_cli.commands import options
from assay_cli.commands.flags import with_flags
from assay_cli.output import print_line, say, write_json

Since = Annotated[
    str,
    Option(
        "--since", metavar="TIME", help="Start at a time: 2026-03-01, 2026-03-01T09:30+08:00 or now. Default zone: UTC."
    ),
]

subscriptions = Typer(name="subscriptions", help="List or delete named subscriptions.", no_args_is_help=True)


@with_flags
def watch(
    as_json: options.AsJson = False,
    subscription: Annotated[
        str, Option(metavar="NAME", help="Make or resume a subscription. It implies --changes.")
    ] = "",
    changes: Annotated[
        bool,
        Option(
            "--changes",
            help="Also show withdrawn answers, deleted runs, revoked shares, and changes of grading or rank.",
        ),
    ] = False,
    since: Since = "",
    **chosen: Unpack[EventOptions],
) -> None:
    """Follow scored answers as they come, until Ctrl-C."""
    from assay_cli.tables.events import print_events

    with assay.Client() as client, suppress(KeyboardInterrupt):
        batches = client.subscribe(subscription, since=read_time(since), **chosen)
        if not chosen.get("until_caught_up"):
            say("Watching for scored answers. Ctrl-C stops.")
        for batch in batches:
            print_events(batch, as_json=as_json, changes=changes or bool(subscription))
            # The next batch acknowledges this one.
            sys.stdout.flush()


@subscriptions.command("list")
def list_subscriptions(as_json: options.AsJson = False) -> None:
    """Show each subscription's filter, and how far behind it is."""
    with assay.Client() as client:
        found = client.subscriptions()
    if as_json:
        write_json(found, indent=True)
        return
    if not found:
        say("There are no subscriptions. `assay watch --subscription NAME` makes one.")
    for one in found:
        lists = {name: getattr(one.filter, name) for name in ("runs", "models", "themes", "types")}
        parts = [f"{name}: {', '.join(values)}" for name, values in lists.items() if values]
        gradings = "all gradings" if one.filter.all_gradings else "primary grading"
        print_line(f"{one.name}  lag {one.lag:,}  {'; '.join([gradings, *parts])}")


@subscriptions.command()
def delete(name: Annotated[str, Argument(metavar="NAME", help="The subscription's name.")]) -> None:
    """Forget a subscription. No event is deleted."""
    with assay.Client() as client:
        client.delete_subscription(name)
    say(f'Deleted the subscription "{name}".')


def republish(
    run: Annotated[str, Argument(metavar="[RUN]", help="The run's name.")] = "",
    all_runs: Annotated[bool, Option("--all", help="Every run of the team.")] = False,
    all_teams: Annotated[bool, Option("--all-teams", help="Every run of every team. For operators.")] = False,
    since: Since = "",
) -> None:
    """Publish stored events on NATS again."""
    if bool(run) == (all_runs or all_teams):
        raise InputError("Give either a run, or --all.")
    with assay.Client() as client:
        events = client.republish(run, since=read_time(since), all_teams=all_teams)
    when = "" if client.server else " ASSAY_SERVER is not set, so they wait for a backbone on this database."
    say(f"Events to be published again: at most {events:,}.{when}")


def read_time(text: str) -> datetime | None:
    if not text:
        return None
    try:
        when = datetime.now(UTC) if text == "now" else datetime.fromisoformat(text)
        return when.astimezone(UTC) if when.tzinfo else when.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError(
            f'--since "{text[:40]}" is not a time. Write 2026-03-01, 2026-03-01T09:30+08:00 or now.'
        ) from None
