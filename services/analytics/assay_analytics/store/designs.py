"""Writes a sampled run's design. `assay.store.samples` reads it."""

import numpy as np
from sqlalchemy import Connection

from assay.sampling.design import Design, Flags
from assay.store import runs
from assay.store.database import sql


def put(connection: Connection, run_id: int, design: Design, whole: Flags) -> None:
    """`whole` marks the models that have every answer without the sample."""
    connection.execute(
        sql("""INSERT INTO samples (run_id, item, stratum, history, proportional, whole, since)
               VALUES (:run, :item, :stratum, :history, :proportional, :whole, :since)
               ON CONFLICT (run_id) DO UPDATE SET item = excluded.item, stratum = excluded.stratum,
                 history = excluded.history, proportional = excluded.proportional, whole = excluded.whole"""),
        {
            "run": run_id,
            "item": design.item.astype("<i4").tobytes(),
            "stratum": design.stratum.astype("<i4").tobytes(),
            "history": design.history.astype("<f4").tobytes(),
            "proportional": design.proportional,
            "whole": whole.astype(np.uint8).tobytes(),
            "since": runs.epoch_of(connection, run_id) + 1,
        },
    )
