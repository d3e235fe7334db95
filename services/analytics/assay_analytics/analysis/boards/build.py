"""A board as it stands."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from assay.messages import msg
from assay.messages.wire import add_notes, encoded
from assay.v1 import boards_pb2 as pb
from assay_analytics.analysis.answers.names import listed
from assay_analytics.analysis.boards.columns import Column, source_notes
from assay_analytics.analysis.boards.layout import weights_of
from assay_analytics.analysis.boards.standings import rank_ranges, totals
from assay_analytics.analysis.boards.summary import Entry
from assay_analytics.analysis.metrics.means import agresti_coull
from assay_analytics.analysis.metrics.ranks import could_change, ranks


def build_board(layout: pb.BoardLayout, columns: Mapping[str, Column]) -> pb.Board:
    board = pb.Board(name=layout.name, groups=layout.groups, owner=layout.owner)
    models = defaultdict[str, pb.BoardModel](pb.BoardModel)
    for suite, column in columns.items():
        shown = board.suites.add(name=suite)
        if cells := list(column.cells.values()):
            run = column.entries[-1].run
            shown.items, shown.judge, shown.benchmark = run.items, run.judge, run.benchmark
            shown.part = next((entry.run.part for entry in column.entries[::-1] if entry.run.benchmark), "")
            fill_cells([models[entry.model].suites[suite] for entry in cells], cells)
        for entry in cells:
            models[entry.model].simulated |= entry.simulated
    for name, model in models.items():
        model.model = name
        model.missing.extend(suite for suite, column in columns.items() if name not in column.cells)
        for group in layout.groups:
            own = [columns[suite].cells.get(name) for suite in group.suites]
            # One figure would hide the range of a provisional cell.
            scores = [cell.score for cell in own if cell and cell.score is not None and not cell.provisional]
            if group.name and len(scores) == len(own):
                model.groups[group.name] = fmean(scores)
    if whole := [model for model in models.values() if not model.missing]:
        rows = [[column.cells[model.model] for column in columns.values()] for model in whole]
        board.ranks_provisional = _rank(whole, rows, layout)
    board.models.extend(sorted(models.values(), key=lambda one: (one.rank or math.inf, len(one.missing), one.model)))
    _add_left_out(board, columns)
    if empty := [suite for suite, column in columns.items() if not column.entries]:
        add_notes(board, msg("No model has a complete run of {suites}, so none has a rank.", suites=listed(empty)))
    if parts := [f"{suite.name} ({suite.part})" for suite in board.suites if suite.part]:
        add_notes(board, msg("Not the whole benchmark, so not its score: {suites}.", suites=listed(parts)))
    if failed := dict.fromkeys(cell.run.name for own in columns.values() for cell in own.cells.values() if cell.failed):
        said = msg("A few calls failed in {runs}, and count as unsettled. Submit again to retry.", runs=listed(failed))
        add_notes(board, said)
    add_notes(board, *source_notes(columns.values()))
    return board


def fill_cells(cells: Sequence[pb.BoardCell], entries: Sequence[Entry]) -> None:
    bounds = agresti_coull(np.array([entry.ends for entry in entries]), np.array([entry.sizes for entry in entries]))
    for cell, entry, interval in zip(cells, entries, np.diagonal(bounds, axis1=1, axis2=2).tolist(), strict=True):
        if entry.score is not None:
            cell.score = entry.score
        cell.interval.extend(interval)
        cell.score_range.extend(entry.ends)
        cell.provisional, cell.sampled, cell.run = entry.provisional, entry.sampled, entry.run.name
        cell.time.FromMilliseconds(int(entry.time * 1000))
        cell.meta.update(entry.run.meta)


def _rank(models: Sequence[pb.BoardModel], rows: Sequence[Sequence[Entry]], layout: pb.BoardLayout) -> bool:
    """Whether the ranks are provisional."""
    weights = np.array(list(weights_of(layout).values()))
    score, ends, interval = totals(rows, weights)
    # As in a report, by what is certain, so that leaving answers unsettled never helps a model.
    settled = [any(entry.score is not None for entry in row) for row in rows]
    places, spans = ranks(np.where(settled, ends[:, 0], np.nan)), rank_ranges(rows, weights, ends)
    for at, model in enumerate(models):
        model.provisional = any(entry.provisional for entry in rows[at])
        model.score_range.extend(ends[at])
        model.interval.extend(interval[at])
        if not math.isnan(score[at]):
            model.score = score[at]
        if settled[at]:
            model.rank = int(places[at])
            model.rank_range.extend(spans[at].astype(int).tolist())
    return any(model.provisional for model in models) or could_change(ends)


def _add_left_out(board: pb.Board, columns: Mapping[str, Column]) -> None:
    runs = defaultdict(list)
    for suite, column in columns.items():
        for entry, reason in reversed(column.left_out):
            runs[suite, entry.run.name, reason].append(entry.model)
    for (suite, run, reason), models in runs.items():
        board.left_out.add(run=run, suite=suite, models=sorted(models), reason=reason)
    board.translatable.extend(encoded(*dict.fromkeys(reason for *_, reason in runs)))
