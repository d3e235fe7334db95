"""The nats-server of `assay up`: its files, and logins that follow the tokens."""

import asyncio
import json
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import structlog

from assay.bus import token_logins
from assay.bus.broker import MAX_CONTROL_LINE, TRANSIENT, Broker, cause_of
from assay.bus.streams import EVENTS
from assay.bus.token_logins import Holder
from assay.bus.users import ACCOUNT
from assay.private import make_file, restrict
from assay.store.database import Database
from assay_analytics.store import tokens
from assay_cli.children import Child

log = structlog.get_logger()

POLL_SECONDS = 0.5
RELOAD_SECONDS = 0.25
LISTING_SECONDS = 10.0


class LocalBroker:
    def __init__(self, program: str, folder: Path, address: str, password: str, database: Database, group: int) -> None:
        self._folder, self._address, self._password, self._database = folder, address, password, database
        self._config = folder / "server.conf"
        command = [program, "-c", str(self._config)]
        self.child = Child("nats-server", command, "Server is ready", group, quiet=True, stop_signal=signal.SIGINT)
        _adopt_storage(folder)
        with database.reading() as connection:
            self._tokens = tokens.in_use(connection)
        self._consumers: dict[str, str] = {}
        self._written = ""
        self._write(self._accounts(self._tokens, self._tokens))

    @asynccontextmanager
    async def following_tokens(self) -> AsyncIterator[None]:
        """Meanwhile each token in use has a login, and a revoked one loses it."""
        broker = Broker(f"nats://{self._address}", "up", home=self._folder.parent)
        async with AsyncExitStack() as stack:
            await broker.open()
            stack.push_async_callback(broker.close)
            stack.callback(asyncio.create_task(self._keep_renewing(broker)).cancel)
            yield

    async def _keep_renewing(self, broker: Broker) -> None:
        while True:
            try:
                await self._renew(broker)
            except Exception:
                log.exception("cannot renew the broker's logins")
            await asyncio.sleep(POLL_SECONDS)

    async def _renew(self, broker: Broker) -> None:
        in_use = await self._database.read(tokens.in_use)
        try:
            async with asyncio.timeout(LISTING_SECONDS):
                self._consumers = await token_logins.consumers_for(broker, token_logins.teams_of(in_use))
        except TRANSIENT as error:  # A revocation must not wait for this.
            log.warning("cannot list the teams' consumers", cause=cause_of(error))
            broker.invalidate(EVENTS)
        if self._accounts(in_use, in_use) == self._written:
            return
        # Server 2.9 serves a new account's imports only from the second reload, so new logins wait for that one.
        for admitted in ([token for token in in_use if token in self._tokens], in_use):
            self._write(self._accounts(in_use, admitted))
            self.child.send(signal.SIGHUP)
            await asyncio.sleep(RELOAD_SECONDS)
        self._tokens = in_use

    def _accounts(self, in_use: Sequence[Holder], admitted: Sequence[Holder]) -> str:
        return token_logins.accounts(self._password, token_logins.teams_of(in_use), admitted, self._consumers)

    def _write(self, accounts: str) -> None:
        store = json.dumps(str(self._folder), ensure_ascii=False)
        text = (
            "# Written by `assay up`.\n"
            f'listen: "{self._address}"\n'
            "max_payload: 8MB\n"
            f"max_control_line: {MAX_CONTROL_LINE}\n"
            # Left to itself, the server would refuse the event stream on a disk with little room.
            f"jetstream {{ store_dir: {store}, max_file_store: 16GB }}\n"
            f"{accounts}"
        )
        # A server that read half of the file would have no users, and so let anybody in.
        make_file(draft := self._config.with_suffix(".new"))
        draft.write_text(text, encoding="utf-8")
        draft.replace(self._config)
        self._written = accounts


def _adopt_storage(folder: Path) -> None:
    """A broker without logins kept its streams, and so its subscribers' places, under the account $G."""
    anonymous, own = folder / "jetstream" / "$G", folder / "jetstream" / ACCOUNT
    if anonymous.exists() and not own.exists():
        anonymous.rename(own)
    for path in folder.rglob("*"):
        restrict(path)
