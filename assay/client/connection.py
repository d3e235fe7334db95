"""What every part of the client shares."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Self

import structlog
from pydantic import SecretStr

from assay.client.backends import open_backend
from assay.logs import configure_logs
from assay.private import restrict
from assay.settings import load_settings
from assay.v1.analytics_pb2_grpc import AnalyticsServiceStub
from assay.v1.runs_pb2_grpc import RunServiceStub

TIMEOUT_SECONDS = 600.0
RECONNECT_SECONDS = 30.0


def _log_notice(notice: str) -> None:
    structlog.get_logger().warning(notice)


class Connection:
    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        home: str | os.PathLike[str] | None = None,
        config: str | os.PathLike[str] | None = None,
        on_notice: Callable[[str], None] = _log_notice,
    ) -> None:
        given = {
            "server": server,
            "token": None if token is None else SecretStr(token),
            "home": home and Path(home),
            "config": config and Path(config),
        }
        settings = load_settings().model_copy(update={k: v for k, v in given.items() if v is not None})
        if not structlog.is_configured():
            configure_logs(settings.log_level or "warning")
        restrict(settings.folder)
        self.server = settings.server or None
        self._on_notice = on_notice
        self._backend = open_backend(settings)
        self._channel = self._backend.channel
        self._runs = RunServiceStub(self._channel)
        self._analytics = AnalyticsServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect. An embedded run stops, with every reply that has arrived stored."""
        self._backend.close()
