"""Inspect AI's logs, as .eval archives and as JSON."""

from collections.abc import Iterator
from typing import Any

from assay.domain.json_values import RowError
from assay.domain.text import quoted
from assay.readers.logs.archive import open_archive, read_member
from assay.readers.logs.chats import add_history, add_output, last_asked
from assay.readers.logs.entries import Entry, Log
from assay.readers.logs.prompts import as_choice, lettered, letters_of, split_options
from assay.readers.logs.records import Record, parsed, whole_file

_HEADERS = ("header.json", "_journal/start.json")
_WORDS = {"C": 1.0, "I": 0.0, "N": 0.0, "P": 0.5, "yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


def archived_entries(log: Log) -> Iterator[Entry]:
    with open_archive(log.path) as archive:
        # A member that was written again stands twice, and the later one counts.
        names = dict.fromkeys(archive.namelist())
        name = next((name for name in _HEADERS if name in names), None)
        if name is None:
            raise RowError("the archive is not a log of Inspect AI. Name the .eval file that it wrote.")
        task = _Task(parsed(read_member(archive, name)), log)
        for name in names:
            if name.startswith("samples/") and name.endswith(".json"):
                log.part = name
                yield task.entry(parsed(read_member(archive, name)))


def json_entries(log: Log) -> Iterator[Entry]:
    whole = whole_file(log.path)
    task = _Task(whole, log)
    for record in whole.get("samples") or ():
        yield task.entry(record)
        log.part = f"after {log.part}"


class _Task:
    def __init__(self, header: Record, log: Log) -> None:
        self._log = log
        spec, results = header["eval"], header.get("results") or {}
        log.tool, log.model, log.task = "Inspect AI", spec["model"], spec["task"]
        ids = spec["dataset"].get("sample_ids") or ()
        log.planned = results.get("total_samples") or len(ids) * (spec["config"].get("epochs") or 1)
        if (status := header.get("status", "started")) != "success":
            log.note(f"the evaluation did not finish: its status is {quoted(status)}.")
        scores = results.get("scores") or [{}]
        headline = results.get("headline") or {}
        wanted = (headline.get("scorer"), headline.get("score"))
        main = next((score for score in scores if (score.get("scorer"), score.get("name")) == wanted), scores[0])
        self._scorer, log.metric = main.get("scorer", ""), main.get("name", "")
        metrics = main.get("metrics", {})
        log.reported = (metrics.get("accuracy") or metrics.get("mean") or {}).get("value")
        if others := dict.fromkeys(score["name"] for score in scores if score.get("name", "") != log.metric):
            log.note(f"the labels come from the score {quoted(log.metric)}, not {', '.join(map(quoted, others))}.")
        self._shuffles = any(
            step["solver"].endswith("multiple_choice") and step["params"].get("shuffle", False) is not False
            for step in (header.get("plan") or {}).get("steps", ())
        )

    def entry(self, record: Record) -> Entry:
        log, attachments = self._log, record.get("attachments") or {}
        log.part = f"sample {record['id']}, epoch {record['epoch']}"
        asked, target = record["input"], record["target"]
        messages = [{"role": "user", "content": asked}] if isinstance(asked, str) else asked
        targets = [target] if isinstance(target, str) else target
        entry = Entry(str(record["id"]), last_asked(messages, attachments, log), targets, repeat=record["epoch"] - 1)
        add_history(entry, messages, attachments)
        output = record.get("output") or {}
        if choices := record.get("choices"):
            entry.options = lettered(choices)
            if self._shuffles and output.get("choices"):
                output = self._as_shown(entry, record) or output
            by_text = {text: letter for letter, text in entry.options.items()}
            keys = [letters_of(key, entry.options) or by_text.get(key, key) for key in entry.references]
            # Its choice scorer reads a list as a multiple-select key.
            entry.references = ["+".join(keys)]
        else:
            as_choice(entry, entry.question)
        add_output(entry, output, attachments, input_is_whole=False)
        self._add_score(entry, record.get("scores") or {})
        error = (record.get("error") or {}).get("message") or output.get("error")
        # A reply that the scorer failed on is still a reply.
        if error and not entry.reply:
            entry.error = error
        tags = (record.get("metadata") or {}).items()
        entry.details["tags"] = {tag: value for tag, value in tags if _is_tag(tag) and _is_tag(value)}
        return entry

    def _as_shown(self, entry: Entry, record: Record) -> Record | None:
        """A solver that shuffles rewrites the reply and prompt afterwards. The real ones are in the first call."""
        call: Record = next((event for event in record.get("events", ()) if event["event"] == "model"), {})
        pool = (record.get("events_data") or {}).get("messages", [])
        sent = call.get("input") or [one for start, end in call.get("input_refs") or () for one in pool[start:end]]
        shown = split_options(last_asked(sent, record.get("attachments") or {}, self._log))[1]
        letters = {text: letter for letter, text in shown.items()}
        texts = sorted(text.strip() for text in entry.options.values())
        key = letters_of(",".join(entry.references), entry.options)
        if sorted(letters) != texts or not key or call.get("error"):
            self._log.note("some replies are as Inspect rewrote them after shuffling, not as the model gave them.")
            return None
        entry.references = [letters[entry.options[letter].strip()] for letter in key.split("+")]
        entry.options = shown
        output: Record = call["output"]
        return output

    def _add_score(self, entry: Entry, scores: Record) -> None:
        self._scorer = self._scorer or next(iter(scores), "")
        self._log.metric = self._log.metric or self._scorer
        value = scores.get(self._scorer, {}).get("value")
        if isinstance(value, dict):
            value = value.get(self._log.metric)
        entry.not_attempted = value == "N"
        if isinstance(value, str):
            value = (
                float(value) if value.replace(".", "", 1).isdecimal() else _WORDS.get(value, _WORDS.get(value.lower()))
            )
        if isinstance(value, int | float):
            entry.score = float(value)


def _is_tag(value: Any) -> bool:
    """Metadata also holds whole solutions and test suites."""
    return isinstance(value, int | float | str) and 0 < len(str(value)) <= 100 and str(value).isprintable()
