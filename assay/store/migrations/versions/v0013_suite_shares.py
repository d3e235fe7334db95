"""Shared suites and boards, and the events that belong to no run."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, LargeBinary, Text

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    # A row for each suite of the share `name`, which is suite:NAME or board:NAME. Only a board has a layout.
    op.create_table(
        "suite_shares",
        *(Column(name, Text, primary_key=True) for name in ("team", "suite", "reader", "name")),
        Column("layout", LargeBinary, nullable=False),
    )
    # The ranks that the reader was last told of, and a digest of what they were computed from.
    op.create_table(
        "board_ranks",
        *(Column(name, Text, primary_key=True) for name in ("team", "board", "reader")),
        Column("basis", Text, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    # `team` and `name` are those of the run that the event is about. A board's events have no name.
    op.create_table(
        "team_events",
        Column("reader", Text, primary_key=True),
        Column("sequence", BigInteger, primary_key=True, autoincrement=False),
        Column("team", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("created", Double, nullable=False),
        Column("replays", Integer, nullable=False),
        Column("body", LargeBinary, nullable=False),
    )
    op.create_index("team_events_by_time", "team_events", ["reader", "created"])
    op.create_table(
        "sent_team_events",
        Column("reader", Text, primary_key=True),
        Column("sequence", BigInteger, primary_key=True, autoincrement=False),
        Column("replays", Integer, nullable=False),
    )
