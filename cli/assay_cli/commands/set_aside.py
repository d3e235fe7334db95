"""An operator's commands for the broker: messages that could not be handled, and teams' users."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option, Typer

from assay.errors import InputError, UnavailableError
from assay_cli.commands import options
from assay_cli.output import print_line, say, write_json

if TYPE_CHECKING:
    from assay.bus.dead_letters import DeadLetters
    from assay.bus.jetstream import JetStreamBus
    from assay.v1.bus_pb2 import MessageSetAside

T = TypeVar("T")

PATIENCE_SECONDS = 120.0

Ids = Annotated[list[str] | None, Argument(metavar="[ID]...", help="As `assay set-aside list` shows them.")]
Everything = Annotated[bool, Option("--all", help="Every message that is set aside.")]
Teams = Annotated[
    list[str] | None,
    Option("--team", metavar="TEAM[/NAME]", help="Repeat for each team. NAME gives a team one more consumer."),
]

set_aside = Typer(
    name="set-aside", help="List, retry or drop messages that could not be handled.", no_args_is_help=True
)


@set_aside.command("list")
def list_messages(as_json: options.AsJson = False) -> None:
    """Show each message's run, model, item and cause."""
    rows = [_row(entry) for entry in _on_bus(lambda bus: bus.set_aside.entries())]
    if as_json:
        write_json(rows, indent=True)
        return
    if not rows:
        say("Nothing is set aside.")
    for row in rows:
        whose = [f"{name} {row[name]}" for name in ("team", "run", "model", "item", "grading") if row[name]]
        print_line("  ".join([f"{row['id']}  {row['time']}  {row['queue']}", *whose]))
        print_line(f"  {row['cause']}")


@set_aside.command()
def retry(ids: Ids = None, everything: Everything = False) -> None:
    """Put messages back on their queues."""
    _change(ids, everything, "Put back", lambda set_aside, entry_id: set_aside.retry(entry_id))


@set_aside.command()
def drop(ids: Ids = None, everything: Everything = False) -> None:
    """Delete messages. Stored replies and scores stay."""
    _change(ids, everything, "Dropped", lambda set_aside, entry_id: set_aside.drop(entry_id))


def nats_users(teams: Teams = None) -> None:
    """Print nats-server's users for services and teams."""
    from assay.bus.users import readers, users_from_environment

    print(users_from_environment(readers(teams or ())), end="")


def nats_consumers(teams: Teams = None) -> None:
    """Make the teams' durable consumers of events."""
    from assay.bus.users import readers

    if not (wanted := readers(teams or ())):
        raise InputError("Name the teams with --team, as for `assay nats-users`.")

    async def add(bus: "JetStreamBus") -> None:
        for reader in wanted:
            print(f"{reader.consumer}: {'made' if await bus.add_consumer(reader) else 'kept'}, for {reader.user}")

    _on_bus(add)


def _row(entry: "MessageSetAside") -> dict[str, object]:
    from assay.domain.ids import item_of

    answer = entry.answer
    # A verdict has only its item's place in the run, and an ending only its run's row.
    return {
        "id": entry.id,
        "time": entry.time.ToDatetime().strftime("%Y-%m-%dT%H:%M:%SZ"),
        "queue": entry.queue,
        "team": answer.team or None,
        "run": answer.run or (f"#{answer.run_id}" if answer.run_id else None),
        "model": answer.model or None,
        "item": entry.item_id or (f"#{item_of(answer.slot)}" if answer.model else None),
        "grading": entry.grading or None,
        "bytes": entry.size,
        "cause": entry.cause,
    }


def _change(
    ids: list[str] | None, everything: bool, done: str, change: Callable[["DeadLetters", str], Awaitable[None]]
) -> None:
    from assay.bus.dead_letters import unknown

    if bool(ids) == everything:
        raise InputError("Give either ids from `assay set-aside list`, or --all.")

    async def change_all(bus: "JetStreamBus") -> None:
        known = dict.fromkeys(entry.id for entry in await bus.set_aside.entries())
        if missing := [entry_id for entry_id in ids or () if entry_id not in known]:
            raise unknown(missing[0])
        for entry_id in dict.fromkeys(ids or known):
            await change(bus.set_aside, entry_id)
            print(f"{done} {entry_id}.")

    _on_bus(change_all)


def _on_bus(work: Callable[["JetStreamBus"], Awaitable[T]]) -> T:
    import asyncio

    from assay.bus.jetstream import JetStreamBus
    from assay.logs import configure_logs
    from assay.settings import load_settings

    settings = load_settings()
    configure_logs(settings.log_level or "warning")

    async def connected() -> T:
        bus = await JetStreamBus.open(settings, "operator")
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await work(bus)
        except TimeoutError:
            raise UnavailableError("NATS did not finish in time. Run the command again to do the rest.") from None
        finally:
            await bus.close()

    return asyncio.run(connected())
