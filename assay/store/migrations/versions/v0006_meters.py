"""Cached tokens, the longest reply, and the calls that are not charged yet."""

from alembic import op
from sqlalchemy import BigInteger, Column, LargeBinary

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("cached_tokens", "longest"):
        op.add_column("spending", Column(name, BigInteger, nullable=False, server_default="0"))
    # An `OpenMeters` message.
    op.add_column("plans", Column("meters", LargeBinary))
