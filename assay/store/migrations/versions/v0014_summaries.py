"""What a board needs of each run, so that opening it reads no answers."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, Text

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    # A row counts only while `stamp` is that of its run. `head` is JSON, and says how `scores` are packed.
    op.create_table(
        "summaries",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        Column("stamp", Text, nullable=False),
        Column("head", LargeBinary, nullable=False),
        Column("scores", LargeBinary, nullable=False),
    )
