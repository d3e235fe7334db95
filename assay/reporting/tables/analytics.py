"""A report's tables beyond accuracy: short answers, calibration, decoupling, marks, difficulty and usage."""

from collections.abc import Sequence

from assay.messages import msg
from assay.reporting.tables import figures as f
from assay.reporting.tables.scores import ANSWERS, INTERVAL, MODEL
from assay.reporting.tables.table import MISSING, Cell, Row, Table
from assay.v1.analytics_pb2 import CalibrationBin, MeanMarks, ModelReport, Report, ShortAnswerScore
from assay.v1.profiles_pb2 import PortfolioModel

_INTERVALS = msg("In brackets: 95% intervals.")
OUT_OF_STEP_NOTE = msg("Out of step: the theme of lowest Diff, if its interval is below 0.")
_SHARES = {
    msg("Correct"): "correct",
    msg("Incorrect"): "incorrect",
    msg("Not attempted"): "not_attempted",
    msg("Correct if attempted"): "correct_given_attempted",
}


def short_answer_cells(own: ShortAnswerScore) -> Row:
    return {"F": f.thousandths.of(own, "f_score"), **{head: f.share.of(own, name) for head, name in _SHARES.items()}}


def short_answers(report: Report) -> Table:
    rows = ({MODEL: f.model(m, type="short_answer"), **short_answer_cells(m.short_answer)} for m in report.models)
    return Table.of(msg("Short answers"), rows, [_INTERVALS], minor=list(_SHARES))


def calibration(report: Report) -> Table:
    overconfidence, unstated = msg("Overconfidence"), msg("None stated")

    def row(model: ModelReport) -> Row:
        own = model.calibration
        return {
            MODEL: f.model(model),
            "ECE": f.thousandths.of(own, "ece"),
            "Brier": f.thousandths.of(own, "brier"),
            "AUROC": f.thousandths.of(own, "auroc"),
            overconfidence: f.signed.of(own, "overconfidence"),
            msg("Stated"): Cell(f.count(own.stated).text + "!" * own.few_stated, figure=True).holding(own.stated),
            unstated: f.share.of(own, "unstated_share"),
        }

    models = report.models if any(m.calibration.stated for m in report.models) else []
    notes = [_INTERVALS]
    if any(m.calibration.few_stated for m in models):
        notes.append(msg("! marks too few stated confidences to rely on."))
    minor = overconfidence, "Brier", "AUROC", unstated
    return Table.of(msg("Calibration of stated confidence"), map(row, models), notes, minor)


def calibration_curves(report: Report) -> Table:
    def row(model: str, one: CalibrationBin) -> Row:
        answers = {"model": model, "confidence_above": f"{one.lower:.1f}", "confidence_up_to": f"{one.upper:.1f}"}
        return {
            msg("Confidence"): Cell(f.whole_share.span([one.lower, one.upper]).text, figure=True, answers=answers),
            ANSWERS: f.count(one.count),
            msg("Mean confidence"): f.share.of(one, "mean_confidence"),
            msg("Accuracy"): f.share.of(one, "accuracy"),
            INTERVAL: f.share.interval(one.interval),
        }

    curves = ((f.model(m).text, [row(m.model, one) for one in m.calibration.bins if one.count]) for m in report.models)
    return Table.grouped(msg("Calibration curves"), curves)


def decoupling(report: Report) -> Table:
    rank, mean = msg("Rank"), msg("Mean Diff")
    rows = (
        {
            MODEL: f.model(m),
            rank: f.rank(m.decoupling_summary.rank, False),
            "1 - cos": f.thousandths.of(m.decoupling_summary, "distance"),
            mean: f.ten_thousandths.of(m.decoupling_summary, "mean_diff"),
            msg("Out of step"): out_of_step(m),
        }
        for m in report.models
    )
    notes = [
        _INTERVALS,
        msg("1 - cos is 0 when they are in step across themes."),
        OUT_OF_STEP_NOTE,
    ]
    return Table.of(msg("Decoupling of objective and short-answer scores"), rows, notes, minor=(rank, mean))


def out_of_step(model: ModelReport) -> Cell | str:
    themes = model.decoupling_summary.by_theme
    diffs = [(model.decoupling[theme].number_value, theme) for theme in themes if themes[theme].diff_interval]
    if not diffs:
        return MISSING
    _, theme = min(diffs)
    return f.group_name(theme) if themes[theme].diff_interval[1] < 0 else msg("none clearly")


def mark_cells(own: MeanMarks) -> Row:
    return {
        msg("Process"): f.hundredths.of(own, "process"),
        msg("Final answer"): f.hundredths.of(own, "final"),
        msg("Combined"): f.hundredths.of(own, "combined"),
        ANSWERS: f.count(own.total),
    }


def marks(report: Report) -> Table:
    marked = any(m.marks.HasField("process") or m.marks.HasField("final") for m in report.models)
    rows = ({MODEL: f.model(m, type="reasoning"), **mark_cells(m.marks)} for m in report.models if marked)
    return Table.of(msg("Marks for reasoning, 0 to 5"), rows, [_INTERVALS], minor=[ANSWERS])


def difficulty(report: Report, *, by_group: bool = False) -> Table:
    own, models = report.difficulty, len(report.models)
    groups: list[tuple[str, Sequence[int], int]] = [(msg("Items"), own.overall, own.unsettled)]
    for kind, names, parts in (("Type", report.types, own.by_type), ("Theme", report.themes, own.by_theme)):
        if by_group and len(names) > 1:
            groups += [(f"{kind} {f.group_name(name)}", parts[name].counts, parts[name].unsettled) for name in names]
    rows: list[list[Cell | str]] = [
        [f.count(right), *(f.count(sum(counts[right : right + 1])) for _, counts, _ in groups)]
        for right in range(models + 1)
    ]
    if own.unsettled:
        rows.append([msg("Unsettled"), *(f.count(unsettled) for *_, unsettled in groups)])
    if own.unsampled:
        rows.append([msg("Not asked of all"), f.count(own.unsampled), *[MISSING] * (len(groups) - 1)])
    simulated = sum(m.simulated for m in report.models)
    note = msg("Simulated models: {simulated} of {total}.", simulated=simulated, total=models) if simulated else ""
    heads = [msg("Models right"), *(name for name, *_ in groups)]
    return Table(
        msg("Measured difficulty: items by how many models got them right"), heads, rows * any(own.overall), [note]
    )


def usage(models: Sequence[ModelReport] | Sequence[PortfolioModel], *, reused: bool) -> Table:
    partial = {m.model for m in models if 0 < m.usage.costed < m.usage.replies}
    rows = (
        {
            MODEL: f.model(m),
            "Cost": f.cost(f.optional(m.usage, "cost"), "+" * (m.model in partial)),
            "Tokens in": f.count.of(m.usage, "prompt_tokens"),
            "Tokens out": f.count.of(m.usage, "completion_tokens"),
            "Median seconds": f.hundredths.of(m.usage, "median_latency"),
            "p95 seconds": f.hundredths.of(m.usage, "p95_latency"),
        }
        for m in models
    )
    notes = [
        "A reused reply counts as its original call. " * reused + "The judge's calls are left out.",
        "+ marks a cost that leaves out replies without usage." * bool(partial),
        "A simulated model's cost is simulated too: nothing was spent."
        * any(m.simulated and m.usage.cost > 0 for m in models),
    ]
    return Table.of("Usage", rows, notes)
