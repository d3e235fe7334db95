"""What the RPCs of one process share."""

from dataclasses import dataclass
from pathlib import Path

from assay.store.database import Database
from assay_analytics.analysis.frame_cache import Frames


@dataclass(frozen=True)
class Backing:
    database: Database
    frames: Frames
    config: Path | None
    own_runs: set[int] | None
    """None on a server. An embedded process works on the runs that are added to it."""
