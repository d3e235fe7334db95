"""One model's answers to a split without keys, as the file that the benchmark's publisher scores."""

from collections import Counter
from collections.abc import Iterable, Sequence

import orjson

from assay.client.connection import Connection
from assay.client.exports.files import Output, opened
from assay.domain.text import quoted
from assay.domain.vocabulary import FAILURES, SubmissionForm
from assay.errors import InputError
from assay.v1.domain_pb2 import Item
from assay.v1.events_pb2 import AnswerScored
from assay.v1.runs_pb2 import Run

SUBMISSION = "submission"


def submitting_model(run: Run, models: Sequence[str]) -> str:
    if not run.benchmark.keyless:
        raise InputError(f"The run {quoted(run.name)} has keys, so there is nothing to submit. Give another --format.")
    if len(chosen := models or run.models) != 1:
        raise InputError(f"A submission holds one model's answers. Give --model one of {', '.join(run.models)}.")
    return chosen[0]


def write_submission(
    api: Connection, run: Run, items: Iterable[Item], answers: Iterable[AnswerScored], output: Output
) -> int:
    """Every item has an entry, which is empty where there is no answer. Returns how many are not."""
    first: dict[str, AnswerScored] = {}
    repeated = False
    for answer in answers:
        repeated |= answer.repeat > 0
        if not answer.repeat and answer.outcome not in FAILURES:
            first[answer.item_id] = AnswerScored(extracted=answer.extracted)
    predictions = [(item, _as_published(first.get(item.id, AnswerScored()).extracted, item)) for item in items]
    document = _laid_out(predictions, run.benchmark.submission)
    with opened(output) as file:
        file.write(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))

    empty = Counter(item.id in first for item, answer in predictions if not answer)
    notices = []
    if empty[True]:
        notices.append(f"Replies with no readable answer, left empty: {empty[True]:,} of {len(predictions):,}.")
    if empty[False]:
        notices.append(
            f"Items with no reply, left empty: {empty[False]:,} of {len(predictions):,}. "
            "The command that began the run asks them again."
        )
    if run.benchmark.part not in ("", run.benchmark.split):
        notices.append(f"The run is not of the whole split ({run.benchmark.part}), and the file has only its items.")
    if repeated:
        notices.append("The run has repeats, and the file has the first of each item.")
    api.notify(notices)
    return len(predictions) - empty.total()


def _as_published(answer: str, item: Item) -> str:
    if not item.withheld_key.original_labels:
        return answer
    original = dict(zip((option.label for option in item.options), item.withheld_key.original_labels, strict=True))
    return "".join(sorted(original[letter] for letter in answer))


def _laid_out(predictions: list[tuple[Item, str]], form: str) -> object:
    if form == SubmissionForm.RECORDS:
        return [
            {"id": int(item.id) if item.id.isdecimal() else item.id, "model_answer": answer}
            for item, answer in predictions
        ]
    if form == SubmissionForm.BY_SUBJECT:
        subjects: dict[str, dict[str, str]] = {}
        for item, answer in predictions:
            subjects.setdefault(item.theme, {})[item.id.removeprefix(f"{item.theme}:")] = answer
        return subjects
    return {item.id: answer for item, answer in predictions}
