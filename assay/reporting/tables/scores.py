"""The tables of scores: overall, by group, and in a sampled run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from assay.domain.money import money
from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.analytics_pb2 import ModelAccuracy, ModelReport, Report, Score

MODEL, INTERVAL = msg("Model"), msg("95% interval")
CHANCE, SETTLED, ANSWERS = msg("Chance"), msg("Settled"), msg("Answers")
SCORE, ACCURACY = msg("Score"), msg("Accuracy")
_STOPS = {
    "": msg("Not finished"),
    "share": msg("Stopped at its share of the calls"),
    "precision": msg("Stopped at the precision asked for"),
    "decision": msg("Stopped on the decision"),
    "open": msg("Stopped with the decision open"),
    "pruned": msg("Stopped with every theme and type measured closely enough"),
    "full": msg("Stopped with every item asked of the models last named"),
}


def score_cells(score: Score | ModelReport, scored: bool = False) -> Row:
    """`scored` is `figures.scored` of the whole table, whose rows must have the same columns."""
    return {
        SCORE if scored else ACCURACY: f.score(score),
        INTERVAL: f.share.interval(f.headline(score).interval),
        **({ACCURACY: f.accuracy(score)} if scored else {}),
        CHANCE: f.share.of(score, "chance"),
        SETTLED: f.coverage(score),
        ANSWERS: f.count(score.total),
    }


def leaderboard(report: Report) -> Table:
    models, provisional = report.models, report.ranks_provisional
    ranked, scored = len(models) > 1 and any(m.rank for m in models), f.scored(models)
    rows = [
        {
            MODEL: f.model(m),
            msg("Rank"): f.rank(m.rank, provisional, m.rank_range) if ranked else MISSING,
            **score_cells(m, scored),
            **_corrected_cells(m, scored),
        }
        for m in models
    ]
    notes = [*(rank_notes(provisional) if ranked else []), range_note(models)]
    if scored:
        notes.append(
            msg("Score: weighted by points, with partial credit. Accuracy: the share of answers fully correct.")
        )
    if any(m.HasField("corrected") for m in models):
        notes.append(msg("Corrected: for the judge's error, by labels."))
    return Table.of(SCORE if scored else ACCURACY, rows, notes, minor=(CHANCE, SETTLED, ANSWERS))


def corrected(models: Sequence[ModelAccuracy]) -> Table:
    scored = f.scored(models)
    rows = (
        {
            MODEL: f.model(m),
            SCORE: f.score(m),
            ACCURACY: f.accuracy(m) if scored else MISSING,
            **_corrected_cells(m, scored),
        }
        for m in models
    )
    return Table.of(msg("Corrected"), rows)


def themes_of_pair(models: Sequence[ModelAccuracy]) -> Table:
    def cell(model: ModelAccuracy, theme: str) -> Cell:
        score = f.score(model.by_theme.get(theme), interval=True)
        return score if score == MISSING else replace(score, answers={"model": model.model, "theme": theme})

    names = sorted({theme for model in models for theme in model.by_theme})
    rows = ([Cell(f.group_name(theme)), *(cell(model, theme) for model in models)] for theme in names)
    return Table(msg("By theme"), [msg("Theme"), *(f.model(m).text for m in models)], rows if len(names) > 1 else [])


def _corrected_cells(model: ModelReport | ModelAccuracy, scored: bool) -> Row:
    if not model.HasField("corrected"):
        return {}
    own = model.corrected
    accuracy = f.share(own.accuracy, own.interval) if own.HasField("accuracy") else Cell(msg("withheld"))
    return {msg("Corrected accuracy") if scored else msg("Corrected"): accuracy, msg("Labels"): f.count(own.labels)}


def sampling(report: Report) -> Table:
    sample, simulated = report.sampling, {m.model for m in report.models if m.simulated}
    rows: list[Row] = [
        {
            MODEL: Cell(f.model_name(own.model, own.model in simulated), answers={"model": own.model}),
            msg("Items asked"): f.count(own.items),
            msg("Share"): f.share(own.items / report.items),
            msg("Full-run estimate"): f.share.of(own, "full_run_score"),
            INTERVAL: f.share.interval(own.full_run_interval),
        }
        for own in sample.models
        if not has_every_item(report)
    ]
    stop = _STOPS.get(sample.stop, msg("Stopped"))
    notes = [
        msg(
            "{stop} after {rounds} ({strategy} strategy, seed {seed}).",
            stop=stop,
            rounds=msg("1 round") if sample.rounds == 1 else msg("{rounds:,} rounds", rounds=sample.rounds),
            strategy=sample.settings.strategy,
            seed=sample.settings.seed,
        ),
        msg("Sampling saved about {amount}.", amount=money(sample.saved)) if sample.saved else "",
        msg("These intervals are for a full run of these items; the others, for items in general."),
    ]
    return Table.of(msg("Sampling"), rows, notes, minor=[msg("Share")])


def has_every_item(report: Report) -> bool:
    sample = report.sampling
    return sample.calls == sample.full_calls and all(own.items == report.items for own in sample.models)


def themes(report: Report) -> Table:
    scores = [(m, [m.by_theme.get(theme) for theme in report.themes]) for m in report.models]
    title = msg("Score by theme") if f.scored(report.models) else msg("Accuracy by theme")
    return matrix(title, [f.group_name(theme) for theme in report.themes], scores)


def types(report: Report) -> Table:
    scores = [(m, [m.by_type.get(kind) for kind in report.types]) for m in report.models]
    title = msg("Score by type") if f.scored(report.models) else msg("Accuracy by type")
    return matrix(title, [f.type_name(kind) for kind in report.types], scores)


def matrix(title: str, names: Sequence[str], scores: Sequence[tuple[f.OfModel, Sequence[f.AnyScore | None]]]) -> Table:
    """A row for each model, and a column for each name."""
    rows = ([f.model(model), *map(f.score, own or [None] * len(names))] for model, own in scores)
    return Table(title, [MODEL, *names], rows, [range_note(one for _, own in scores for one in own)])


RANGE_NOTE = msg(
    "A range runs from every unsettled answer being wrong to every one being right. In place of a score it is "
    "provisional: under 95% of its answers are settled."
)


def range_note(scores: Iterable[f.AnyScore | None]) -> str:
    unsettled = [one for one in scores if one and one.settled < one.total]
    if any(map(f.lacks_points, unsettled)):
        return msg("{note} The same holds under 95% of its points.", note=RANGE_NOTE)
    return RANGE_NOTE if unsettled else ""


def rank_notes(provisional: bool) -> list[str]:
    return [msg("Beside a rank: the best and the worst, at 95%."), provisional_note(provisional)]


def provisional_note(provisional: bool) -> str:
    note = msg("? marks a provisional rank: unsettled answers may change it. Ranks go by the least score.")
    return note if provisional else ""


def scoring(report: Report) -> Iterator[str]:
    if report.rule:
        yield msg("Scores are by the published rule of {benchmark}, faults included.", benchmark=report.benchmark.name)
    if report.benchmark.average_by and not report.benchmark.keyless:
        yield msg("Each {group} counts equally in a score.", group=report.benchmark.average_by)


def caveats(report: Report) -> Iterator[str]:
    size, left, copied = (sum(getattr(m, name) for m in report.models) for name in ("total", "unreached", "reused"))
    if left:
        yield msg(
            "Scores are estimates, from {size:,} of the run's {total:,} answers. Counts are the sample's.",
            size=size,
            total=size + left,
        )
    if copied:
        yield msg("{copied:,} of the replies were copied from other runs.", copied=copied)
