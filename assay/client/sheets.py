"""The files in which people label answers."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import orjson

from assay.client.exports.cells import csv_text
from assay.client.exports.delimited import excel_writer
from assay.client.exports.files import new_sheet
from assay.domain.column_names import LABELS, column_word
from assay.domain.criteria import check_text, read_met
from assay.domain.json_values import RowError
from assay.domain.limits import MAX_LABELS
from assay.domain.text import folded, printable, quoted
from assay.errors import InputError
from assay.kinds import traits_of
from assay.readers import Source
from assay.readers.hints import NO_HINTS, Hints
from assay.readers.rows import Flag, Row
from assay.readers.sources import origins_of
from assay.readers.tables import Header
from assay.readers.values import is_blank, name_of, text_of
from assay.v1.audit_pb2 import Label, SampledAnswer
from assay.v1.domain_pb2 import MetCriteria

_HEADINGS = ("sample_id", "type", "question", "reference", "reply", "label", "met")
# Where a row has two names for a field, the earlier wins: an export's `id` is not its item's.
_COLUMNS = {
    "sample_id": ("sampleid",),
    "item_id": ("itemid", "id"),
    "model": ("model", "模型"),
    "repeat": ("repeat",),
    "label": ("label", "标签", "标注"),
    "met": ("met", "criteriamet", "得分点"),
}


def check_sheet(path: str | os.PathLike[str]) -> None:
    """Refuse a path to which no sheet can be written, before anything is drawn."""
    file, shown = Path(path), printable(os.fspath(path))
    if file.suffix.lower() not in (".csv", ".xlsx", ".jsonl"):
        raise InputError(f"{shown}: unknown format. Give a name that ends in .csv, .xlsx or .jsonl.")
    if os.path.lexists(file):
        raise InputError(f"{shown}: the file exists, and may hold labels. Give another name with --output.")
    if not file.parent.is_dir():
        raise InputError(f"{shown}: there is no such folder. Create it, or give another --output.")


def write_sheet(path: str | os.PathLike[str], answers: Iterable[SampledAnswer]) -> None:
    """Write nothing if there are no answers."""
    if not (listed := list(answers)):
        return
    headings = _HEADINGS if any(traits_of(answer.type).has_criteria for answer in listed) else _HEADINGS[:-1]
    rows = [_cells(answer)[: len(headings)] for answer in listed]
    with new_sheet(Path(path)) as file:
        if (suffix := Path(path).suffix.lower()) == ".csv":
            texts = ([csv_text(cell, "A .jsonl sample")[0] for cell in row] for row in rows)
            excel_writer(file).writerows([headings, *texts])
        elif suffix == ".xlsx":
            from assay.client.exports.workbook import write_texts

            write_texts(file, "sample", headings, rows)
        else:
            file.writelines(orjson.dumps(dict(zip(headings, row, strict=True))) + b"\n" for row in rows)


def _cells(answer: SampledAnswer) -> Sequence[str]:
    question = "\n".join([answer.question, *(f"{option.label}. {option.text}" for option in answer.options)])
    if answer.pictures:
        question += "\n[This question has pictures. The web page's review shows them.]"
    checks = (f"{number}. {check_text(check)}" for number, check in enumerate(answer.item_checks, 1))
    reference = "\n".join(filter(None, [answer.reference, *checks]))
    return answer.sample_id, answer.type, question, reference, answer.reply, answer.label, ""


def _is_header(cells: Iterable[str]) -> bool:
    words = set(map(column_word, cells))
    fields = {field for field, names in _COLUMNS.items() if words.intersection(names)}
    return bool(fields & {"label", "met"}) and bool(fields - {"label", "met"})


_HEADER = Header(_is_header, "the label and its answer", '"sample_id,label" or "item_id,model,label"')


def read_labels(sources: Iterable[Source], hints: Hints = NO_HINTS) -> Iterator[Label]:
    """The rows that have a label. A file without any is an error."""
    count = 0
    for origin in origins_of(sources, _HEADER, hints):
        before = count
        for row in origin.rows():
            try:
                label = _label_in(row)
            except RowError as error:
                raise error.at(row.place) from None
            if label is None:
                continue
            count += 1
            if count > MAX_LABELS:
                raise InputError(f"{row.place}: there are over {MAX_LABELS:,} labels. Store them in parts.")
            yield label
        if count == before:
            raise InputError(
                f'{origin.shown}: no row has a label. Write correct, incorrect or not_attempted in a "label" column.'
            )


def _label_in(row: Row) -> Label | None:
    if row.fault:
        raise RowError(row.fault)
    values = {column_word(str(column)): value for column, value in row.values.items() if not is_blank(value)}
    values |= {name: "none" for name, value in row.values.items() if name == "met" and value in ([], ())}
    fields = {field: values[name] for field, names in _COLUMNS.items() for name in reversed(names) if name in values}
    for column, flag in row.flags:
        if flag != Flag.NULL and any(column_word(column) in names for names in _COLUMNS.values()):
            raise RowError(f"the {quoted(column)} cell holds a {flag}. Format it as text, and type it again.")
    if "label" not in fields and "met" not in fields:
        return None
    word, repeat = text_of(fields.pop("label", ""), "label"), text_of(fields.pop("repeat", 0), "repeat")
    met = _met_in(fields.pop("met")) if "met" in fields else None
    if word and folded(word) not in LABELS:
        raise RowError(f"the label is {quoted(word)}. Write correct, incorrect or not_attempted, or leave it empty.")
    if not (whole := re.fullmatch(r"\s*([0-9]{1,9})(\.0*)?\s*", repeat)):
        raise RowError(f"the repeat is {quoted(repeat)}. Write a whole number, 0 or more.")
    names = {field: name_of(value, field) for field, value in fields.items()}
    return Label(
        **names, repeat=int(whole[1]), label=word and LABELS[folded(word)], met=met, place=row.place, seen=None
    )


def _met_in(value: object) -> MetCriteria:
    numbers = value if isinstance(value, list | tuple) else [value]
    return read_met(" ".join(text_of(number, "criteria met") for number in numbers))
