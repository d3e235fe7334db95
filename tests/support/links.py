"""Loopback proxies that fail as a network does."""

import asyncio
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Link:
    """One process's way to some ports. Its methods may be called from any thread."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self._loop = loop
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._refusing = False
        self._listeners: list[asyncio.Server] = []
        self._writers: set[asyncio.StreamWriter] = set()

    def to(self, port: int) -> int:
        """A port that leads to that one."""
        starting = asyncio.start_server(lambda *near: self._connect(port, *near), "127.0.0.1", 0)
        self._listeners.append(asyncio.run_coroutine_threadsafe(starting, self._loop).result())
        return int(self._listeners[-1].sockets[0].getsockname()[1])

    def silence(self) -> None:
        """Nothing passes, not even the end of a connection. What was sent arrives when the link is mended."""
        self._loop.call_soon_threadsafe(self._flowing.clear)

    def reset(self) -> None:
        """Reset every connection, and each new one."""
        self._refusing = True
        self._loop.call_soon_threadsafe(lambda: [_reset(writer) for writer in self._writers])

    def mend(self) -> None:
        self._refusing = False
        self._loop.call_soon_threadsafe(self._flowing.set)

    def close(self) -> None:
        for listener in self._listeners:
            self._loop.call_soon_threadsafe(listener.close)
        self.reset()
        self._loop.call_soon_threadsafe(self._flowing.set)

    async def _connect(self, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writers = {writer}
        with suppress(OSError, asyncio.CancelledError):
            await self._flowing.wait()
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            writers.add(far_writer)
            if not self._refusing:
                self._writers |= writers
                await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))
        self._writers -= writers
        for one in writers:
            _reset(one)

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                await self._flowing.wait()
                writer.write(data)
                await writer.drain()
        await self._flowing.wait()
        writer.close()


def _reset(writer: asyncio.StreamWriter) -> None:
    if not writer.is_closing():
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
        writer.transport.abort()


@contextmanager
def link() -> Iterator[Link]:
    """On a thread of its own, so that it carries on while its owner blocks."""
    made: Future[tuple[Link, Callable[[], object]]] = Future()

    async def serve() -> None:
        loop, done = asyncio.get_running_loop(), asyncio.Event()
        made.set_result((Link(loop), lambda: loop.call_soon_threadsafe(done.set)))
        await done.wait()

    thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
    thread.start()
    opened, stop = made.result()
    try:
        yield opened
    finally:
        opened.close()
        stop()
        thread.join()
