"""The secrets with which an account's programs enter the servers that it runs.

A server makes a new secret at each start, and keeps it in a file of ASSAY_HOME that is named after its address and
locked while it lives. Any account may listen on a port once it is free, so an unlocked file counts for nothing.
"""

import os
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from assay.errors import InputError
from assay.private import make_folder

Kind = Literal["grpc", "nats"]


def new_secret() -> str:
    return f"owner_{secrets.token_hex(32)}"


def pinned(address: str) -> str:
    """The name localhost also stands for ::1, where another account may listen on the same port."""
    host, _, port = address.rpartition(":")
    return f"127.0.0.1:{port}" if host.lower() == "localhost" else address


def find(home: Path, kind: Kind, address: str) -> str | None:
    """The secret of the server that is now running at `host:port`, if it was started with this home."""
    try:
        with _path(home, kind, address).open(encoding="ascii") as file:
            import fcntl  # Windows lacks it, and has no such file.

            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return file.read()
    except OSError:
        pass
    return None


@contextmanager
def published(home: Path, kind: Kind, address: str, secret: str) -> Iterator[None]:
    import fcntl

    path = _path(home, kind, address)
    with ExitStack() as stack:
        try:
            make_folder(home)
            make_folder(path.parent)
            descriptor, draft = tempfile.mkstemp(dir=path.parent)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            os.write(descriptor, secret.encode())
            Path(draft).replace(path)
        except OSError as error:
            raise InputError(f"Cannot write to {path.parent}: {error.strerror}. Set ASSAY_HOME elsewhere.") from None
        stack.callback(path.unlink, missing_ok=True)
        yield


def _path(home: Path, kind: Kind, address: str) -> Path:
    # Machines that share a home each have their own loopback. A Mac's name changes with its network.
    machine = "" if sys.platform == "darwin" else socket.gethostname()
    return home / "logins" / quote(f"{kind}-{machine}-{address}", safe="")
