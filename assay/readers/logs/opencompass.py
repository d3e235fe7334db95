"""OpenCompass's output: predictions/MODEL/DATASET.json or its shards, with the verdicts in results/MODEL."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assay.domain.json_values import RowError
from assay.kinds.instructions import IDS
from assay.readers.answers import boxed_answer, final_answer
from assay.readers.logs.chats import add_history, last_asked
from assay.readers.logs.entries import Entry, Log, UnjudgeableError
from assay.readers.logs.evalscope import beside
from assay.readers.logs.prompts import as_choice, split_options
from assay.readers.logs.records import Record, whole_file

_SHARD = re.compile(r"(.+)_(\d+)")
_ROLES = {"HUMAN": "user", "BOT": "assistant", "SYSTEM": "system"}
_ANSWERED = re.compile(r"^(?:A|Answer|Solution|答案?)[:：]\s*\S", re.MULTILINE | re.IGNORECASE)
_OPEN_CUE = re.compile(r"\n(?:A|Answer|Solution|答案?)[:：]\s*\Z")
# Their gold is a task's id or its tests, which a reply would be compared with as text.
_CODE = re.compile("humaneval|mbpp|lcb_|codebench|ds1000|scicode", re.IGNORECASE)
_VERDICTS = ("correct", "is_correct", "cascade_correct")
_KEYS = ("references", "refr", "answer")


def first_shard(path: Path) -> Path:
    """The file that stands for all of a data set's predictions. As in OpenCompass, a whole file outranks shards."""
    if (shard := _SHARD.fullmatch(path.stem)) and not beside(path, "results").is_file():
        whole, first = path.with_stem(shard[1]), path.with_stem(f"{shard[1]}_0")
        if first.is_file():
            return whole if whole.is_file() else first
    return path


