"""The command that serves the web page."""

import threading
from contextlib import suppress
from typing import Annotated

from typer import Option

import assay


def view(
    listen: Annotated[str, Option("--listen", metavar="HOST:PORT", help="Default: ASSAY_HTTP_LISTEN.")] = "",
) -> None:
    """Serve the web page, until Ctrl-C."""
    from assay.settings import load_settings
    from assay_analytics.web.serving import viewing

    with assay.Client() as client, viewing(client, listen or load_settings().http_listen) as url:
        print(url, flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
