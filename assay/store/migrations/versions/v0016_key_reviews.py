"""A person's review of a key changes the item. Reviews made before this remain the overrides that they were."""

from alembic import op
from sqlalchemy import Column, Integer, Text

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    # `items.Reviewed`, so that a frame need not read the item's body.
    op.add_column("items", Column("reviewed", Integer, nullable=False, server_default="0"))
    # Counted for the sake of caches.
    op.add_column("runs", Column("key_changes", Integer, nullable=False, server_default="0"))
    # As in `overrides`. It is set when a review lapses the label, which counts again if that key comes back.
    op.add_column("labels", Column("grounds", Text))
    op.add_column("labels", Column("author", Text, nullable=False, server_default=""))
