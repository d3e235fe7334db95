"""EvalScope's output: a file of reviews, joined with the predictions of the same name."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from assay.domain.json_values import RowError
from assay.readers.logs.chats import add_history, add_output, last_asked
from assay.readers.logs.entries import Entry, Log, UnjudgeableError
from assay.readers.logs.prompts import as_choice
from assay.readers.logs.records import RECORD_BYTES, Record, line_records, parsed, whole_file

# The reviews hold only the whole prompt, so the question is what its stock templates leave.
_EXAMPLES = re.compile(r"\A(?:Here are some examples|以下是一些示例).*\n(?:ANSWER:|答案：)[^\n]*\n\n", re.DOTALL)
_INSTRUCTION = re.compile(
    r"\A.*^(?:Answer the following multiple choice question|回答下面的[单多]项选择题)[^\n]*\n+(?:问题：|Question:\s*)?",
    re.DOTALL | re.MULTILINE,
)


def beside(path: Path, kind: str) -> Path:
    """The file of the same model and subset among the "reviews", "predictions" or "reports"."""
    whole = path.absolute()
    return whole.parent.parent.parent / kind / whole.parent.name / whole.name


def unreviewed(log: Log) -> Iterator[Entry]:
    raise UnjudgeableError("these predictions have no reviews beside them, and only the reviews hold the keys")


def reviewed_entries(log: Log) -> Iterator[Entry]:
    log.tool, log.model, log.task = "EvalScope", log.path.absolute().parent.name, log.path.stem
    _read_report(log)
    predictions = beside(log.path, "predictions")
    if not predictions.is_file():
        raise RowError("the predictions of these reviews are missing. Name EvalScope's whole output folder.")
    offsets = {record["index"]: offset for offset, record in line_records(log, predictions, " of its predictions")}
    log.planned = max(log.planned, len(offsets))
    seen: Counter[str] = Counter()
    with predictions.open("rb") as file:
        for _, review in line_records(log, log.path):
            if review["index"] not in offsets:
                raise RowError("the review has no prediction. Take both files from one evaluation.")
            file.seek(offsets[review["index"]])
            yield _entry(review, parsed(file.readline(RECORD_BYTES + 1)), seen, log)


def _entry(review: Record, prediction: Record, seen: Counter[str], log: Log) -> Entry:
    scored, target = review["sample_score"], review.get("target") or []
    messages = review.get("messages") or prediction["messages"]
    prompt = last_asked(messages, {}, log)
    question = _INSTRUCTION.sub("", _EXAMPLES.sub("", prompt)).strip()
    group = str(review["index"] if scored.get("group_id") is None else scored["group_id"])
    entry = Entry(group, question, [target] if isinstance(target, str) else target)
    entry.repeat = seen[group] if scored.get("generation_index") is None else scored["generation_index"]
    seen[group] += 1
    add_history(entry, messages, {})
    if as_choice(entry, question):
        entry.references = ["+".join(entry.references)]
    output = prediction.get("model_output") or {"error": "The log holds no output."}
    add_output(entry, output, {}, input_is_whole=True)
    score = scored["score"]
    values = score["value"]
    metric = score.get("main_score_name") or next(iter(values), "")
    log.metric = log.metric or metric
    if output.get("error") and not entry.reply:
        entry.error = output["error"]
    elif score.get("status", "success") in ("success", "fallback") and isinstance(values.get(metric), int | float):
        entry.score = float(values[metric])
    return entry


def _read_report(log: Log) -> None:
    for path in sorted(beside(log.path, "reports").parent.glob("*.json")):
        if not log.task.startswith(f"{path.stem}_"):
            continue
        log.part = "its report"
        report, subset = whole_file(path), log.task.removeprefix(f"{path.stem}_")
        counts = (report.get("execution_summary") or {}).get("subsets", {})
        log.planned = counts.get(subset, {}).get("requested", log.planned)
        primary = report.get("primary_metric_identity")
        for metric in [metric for metric in report["metrics"] if metric.get("identity") == primary][:1]:
            scores = {one["name"]: one["score"] for group in metric["categories"] for one in group["subsets"]}
            log.reported = scores.get(subset, log.reported)
