"""The tables of `--full` and `--section`: the report's own, and their breakdowns by theme and type."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from assay.reporting.tables import analytics, instructions, scores
from assay.reporting.tables import figures as f
from assay.reporting.tables.published import two_gradings
from assay.reporting.tables.repeats import repeats
from assay.reporting.tables.table import MISSING, Row, Table
from assay.v1.analytics_pb2 import ModelReport, OutcomeCounts, Report

Parts = Callable[[ModelReport], Mapping[str, Any]]
"""A model's figures by theme, or by type."""


def section_tables(report: Report, names: Collection[str]) -> Iterator[Table]:
    settled = any(model.settled for model in report.models)
    for name, section in _SECTIONS.items():
        if name in names and (settled or name in ("accuracy", "sampling", "usage")):
            yield from section(report)


def figure_name(report: Report) -> str:
    return "Score" if f.scored(report.models) else "Accuracy"


def outcome_totals(report: Report) -> dict[str, int]:
    names = [outcome.name for outcome in OutcomeCounts.DESCRIPTOR.fields]
    return {name: total for name in names if (total := sum(getattr(m.outcomes, name) for m in report.models))}


def usage(report: Report) -> Table:
    return analytics.usage(report.models, reused=any(model.reused for model in report.models))


def by_group(report: Report, title: str, kind: str, parts: Parts, cells: Callable[[Any], Row] | None = None) -> Table:
    """Under each theme or type, the models that have figures for it. A single model is not named again."""
    cells = cells or partial(scores.score_cells, scored=f.scored(report.models))
    keys, name = (report.types, f.type_name) if kind == "Type" else (report.themes, f.group_name)
    if len(report.models) == 1:
        own = parts(report.models[0])
        return Table.of(title, ({kind: name(key), **cells(own[key])} for key in keys if key in own))
    owns = [(model, parts(model)) for model in report.models]
    return Table.grouped(title, ((name(key), _rows(f"{kind}, model", owns, key, cells)) for key in keys))


def _rows(
    corner: str, owns: Sequence[tuple[ModelReport, Mapping[str, Any]]], key: str, cells: Callable[[Any], Row]
) -> list[Row]:
    return [{corner: f.model(model), **cells(own[key])} for model, own in owns if key in own]


def _accuracy(report: Report) -> Iterator[Table]:
    yield scores.leaderboard(report)
    yield two_gradings(report)
    heads = {name.capitalize().replace("_", " "): name for name in outcome_totals(report)}
    rows = ([f.model(m), *(f.count(getattr(m.outcomes, name)) for name in heads.values())] for m in report.models)
    yield Table("Outcomes", ["Model", *heads], rows)


def _types(report: Report) -> Iterator[Table]:
    yield by_group(report, f"{figure_name(report)} by type", "Type", lambda m: m.by_type)
    if len(report.themes) > 1 and len(report.types) > 1:
        cells, groups = partial(scores.score_cells, scored=f.scored(report.models)), []
        for theme in report.themes:
            owns = [(m, m.by_theme_and_type[theme].by_type) for m in report.models if theme in m.by_theme_and_type]
            for kind in report.types:
                name = f"{f.group_name(theme)}: {f.type_name(kind)}"
                groups.append((name, _rows("Theme and type, model", owns, kind, cells)))
        yield Table.grouped(f"{figure_name(report)} by theme and type", groups)


def _short_answers(report: Report) -> Iterator[Table]:
    yield analytics.short_answers(report)
    if len(report.themes) > 1:
        title = "Short answers by theme"
        yield by_group(report, title, "Theme", lambda m: m.short_answer_by_theme, analytics.short_answer_cells)


def _decoupling(report: Report) -> Iterator[Table]:
    def rows(model: ModelReport) -> dict[str, Row]:
        return {
            theme: {
                "Objective": f.share.of(own, "objective"),
                "Short-answer F": f.thousandths.of(own, "subjective"),
                "Diff": f.signed(f.optional(model.decoupling[theme], "number_value"), own.diff_interval),
                "Lags": own.lags or MISSING,
            }
            for theme, own in model.decoupling_summary.by_theme.items()
        }

    yield analytics.decoupling(report)
    table = by_group(report, "Objective against subjective by theme", "Theme", rows, dict)
    table.notes.append("A more negative Diff is more decoupled.")
    yield table


def _marks(report: Report) -> Iterator[Table]:
    yield analytics.marks(report)
    yield by_group(report, "Marks by discipline", "Theme", lambda m: m.marks_by_theme, analytics.mark_cells)
    groups = []
    for theme in report.themes:
        owns = [(m, m.marks_by_subtheme[theme].by_subtheme) for m in report.models if theme in m.marks_by_subtheme]
        for key in sorted({key for _, own in owns for key in own}):
            rows = _rows("Subtheme, model", owns, key, analytics.mark_cells)
            groups.append((f"{f.group_name(theme)}: {f.group_name(key)}", rows))
    yield Table.grouped("Marks by subfield", groups)


def _difficulty(report: Report) -> Iterator[Table]:
    # With one model, this would only repeat its accuracy.
    if len(report.models) > 1 and (table := analytics.difficulty(report, by_group=True)):
        yield table.transposed("Models right") if len(table.heads) > len(table.rows) else table


_SECTIONS: dict[str, Callable[[Report], Iterator[Table] | list[Table]]] = {
    "accuracy": _accuracy,
    "sampling": lambda report: [scores.sampling(report)],
    "themes": lambda report: [by_group(report, f"{figure_name(report)} by theme", "Theme", lambda m: m.by_theme)],
    "types": _types,
    "short-answers": _short_answers,
    "calibration": lambda report: [analytics.calibration(report), analytics.calibration_curves(report)],
    "decoupling": _decoupling,
    "marks": _marks,
    "instructions": lambda report: [instructions.followed(report), instructions.failed(report)],
    "repeats": lambda report: [repeats(report)],
    "difficulty": _difficulty,
    "usage": lambda report: [usage(report)],
}
