"""Tokens, and sharing runs between teams."""

from typing import Annotated

import typer

import assay
from assay.errors import InputError, UnavailableError
from assay.private import print_secret
from assay_cli.commands import options
from assay_cli.output import print_line, print_result, say, write_json

token = typer.Typer(name="token", help="Make, list and revoke a shared server's tokens.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="Who or what holds the token.")]
Team = Annotated[str, typer.Option("--team", metavar="TEAM", help="Another team than your own. For operators.")]


@token.command()
def create(
    name: Name,
    role: Annotated[str, typer.Option(metavar="ROLE", help="read, submit, admin or operator.")] = "read",
    team: Team = "",
) -> None:
    """Make a token and print it. It is never shown again."""
    with assay.Client() as client:
        made = client.create_token(name, role, team=team)
    print(made.secret, flush=True)
    say(
        f'Made the {role} token "{name}" of the team "{made.token.team}"{_where(client)}. '
        "It cannot be shown again. Its holder sets it as ASSAY_TOKEN."
    )


@token.command(name="list")
def list_tokens(team: Team = "", as_json: options.AsJson = False) -> None:
    """List the tokens, without their secrets."""
    from assay_cli.tables.listings import print_tokens

    with assay.Client() as client:
        none = f"There are no tokens{_where(client)}. `assay token create` makes one."
        print_result(client.tokens(team=team), print_tokens, as_json, none)


@token.command()
def revoke(name: Name, team: Team = "") -> None:
    """Revoke a token, and close the streams that use it."""
    with assay.Client() as client:
        revoked = client.revoke_token(name, team=team)
    say(f'Revoked the token "{name}" of the team "{revoked.team}"{_where(client)}.')


def share(
    run: Annotated[
        str, typer.Argument(metavar="[RUN]", help="A run, suite:NAME or board:NAME. Without it, every share is listed.")
    ] = "",
    teams: Annotated[
        list[str] | None,
        typer.Option(
            "--with", metavar="TEAM", help="The team that may read it. Repeat it for more. Without it, nothing changes."
        ),
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the share away from those teams.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Let other teams read a run, a suite or a board."""
    if revoke and not teams:
        raise InputError("--revoke needs --with TEAM. `assay share RUN` lists the teams that can read the run.")
    with assay.Client() as client:
        shared = client.share(run, teams or (), revoke=revoke)
    if as_json:
        write_json(shared, indent=True)
        return
    if not shared.teams:
        print_line(f'"{run}" is shared with no team.' if run else "Nothing is shared.")
    elif run:
        print_line(f'Shared as "{shared.shared_as}" with: {", ".join(shared.teams)}.')
    for one in shared.shares:
        if one.suites or not run:
            suites = f"  every run of: {', '.join(one.suites)}" if one.suites else ""
            print_line(f"{one.name}  with {one.team}{suites}")


def nats_login() -> None:
    """Print a login for the broker of `assay up`.

    It is a URL, for the team of ASSAY_TOKEN or else for the broker's owner.
    """
    import asyncio

    from assay.bus.address import Address
    from assay.bus.broker import Broker
    from assay.bus.token_logins import login_of
    from assay.logs import configure_logs
    from assay.settings import load_settings
    from assay_analytics.store.tokens import digest_of

    settings = load_settings()
    configure_logs(settings.log_level or "warning")
    if settings.token:
        url = Address(settings.nats_url).url_with(*login_of(digest_of(settings.token.get_secret_value().strip())))
    elif not (url := Address(settings.nats_url, home=settings.folder).owners_url):
        raise InputError(
            f"No `assay up` of {settings.home} has its broker at {Address(settings.nats_url)}. Set ASSAY_NATS_URL as "
            "`assay up` printed it, and ASSAY_TOKEN to your token unless you run it yourself."
        )

    async def check() -> None:
        # It tries for some seconds, within which a new token gets its login.
        await (broker := Broker(url, "login")).open()
        await broker.close()

    try:
        asyncio.run(check())
    except UnavailableError:
        raise UnavailableError(
            f"No broker at {Address(url)} takes this token. Check ASSAY_NATS_URL, and that ASSAY_TOKEN is a token in "
            "use. Only the broker of `assay up` knows tokens; for another, ask its operator for a user."
        ) from None
    print_secret(url)


def _where(client: "assay.Client") -> str:
    """Forgetting ASSAY_SERVER must not pass for having revoked a token there."""
    from assay.settings import load_settings

    if client.server:
        return f" on {client.server}"
    settings = load_settings()
    return " in the database of ASSAY_DATABASE_URL" if settings.database_url else f" in {settings.home}"
