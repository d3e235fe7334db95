"""Result matrices, from a table of items by models or from a run's answers."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from assay.domain.column_names import column_word
from assay.domain.cutoffs import is_settled
from assay.domain.json_values import RowError
from assay.domain.text import folded, quoted
from assay.domain.vocabulary import Outcome
from assay.errors import InputError
from assay.readers.rows import Row
from assay.readers.sources import origins_of
from assay.readers.tables import Header
from assay.readers.values import is_blank, text_of
from assay.sampling.matrix import Matrix
from assay.v1.events_pb2 import AnswerScored

_IDS = {column_word(name) for name in ("", "id", "item", "item_id", "question_id", "qid", "index", "编号", "题号")}
_STRATA = {column_word(name) for name in ("theme", "category", "subject", "type", "主题", "类别", "题型")}
_LABELS = _IDS | _STRATA
_word = lru_cache(maxsize=2048)(column_word)
_WORDS = {"true": 1.0, "false": 0.0, "correct": 1.0, "incorrect": 0.0, "对": 1.0, "错": 0.0}


def read_matrix(path: str | os.PathLike[str], models: Sequence[str] = ()) -> Matrix:
    """A row for each item and a column for each model. An empty cell is an unsettled answer."""
    places: dict[str, str] = {}
    columns: list[str] = []
    strata: list[str] = []
    scores: list[list[float]] = []
    for origin in origins_of([path], Header(_is_header, "the models", '"id,theme,model-a,model-b"')):
        for row in origin.rows():
            if row.fault:
                raise InputError(f"{row.place}: {row.fault}")
            found = [name for name in row.values if _word(name) not in _LABELS]
            columns = columns or _chosen(found, models, row.place)
            if not models and (extra := [name for name in found if name not in columns]):
                raise InputError(f"{row.place}: {quoted(extra[0])} is not in the first row. Give it in every row.")
            try:
                stratum = f"{row.theme or origin.default_theme}\n{_joined(row, _STRATA)}"
                name = f"{stratum}\n{_joined(row, _IDS) or len(scores)}"
                scores.append([_cell(row, column) for column in columns])
            except RowError as error:
                raise error.at(row.place) from None
            if name in places:
                raise InputError(f"{row.place}: its id is also that of {places[name]}. Give each item one row.")
            places[name] = row.place
            strata.append(stratum)
    if not scores:
        raise InputError(f"{path}: there are no results in it. Give a row for each item, under the models' names.")
    return Matrix.of(columns, list(places), strata, np.array(scores).T.copy())


def matrix_of(run: str, models: Sequence[str], items: int, answers: Iterable[AnswerScored]) -> Matrix:
    """An item's score is the mean of its settled repeats."""
    rows = {model: row for row, model in enumerate(models)}
    columns: dict[str, int] = {}
    strata, points = [], []
    calls, settled, earned, priced, costs = np.zeros((5, len(models), items))
    for answer in answers:
        if answer.item_id not in columns:
            columns[answer.item_id] = len(columns)
            strata.append(f"{answer.theme}\n{answer.type}")
            points.append(answer.points or 1.0)
        if answer.model not in rows or len(columns) > items:
            raise InputError(f'The run "{run}" grew while it was read. Replay it once it is complete.')
        cell = rows[answer.model], columns[answer.item_id]
        calls[cell] += 1
        settled[cell] += is_settled(answer)
        if is_settled(answer):
            earned[cell] += answer.score if answer.HasField("score") else answer.outcome == Outcome.CORRECT
        priced[cell] += answer.HasField("cost") and not answer.reused_from
        costs[cell] += answer.cost
    for model, own in zip(models, calls, strict=True):
        if not own.all():
            raise InputError(
                f'In the run "{run}", "{model}" has answers to {np.count_nonzero(own):,} of {items:,} items, and a '
                "replay needs them all. Finish the run, with --adaptive 1 if it was sampled, or choose with --model."
            )
    matrix = Matrix.of(models, list(columns), strata, earned / np.where(settled, settled, np.nan))
    matrix = replace(matrix, points=np.array(points))
    # A failed call has no cost, but a reply without one would make the sum too low.
    return replace(matrix, calls=calls.astype(np.int64), costs=costs if (priced >= settled).all() else None)


def _is_header(cells: Iterable[str]) -> bool:
    named = [cell for cell in cells if cell]
    return len(named) > 1 and all(_score(cell) is None for cell in named)


def _chosen(found: list[str], models: Sequence[str], place: str) -> list[str]:
    if not found:
        raise InputError(f"{place}: there is no model's column. Add one for each model, with its scores.")
    if unknown := [model for model in models if model not in found]:
        raise InputError(f"{place}: there is no column {quoted(unknown[0])}. Choose from {', '.join(found)}.")
    return list(dict.fromkeys(models)) or found


def _joined(row: Row, words: set[str]) -> str:
    cells = ((name, value) for name, value in row.values.items() if _word(name) in words and not is_blank(value))
    return "\n".join(text_of(value, name) for name, value in cells)


def _cell(row: Row, column: str) -> float:
    value = row.values.get(column)
    if is_blank(value):
        return math.nan
    text = str(value) if isinstance(value, bool) else text_of(value, column)
    if (score := _score(text)) is None:
        raise RowError(
            f"{quoted(column)} has {quoted(text)}, which is no score. Give 1 for right, 0 for wrong, a number between "
            "them or nothing. If the column is not a model's, remove it or choose the models with --model."
        )
    return score


def _score(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return _WORDS.get(folded(text))
    return number if 0 <= number <= 1 else None
