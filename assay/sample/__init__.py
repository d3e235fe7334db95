"""The demo data: model-written items, with recorded and simulated replies."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assay.sample.simulation import PROFILES, simulated_reply

__all__ = ["demo_rows", "items_path", "recorded_path"]

_FOLDER = Path(__file__).parent


def items_path() -> Path:
    return _FOLDER / "items.jsonl"


def recorded_path() -> Path:
    return _FOLDER / "recorded.jsonl"


def demo_rows() -> Iterator[dict[str, object]]:
    """Rows of a replies file: every recorded reply, then every simulated one. Always the same."""
    items = {row["id"]: row for row in _rows(items_path())}
    right, wrong = (
        {row["id"]: row["answers"] for row in _rows(_FOLDER / f"{kind}_answers.jsonl")} for kind in ("right", "wrong")
    )
    for row in _rows(recorded_path()):
        yield items[row["id"]] | row
    for profile in PROFILES:
        for item_id, item in items.items():
            reply = simulated_reply(profile, item, right.get(item_id, []), wrong.get(item_id, []))
            yield item | {"model": profile.name, "reply": reply, "cost": profile.price / 1000}


def _rows(path: Path) -> list[dict[str, Any]]:
    # Split as bytes: str.splitlines also breaks at U+2028, which a reply may hold.
    return [json.loads(line) for line in path.read_bytes().splitlines()]
