"""Pictures, each stored once, and the runs that hold them."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary, Text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table("pictures", Column("digest", Text, primary_key=True), Column("data", LargeBinary, nullable=False))
    op.create_table(
        "run_pictures",
        Column("run_id", BigInteger, primary_key=True, autoincrement=False),
        Column("digest", Text, primary_key=True),
    )
    op.create_index("runs_by_picture", "run_pictures", ["digest"])
