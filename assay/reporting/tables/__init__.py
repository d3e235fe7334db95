"""A view model's tables, for papers."""

from collections.abc import Callable, Iterator, Sequence

from assay.domain.text import quoted
from assay.errors import InputError
from assay.reporting.tables import analytics, scores
from assay.reporting.tables.figures import NONE
from assay.reporting.tables.latex import as_latex
from assay.reporting.tables.markdown import as_markdown
from assay.reporting.tables.table import Plain, Table, Translate, translator

LANGUAGES = ("en", "zh")
FORMATS = {"markdown": as_markdown, "latex": as_latex}
TABLES: dict[str, Callable[[Plain, Translate], Table]] = {
    "leaderboard": scores.leaderboard,
    "themes": scores.themes,
    "types": scores.types,
    "domains": scores.domains,
    "capabilities": scores.capabilities,
    "short-answers": analytics.short_answers,
    "calibration": analytics.calibration,
    "decoupling": analytics.decoupling,
    "marks": analytics.marks,
    "difficulty": analytics.difficulty,
    "stability": scores.stability,
    "cost": scores.cost,
}
_AMONG_ALL_MODELS = ("stability", "cost")


def check_choice(what: str, given: str, known: Sequence[str]) -> None:
    if given not in known:
        raise InputError(f"There is no {what} {quoted(given)}. Choose from {', '.join(known)}.")


def table_of(view_model: Plain, name: str, language: str) -> Table | None:
    """None where the run has no figure for it."""
    t = translator(language)
    table = TABLES[name](view_model, t)
    cells = {cell for row in table.rows for cell in row[1:]}
    if cells <= {NONE}:
        return None
    if NONE in cells:
        table.notes.append(
            t(f"{NONE}: no figure, or too few settled answers.", f"{NONE}：无数据，或有定论的回答太少。")
        )
    table.notes += _caveats(view_model, name, t)
    return table


def every_export(view_model: Plain) -> dict[str, dict[str, dict[str, str]]]:
    """By table, language and format."""
    exports: dict[str, dict[str, dict[str, str]]] = {}
    for name in TABLES:
        for language in LANGUAGES:
            if table := table_of(view_model, name, language):
                exports.setdefault(name, {})[language] = {format: write(table) for format, write in FORMATS.items()}
    return exports


def _caveats(view_model: Plain, name: str, t: Translate) -> Iterator[str]:
    """What must go with a table wherever it is pasted."""
    report = view_model["report"]
    run, judge, items, sampling = report["run"], report["judge"], report["items"], report["sampling"]
    if sampling and sampling["calls"] < sampling["full_calls"]:
        part = sampling["calls"], sampling["full_calls"]
        yield t(
            "Sampled: {:,} of {:,} calls were made. Scores are weighted estimates, and counts are the sample's.",
            "抽样运行：{1:,} 次调用中进行了 {0:,} 次。得分为加权估计，计数为样本计数。",
        ).format(*part)
    if report["progress"]["state"] != "complete":
        yield t("The run is not complete.", "运行尚未完成。")
    size, left, copied = (sum(model[name] for model in report["models"]) for name in ("total", "unreached", "reused"))
    if left:
        yield t(
            "Scores are estimates from {:,} of its {:,} answers, and counts are the sample's.",
            "得分是基于 {1:,} 条回答中 {0:,} 条的估计值，计数为样本计数。",
        ).format(size, size + left)
    if copied:
        yield t(f"{copied:,} of the replies were copied from other runs.", f"有 {copied:,} 条回复复制自其他运行。")
    if hidden := view_model["hidden_models"]:
        yield t(f"Models of the run that are left out: {hidden}.", f"本次运行另有 {hidden} 个模型未列出。")
        if name in _AMONG_ALL_MODELS:
            yield t("Ranks and the frontier count them.", "名次与前沿把它们计算在内。")
    yield t(f"Run {run}, {items:,} items, judge {judge}.", f"运行 {run}，{items:,} 道题，评判器 {judge}。")
