"""From logs to rows of replies, with the tool's verdicts as labels that name it as their judge."""

import math
import os
import pickle
import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from assay.domain.json_values import RowError
from assay.domain.text import printable, quoted
from assay.domain.vocabulary import Outcome
from assay.errors import InputError
from assay.kinds.instructions import IDS
from assay.messages import msg
from assay.readers.logs.entries import Entry, Log, Reader, UnjudgeableError
from assay.readers.logs.finding import logs_in
from assay.readers.rows import Row
from assay.readers.sources import Origin, Source, shown_path

Notify = Callable[[str], object]

# A perfect overlap or a zero error rate is no verdict.
_NO_VERDICT = re.compile(r"rouge|bleu|chrf|meteor|bert_?score|perplexity|(?<![a-z])[wct]er(?![a-z])", re.IGNORECASE)
# EvalScope rounds to four places.
_ROUNDING = 1e-4
_ERROR_CHARACTERS = 1000


def split_logs(sources: Sequence[Source], notify: Notify) -> tuple[list[Origin], list[Source]]:
    """An origin for each source that is or holds logs, and the other sources."""
    origins, rest = [], []
    taken: set[Path] = set()
    for source in sources:
        logs, others = logs_in(Path(source)) if isinstance(source, str | os.PathLike) else ({}, [])
        if not logs:
            rest.append(source)
            continue
        shown = printable(str(source))
        if others:
            notify(f"{shown}: only its logs are read, not {len(others)} other files, such as {shown_path(others[0])}.")
        # A shell's * names both halves of one log.
        fresh = {path.resolve(): (path, reader) for path, reader in logs.items() if path.resolve() not in taken}
        taken |= fresh.keys()
        if fresh:
            origins.append(Origin(shown, shown, "default", partial(_rows, list(fresh.values()), notify)))
    return origins, rest


def _rows(logs: list[tuple[Path, Reader]], notify: Notify) -> Iterator[Row]:
    for path, reader in logs:
        try:
            yield from _log_rows(Log(path), reader, notify)
        except UnjudgeableError as error:
            if len(logs) == 1:
                raise InputError(f"{shown_path(path)}: {error}. Leave the file out.") from None
            notify(f"{shown_path(path)}: left out, as {error}.")


def _log_rows(log: Log, reader: Reader, notify: Notify) -> Iterator[Row]:
    """Whether a score of 1 is a verdict depends on the log's other scores, so the entries wait on disk."""
    count, scored, partly, total, in_range = 0, 0, 0, 0.0, True
    with tempfile.TemporaryFile() as spool:
        for entry in _entries(log, reader):
            if IDS not in entry.details and not any(reference.strip() for reference in entry.references):
                raise UnjudgeableError(f"{printable(log.part)} has no target to judge its reply by")
            pickle.dump((_place(log), entry), spool)
            count += 1
            if entry.score is not None and not math.isnan(entry.score):
                scored, partly, total = scored + 1, partly + (0 < entry.score < 1), total + entry.score
                in_range &= 0 <= entry.score <= 1
        if not count:
            raise UnjudgeableError("the log holds no samples")
        if count < log.planned:
            log.note(f"{log.planned - count} of its {log.planned} samples are not in the log, so no score counts them.")
        labelled = in_range and not _NO_VERDICT.search(log.metric)
        if not labelled:
            log.note(f"the score {quoted(log.metric)} does not say right or wrong, so the replies have no labels.")
        elif unlabelled := count - scored + partly:
            log.note(f"{unlabelled} of its {count} replies have no label: the tool gave partial credit or no score.")
        if labelled and scored and isinstance(log.reported, float) and abs(total / scored - log.reported) > _ROUNDING:
            log.note(
                f"the tool reports {log.reported:.4f}, but the mean of its samples' scores is {total / scored:.4f}."
            )
        for notice in log.notices:
            notify(f"{shown_path(log.path)}: {notice}")
        spool.seek(0)
        for _ in range(count):
            yield _row(log, labelled, *pickle.load(spool))


def _entries(log: Log, reader: Reader) -> Iterator[Entry]:
    try:
        yield from reader(log)
    except RowError as error:
        raise error.at(_place(log)) from None
    except OSError as error:
        raise InputError(f"{_place(log)}: cannot read it ({error.strerror}). Check its permissions.") from None
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
        raise InputError(
            f"{_place(log)}: this is not laid out as Assay expects of the tool ({printable(repr(error)[:100])}). "
            "If the log is sound, convert it to a replies file."
        ) from None


def _row(log: Log, labelled: bool, place: str, entry: Entry) -> Row:
    references = entry.references
    values = dict(
        id=f"{log.task}/{entry.id}",
        theme=log.task,
        question=entry.question,
        reference=references[0] if len(references) == 1 else references,
        solution=entry.solution,
        model=log.model,
        repeat=entry.repeat,
        reply=entry.reply,
        **entry.details,
    )
    if entry.options:
        values.update(type="choice", options=entry.options)
    # The tools log an empty text for a call that was filtered or lost, and score it as wrong.
    explained = entry.details.get("reasoning") or entry.details.get("finish_reason") in ("length", "content_filter")
    error = entry.error or ("" if entry.reply or explained else msg("The log holds no reply."))
    if labelled and entry.score in (0, 1) and not error:
        values["label_judge"] = log.tool
        wrong = Outcome.NOT_ATTEMPTED if entry.not_attempted else Outcome.INCORRECT
        values["label"] = (Outcome.CORRECT if entry.score else wrong).value
    return Row(place, values, logged=True, call_error=printable(error[:_ERROR_CHARACTERS]))


def _place(log: Log) -> str:
    return f"{shown_path(log.path)}, {printable(log.part[:200])}" if log.part else shown_path(log.path)
