"""The calls of answers that take several, until the answer is stored."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Text

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    # `request` is the id of what was sent, and `body` the `Reply`.
    op.create_table(
        "steps",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        Column("slot", BigInteger, primary_key=True, autoincrement=False),
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("request", LargeBinary, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    # The latest of the query's meters that was charged with a step.
    op.add_column("dispatches", Column("worker", Text))
    op.add_column("dispatches", Column("meter", BigInteger))
