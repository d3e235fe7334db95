"""The first schema.

Times are seconds since 1970. A `slot` packs an answer's model, item and repeat (`assay.domain.ids`). A `body` is
a binary protobuf message, and `figures` are packed numbers (`assay.store.figures`).
"""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, UniqueConstraint, text

revision = "0001"
down_revision = None


def upgrade() -> None:
    _written_by_the_api()
    _written_by_the_generator()
    _written_by_the_scorer()


def _table(name: str, key: dict[str, Any], columns: dict[str, Any], *, narrow: bool = False) -> None:
    """A table of one run's rows. Columns whose name ends in `?` may be null."""
    key = {"run_id": BigInteger, **key}
    op.create_table(
        name,
        *(Column(n, kind, primary_key=True, autoincrement=False) for n, kind in key.items()),
        *(Column(n.rstrip("?"), kind, nullable=n.endswith("?")) for n, kind in columns.items()),
        sqlite_with_rowid=not narrow,
    )


def _written_by_the_api() -> None:
    op.create_table(
        "runs",
        Column("id", BigInteger, primary_key=True, autoincrement=False),
        Column("team", Text, nullable=False),
        Column("name", Text, nullable=False),
        Column("created", Double, nullable=False),
        # The prompt templates, frozen as JSON so that an upgrade cannot change them in mid-run.
        Column("templates", Text, nullable=False),
        Column("asking", LargeBinary, nullable=False),
        Column("item_count", Integer, nullable=False, server_default="0"),
        Column("primary_grading", Integer, nullable=False, server_default="0"),
        # The latest submission: its number, time and grading, and whether its own process works on it.
        Column("epoch", Integer, nullable=False, server_default="0"),
        Column("submitted", Double, nullable=False),
        Column("grading", Integer, nullable=False, server_default="0"),
        Column("embedded", Boolean, nullable=False),
        Column("cancelled", Boolean, nullable=False),
        UniqueConstraint("team", "name"),
    )
    _table(
        "items",
        {"number": Integer},
        {
            "version": Integer,
            **dict.fromkeys(("key", "item_id", "type", "theme", "subtheme", "domain", "capability"), Text),
            "chance?": Double,
            "content_digest": BigInteger,
            "key_digest": BigInteger,
            "body": LargeBinary,
        },
    )
    # A model without an endpoint came with its replies. `wanted` marks what the latest submission works on.
    # Queries of an epoch before `since` were of other items or settings.
    _table(
        "models",
        {"number": Integer},
        {"name": Text, "simulated": Boolean, "wanted": Boolean, "since": Integer, "endpoint?": LargeBinary},
    )
    _table("gradings", {"number": Integer}, {"name": Text, "wanted": Boolean, "judge": LargeBinary})
    # A person's verdicts, each a `VerdictReached`, which the scorer stores in order.
    # `grounds` is a digest of the key that the person saw.
    _table(
        "overrides",
        {"number": Integer},
        {"grading": Integer, "slot": BigInteger, "grounds": Text, "body": LargeBinary},
    )
    # A random sample of answers to be labelled, in the order of its draw.
    _table("draws", {"position": Integer}, {"slot": BigInteger, "seed": BigInteger})
    # What people say an answer's outcome is, to measure judges by. They change no verdict.
    _table("labels", {"slot": BigInteger}, {"item_version": Integer, "label": Text}, narrow=True)
    # Whoever writes replies, labels or draws counts that here, for the sake of caches.
    _table("changes", {"what": Text}, {"times": BigInteger}, narrow=True)


def _written_by_the_generator() -> None:
    # The API writes the rows of models that came with their replies.
    _table(
        "replies",
        {"slot": BigInteger},
        {
            "version": Integer,
            "failed": Boolean,
            "created": Double,
            # `ids.request_id`, only where this run paid for a successful reply.
            "request?": LargeBinary,
            "figures": LargeBinary,
            "body": LargeBinary,
        },
    )
    paid = text("request IS NOT NULL")
    op.create_index("replies_by_request", "replies", ["request"], sqlite_where=paid, postgresql_where=paid)
    # The replies of other runs that this one holds a copy of. `created` is the original's time.
    _table(
        "reuses",
        {"source_run": BigInteger, "source_slot": BigInteger},
        {"model": Integer, "served": Text, "created": Double},
        narrow=True,
    )
    # The scorer writes the rows of judges.
    _table(
        "spending",
        {"payee": Text, "number": Integer, "item_type": Text, "served": Text},
        {
            **dict.fromkeys(("answers", "paid", "estimated", "prompt_tokens", "completion_tokens"), BigInteger),
            "cost": Double,
            "latest": Double,
        },
        narrow=True,
    )
    # Reports and counts read this alone, however long the replies are.
    op.create_index("replies_without_text", "replies", ["run_id", "slot", "version", "failed", "figures"])
    # Queries on their way. One that is unfinished at `due` is taken for lost.
    _table(
        "dispatches",
        {"slot": BigInteger},
        {"due": Double, "holder?": Text, "result?": Text, "problem?": Text},
        narrow=True,
    )
    _table(
        "plans",
        {},
        {"holder?": Text, "due": Double, "epoch": Integer, "ended": Boolean, "progress": LargeBinary},
    )


def _written_by_the_scorer() -> None:
    basis = {"revision": Integer, "item_version": Integer, "reply_version": Integer}
    # Every revision ever stored. With `notices`, it is also the outbox.
    _table(
        "verdicts",
        {"sequence": BigInteger},
        {"grading": Integer, "slot": BigInteger, **basis, "created": Double, "body": LargeBinary},
    )
    # Each answer's highest revision, narrow enough to be read whole for a report.
    _table(
        "scores",
        {"grading": Integer, "slot": BigInteger},
        {
            "sequence": BigInteger,
            **basis,
            "epoch": Integer,
            "outcome": Text,
            "decided_by?": Text,
            "reply_length": Integer,
            "figures": LargeBinary,
        },
        narrow=True,
    )
    _table("notices", {"sequence": BigInteger}, {"body": LargeBinary})
    _table(
        "outboxes",
        {},
        {
            "stored": BigInteger,
            "sent": BigInteger,
            "ended_epoch": Integer,
            "overrides": Integer,
            "holder?": Text,
            "due": Double,
        },
    )
