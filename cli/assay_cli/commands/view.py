"""The command that serves the web page."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from pathlib import Path
from typing import Annotated
from urllib.parse import urlencode

from typer import Argument, Option

import assay
from assay.private import make_folder, print_secret

_LISTEN = "A loopback address. Default: 127.0.0.1:8470, or a free port if that is taken."


def view(
    run: Annotated[str, Argument(help="The run whose report to open. Default: the list of runs.")] = "",
    listen: Annotated[str, Option(metavar="HOST:PORT", help=_LISTEN)] = "",
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the page, if there is a browser.")] = True,
) -> None:
    """Browse runs, reports and answers in your web browser. Ctrl-C stops it."""
    from assay.client.connection import calls_through
    from assay.settings import DEFAULT_HTTP_LISTEN
    from assay_analytics.web.serving import viewing

    signal.signal(signal.SIGTERM, _stop)
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _stop)
    with assay.Client() as client:
        # A wrong name, server or token is told here, where it can be corrected.
        if run:
            client.status(run)
        else:
            next(iter(client.runs()), None)
        with ExitStack() as stack, suppress(KeyboardInterrupt):
            url = stack.enter_context(
                viewing(calls_through(client), listen or DEFAULT_HTTP_LISTEN, or_any_port=not listen)
            )
            address = f"{url}#report?{urlencode({'run': run})}" if run else url
            print("Serving the web page. Ctrl-C stops it.", file=sys.stderr)
            print_secret(address)
            if browser and _has_browser():
                import webbrowser

                with suppress(OSError):  # The printed link still works.
                    redirect = stack.enter_context(_redirect_to(address))
                    # Some browsers return only when they are closed.
                    threading.Thread(target=webbrowser.open, args=[redirect], daemon=True).start()
            threading.Event().wait()


@contextmanager
def _redirect_to(address: str) -> Iterator[str]:
    """A private file's URL. The link itself would show its secret in the browser's command line."""
    from tempfile import NamedTemporaryFile

    from assay.settings import load_settings

    make_folder(folder := load_settings().folder)
    with NamedTemporaryFile("w", encoding="utf-8", prefix="view-", suffix=".html", dir=folder) as file:
        print(f'<!doctype html><meta http-equiv="refresh" content="0; url={escape(address)}">', file=file, flush=True)
        yield Path(file.name).as_uri()


def _stop(*_: object) -> None:
    """The first signal lets calls in flight end. A second ends the process at once, and every write is atomic."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    raise KeyboardInterrupt


def _has_browser() -> bool:
    """Without a display, Python would start a text browser, which takes over the terminal and runs no scripts."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
