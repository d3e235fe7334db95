"""One writer for each table, and shadows that the planner schedules itself.

A run that was lent to a swap gets back its own state. The swap stops, and its command takes it up again.
"""

import json
from collections.abc import Iterator
from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Text, text

revision = "0007"
down_revision = "0006"

_COUNTS = ("answers", "paid", "estimated", "prompt_tokens", "completion_tokens")
_AMOUNTS = (*_COUNTS, "cost", "cached_tokens")
"""In the order of `shadows.own_charges`."""

Row = dict[str, Any]


def upgrade() -> None:
    _end_loans()
    _split_plans()
    _split_spending()
    op.drop_table("loans")
    op.drop_table("shadows")
    # The grading that a swap wants, for as long as `submission` is the run's latest. `budget` is for all its shadows.
    wanted = {"number": Integer, "submission": Integer, "grading": Integer, "budget?": Double, "embedded": Boolean}
    _table("shadows", {}, {**wanted, "submitted": Double})
    # The last submission whose calls a forced cancel gave up, and how often labels or draws have changed.
    op.add_column("runs", Column("abandoned", Integer))
    op.add_column("runs", Column("label_changes", BigInteger, nullable=False, server_default="0"))
    # How often the generator has stored replies. Only caches read it.
    op.drop_table("changes")
    _table("reply_changes", {}, {"times": BigInteger})
    # Rounds of an epoch before `since` belong to a design that has been replaced.
    op.add_column("samples", Column("since", Integer, nullable=False, server_default="0"))
    # A request to publish the events after `sequence` again. The relay keeps the last `number` in `outboxes.replays`.
    _table("replays", {}, {"number": BigInteger, "sequence": BigInteger, "stored": BigInteger})
    # The replay of each deletion that the relay has published.
    op.create_table(
        "sent_deletions",
        Column("run", BigInteger, primary_key=True, autoincrement=False),
        Column("replays", Integer, nullable=False),
    )
    op.execute("INSERT INTO sent_deletions SELECT run, replays FROM deleted_runs WHERE reader = team AND sent")
    op.drop_column("deleted_runs", "sent")


def _end_loans() -> None:
    columns, lent = "asking, grading, submitted, embedded, cancelled", "IN (SELECT run_id FROM loans)"
    op.execute(f"""UPDATE runs SET epoch = epoch + 1, ({columns}) = (SELECT {columns} FROM loans WHERE run_id = id)
                   WHERE id {lent}""")
    op.execute("""INSERT INTO plans (run_id, due, epoch, ended, progress)
                  SELECT id, 0, epoch, TRUE, progress FROM loans, runs WHERE run_id = id
                  ON CONFLICT (run_id) DO UPDATE
                  SET holder = NULL, due = 0, epoch = excluded.epoch, ended = TRUE, progress = excluded.progress""")
    op.execute(f"UPDATE gradings SET wanted = FALSE WHERE run_id {lent}")


def _split_plans() -> None:
    """A run has one plan for its own submissions and one for its shadows. `epochs` counts those begun by planners."""
    rows = []
    for row in _rows("plans"):
        row |= {"shadow": False, "submission": row.pop("epoch"), "epochs": 0}
        if row["ended"] and not row["due"]:  # The end of a loan left it so, and the open calls are the swap's.
            rows.append(row | {"shadow": True, "submission": 0, "progress": b""})
            row["meters"] = None
        rows.append(row)
    op.drop_table("plans")
    lease = {"holder?": Text, "due": Double, "submission": Integer, "epochs": Integer, "ended": Boolean}
    _table("plans", {"shadow": Boolean}, {**lease, "progress": LargeBinary, "meters?": LargeBinary}, rows)


def _split_spending() -> None:
    """The scorer charges in `judge_spending`, and the generator in `spending`. Readers add the two."""
    rows = [row | {"shadow": False} for row in _rows("spending")]
    charged = list(_charges_of_swaps(rows))
    op.drop_table("spending")
    key = {"shadow": Boolean, "payee": Text, "number": Integer, "item_type": Text, "served": Text}
    amounts = {**dict.fromkeys((*_COUNTS, "cached_tokens", "longest"), BigInteger), "cost": Double, "latest": Double}
    _table("spending", key, amounts, [row for row in rows if row["payee"] != "judge"])
    _table("judge_spending", key, amounts, [row for row in rows if row["payee"] == "judge"] + charged)


def _charges_of_swaps(spending: list[Row]) -> Iterator[Row]:
    """Take out of `spending` what swaps had not yet refunded, and give it with what they had."""
    for shadow in _rows("shadows"):
        account = {"run_id": shadow["run_id"], "payee": "judge", "number": shadow["grading"]}
        total = dict.fromkeys((*_AMOUNTS, "longest", "latest"), 0) | {"cost": shadow["spent"]}
        for row in spending if shadow["own_charges"] is not None else ():
            if account.items() <= row.items():
                own = dict(zip(_AMOUNTS, json.loads(shadow["own_charges"]).get(row["item_type"], ()), strict=False))
                for name in _AMOUNTS:
                    total[name] += row[name] - own.get(name, 0)
                    row[name] = own.get(name, 0)
        yield account | total | {"shadow": True, "item_type": "", "served": ""}


def _rows(table: str) -> list[Row]:
    return [dict(row) for row in op.get_bind().execute(text(f"SELECT * FROM {table}")).mappings()]


def _table(name: str, key: Row, columns: Row, rows: list[Row] | None = None) -> None:
    """As in the first revision."""
    table = op.create_table(
        name,
        *(Column(n, kind, primary_key=True, autoincrement=False) for n, kind in {"run_id": BigInteger, **key}.items()),
        *(Column(n.rstrip("?"), kind, nullable=n.endswith("?")) for n, kind in columns.items()),
    )
    op.bulk_insert(table, rows or [])
