"""The samples that lm-evaluation-harness writes with --log_samples, and the results beside them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from assay.domain.json_values import RowError
from assay.domain.limits import ITEM_BYTES
from assay.domain.text import quoted
from assay.kinds.instructions import ARGUMENTS, IDS
from assay.readers.answers import final_answer
from assay.readers.logs.entries import Entry, Log, UnjudgeableError
from assay.readers.logs.lm_eval_questions import question_of
from assay.readers.logs.prompts import as_choice, lettered, letters_of, split_options
from assay.readers.logs.records import Record, line_records, whole_file

_SAMPLES_NAME = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl")
_RANKINGS = ("acc", "acc_norm")


def logged_entries(log: Log) -> Iterator[Entry]:
    results = _results(log)
    config = results["configs"][log.task]
    counts = results.get("n-samples", {}).get(log.task, {})
    chosen = None
    for _, record in line_records(log, log.path):
        name = record.get("filter", "none")
        if chosen is None:
            chosen = name
            metrics = record.get("metrics") or [metric["metric"] for metric in config["metric_list"]]
            log.metric = next((metric for metric in _RANKINGS if metric in metrics), metrics[0] if metrics else "")
            log.reported = results["results"].get(log.task, {}).get(f"{log.metric},{name}")
            log.planned = counts.get("effective", 0)
        if name != chosen:
            # Each filter logs the same replies again, with its own scores.
            log.note(f"the labels come from the filter {quoted(chosen)}, not {quoted(name)}.")
        elif config["output_type"] == "generate_until":
            yield from _generated(record, config, log)
        elif config["output_type"] == "multiple_choice" and log.metric in _RANKINGS:
            yield _ranked(record, config, log)
        else:
            raise UnjudgeableError("the task only measures likelihoods, so there is no reply and no chosen option")


def without_entries(log: Log) -> Iterator[Entry]:
    raise UnjudgeableError("these results have no samples beside them, which the tool writes only with --log_samples")


def _results(log: Log) -> Record:
    named = _SAMPLES_NAME.fullmatch(log.path.name)
    # With --output_path NAME.json, the results are NAME_TIME.json.
    paths = sorted(log.path.parent.glob(f"*_{named[2]}.json")) if named else []
    if not (named and paths):
        raise RowError(
            "these samples of lm-evaluation-harness do not name their model or task. "
            "Keep them as samples_TASK_TIME.jsonl, beside results_TIME.json."
        )
    log.part = "its results"
    results = whole_file(paths[0])
    log.tool, log.task, log.model = "lm-evaluation-harness", named[1], results["model_name"]
    return results


def _generated(record: Record, config: Record, log: Log) -> Iterator[Entry]:
    question, onwards = question_of(record, config)
    entry = Entry(str(record["doc_id"]), question, _targets(record))
    if isinstance(choices := config.get("doc_to_choice"), str):
        choices = record["doc"].get(choices)
    if isinstance(choices, list) and _is_index(record, config):
        entry.references = [choices[int(target)] for target in entry.references]
    if IDS in record["doc"]:  # IFEval's target is a 0 that stands for nothing.
        entry.references, entry.details = [], {name: record["doc"].get(name) for name in (IDS, ARGUMENTS)}
    elif not as_choice(entry, onwards) and (final := final_answer(entry.references[0])):
        entry.references, entry.solution = [final[0]], final[1]
    replies = record["resps"][0]
    filters = config.get("filter_list", ())
    steps: list[Record] = next((one["filter"] for one in filters if one["name"] == record.get("filter")), [])
    voted = len(replies) > 1 and any(step["function"] == "majority_vote" for step in steps)
    if len(replies) > 1:
        log.note(f"the tool scored {'a vote among' if voted else 'only the first of'} each item's repeats.")
    for repeat, reply in enumerate(replies):
        score = None if repeat or voted else _score(record, log)
        yield replace(entry, repeat=repeat, reply=reply or "", score=score)


def _ranked(record: Record, config: Record, log: Log) -> Entry:
    requests = list(record["arguments"].values())
    if "acc_mutual_info" in record:
        requests = requests[: len(requests) // 2]
    if any(request["arg_0"] != requests[0]["arg_0"] for request in requests):
        raise UnjudgeableError("the task ranks several prompts for one ending, and its log holds no key")
    delimiter = config.get("target_delimiter", " ")
    endings = [request["arg_1"].removeprefix(delimiter) for request in requests]
    likelihoods = [float(response[0]) for response in record["filtered_resps"][: len(requests)]]
    if log.metric == "acc_norm":
        likelihoods = [value / max(len(ending), 1) for value, ending in zip(likelihoods, endings, strict=True)]
    best = likelihoods.index(max(likelihoods))
    keys = [int(target) if _is_index(record, config) else endings.index(target) for target in _targets(record)]
    score = _score(record, log)
    if score != (best in keys):
        raise UnjudgeableError("the task's score does not follow from its likeliest option and its target")
    question, onwards = question_of(record, config)
    options = lettered(endings)
    stem, listed = split_options(onwards)
    if stem and [letters_of(ending, listed) for ending in endings] == list(listed):
        question, options = stem, listed
    letters = list(options)
    log.note("the model wrote no replies to this task, so each reply names the option that it found likeliest.")
    return Entry(
        str(record["doc_id"]),
        question,
        [letters[key] for key in keys],
        options,
        reply=f"Answer: {letters[best]}",
        score=score,
        details={"finish_reason": "loglikelihood"},
    )


def _targets(record: Record) -> list[str]:
    """A list of alternatives is logged as Python would print it."""
    target = str(record["target"])
    if target.startswith("[") and len(target) < ITEM_BYTES:
        try:
            listed = ast.literal_eval(target)
        except (ValueError, SyntaxError, MemoryError, RecursionError):
            return [target]
        # An answer such as the interval [0, 1] is text in the document.
        if listed and isinstance(listed, list) and target not in record["doc"].values():
            return [str(one) for one in listed]
    return [target]


def _is_index(record: Record, config: Record) -> bool:
    """The log writes every target as text. Only a field that holds text is an option's text for all its digits."""
    in_field = record["doc"].get(str(config.get("doc_to_target")))
    return not isinstance(in_field, str) and all(target.isdecimal() for target in _targets(record))


def _score(record: Record, log: Log) -> float | None:
    value = record.get(log.metric)
    return float(value) if isinstance(value, int | float) else None
