"""Which slots each batch of collected replies filled, so that a report need not read the others again."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "reply_batches",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        # `reply_changes.times`, as the batch left it.
        Column("number", BigInteger, primary_key=True, autoincrement=False),
        # Little-endian, 8 bytes each.
        Column("slots", LargeBinary, nullable=False),
    )
