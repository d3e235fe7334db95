"""Pictures, each stored once. They are read only through a run that holds them, so a digest alone opens nothing."""

from sqlalchemy import Connection

from assay.store import tables
from assay.store.database import scalar


def held_by(connection: Connection, run_id: int) -> set[str]:
    return set(tables.select(connection, "run_pictures", "digest", run_id=run_id).scalars())


def load(connection: Connection, run_id: int, digest: str) -> bytes | None:
    statement = """SELECT data FROM pictures
                   WHERE digest = (SELECT digest FROM run_pictures WHERE run_id = :run AND digest = :digest)"""
    data: bytes | None = scalar(connection, statement, run=run_id, digest=digest)
    return data
