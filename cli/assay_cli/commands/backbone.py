"""Commands that run services: up and serve."""

from typing import Annotated, Literal

import typer

Service = Literal["generator", "judge", "scorer", "analytics"]


def up() -> None:
    """Run NATS and the four services on loopback, until Ctrl-C."""
    from assay.settings import load_settings
    from assay_cli import up

    up.up(load_settings())


def serve(
    service: Annotated[Service, typer.Argument(metavar="SERVICE", help="generator, judge, scorer or analytics.")],
) -> None:
    """Run one service, on ASSAY_NATS_URL and ASSAY_DATABASE_URL."""
    from assay.settings import load_settings
    from assay_cli import serve

    serve.serve(service, load_settings())
