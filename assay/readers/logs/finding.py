"""Which files are logs, going by how their content opens."""

import os
import re
from pathlib import Path

from assay.domain.limits import KB
from assay.readers.logs import evalscope, inspect_ai, lm_eval, opencompass
from assay.readers.logs.entries import Reader

_INSPECT = re.compile(rb'\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_LM_EVAL = re.compile(rb'\{"doc_id": ?\d+, ?"doc": ?\{')
_LM_EVAL_RESULTS = re.compile(rb'\{\s*"results":\s*\{')
_PREDICTIONS = re.compile(rb'\{"index": ?\d+, ?"model": ?"[^"]*", ?"model_output":')
_REVIEWS = re.compile(rb'\{"index": ?\d+, ?"(?:target|input)":')
_OPENCOMPASS = re.compile(rb'\{\s*"\d+":\s*\{\s*"(?:origin_prompt|in-context examples|gold|prediction)":')
_TIME = re.compile(r"_(\d{4}-\d\d-\d\dT[\d.-]+)\.json$")
_TABLES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ndjson", ".parquet")


def logs_in(path: Path) -> tuple[dict[Path, Reader], list[Path]]:
    """The logs that a file or folder stands for, and the other files in the folder that might hold replies."""
    if not os.path.isdir(path):  # noqa: PTH112 (this one never raises)
        return _logs_of(path), []
    logs: dict[Path, Reader] = {}
    others = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            logs |= (found := _logs_of(file))
            if not found and file.suffix.lower() in _TABLES:
                others.append(file)
    return logs, others


def _logs_of(path: Path) -> dict[Path, Reader]:
    suffix = path.suffix.lower()
    if suffix == ".eval" and os.path.isfile(path):  # noqa: PTH113 (this one never raises)
        return {path: inspect_ai.archived_entries}
    opening = _opening(path) if suffix in (".json", ".jsonl") else b""
    if _INSPECT.match(opening):
        return {path: inspect_ai.json_entries}
    if _LM_EVAL.match(opening):
        return {path: lm_eval.logged_entries}
    if _LM_EVAL_RESULTS.match(opening) and (time := _TIME.search(path.name)):
        files = sorted(path.parent.glob(f"samples_*_{time[1]}.jsonl"))
        return dict.fromkeys(files, lm_eval.logged_entries) or {path: lm_eval.without_entries}
    if _OPENCOMPASS.match(opening) and (
        b'"origin_prompt"' in opening or path.absolute().parent.parent.name == "predictions"
    ):
        return {opencompass.first_shard(path): opencompass.predicted_entries}
    if _REVIEWS.match(opening) and path.absolute().parent.parent.name == "reviews":
        return {path: evalscope.reviewed_entries}
    if _PREDICTIONS.match(opening) and path.absolute().parent.parent.name == "predictions":
        reviews = evalscope.beside(path, "reviews")
        if not _opening(reviews):
            return {path: evalscope.unreviewed}
        return {reviews if path.is_absolute() else Path(os.path.relpath(reviews)): evalscope.reviewed_entries}
    return {}


def _opening(path: Path) -> bytes:
    """Nothing for what cannot be read, which the ordinary readers have messages for."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(KB).removeprefix(b"\xef\xbb\xbf").lstrip()
    except (OSError, ValueError):
        return b""
