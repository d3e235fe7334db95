"""A run's suite has a column of its own, by which a board finds its runs."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("runs", Column("suite", Text, nullable=False, server_default=""))
    op.create_index("runs_by_suite", "runs", ["team", "suite"])
