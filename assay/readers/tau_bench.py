"""τ-bench's results, as rows of played episodes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from assay.domain.json_values import json_text
from assay.readers.rows import Row

_COLUMNS = {"task_id", "reward", "info", "traj"}


def from_tau_bench(rows: Iterable[Row], model: str, on_notice: Callable[[str], object]) -> Iterator[Row]:
    """Any other row stays as it is. The results do not name their model, so the file's name stands for it."""
    described, crashed = set(), []
    for row in rows:
        values: Mapping[str, Any] = row.values
        if not values.keys() >= _COLUMNS:
            yield row
            continue
        info, said = values["info"], values["traj"]
        name = json_text(values["task_id"]).strip('"')
        known = {"id": name, "model": values.get("model", model), "repeat": values.get("trial", 0)}
        if not (isinstance(info, dict) and isinstance(said, list) and all(isinstance(one, dict) for one in said)):
            yield row._replace(fault='the "info" or "traj" is not as τ-bench writes it. Copy the file again.')
        elif isinstance(info.get("task"), dict):
            described.add(name)
            yield row._replace(values=known | _played(info["task"], said) | {"reward": values["reward"]})
        else:
            # It writes a reward of 0 for an episode that crashed, which says nothing of the model, and no task.
            error = str(info.get("error") or "τ-bench gave no result.")[:2000]
            crashed.append(row._replace(values=known | {"reply": ""}, call_error=error))
    yield from (row for row in crashed if row.values["id"] in described)
    if left_out := sorted({str(row.values["id"]) for row in crashed} - described):
        on_notice(f"Every episode crashed in τ-bench's task {', '.join(left_out[:20])}, so the run lacks that task.")


def _played(task: dict[str, Any], said: list[dict[str, Any]]) -> dict[str, object]:
    episode: dict[str, object] = {"environment": "tau-bench", "question": task.get("instruction"), "reply": ""}
    if said and said[0].get("role") == "system":
        episode["system"], said = said[0].get("content"), said[1:]
    if said and said[-1].get("role") == "assistant" and not said[-1].get("tool_calls"):
        episode["reply"], said = said[-1].get("content") or "", said[:-1]
    return episode | {"conversation": said, "task": {name: task[name] for name in task.keys() - {"instruction"}}}
