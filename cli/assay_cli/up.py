"""`assay up`: a broker and the four services on this machine."""

import asyncio
import errno
import fcntl
import os
import shutil
import signal
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from assay import logins
from assay.bus.address import DEFAULT_PORT
from assay.errors import InputError, UnavailableError
from assay.logs import configure_logs
from assay.private import make_file, make_folder, print_secret
from assay.rpc.addresses import is_loopback
from assay.settings import Settings
from assay.store.database import Database
from assay.tasks import together
from assay_cli.children import Child, guarded_group
from assay_cli.local_broker import LocalBroker

SERVICES = ("generator", "judge", "scorer", "analytics")
SERVE = (sys.executable, "-P", "-m", "assay_cli", "serve")
"""-P, or a file called assay.py in the user's folder would be imported in our place."""
SYSTEM_PROGRAMS = "/usr/sbin"


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def up(settings: Settings) -> None:
    """Run until interrupted."""
    configure_logs(settings.log_level or "warning")
    program = _find_nats_server()
    folder = settings.folder / "nats"
    with ExitStack() as stack, guarded_group() as group:
        _claim(folder, stack)
        nats, grpc, *web = choose_addresses(settings)
        password, link = logins.new_secret(), ""
        stack.enter_context(logins.published(settings.folder, "nats", str(nats), password))
        if settings.auth is None:
            stack.enter_context(logins.published(settings.folder, "grpc", str(grpc), secret := logins.new_secret()))
            link = f"?token={secret}"
        database = stack.enter_context(closing(Database(settings.database)))
        broker = LocalBroker(program, folder, str(nats), password, database, group)
        environment = _environment(settings, nats, grpc) | {"ASSAY_HTTP_LISTEN": str(web[0]) if web else "off"}
        page = f"The web page is at http{'s' * bool(settings.grpc_tls_cert)}://{web[0]}/{link}\n" if web else ""
        services = [
            Child(name, [*SERVE, name], f"{name} ready", group, environment | _own_metrics(settings, number))
            for number, name in enumerate(SERVICES)
        ]
        banner = (
            f"Assay is up: gRPC on {grpc}, NATS on {nats}. Ctrl-C stops it.\n"
            f"{page}In another terminal:\n"
            f"export ASSAY_SERVER={grpc}\n"
            f"export ASSAY_NATS_URL=nats://{nats}"
        )
        asyncio.run(_supervise(broker, services, banner))


async def _supervise(broker: LocalBroker, services: Sequence[Child], banner: str) -> None:
    async def work() -> None:
        await broker.child.start()
        async with broker.following_tokens():
            await together(*(service.start() for service in services))
            print_secret(banner)
            await together(*(child.keep_running() for child in (broker.child, *services)))

    def interrupt() -> None:
        if working.done() or working.cancelling():
            for service in services:
                service.kill()
        else:
            print("Stopping. Press Ctrl-C again to skip finishing the work in hand.", file=sys.stderr)
            working.cancel()

    working = asyncio.create_task(work())
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    await asyncio.wait([working])
    # The services need the broker to hand on what they hold.
    await asyncio.gather(*(service.stop() for service in services))
    await broker.child.stop()
    if not working.cancelled():
        working.result()


def _find_nats_server() -> str:
    program = shutil.which("nats-server") or shutil.which("nats-server", path=SYSTEM_PROGRAMS)
    if program is None:
        raise UnavailableError(
            "`assay up` needs nats-server, which is not on PATH. Install it with `sudo apt install "
            "nats-server` or `brew install nats-server`. `assay run` works without it."
        )
    return program


def _claim(folder: Path, stack: ExitStack) -> None:
    """Two brokers on one store would corrupt it."""
    try:
        make_folder(folder.parent)
        make_folder(folder)
        make_file(folder / "lock")
        fcntl.flock(stack.enter_context((folder / "lock").open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise UnavailableError(
            f"`assay up` is already running in {folder.parent}. Stop it, or set ASSAY_HOME elsewhere."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Set ASSAY_HOME elsewhere.") from None


def choose_addresses(settings: Settings) -> list[Address]:
    """Free loopback addresses for NATS, gRPC and, unless it is off, the web page."""
    fields = ["nats_url", "grpc_listen", *["http_listen"] * (settings.http_listen != "off")]
    # All stay bound until all are chosen, so that they differ.
    with ExitStack() as held:
        return [Address(*held.enter_context(_bind(settings, field)).getsockname()[:2]) for field in fields]


def _bind(settings: Settings, field: str) -> socket.socket:
    variable = f"ASSAY_{field.upper()}"
    address = _parse(variable, getattr(settings, field), is_url=field == "nats_url")
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        return socket.create_server(address, family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE and field not in settings.model_fields_set:
            return socket.create_server((address.host, 0), family=family)
        raise UnavailableError(
            f"{variable}: cannot listen on {address}: {os.strerror(error.errno or 0)}. "
            f"Choose another port, or unset {variable} to have a free one picked."
        ) from None


def _parse(variable: str, text: str, *, is_url: bool) -> Address:
    example = "nats://127.0.0.1:PORT" if is_url else "127.0.0.1:PORT"
    # The text is not repeated, as it may hold a password.
    malformed = InputError(f"{variable}: `assay up` needs the form {example}, with no user or password.")
    try:
        parts = urlsplit(text if is_url and "://" in text else f"nats://{text}")
        host, port = parts.hostname, parts.port
    except ValueError:
        raise malformed from None
    if port is None and is_url:
        port = DEFAULT_PORT
    if not host or port is None or parts.scheme != "nats" or "@" in text or parts.path.strip("/"):
        raise malformed
    address = Address("127.0.0.1" if host == "localhost" else host, port)
    if not is_loopback(str(address)):
        raise InputError(
            f"{variable}: `assay up` listens only on loopback, and {address} is not. "
            f"Use {example}, or run each service with `assay serve NAME`."
        )
    return address


def _environment(settings: Settings, nats: Address, grpc: Address) -> dict[str, str]:
    chosen = settings.model_dump(exclude_unset=True, exclude_none=True)
    chosen |= {"nats_url": f"nats://{nats}", "grpc_listen": grpc}
    environment = os.environ | {f"ASSAY_{name.upper()}": str(value) for name, value in chosen.items()}
    environment.pop("ASSAY_SERVER", None)
    return environment


def _own_metrics(settings: Settings, number: int) -> dict[str, str]:
    """The services take the given port and the three after it."""
    if not settings.metrics_listen:
        return {}
    host, port = _parse("ASSAY_METRICS_LISTEN", settings.metrics_listen, is_url=False)
    return {"ASSAY_METRICS_LISTEN": str(Address(host, port and port + number))}
