"""The tables of a report's summary, shortened until each can be read at a glance."""

from collections.abc import Iterator, Sequence

from rich.console import Console

from assay.reporting.tables import analytics, instructions, scores
from assay.reporting.tables import figures as f
from assay.reporting.tables.published import two_gradings
from assay.reporting.tables.repeats import repeats
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.analytics_pb2 import Report, Score
from assay_cli.tables.drawing import fits
from assay_cli.tables.report.sections import Parts, by_group, figure_name, leaderboard, outcome_totals, usage

_MOST_MODELS = 30
_DIFFICULTY_BANDS = 6
_MOST_INSTRUCTIONS = 8


def summary_tables(report: Report, console: Console) -> Iterator[Table]:
    def shortened(table: Table) -> Table:
        """Minor columns go, the last first, until it fits."""
        del table.rows[_MOST_MODELS:]
        minor = list(table.minor)
        shorter = [table.brief(without=minor[kept:]) for kept in range(len(minor), -1, -1)]
        return next((one for one in shorter if not one or fits(console, one)), shorter[-1])

    yield from map(shortened, (_leaderboard(report), two_gradings(report), scores.sampling(report)))
    if any(model.settled for model in report.models):
        yield from _breakdown(report, console, scores.themes(report), "Theme", report.themes, lambda m: m.by_theme)
        yield from _breakdown(report, console, scores.types(report), "Type", report.types, lambda m: m.by_type)
        yield shortened(repeats(report, _MOST_MODELS))
        for make in (analytics.short_answers, analytics.calibration, analytics.decoupling):
            yield shortened(make(report))
        yield shortened(instructions.followed(report))
        if (failed := instructions.failed(report, _MOST_INSTRUCTIONS)) and fits(console, failed):
            yield failed
        # The final mark alone, and difficulty with one model, would only repeat an accuracy.
        if any(model.marks.HasField("process") for model in report.models):
            yield shortened(analytics.marks(report))
        if len(report.models) > 1 and (difficulty := analytics.difficulty(report, _DIFFICULTY_BANDS)):
            yield difficulty.transposed("Models right")
    yield shortened(usage(report))


def _leaderboard(report: Report) -> Table:
    table = leaderboard(report)
    more = len(table.rows) - _MOST_MODELS
    others = {name: total for name, total in outcome_totals(report).items() if name not in ("correct", "incorrect")}
    if others:
        table.notes.insert(0, f"In all: {', '.join(f'{n:,} {name}' for name, n in others.items())}.".replace("_", " "))
    if more > 0:
        table.notes.insert(0, f"The summary leaves out the last {f.counted(more, 'model')}.")
    return table


def _breakdown(
    report: Report, console: Console, matrix: Table, kind: str, keys: Sequence[str], parts: Parts
) -> Iterator[Table]:
    """Every model's score in every group if that fits, and otherwise each group's best model."""
    if len(keys) < 2:
        return
    if len(report.models) == 1:
        yield by_group(report, matrix.title, kind, parts)
        return
    groups = [[parts(model).get(key, Score()) for model in report.models] for key in keys]
    for name, cells in (("±", list(map(_margin, groups))), ("Chance", list(map(_chance, groups)))):
        matrix.rows += [[Cell(name), *cells]] * any(cell != MISSING for cell in cells)
    matrix.notes = ["±: the furthest that a 95% interval there reaches from its figure."]
    numbered = matrix.transposed(kind)
    numbered.heads[1 : len(report.models) + 1] = (f"#{n + 1}" for n in range(len(report.models)))
    numbered.notes.insert(0, f"#1 is {matrix.rows[0][0]}, and so on down the first table.")
    layouts = [matrix.transposed(kind), matrix, numbered] * (len(report.models) <= _MOST_MODELS)
    leaders = ({kind: name, **_leader(report, own)} for name, own in zip(matrix.heads[1:], groups, strict=True))
    note = f"Close: other models whose interval overlaps. All scores: --section {kind.lower()}s."
    fitting = next((table for table in layouts if fits(console, table)), None)
    yield fitting or Table.of(f"Best model by {kind.lower()}", leaders, [note])


def _margin(group: Sequence[Score]) -> Cell:
    reach = [abs(bound - score.score) for score in group if not score.provisional for bound in score.score_interval]
    return f.points(max(reach, default=None))


def _chance(group: Sequence[Score]) -> Cell:
    chances = {f.share.of(score, "chance") for score in group if score.total} or {MISSING}
    return chances.pop() if len(chances) == 1 else Cell("varies")


def _leader(report: Report, group: Sequence[Score]) -> Row:
    if not (entrants := [(model, score) for model, score in zip(report.models, group, strict=True) if score.total]):
        return {}
    # By the least that is certain, so that a few settled answers cannot make a leader.
    leader, best = max(entrants, key=lambda entrant: entrant[1].score_range[0])
    return {
        "Model": f.model(leader) if best.score else MISSING,
        figure_name(report): f.score(best),
        "95% interval": f.share.interval(best.score_interval),
        "Close": f.count(sum(score.score_interval[1] >= best.score_interval[0] for _, score in entrants) - 1),
    }
