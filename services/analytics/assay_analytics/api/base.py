"""What every service of the API has: the database, the frame cache and the configuration."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import Connection

from assay.store import runs
from assay.store.database import Database
from assay_analytics.analysis.columns import Columns
from assay_analytics.analysis.frame_cache import Frames
from assay_analytics.caller import Caller
from assay_analytics.control.submission.name_resolution import Catalogue


@dataclass
class Api:
    database: Database
    config: Path | None = None
    own_runs: set[int] | None = None
    """None on a server. An embedded process works on the runs that are added to it."""
    frames: Frames = field(default_factory=Frames)
    columns: Columns = field(default_factory=Columns, init=False)

    def __post_init__(self) -> None:
        """Sets up what a service keeps between calls."""

    @contextmanager
    def reading(self, caller: Caller, name: str) -> Iterator[tuple[Connection, runs.Run]]:
        with self.database.reading() as connection:
            yield connection, runs.find(connection, caller.team, name)

    def catalogue(self) -> Catalogue:
        # Read each time, so that an operator's edit needs no restart.
        return Catalogue.read(self.config, embedded=self.own_runs is not None)
