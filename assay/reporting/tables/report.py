"""A report's tables by name, and the forms in which they are exported."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from assay.domain.text import quoted
from assay.errors import InputError
from assay.messages import msg
from assay.reporting.results import Results
from assay.reporting.tables import analytics, columns, instructions, papers, profiles, published, scores
from assay.reporting.tables.latex import as_latex
from assay.reporting.tables.markdown import as_markdown
from assay.reporting.tables.page import LANGUAGES
from assay.reporting.tables.repeats import repeats
from assay.reporting.tables.spreadsheet import as_csv
from assay.reporting.tables.table import MISSING, Table

FORMATS = {"markdown": as_markdown, "latex": as_latex, "csv": as_csv}
TABLES: dict[str, Callable[[Results], Table]] = {
    "leaderboard": lambda results: scores.leaderboard(results.report),
    "gradings": lambda results: published.two_gradings(results.report),
    "themes": lambda results: scores.themes(results.report),
    "types": lambda results: scores.types(results.report),
    "domains": lambda results: profiles.domains(results.profile),
    "capabilities": lambda results: profiles.capabilities(results.profile),
    "short-answers": lambda results: analytics.short_answers(results.report),
    "calibration": lambda results: analytics.calibration(results.report),
    "decoupling": lambda results: analytics.decoupling(results.report),
    "marks": lambda results: analytics.marks(results.report),
    "instructions": lambda results: instructions.followed(results.report),
    "failed-instructions": lambda results: instructions.failed(results.report),
    "repeats": lambda results: repeats(results.report),
    "difficulty": lambda results: analytics.difficulty(results.report),
    "stability": lambda results: profiles.stability(results.profile),
    "cost": lambda results: profiles.cost(results.portfolio),
}
EXPORTED = tuple(TABLES)
"""Those that the page has buttons for."""
TABLES |= {
    "themes-and-types": lambda results: papers.themes_and_types(results.report),
    "f-by-theme": lambda results: papers.f_by_theme(results.report),
    "diff-by-theme": lambda results: papers.diff_by_theme(results.report),
    "marks-by-subfield": lambda results: papers.marks_by_subfield(results.report, "combined"),
    "process-by-subfield": lambda results: papers.marks_by_subfield(results.report, "process"),
    "final-by-subfield": lambda results: papers.marks_by_subfield(results.report, "final"),
}
# The field of a model's report whose `reason` says why a table's figures are withheld.
_REASONS = {
    **dict.fromkeys(("short-answers", "f-by-theme"), "short_answer"),
    **dict.fromkeys(("decoupling", "diff-by-theme"), "decoupling_summary"),
    **dict.fromkeys(("marks", "marks-by-subfield", "process-by-subfield", "final-by-subfield"), "marks"),
    "calibration": "calibration",
}
_AMONG_ALL_MODELS = ("stability", "cost")
# The page lists these charts' own cells, so a large run need not carry each twice.
ONLY_CHARTED = ("themes", "types", "domains", "capabilities", "difficulty")
PAGE_TABLES = {name: TABLES[name] for name in EXPORTED if name not in ONLY_CHARTED} | {
    "sampling": lambda results: scores.sampling(results.report),
    "curves": lambda results: analytics.calibration_curves(results.report),
}


def check_choice(what: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise InputError(f"There is no {what} {quoted(given)}. Choose from {', '.join(known)}.")


def tables_to_export(results: Results, names: Sequence[str] = ()) -> dict[str, Table]:
    """Those for which the run has figures, each with the notes that it needs when it stands alone."""
    if results.report.benchmark.keyless:
        return {}
    tables = {name: TABLES[name](results) for name in names or TABLES} | columns.matrices(results.report)
    return {name: standing_alone(table, _caveats(results, name)) for name, table in tables.items() if table}


def standing_alone(table: Table, caveats: Iterable[str]) -> Table:
    table = table.for_paper()
    if any(MISSING in row for row in table.rows):
        table.notes.append(msg("–: no figure, or too few settled answers."))
    table.notes += caveats
    return table


def why_empty(results: Results, name: str) -> str:
    report = results.report
    if name == "cost":
        return "No model's cost is known."
    if name in ("short-answers", "f-by-theme", "decoupling", "diff-by-theme") and "short_answer" not in report.types:
        return "It has no short-answer items."
    if name == "marks" or name.endswith("-by-subfield"):
        if "reasoning" not in report.types:
            return "It has no reasoning items."
        if any(m.marks.HasField("final") for m in report.models):
            return (
                f"Too few answers have a process mark, which only a model gives: `assay rejudge {report.run} --judge "
                "MODEL`. The table final-by-subfield needs none."
            )
    field = _REASONS.get(name)
    reasons = sorted({getattr(m, field).reason for m in report.models} - {""}) if field else []
    return f"The cause: {'; '.join(reasons)}." if reasons else "`assay report` says why."


def exports(results: Results, names: Sequence[str] = EXPORTED) -> dict[str, dict[str, dict[str, str]]]:
    """By table, language and format."""

    def written(table: Table) -> dict[str, str]:
        return {"markdown": as_markdown(table), "latex": as_latex(table)}

    tables = tables_to_export(results, names).items()
    return {name: {language: written(table.translated(language)) for language in LANGUAGES} for name, table in tables}


def _caveats(results: Results, name: str) -> Iterator[str]:
    report, sampling = results.report, results.report.sampling
    if sampling.calls < sampling.full_calls:
        yield msg(
            "Sampled: {calls:,} of {full:,} calls were made. Scores are weighted estimates, and counts are the "
            "sample's.",
            calls=sampling.calls,
            full=sampling.full_calls,
        )
    if report.progress.state != "complete":
        yield msg("The run is not complete.")
    yield from scores.scoring(report)
    yield from scores.caveats(report)
    if results.hidden:
        yield msg("Models of the run that are left out: {hidden}.", hidden=results.hidden)
        if name in _AMONG_ALL_MODELS:
            yield msg("Ranks and the frontier count them.")
    yield msg("Run {run}, {items:,} items, judge {judge}.", run=report.run, items=report.items, judge=report.judge)
