"""Settings from the environment."""

from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from assay.errors import InputError

DEFAULT_HTTP_LISTEN = "127.0.0.1:8470"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ASSAY_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: Path.home() / ".assay")
    config: Path | None = None
    """The TOML file of models. Without it, `assay.toml` is read if there is one."""
    benchmarks: Path | None = None
    server: str | None = None
    token: SecretStr | None = None
    nats_url: str = "nats://127.0.0.1:4222"
    nats_replicas: int | None = Field(default=None, ge=1, le=5)
    """Copies of each stream. Without it, three on a cluster and otherwise one."""
    nats_tls_ca: Path | None = None
    nats_tls_cert: Path | None = None
    nats_tls_key: Path | None = None
    database_url: str | None = None
    grpc_listen: str = "127.0.0.1:50051"
    grpc_tls: bool | None = None
    """Without it, a client uses TLS if it is given a CA or would send a token beyond loopback."""
    grpc_tls_ca: Path | None = None
    grpc_tls_cert: Path | None = None
    grpc_tls_key: Path | None = None
    auth: Literal["tokens", "none"] | None = None
    """Without it, a server listens only on loopback, and lets in tokens and whoever has its ASSAY_HOME."""
    max_upload_mb: int = Field(default=2048, ge=1)
    max_items: int = Field(default=500_000, ge=1)
    max_answers: int = Field(default=10_000_000, ge=1)
    max_runs: int = Field(default=32, ge=1)
    max_calls: int = Field(default=64, ge=1, le=200)
    """A team may have this many streams and as many other calls, which must leave room in a server's 512."""
    worker_calls: int | None = Field(default=None, ge=1)
    """The most model calls that one generator or judge has in hand. Without it, only each model's limits hold."""
    drain_seconds: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    """How long a worker's calls in flight get after SIGTERM."""
    http_listen: str = DEFAULT_HTTP_LISTEN
    """Where analytics serves the web page, or "off"."""
    http_hosts: str = ""
    """The page's public host names, separated by commas."""
    metrics_listen: str | None = None
    """Where a service answers health checks and gives its metrics."""
    log_level: Literal["debug", "info", "warning", "error"] | None = None

    @property
    def folder(self) -> Path:
        return self.home.expanduser().absolute()

    @property
    def definitions(self) -> Path:
        """Where the user's own benchmarks are."""
        return (self.benchmarks or self.folder / "benchmarks").expanduser()

    @property
    def database(self) -> str:
        return self.database_url or f"sqlite:///{self.folder / 'assay.db'}"


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"ASSAY_{str(first['loc'][0]).upper()}: {first['msg']}.") from None
