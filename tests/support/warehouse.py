"""The example warehouse, and what it should hold."""

import io
import json
import runpy
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples" / "subscribers"
_EXAMPLE = runpy.run_path(str(EXAMPLES / "warehouse.py"))
connect, apply, follow = _EXAMPLE["connect"], _EXAMPLE["apply"], _EXAMPLE["follow"]


def labelled(count=4, model="m", key="A", theme="t"):
    """Replies that the judge `rules` finds correct and the judge `labels` incorrect."""
    item = {"type": "choice", "theme": theme, "options": {"A": "iron", "B": "tin"}, "reference": key}
    reply = {"model": model, "reply": "Answer: A", "label": "incorrect"}
    return [{**item, **reply, "id": f"q{n}", "question": f"Question {n}?"} for n in range(count)]


def _in_order(rows):
    return sorted(map(json.loads, rows), key=lambda row: row["answer_id"])


def table(database):
    return _in_order(answer for (answer,) in database.execute("SELECT answer FROM answers"))


def exported(client, **filters):
    """`assay export` of every run that the client can read, without the `messages` that no event has."""
    output = io.BytesIO()
    for run in client.runs():
        client.export(run.name, output, format="jsonl", **filters)
    return [row | {"messages": []} for row in _in_order(output.getvalue().splitlines())]
