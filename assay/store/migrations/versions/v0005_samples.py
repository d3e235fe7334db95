"""Sampled runs. Arrays are packed little-endian numbers."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    # The API writes this one. By position: the item and the stratum as int32, and the history as rows of float32.
    # By model: `whole`, a byte that is 1 if the model came with all its answers.
    op.create_table(
        "samples",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        Column("item", LargeBinary, nullable=False),
        Column("stratum", LargeBinary, nullable=False),
        Column("history", LargeBinary, nullable=False),
        Column("proportional", Boolean, nullable=False),
        Column("whole", LargeBinary, nullable=False),
    )
    # The generator writes this one. `counts` has a row of int32 for each model that the run then had.
    # `stop` says why the submission of `epoch` had no further round.
    op.create_table(
        "rounds",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("counts", LargeBinary, nullable=False),
        Column("epoch", Integer, nullable=False),
        Column("stop", Text, nullable=False),
    )
