"""A report's tables in the layouts of CREA-Eval and SuperCLUE-Science."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.analytics import OUT_OF_STEP_NOTE, out_of_step
from assay.reporting.tables.scores import MODEL, range_note
from assay.reporting.tables.table import MISSING, Cell, Table
from assay.v1.analytics_pb2 import MeanMarks, ModelReport, Report, Score

OVERALL = msg("Overall")
_PLACES = 3
_MARKS = {
    "combined": msg("Combined mark by discipline and subfield, 0 to 5"),
    "process": msg("Process mark by discipline and subfield, 0 to 5"),
    "final": msg("Final-answer mark by discipline and subfield, 0 to 5"),
}


def themes_and_types(report: Report) -> Table:
    models = report.models
    # A run's only theme or type would repeat the overall score.
    themes, types = (names if len(names) > 1 else [] for names in (report.themes, report.types))
    heads = [f.group_name(theme) for theme in themes]
    heads += [msg("Type: {name}", name=name) if name in heads else name for name in map(f.type_name, types)]
    columns: list[Sequence[Score | ModelReport | None]] = [models]
    columns += ([m.by_theme.get(theme) for m in models] for theme in themes)
    columns += ([m.by_type.get(kind) for m in models] for kind in types)
    contest = len(models) > 1 and not any(m.unreached for m in models)
    cells = (_marked(column, report.HasField("sampling")) if contest else map(f.score, column) for column in columns)
    marks = msg(
        "Each column's first three places are marked, by unrounded scores, and ties share a place. A place that "
        "unsettled answers could change is not marked. The gaps between places are not tested."
    )
    return Table(
        msg("Score by theme and by type") if f.scored(models) else msg("Accuracy by theme and by type"),
        [MODEL, OVERALL, *heads],
        zip(map(f.model, models), *cells, strict=True),
        [marks if contest else "", range_note(one for column in columns for one in column)],
    )


def _marked(column: Sequence[Score | ModelReport | None], sampled: bool) -> Iterator[Cell]:
    # A model whose sample missed the column could have any score in it.
    spans = [(f.headline(one).range if one else ()) or ((0, 1) if sampled else ()) for one in column]
    # As in the report's ranks, scores that differ only by floating-point error are a tie.
    bounds = {at: (round(span[0], 12), round(span[1], 12)) for at, span in enumerate(spans) if span}
    for at, one in enumerate(column):
        cell = f.score(one)
        if one and cell != MISSING and not one.provisional:
            (least, most), rivals = bounds[at], [span for other, span in bounds.items() if other != at]
            best, worst = 1 + sum(low > most for low, _ in rivals), 1 + sum(high > least for _, high in rivals)
            if best == worst <= _PLACES:
                cell = replace(cell, place=best)
        yield cell


def f_by_theme(report: Report) -> Table:
    themes = [theme for theme in report.themes if any(theme in m.short_answer_by_theme for m in report.models)]

    def row(model: ModelReport) -> list[Cell]:
        scores = [model.short_answer, *map(model.short_answer_by_theme.get, themes)]
        return [f.model(model), *(f.thousandths(f.optional(one, "f_score")) if one else MISSING for one in scores)]

    heads = [MODEL, OVERALL, *map(f.group_name, themes)]
    return Table(msg("Short-answer F by theme"), heads, map(row, report.models))


def diff_by_theme(report: Report) -> Table:
    themes = [theme for theme in report.themes if any(theme in m.decoupling_summary.by_theme for m in report.models)]

    def row(model: ModelReport) -> list[Cell | str]:
        diffs = (
            f.signed(f.optional(one, "number_value")) if one else MISSING for one in map(model.decoupling.get, themes)
        )
        mean = f.ten_thousandths.of(model.decoupling_summary, "mean_diff")
        return [f.model(model), *diffs, mean, out_of_step(model)]

    heads = [MODEL, *map(f.group_name, themes), msg("Mean Diff"), msg("Out of step")]
    notes = [msg("A more negative Diff is more decoupled."), OUT_OF_STEP_NOTE]
    return Table(msg("Diff by theme"), heads, map(row, report.models), notes)


def marks_by_subfield(report: Report, mark: str) -> Table:
    """A column for each model, as SuperCLUE-Science has 3 disciplines and 16 subfields."""

    def row(name: str, marks: Sequence[MeanMarks | None]) -> list[Cell | str]:
        return [name, *(f.hundredths(f.optional(one, mark)) if one else MISSING for one in marks)]

    models = report.models
    rows = [row(OVERALL, [m.marks for m in models])]
    for theme in report.themes:
        if any(theme in m.marks_by_theme for m in models):
            rows.append(row(f.group_name(theme), [m.marks_by_theme.get(theme) for m in models]))
        owns = [dict(m.marks_by_subtheme[theme].by_subtheme) if theme in m.marks_by_subtheme else {} for m in models]
        for key in sorted({key for own in owns for key in own}):
            name = msg("{discipline}: {subfield}", discipline=f.group_name(theme), subfield=f.group_name(key))
            rows.append(row(name, [own.get(key) for own in owns]))
    return Table(_MARKS[mark], [msg("Discipline: subfield"), *(f.model(m).text for m in models)], rows)
