"""Reads a grading from the database into a frame."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection

from assay.domain.cutoffs import cut_by_provider
from assay.domain.ids import MAX_ITEMS, MODEL_SHIFT, REPEAT_BITS, short_digest, slot_of
from assay.judges import fingerprint
from assay.kinds import BUILT_IN, in_order
from assay.sampling.plan import Plan
from assay.store import items, reuse, samples
from assay.store.runs import Grading, Model, Run
from assay_analytics.analysis.answer_rows import REPLY, SCORE, Rows, read_rows
from assay_analytics.analysis.frame import CUT_BY_PROVIDER, PENDING, TRUNCATED, Frame, Grouping, Items
from assay_analytics.analysis.instructions import instructions_by_item, with_instructions
from assay_analytics.analysis.metrics.counts import CORRECT, IS_SETTLED
from assay_analytics.analysis.sample_weights import sample_of, weighted_sample, with_entire

ITEMS_AT_ONCE = 4096
"""As Python rows, items take a kilobyte each."""

_GROUPINGS = ("theme", "subtheme", "domain", "capability")
_ITEM = np.dtype(
    [("version", "i4"), ("type", "i1"), ("chance", "f8"), ("points", "f8"), ("content", "u8"), ("key", "u8")]
    + [(name, "i4") for name in (*_GROUPINGS, "reviewed")]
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
COLUMNS = ("slot", "model", "item", *_UNREPLIED, *_UNSCORED)

Columns = dict[str, Any]


class Listed(NamedTuple):
    items: Items
    version: NDArray[np.int32]
    corrected: NDArray[np.bool_]


def load_frame(connection: Connection, run: Run, grading: Grading) -> Frame:
    listed, plan = load_items(connection, run), plan_of(connection, run)
    parts = (
        within(plan, model, columns_of(run, model, listed, rows), rows)
        for model in run.models
        for rows in [read_rows(connection, run, grading.number, model.number)]
    )
    return filled(connection, run, grading, outline_of(connection, run, grading, listed.items), parts, plan)


def plan_of(connection: Connection, run: Run) -> Plan | None:
    return samples.load(connection, run) if run.asking.HasField("sampling") else None


def outline_of(connection: Connection, run: Run, grading: Grading, listed: Items) -> Frame:
    """The frame without any answer."""
    return Frame(
        run=run.name,
        grading=grading.name,
        judge=grading.judge.name,
        judge_fingerprint=fingerprint(grading.judge),
        policy=grading.judge.policy,
        models=[model.name for model in run.models],
        simulated=[model.simulated for model in run.models],
        items=listed,
        reused=reuse.summary(connection, run.id),
        **_blank(np.empty(0, np.int64)),
    )


def filled(
    connection: Connection,
    run: Run,
    grading: Grading,
    outline: Frame,
    parts: Iterable[Columns],
    plan: Plan | None = None,
) -> Frame:
    """The outline with those models' answers."""
    # Each part is freed before the next is read. Joining them at the end would take twice the memory.
    buffers = {name: bytearray() for name in COLUMNS}
    for part in parts:
        for name, buffer in buffers.items():
            buffer += part[name].data
    columns: Columns = {name: np.frombuffer(buffer, getattr(outline, name).dtype) for name, buffer in buffers.items()}
    frame = with_instructions(connection, run.id, grading.number, replace(outline, **columns))
    if plan and not plan.is_full:
        return with_entire(weighted_sample(frame, plan), frame)
    return replace(frame, decisive=sample_of(frame, plan)) if plan and plan.goal.decision else frame


def within(plan: Plan | None, model: Model, columns: Columns, rows: Rows) -> Columns:
    """Drop unasked answers as each model is read, so that a small sample of a large run takes little memory."""
    if plan is None or plan.is_full:
        return columns
    kept = np.isin(columns["item"], plan.items_of(model.number)) | np.isin(columns["slot"], rows.replies["slot"])
    return {name: column[kept] for name, column in columns.items()}


def load_items(connection: Connection, run: Run) -> Listed:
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
    others: Columns = {
        **groupings,
        **{name: rows[name].copy() for name in ("type", "chance", "points", "content", "key")},
        "reviewed": tuple(np.flatnonzero(rows["reviewed"]).tolist()),
    }
    listed = Items(ids=ids, themes=themes.names, theme=themes.code, types=types, **others)
    listed = replace(listed, instructions=instructions_by_item(connection, run.id, listed))
    return Listed(listed, rows["version"].copy(), rows["reviewed"] == items.Reviewed.CORRECTED)


def _or_else(values: Sequence[str], others: Sequence[str]) -> list[str]:
    return [value or other for value, other in zip(values, others, strict=True)]


def _item_of(slot: NDArray[np.int64]) -> NDArray[np.int64]:
    return (slot >> REPEAT_BITS) & (MAX_ITEMS - 1)


def columns_of(run: Run, model: Model, listed: Listed, rows: Rows) -> Columns:
    """Every answer that the run needs of the model, scored or not."""
    replied, scored = rows
    if model.endpoint:
        firsts = slot_of(model.number) + (np.arange(run.item_count) << REPEAT_BITS)
        needed = np.add.outer(firsts, np.arange(run.repeats)).ravel()
    else:
        needed = np.sort(replied["slot"])
    columns = _blank(needed)
    _fill(columns, replied, _UNREPLIED)
    if not model.endpoint:
        whose = listed.items.content[columns["item"]] ^ np.uint64(short_digest(model.name))
        # The top bit is free in a digest, and keeps the result from being 0.
        columns["origin"] = np.where(columns["origin"], columns["origin"] ^ whose | np.uint64(1 << 63), np.uint64(0))

    reply_versions = np.ones(len(needed), np.int64)
    reply_versions[np.searchsorted(needed, replied["slot"])] = replied["version"]
    current = (listed.version[_item_of(scored["slot"])] == scored["item_version"]) & (
        reply_versions[np.searchsorted(needed, scored["slot"])] == scored["reply_version"]
    )
    _fill(columns, scored if current.all() else scored[current], _UNSCORED)
    cut = (columns["outcome"] == TRUNCATED) & cut_by_provider(model.endpoint, columns["completion_tokens"])
    columns["outcome"][cut] = CUT_BY_PROVIDER
    whole = np.isnan(columns["score"]) | ~IS_SETTLED[columns["outcome"]]
    columns["score"][whole] = columns["outcome"][whole] == CORRECT
    # An open answer such as "CO" only looks like options.
    columns["chosen"][np.isnan(listed.items.chance)[columns["item"]]] = 0
    # Labels that came with the replies were given by the key that came with them.
    columns["label"][listed.corrected[columns["item"]]] = PENDING
    return columns


def _blank(slot: NDArray[np.int64]) -> Columns:
    model, item = (slot >> MODEL_SHIFT).astype(np.int32), _item_of(slot).astype(np.int32)
    columns: Columns = {"slot": slot, "model": model, "item": item}
    for row, absent in ((REPLY, _UNREPLIED), (SCORE, _UNSCORED)):
        columns |= {name: np.full(len(slot), value, row[name]) for name, value in absent.items()}
    return columns


def _fill(columns: Columns, rows: NDArray[Any], names: Mapping[str, object]) -> None:
    place = np.searchsorted(columns["slot"], rows["slot"])
    for name in names:
        columns[name][place] = rows[name]
