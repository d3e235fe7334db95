"""An item's tools count in its content digest, so the stored items that have tools get a new one."""

import orjson
from alembic import op
from sqlalchemy import text

from assay.domain.ids import short_digest
from assay.v1.domain_pb2 import Item

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    connection = op.get_bind()
    for (run,) in connection.execute(text("SELECT DISTINCT run_id FROM items WHERE type = 'tool_call'")).all():
        rows = text("SELECT number, body FROM items WHERE run_id = :run AND type = 'tool_call'")
        changed = [
            {"run": run, "number": number, "digest": _digest(item)}
            for number, body in connection.execute(rows, {"run": run})
            if (item := Item.FromString(body)).tags.get("tools")
        ]
        if changed:
            update = text("UPDATE items SET content_digest = :digest WHERE run_id = :run AND number = :number")
            connection.execute(update, changed)


def _digest(item: Item) -> int:
    return short_digest(orjson.dumps([item.type, item.question, [], item.tags["tools"]]).decode())
