"""Tasks for the example environment, and a simulated agent that moves one crate at each step."""

import json
import re

from tests.support.endpoint import Raw, completion
from tests.support.packages import EXTENSION, register


def install_here(folder, monkeypatch, **others):
    """Without the package's kind, which this process would remember in other tests."""
    register(folder, {"assay.environments": {"stockroom": "assay_stockroom:Stockroom", **others}})
    monkeypatch.syspath_prepend(folder)
    monkeypatch.syspath_prepend(EXTENSION)


def tasks(count, **fields):
    """Task n takes n + 1 moves. In every third, a second goal is out of the agent's reach, and the score is a half."""
    return [
        {
            "id": f"t{n}",
            "environment": "stockroom",
            "question": f"Move {n + 1} crates.",
            "shelves": {"A": n + 1, "B": 0},
            "capacity": 99,
            "goal": {"A": 0, "B": n + 1 + (n % 3 == 2)},
            **fields,
        }
        for n in range(count)
    ]


def scores(count):
    return {f"t{n}": 0.5 if n % 3 == 2 else 1 for n in range(count)}


def calls_needed(count):
    return sum(n + 2 for n in range(count))


def calling(name, arguments, call_id="c"):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return Raw(body=completion(None, "tool_calls", tool_calls=[call]))


def agent(request):
    messages = request["messages"]
    moved = sum(message["role"] == "tool" for message in messages)
    if moved == int(re.search(r"Move (\d+)", str(messages))[1]):
        return "Done."
    return calling("move", json.dumps({"source": "A", "destination": "B", "count": 1}), f"c{moved}")
