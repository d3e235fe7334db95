"""Reads a grading from the database into a frame."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.cutoffs import cut_by_provider
from assay.domain.ids import MAX_ITEMS, MODEL_SHIFT, REPEAT_BITS, short_digest, slot_of
from assay.judges import fingerprint
from assay.kinds import BUILT_IN, in_order
from assay.sampling.plan import Plan
from assay.store import figures, items, replies, reuse, samples, scores
from assay.store.runs import Grading, Model, Run
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, PENDING, TRUNCATED, Frame, Grouping, Items
from assay_analytics.analysis.instructions import with_instructions
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED
from assay_analytics.analysis.sample_weights import sample_of, weighted_sample, with_entire

ANSWERS_AT_ONCE = 1 << 16
"""Keeps each joined value far below what a database allows, and each step that holds the GIL short."""
ITEMS_AT_ONCE = 4096
"""As Python rows, items take a kilobyte each."""

_GROUPINGS = ("theme", "subtheme", "domain", "capability")
_ITEM = np.dtype(
    [("version", "i4"), ("type", "i1"), ("chance", "f8"), ("points", "f8"), ("content", "u8"), ("key", "u8")]
    + [(name, "i4") for name in (*_GROUPINGS, "reviewed")]
)
_REPLY, _SCORE = (
    np.dtype([(name, f"<{code}") for name, code in fields.items()])
    for fields in (figures.REPLY_FIELDS, figures.SCORE_FIELDS)
)
_UNREPLIED = {
    "origin": 0,
    "cost": np.nan,
    "latency": np.nan,
    "prompt_tokens": -1,
    "completion_tokens": -1,
    "label": PENDING,
}
_UNSCORED = {
    "outcome": PENDING,
    "confidence": np.nan,
    "decided_by": 0,
    "reply_length": 0,
    "format_ok": -1,
    "process": -1,
    "chosen": 0,
    "score": np.nan,
}

_Columns = dict[str, Any]


def load_frame(connection: Connection, run: Run, grading: Grading) -> Frame:
    listed, item_rows = _items(connection, run)
    plan = samples.load(connection, run) if run.asking.HasField("sampling") else None
    partial = None if plan is None or plan.is_full else plan
    parts = [
        _within(partial, model, *_answers(connection, run, grading, model, numbers, listed, item_rows["version"]))
        for model in run.models
        for numbers in _stretches(run)
    ] or [_blank(np.empty(0, np.int64))]
    # Popping frees each column's parts as it is joined.
    columns: _Columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    item = _item_of(columns["slot"]).astype(np.int32)
    # An open answer such as "CO" only looks like options.
    columns["chosen"][np.isnan(listed.chance)[item]] = 0
    # Labels that came with the replies were given by the key that came with them.
    columns["label"][(item_rows["reviewed"] == items.Reviewed.CORRECTED)[item]] = PENDING
    frame = Frame(
        run=run.name,
        grading=grading.name,
        judge=grading.judge.name,
        judge_fingerprint=fingerprint(grading.judge),
        policy=grading.judge.policy,
        models=[model.name for model in run.models],
        simulated=[model.simulated for model in run.models],
        items=listed,
        model=(columns["slot"] >> MODEL_SHIFT).astype(np.int32),
        item=item,
        reused=reuse.summary(connection, run.id),
        **columns,
    )
    frame = with_instructions(connection, run.id, grading.number, frame)
    if partial:
        return with_entire(weighted_sample(frame, partial), frame)
    return replace(frame, decisive=sample_of(frame, plan)) if plan and plan.goal.decision else frame


def _within(plan: Plan | None, model: Model, columns: _Columns, replied: NDArray[np.int64]) -> _Columns:
    """Drop unasked answers as each part is read, so that a small sample of a large run takes little memory."""
    if plan is None:
        return columns
    kept = np.isin(_item_of(columns["slot"]), plan.items_of(model.number)) | np.isin(columns["slot"], replied)
    return {name: column[kept] for name, column in columns.items()}


def _items(connection: Connection, run: Run) -> tuple[Items, NDArray[Any]]:
    """The items, and the row of each."""
    ids: list[str] = []
    rows = np.empty(run.item_count, _ITEM)
    types = in_order({*BUILT_IN, *items.count_by_type(connection, run.id)})
    codes: dict[str, dict[str, int]] = {name: {} for name in _GROUPINGS}
    for start in range(0, run.item_count, ITEMS_AT_ONCE):
        page = items.columns(connection, run.id, range(start, start + ITEMS_AT_ONCE))
        version, item_id, kind, theme, subtheme, domain, capability, *numbers = zip(*page, strict=True)
        ids += item_id
        part = rows[start : start + ITEMS_AT_ONCE]
        part["version"] = version
        part["chance"], part["points"], part["content"], part["key"], part["reviewed"] = numbers
        part["type"] = list(map(types.index, kind))
        grouped = (theme, subtheme, _or_else(domain, theme), _or_else(capability, kind))
        for (name, known), values in zip(codes.items(), grouped, strict=True):
            part[name] = [known.setdefault(value, len(known)) for value in values]
    groupings = {name: Grouping(list(known), rows[name].copy()) for name, known in codes.items()}
    themes = groupings.pop("theme")
    others: _Columns = {
        **groupings,
        **{name: rows[name].copy() for name in ("type", "chance", "points", "content", "key")},
        "reviewed": tuple(np.flatnonzero(rows["reviewed"]).tolist()),
    }
    return Items(ids=ids, themes=themes.names, theme=themes.code, types=types, **others), rows


def _or_else(values: Sequence[str], others: Sequence[str]) -> list[str]:
    return [value or other for value, other in zip(values, others, strict=True)]


def _stretches(run: Run) -> Iterator[range]:
    step = max(ANSWERS_AT_ONCE // run.repeats, 1)
    for start in range(0, run.item_count, step):
        yield range(start, min(start + step, run.item_count))


def _item_of(slot: NDArray[np.int64]) -> NDArray[np.int64]:
    return (slot >> REPEAT_BITS) & (MAX_ITEMS - 1)


def _answers(
    connection: Connection,
    run: Run,
    grading: Grading,
    model: Model,
    numbers: range,
    listed: Items,
    item_versions: NDArray[np.int32],
) -> tuple[_Columns, NDArray[np.int64]]:
    """Every answer to those items that the run needs of the model, scored or not, and the slots with a reply."""
    slots = range(slot_of(model.number, numbers.start), slot_of(model.number) + (numbers.stop << REPEAT_BITS))
    packed, replaced = replies.packed(connection, run.id, slots)
    replied = np.frombuffer(packed, _REPLY)
    if model.endpoint:
        needed = np.add.outer(np.arange(slots.start, slots.stop, 1 << REPEAT_BITS), np.arange(run.repeats)).ravel()
    else:
        needed = np.sort(replied["slot"])
    columns = _blank(needed)
    _fill(columns, replied, _UNREPLIED)
    if not model.endpoint:
        whose = listed.content[_item_of(needed)] ^ np.uint64(short_digest(model.name))
        # The top bit is free in a digest, and keeps the result from being 0.
        columns["origin"] = np.where(columns["origin"], columns["origin"] ^ whose | np.uint64(1 << 63), np.uint64(0))

    reply_versions = np.ones(len(needed), np.int64)
    slot, version = np.array(replaced.split(), np.int64).reshape(-1, 2).T
    reply_versions[np.searchsorted(needed, slot)] = version
    scored = np.frombuffer(scores.packed(connection, run.id, grading.number, slots), _SCORE)
    current = (item_versions[_item_of(scored["slot"])] == scored["item_version"]) & (
        reply_versions[np.searchsorted(needed, scored["slot"])] == scored["reply_version"]
    )
    _fill(columns, scored if current.all() else scored[current], _UNSCORED)
    cut = (columns["outcome"] == TRUNCATED) & cut_by_provider(model.endpoint, columns["completion_tokens"])
    columns["outcome"][cut] = CUT_BY_PROVIDER
    whole = np.isnan(columns["score"]) | ~IS_SETTLED[columns["outcome"]]
    columns["score"][whole] = columns["outcome"][whole] == CORRECT
    return columns, replied["slot"]


def _blank(slot: NDArray[np.int64]) -> _Columns:
    columns: _Columns = {"slot": slot}
    for row, absent in ((_REPLY, _UNREPLIED), (_SCORE, _UNSCORED)):
        columns |= {name: np.full(len(slot), value, row[name]) for name, value in absent.items()}
    return columns


def _fill(columns: _Columns, rows: NDArray[Any], names: Mapping[str, object]) -> None:
    place = np.searchsorted(columns["slot"], rows["slot"])
    for name in names:
        columns[name][place] = rows[name]
