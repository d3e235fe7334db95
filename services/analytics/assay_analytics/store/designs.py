"""Writes a sampled run's design. `assay.store.samples` reads it."""

import numpy as np
from sqlalchemy import Connection

from assay.sampling.design import Design, Flags
from assay.store import runs, tables


def put(connection: Connection, run_id: int, design: Design, whole: Flags) -> None:
    """`whole` marks the models that have every answer without the sample."""
    tables.upsert(
        connection,
        "samples",
        {"run_id": run_id},
        if_new={"since": runs.epoch_of(connection, run_id) + 1},
        item=design.item.astype("<i4").tobytes(),
        stratum=design.stratum.astype("<i4").tobytes(),
        history=design.history.astype("<f4").tobytes(),
        proportional=design.proportional,
        points=None if design.drawn_points is None else design.drawn_points.astype("<f8").tobytes(),
        whole=whole.astype(np.uint8).tobytes(),
    )
