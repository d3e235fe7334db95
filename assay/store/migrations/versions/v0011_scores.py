"""Items and samples have points, labels have criteria, and a score's packed figures end with its partial credit."""

import math
import struct

from alembic import op
from sqlalchemy import Column, Double, LargeBinary, text

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("items", Column("points", Double, nullable=False, server_default="1"))
    op.add_column("samples", Column("points", LargeBinary))
    op.add_column("labels", Column("by_criterion", LargeBinary))
    connection = op.get_bind()
    # SQLite's `||` gives text.
    longer = "CAST(figures || :none AS BLOB)" if connection.dialect.name == "sqlite" else "figures || :none"
    connection.execute(text(f"UPDATE scores SET figures = {longer}"), {"none": struct.pack("<d", math.nan)})
