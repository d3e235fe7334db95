"""The entries of the review queues that somebody has open."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Text

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "claims",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        Column("entry", Text, primary_key=True),
        Column("holder", Text, nullable=False),
        Column("expires", Double, nullable=False),
    )