def predicted_entries(log: Log) -> Iterator[Entry]:
    log.tool, log.model = "OpenCompass", log.path.absolute().parent.name
    log.task, files = _shards(log.path)
    if log.task.startswith("tmp_"):
        raise UnjudgeableError("OpenCompass has not finished these predictions")
    if _CODE.search(log.task):
        raise UnjudgeableError("OpenCompass does not save the tests of a coding task with its predictions")
    records: list[Record] = []
    for file in files:
        log.part = f"shard {file.name}" * (len(files) > 1)
        numbered = whole_file(file)
        records += [numbered[str(number)] for number in range(len(numbered))]
    if any(name.startswith("label: ") or name == "pred_label" for name in records[0]):
        raise UnjudgeableError(
            "these predictions rank options by perplexity (PPL mode), so the model wrote no replies. "
            "Those of the data set's _gen configuration can be imported"
        )
    size = _period([(record["origin_prompt"], record.get("gold")) for record in records])
    details = _details(log, size, len(records) // size)
    examples = _examples([record["origin_prompt"] for record in records])
    for index, record in enumerate(records):
        log.part = f"prediction {index}"
        replies = record["prediction"] if isinstance(record["prediction"], list) else [record["prediction"]]
        detail = details.get(index, {})
        for number, reply in enumerate(replies):
            entry = _asked(str(index % size), record, detail, examples, log)
            if not isinstance(reply, str | None):
                raise UnjudgeableError(f"{log.part} is not text")
            entry.reply, entry.repeat = reply or "", index // size * len(replies) + number
            verdict = next((detail[name] for name in _VERDICTS if name in detail), None)
            if len(replies) == 1 and isinstance(verdict, int | float):
                entry.score = float(verdict)
            yield entry


def _shards(path: Path) -> tuple[str, list[Path]]:
    """The data set's name and its files. Each shard numbers its predictions from 0."""
    if not path.stem.endswith("_0") or beside(path, "results").is_file():
        return path.stem, [path]
    task = path.stem.removesuffix("_0")
    found = (_SHARD.fullmatch(file.stem) for file in path.parent.glob("*.json"))
    numbers = {int(shard[2]) for shard in found if shard and shard[1] == task}
    if (gap := min(set(range(len(numbers) + 1)) - numbers)) < len(numbers):
        raise RowError(f"the shard {task}_{gap}.json is missing. Finish the evaluation with OpenCompass's --reuse.")
    return task, [path.with_stem(f"{task}_{number}") for number in sorted(numbers)]


def _period(asked: list[tuple[object, object]]) -> int:
    """How many items there are. With `n` above 1, OpenCompass asks the whole data set that many times over."""
    count = len(asked)
    return next(size for size in range(1, count + 1) if count % size == 0 and asked[size:] == asked[: count - size])


def _details(log: Log, size: int, runs: int) -> dict[int, Record]:
    """What the evaluator made of each prediction, by the prediction's number."""
    if not (path := beside(log.path.with_stem(log.task), "results")).is_file():
        return {}
    log.part = "its results"
    results = whole_file(path)
    listed = results.pop("details", None) or []
    log.metric = next(iter(results), "")
    if log.metric.startswith("accuracy") and isinstance(percent := results[log.metric], int | float):
        log.reported = percent / 100
    if isinstance(listed, dict):
        details = {int(number): detail for number, detail in listed.items() if number.isdecimal()}
    elif listed and "example_abbr" in listed[0]:
        # One for each item, whose fields list a value for each run.
        details = {}
        for number, item in enumerate(listed):
            for name, values in item.items():
                for run, value in enumerate(values if isinstance(values, list) else ()):
                    details.setdefault(run * len(listed) + number, {})[name] = value
    else:
        details = dict(enumerate(listed))
    if details and len(details) != size * runs:
        raise RowError(
            f"they are of {len(details)} predictions, and there are {size * runs}. "
            "Take both from one finished evaluation, or move the results away."
        )
    return details


def _examples(prompts: list[Any]) -> str:
    """The worked examples with which every prompt in plain text opens."""
    if not all(isinstance(prompt, str) for prompt in prompts) or len(set(prompts)) < 2:
        return ""
    shared: str = os.path.commonprefix(prompts)  # noqa: RUF071 (these are not paths)
    shared = shared[: shared.rfind("\n") + 1]
    return shared if _ANSWERED.search(shared) else ""


def _asked(item_id: str, record: Record, detail: Record, examples: str, log: Log) -> Entry:
    prompt, entry = record["origin_prompt"], Entry(item_id, "", [])
    if not isinstance(prompt, str):
        if not all(isinstance(turn, dict) for turn in prompt):
            raise UnjudgeableError("its predictions are of several rounds, each with a key of its own")
        messages = [
            {"role": _ROLES.get(turn["role"], turn["role"]), "content": turn.get("prompt", turn.get("content", ""))}
            for turn in prompt
        ]
        add_history(entry, messages, {})
        prompt = last_asked(messages, {}, log)
    entry.question = _OPEN_CUE.sub("", prompt.removeprefix(examples)).strip()
    # OpenCompass leaves out a gold of 0.
    gold = record.get("gold", next((detail[name] for name in _KEYS if name in detail), []))
    if isinstance(gold, dict) and IDS in gold:
        entry.details |= {IDS: gold[IDS], "kwargs": gold["kwargs"]}
        return entry
    keys = gold if isinstance(gold, list) else [gold]
    if not all(isinstance(key, str | int | float) for key in keys):
        raise UnjudgeableError(f"the gold of {log.part} is not an answer, and only the data set's own code reads it")
    entry.references = [str(key) for key in keys]
    if isinstance(gold, str) and (final := _final(gold)):
        entry.references, entry.solution = [final], gold
    elif not as_choice(entry, entry.question) and str(gold).isdecimal():
        options = split_options(entry.question)[1]
        if int(gold) <= len(options) > 1 and str(gold) not in options.values():
            raise UnjudgeableError(f"the gold of {log.part} numbers an option, and may count from 0 or from 1")
    return entry


def _final(gold: str) -> str | None:
    """The gold is saved before the data set's post-processing, so it may be a whole worked solution."""
    return final[0] if "####" in gold and (final := final_answer(gold)) else boxed_answer(gold)
